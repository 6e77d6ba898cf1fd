"""Searching a project's code. A hit is a path, a line, the enclosing signature and the lines that matched."""

import re
import sqlite3
from collections.abc import Sequence

from worklore.code import howto, index, ranking
from worklore.index.documents import Hit
from worklore.index.terms import STOP_WORDS, Query, stem, stems
from worklore.store import Store
from worklore.store.folders import Place
from worklore.text import clip

SIZE = 190  # bytes of a hit, besides its path
# A question that has no words but these asks about the project as a whole, and the records answer it.
_OVERVIEW = {
    "architecture structure structured layout organised organized overview folders directories": "structure readme entry",
    "dependencies dependency depend depends libraries packages scripts stack manifest requirements": "manifest",
    "entry entrypoint entrypoints": "entry",
    "configured configuration config": "config",
    "readme purpose": "readme",
}
_GENERAL = (
    "project repo repository codebase app code main point points use used uses tech overall describe explain show list"
)


def records_asked_for(query: Query) -> list[str]:
    words = set(re.findall(r"\w+", query.text.lower()))
    telling = words - STOP_WORDS - set(_GENERAL.split())
    if not telling:
        if "what" in words and words & {"project", "repo", "repository", "codebase"}:
            return ["readme", "structure"]
        return []
    if not telling <= set(" ".join(_OVERVIEW).split()) or words <= {"config", "configuration", "entry", "stack"}:
        return []
    return [kind for cues, kinds in _OVERVIEW.items() if telling & set(cues.split()) for kind in kinds.split()]


def search(store: Store, place: Place, query: Query, limit: int, tags: Sequence[str] = ()) -> list[Hit]:
    def work(db: sqlite3.Connection) -> list[Hit]:
        hits = [] if tags else howto.hits(db, place, query)
        if tags or (kinds := records_asked_for(query)):
            from worklore.code import records

            if tags:
                return records.tagged(db, place, tags, query, limit)
            named = {hit.path for hit in hits}
            asked = (hit for kind in dict.fromkeys(kinds) for hit in records.of_kind(db, place, kind, 2))
            hits += (hit for hit in asked if hit.path not in named)
        shown = {hit.path for hit in hits}
        ranked = (file for file in ranking.rank(db, query, limit) if file.path not in shown)
        return [*hits, *(_hit(db, place, query, file) for file in ranked)][:limit]

    return index.using(store, place, work)


def _hit(db: sqlite3.Connection, place: Place, query: Query, file: ranking.RankedChunk) -> Hit:
    chunk = file.chunk
    span = (file.id * index.SPAN, (file.id + 1) * index.SPAN - 1)
    if chunk is None:
        matching = "SELECT min(rowid) FROM chunk_words WHERE chunk_words MATCH ? AND rowid BETWEEN ? AND ?"
        chunk = db.execute(matching, (query.match(), *span)).fetchone()[0] or span[0]
    first, text = db.execute("SELECT line, text FROM chunks WHERE id = ?", (chunk,)).fetchone()
    wanted = {stem(part) for word in query.words for part in word.split()}
    lines = dict(enumerate(text.split("\n"), first))
    held = {n: stems(line[:1000]) & wanted for n, line in lines.items() if any(word in line.lower() for word in wanted)}
    best = file.defined_at or max(held, key=lambda n: (query.names(lines[n]), len(held[n])), default=first)
    # A comment just above a definition is about that definition.
    is_lead_in = lines.get(best, "").lstrip().startswith(("/", "*", "@")) and not file.defined_at
    around = "SELECT line, signature FROM symbols WHERE file = ?1 AND line <= ?2 AND last >= ?2 ORDER BY line DESC"
    at, signature = db.execute(around, (file.id, best)).fetchone() or (0, "")
    below = "SELECT line, signature FROM symbols WHERE file = ? AND line BETWEEN ? AND ? ORDER BY line"
    if is_lead_in:
        for line, head in db.execute(below, (file.id, best, first + len(lines))).fetchall()[:1]:
            if all(lines.get(n, "*").lstrip().startswith(("/", "*", "@")) for n in range(best, line)):
                at = line
                signature = head
    other = max(held, key=lambda n: len(held[n] - held.get(best, set())), default=best)
    numbers = [] if file.defined_at else [best]
    if numbers and held.get(other, set()) - held.get(best, set()):
        numbers.append(other)
    parts = []
    if signature:
        stands_alone = numbers in ([], [at])
        parts.append(clip(signature, 140 if stands_alone else 80))
    for number in numbers:
        if number != at and (room := SIZE - len(" … ".join(parts).encode())) > 45:
            parts.append(query.excerpt(lines[number], min(room, 120)))
    return Hit(f"{file.path}:{best}", "code", place.project, file.path, best, " … ".join(parts), None)
