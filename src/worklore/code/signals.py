"""What speaks for a file as the answer to a query. Each signal lies between 0 and 1."""

import math
import re
import sqlite3
from collections import defaultdict
from itertools import pairwise
from typing import NamedTuple

from worklore.code import paths
from worklore.code.index import SPAN
from worklore.index.query import Query, quoted
from worklore.language.stemming import stem
from worklore.language.words import expand, terms

FURTHER = 0.5  # each further chunk of a file counts for this much of the one before
_BY_NAME = 20  # files that are candidates for their names alone
_PATH_FIRST = ", 3, 1, 1"  # the weights of the columns of name_words
_DEFINING = {
    "type": 1.0,
    "function": 0.9,
    "value": 0.8,
    "module": 0.6,
    "declaration": 0.5,
    "export": 0.5,
    "heading": 0.2,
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


class Defining(NamedTuple):
    """How surely a file defines what the query names, and where."""

    worth: float = 0
    line: int | None = None


class MatchingFiles:
    """The files that match one query. Files are given by their ids."""

    def __init__(self, db: sqlite3.Connection, query: Query, most: int) -> None:
        match = _with_joined_words(query).match()
        chunks = _scaled(db, "chunk_words", match, most * 8)
        self._most = most
        self._chunks = _by_file(chunks)
        self._in_chunks = _summed(self._chunks, chunks)
        self._whole = _scaled(db, "file_words", match, most * 3)
        self._named = _scaled(db, "name_words", match, most * 3, weights=_PATH_FIRST)
        self._phrase = _phrases(db, query, most)
        self._defining = _definitions(db, query)
        self._words = _Words(db, query)

    def likeliest(self) -> list[int]:
        rough = {
            file: self._in_chunks.get(file, 0) + self._whole.get(file, 0) + self._named.get(file, 0)
            for file in (*self._in_chunks, *self._whole, *self._named)
        }
        by_text = sorted(rough, key=lambda file: -rough[file])[: self._most]
        by_name = list(self._named)[:_BY_NAME]
        return [*by_text, *by_name, *self._defining]

    def best_chunk(self, file: int) -> int | None:
        return next(iter(self._chunks.get(file, ())), None)

    def defining(self, file: int) -> Defining:
        return self._defining.get(file, Defining())

    def signals(self, file: int, path: str, lines: int) -> CodeSignals:
        folder, name = paths.split(path)
        return CodeSignals(
            chunk=self._in_chunks.get(file, 0),
            whole=self._whole.get(file, 0),
            phrase=self._phrase.get(file, 0),
            covered=self._words.share_in_file(file),
            named=self._named.get(file, 0),
            name=self._words.share_of_name(name),
            folder=self._words.share_in_name(folder),
            defines=self.defining(file).worth,
            size=min(math.log(1 + lines / 20) / 5, 1),
        )


class RoughSignals(NamedTuple):
    """Those of `CodeSignals` that need no look at chunks or symbols."""

    whole: float = 0
    phrase: float = 0
    named: float = 0
    name: float = 0


class RoughMatch(NamedTuple):
    files: dict[str, RoughSignals]  # by path
    familiar: float  # how much of the query is in any file


def rough_match(db: sqlite3.Connection, query: Query, most: int) -> RoughMatch:
    """For a hook, which has no time for `MatchingFiles`."""
    match = _with_joined_words(query).match()
    whole = _scaled(db, "file_words", match, most)
    named = _scaled(db, "name_words", match, most, weights=_PATH_FIRST)
    phrase = _phrases(db, query, most)
    words = _Words(db, query)
    files = {}
    for file in whole | named:
        (path,) = db.execute("SELECT path FROM files WHERE id = ?", (file,)).fetchone()
        name = words.share_of_name(paths.split(path)[1])
        files[path] = RoughSignals(whole.get(file, 0), phrase.get(file, 0), named.get(file, 0), name)
    return RoughMatch(files, words.share_in_any_file())


class _Words:
    """The stems of a query. A rare one counts for more."""

    def __init__(self, db: sqlite3.Connection, query: Query) -> None:
        (total,) = db.execute("SELECT count(*) FROM files").fetchone()
        self._holders = {stem(word): _files_with(db, word) for word in query.words}
        self._rarity = {word: math.log(1 + total / (1 + len(files))) for word, files in self._holders.items()}
        self._findable = sum(self._rarity[word] for word, files in self._holders.items() if files)
        self._likeness: dict[str, list[float]] = {}

    def share_in_file(self, file: int) -> float:
        """Of the words that any file has."""
        held = sum(self._rarity[word] for word, files in self._holders.items() if file in files)
        return held / (self._findable or 1)

    def share_in_any_file(self) -> float:
        return self._findable / (sum(self._rarity.values()) or 1)

    def share_of_name(self, name: str) -> float:
        """How much of a name is among the words."""
        parts = _parts(name)
        return sum(max(self._like(part)) for part in parts) / max(len(parts), 1)

    def share_in_name(self, name: str) -> float:
        as_one_word = stem("".join(terms(name).split()[:1]))
        of_parts = [self._like(part) for part in (*_parts(name), as_one_word)]
        of_words = map(max, zip(*of_parts, strict=True))
        held = sum(likeness * rarity for likeness, rarity in zip(of_words, self._rarity.values(), strict=True))
        return held / sum(self._rarity.values())

    def _like(self, part: str) -> list[float]:
        """How like each of the words a part of a name is."""
        if part not in self._likeness:
            self._likeness[part] = [_alike(word, part) for word in self._rarity]
        return self._likeness[part]


def _files_with(db: sqlite3.Connection, word: str) -> set[int]:
    rows = db.execute("SELECT rowid FROM file_words WHERE file_words MATCH ?", (quoted(word),))
    return {file for (file,) in rows}


def _parts(name: str) -> list[str]:
    parts = []
    for token in re.findall(r"[^\W_]+", name):
        parts += expand(token).split()[1:] or [token.lower()]
    return [stem(part) for part in parts]


def _alike(word: str, part: str) -> float:
    """How well a word of the query matches a part of a name, both stemmed."""
    if word == part:
        return 1
    short, long = sorted((word, part), key=len)
    if len(short) >= 3 and long.startswith(short):
        return 0.8 if len(short) > 3 else 0.5
    if len(word) >= 4 and word in part:
        return 0.7
    if _abbreviates(part, word):
        return 0.6
    return 0


def _abbreviates(part: str, word: str) -> bool:
    """As ctx, msg and cfg do."""
    if len(part) < 3 or part[0] != word[0] or set(part) & set("aeiou"):
        return False
    remaining = iter(word)
    return all(letter in remaining for letter in part)


def _with_joined_words(query: Query) -> Query:
    """Code may write "time out" as one word."""
    joined = (first + second for first, second in pairwise(query.words))
    more = [word for word in joined if word.isascii() and word.isalpha() and word not in query.words]
    return query._replace(words=query.words + more)


def _scaled(db: sqlite3.Connection, table: str, match: str, limit: int, weights: str = "") -> dict[int, float]:
    """The best rows in their order, each with its BM25 as a share of the first one's."""
    scored = f"SELECT rowid, -bm25({table}{weights}) AS score FROM {table} WHERE {table} MATCH ?"
    rows = db.execute(f"{scored} ORDER BY score DESC LIMIT ?", (match, limit)).fetchall()
    return {id: score / rows[0][1] for id, score in rows}


def _by_file(chunks: dict[int, float]) -> dict[int, list[int]]:
    of_files = defaultdict(list)
    for chunk in chunks:
        of_files[chunk // SPAN].append(chunk)
    return of_files


def _summed(of_files: dict[int, list[int]], scores: dict[int, float]) -> dict[int, float]:
    sums = {
        file: sum(scores[chunk] * FURTHER**place for place, chunk in enumerate(chunks))
        for file, chunks in of_files.items()
    }
    best = max(sums.values(), default=1)
    return {file: score / best for file, score in sums.items()}


def _phrases(db: sqlite3.Connection, query: Query, most: int) -> dict[int, float]:
    neighbours = pairwise(terms(query.text[:500]).split())
    phrases = [f"{first} {second}" for first, second in neighbours if first in query.words or second in query.words]
    if not phrases:
        return {}
    return _scaled(db, "file_words", query._replace(words=phrases).match(), most)


def _definitions(db: sqlite3.Connection, query: Query) -> dict[int, Defining]:
    typed = [word.strip("\"'`.,;:!?()[]{}<>*") for word in query.text[:2000].split()][:64]
    is_alone = len(typed) == 1
    found: dict[int, Defining] = {}
    for at, word in enumerate(typed):
        is_a_name = is_alone or word in query.identifiers or (at > 0 and word[:1].isupper())
        if not is_a_name:
            continue
        *owners, name = re.split(r"\.|::|#", word)
        named = "SELECT file, name, kind, line, owner FROM symbols WHERE name = ? LIMIT 500"
        rows = db.execute(named, (name,)).fetchall()
        rarity = 1.0
        if rows and not is_alone:
            rarity = len({row[0] for row in rows}) ** -0.5
        for file, spelled, kind, line, owner in rows:
            worth = _DEFINING[kind] * _placed(owner, owners) * rarity
            if spelled != name:  # in another letter case
                worth *= 0.3
            if worth > found.get(file, Defining()).worth:
                found[file] = Defining(worth, line)
    return found


def _placed(owner: str, asked_for: list[str]) -> float:
    """How well a symbol's class fits the ones that the query puts before its name."""
    if asked_for:
        return 1 if owner == asked_for[-1] else 0.5
    return 0.7 if owner else 1
