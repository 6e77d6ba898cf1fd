"""Searching a project's code. A hit is a path, a line, the enclosing signature and the lines that matched."""

import re
import sqlite3
from collections.abc import Sequence

from worklore.code import excerpt, howto, index, ranking
from worklore.index.documents import Hit
from worklore.index.query import Query
from worklore.language.small_words import STOP_WORDS
from worklore.store import Store
from worklore.store.folders import Place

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
    line, text = excerpt.of(db, query, file)
    return Hit(f"{file.path}:{line}", "code", place.project, file.path, line, text, None)
