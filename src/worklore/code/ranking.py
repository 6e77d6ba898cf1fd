"""Which files answer a query. Each signal lies between 0 and 1, and a file's score is their weighted sum."""

import math
import re
import sqlite3
from collections import defaultdict
from itertools import pairwise
from typing import NamedTuple

from worklore.code import paths
from worklore.code.index import SPAN
from worklore.index.terms import Query, expand, stem, terms
from worklore.text import word_set

CANDIDATES = 80
FURTHER = 0.5  # each further chunk of a file counts for this much of the one before
_ASKING = word_set(
    "work works implementation implemented implements use used using code file fix fixed fixes fixing add added support"
)
_DEFINING = {
    "type": 1.0,
    "function": 0.9,
    "value": 0.8,
    "module": 0.6,
    "declaration": 0.5,
    "export": 0.5,
    "heading": 0.2,
}
_ASIDE = {"test": 0.35, "prose": 0.45, "data": 0.5, "source": 1.0}
_ASKS_FOR = {
    "test": r"(?i)\b(?:tests?|specs?|examples?|fixtures?|benchmarks?)\b",
    "prose": r"(?i)\b(?:readme|changelog|docs|documentation|guide|licen[sc]e)\b",
    "data": r"(?i)\b(?:workflow|ci|ya?ml|toml|schema|translations?)\b",
}


class CodeSignals(NamedTuple):
    chunk: float  # BM25 of the best chunks
    whole: float  # BM25 of the file
    phrase: float  # BM25 of the query's neighbouring words as phrases
    covered: float  # how much of the query is anywhere in the file
    named: float  # BM25 of its path, the names that it defines and its opening description
    name: float  # how much of the file's name is in the query
    folder: float  # how much of the query is in its folders' names
    defines: float  # it defines an identifier of the query
    size: float


WEIGHTS = CodeSignals(
    chunk=0.5, whole=0.05, phrase=0.25, covered=0.3, named=0.3, name=0.45, folder=0.2, defines=0.25, size=0.4
)
EXACT = 3.0  # for the file that defines, or is, the one thing that the query names


class RankedChunk(NamedTuple):
    score: float
    id: int
    path: str
    chunk: int | None
    defined_at: int | None


def _scaled(db: sqlite3.Connection, table: str, match: str, limit: int, weights: str = "") -> dict[int, float]:
    best = (
        f"SELECT rowid, -bm25({table}{weights}) AS score FROM {table} WHERE {table} MATCH ? ORDER BY score DESC LIMIT ?"
    )
    rows = db.execute(best, (match, limit)).fetchall()
    return {id: score / rows[0][1] for id, score in rows}


def _alike(word: str, part: str) -> float:
    """How well a word of the query matches a part of a name, both stemmed."""
    if word == part:
        return 1
    short, long = sorted((word, part), key=len)
    if len(short) >= 3 and long.startswith(short):
        return 0.8 if len(short) > 3 else 0.5
    if len(word) >= 4 and word in part:
        return 0.7
    letters = iter(word)  # ctx, msg, cfg
    return 0.6 * (
        len(part) >= 3 and part[0] == word[0] and not set(part) & set("aeiou") and all(c in letters for c in part)
    )


def _definitions(db: sqlite3.Connection, query: Query) -> dict[int, tuple[float, int]]:
    """By file: how surely it defines what the query names, and on which line."""
    typed = [word.strip("\"'`.,;:!?()[]{}<>*") for word in query.text[:2000].split()][:64]
    found: dict[int, tuple[float, int]] = {}
    for at, word in enumerate(typed):
        if len(typed) > 1 and word not in query.identifiers and not (at and word[:1].isupper()):
            continue
        *owners, name = re.split(r"\.|::|#", word)
        rows = db.execute(
            "SELECT file, name, kind, line, owner FROM symbols WHERE name = ? LIMIT 500", (name,)
        ).fetchall()
        rarity = len({row[0] for row in rows}) ** -0.5 if rows and len(typed) > 1 else 1
        for file, spelled, kind, line, owner in rows:
            if owners:
                placed = 1 if owner == owners[-1] else 0.5
            elif owner:
                placed = 0.7
            else:
                placed = 1
            worth = _DEFINING[kind] * placed * rarity * (1 if spelled == name else 0.3)
            if worth > found.get(file, (0, 0))[0]:
                found[file] = worth, line
    return found


def candidates(db: sqlite3.Connection, query: Query, limit: int) -> list[tuple[RankedChunk, CodeSignals, float]]:
    """Each file that may answer, with its signals and the factor for its role. Its score holds the exact match only."""
    query = query._replace(words=[word for word in query.words if word not in _ASKING] or query.words)
    joined = [
        a + b for a, b in pairwise(query.words) if (a + b).isascii() and (a + b).isalpha() and a + b not in query.words
    ]
    match = query._replace(words=query.words + joined).match()
    most = max(CANDIDATES, limit)
    whole = _scaled(db, "file_words", match, most * 3)
    named = _scaled(db, "name_words", match, most * 3, ", 3, 1, 1")
    chunks: dict[int, list[tuple[float, int]]] = defaultdict(list)
    for id, score in _scaled(db, "chunk_words", match, most * 8).items():
        chunks[id // SPAN].append((score, id))
    summed = {id: sum(score * FURTHER**n for n, (score, _) in enumerate(found)) for id, found in chunks.items()}
    defined = _definitions(db, query)
    top = max(summed.values(), default=1)
    alone = query.text.strip()
    is_one = len(alone.split()) == 1
    total = db.execute("SELECT count(*) FROM files").fetchone()[0]
    having = "SELECT rowid FROM file_words WHERE file_words MATCH ?"
    holders = {stem(word): {id for (id,) in db.execute(having, (f'"{word}"',))} for word in query.words}
    rarity = {word: math.log(1 + total / (1 + len(ids))) for word, ids in holders.items()}
    pairs = [f"{a} {b}" for a, b in pairwise(terms(query.text[:500]).split()) if a in query.words or b in query.words]
    phrase = _scaled(db, "file_words", query._replace(words=pairs).match(), most) if pairs else {}
    wanted = {role for role, pattern in _ASKS_FOR.items() if re.search(pattern, query.text)}
    matches: dict[str, list[float]] = {}

    def overlap(name: str) -> tuple[float, float]:
        """The shares of the name that is in the query, and of the query that is in the name."""
        parts = [
            stem(p) for token in re.findall(r"[^\W_]+", name) for p in expand(token).split()[1:] or [token.lower()]
        ]
        for part in (*parts, together := stem("".join(terms(name).split()[:1]))):
            if part not in matches:
                matches[part] = [_alike(word, part) for word in rarity]
        rows = [matches[part] for part in (*parts, together)]
        asked = sum(
            max(column) * weight for column, weight in zip(zip(*rows, strict=True), rarity.values(), strict=True)
        )
        return sum(max(row) for row in rows[:-1]) / max(len(parts), 1), asked / sum(rarity.values())

    rough = {id: summed.get(id, 0) / top + whole.get(id, 0) + named.get(id, 0) for id in (*summed, *whole, *named)}
    chosen = [*sorted(rough, key=lambda id: -rough[id])[:most], *[*named][:20], *defined]
    if is_one:
        chosen += (id for (id,) in db.execute("SELECT id FROM files WHERE name = ?", (alone.rpartition("/")[2],)))
    result = []
    for id in dict.fromkeys(chosen):
        path, role, lines = db.execute("SELECT path, role, lines FROM files WHERE id = ?", (id,)).fetchone()
        folder, name = paths.split(path)
        defines, line = defined.get(id, (0, None))
        signals = CodeSignals(
            summed.get(id, 0) / top,
            whole.get(id, 0),
            phrase.get(id, 0),
            sum(rarity[word] for word, ids in holders.items() if id in ids)
            / (sum(rarity[w] for w in holders if holders[w]) or 1),
            named.get(id, 0),
            overlap(name)[0],
            overlap(folder)[1],
            defines,
            min(math.log(1 + lines / 20) / 5, 1),
        )
        is_it = any(f"/{path}".endswith(f"/{word}") for word in query.text.split() if "." in word or is_one)
        exact = EXACT * (
            is_it * (3 if is_one else 0.3) + defines * is_one * (1 if alone != alone.lower() or "_" in alone else 0.1)
        )
        ranked = RankedChunk(exact, id, path, chunks[id][0][1] if id in chunks else None, line if is_one else None)
        result.append((ranked, signals, 0.8 if role in wanted else _ASIDE[role]))
    return result


def rank(db: sqlite3.Connection, query: Query, limit: int) -> list[RankedChunk]:
    scored = [
        file._replace(score=factor * (file.score + sum(a * b for a, b in zip(signals, WEIGHTS, strict=True))))
        for file, signals, factor in (candidates(db, query, limit) if query.words else ())
    ]
    return sorted(scored, key=lambda file: (-file.score, file.path))[:limit]
