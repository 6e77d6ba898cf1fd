"""The full-text index of short documents: notes and conversation turns."""

import sqlite3
import zlib
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from worklore.entry import Entry
from worklore.index import database, vectors
from worklore.index.terms import Query, terms

SCHEMA = f"""
CREATE TABLE documents (
    id INTEGER PRIMARY KEY, source INTEGER, ref TEXT, text TEXT, project TEXT, path TEXT, line INTEGER,
    date TEXT, kind TEXT, tags TEXT, past TEXT, extra TEXT, sum INTEGER);
CREATE INDEX documents_by_source ON documents (source);
CREATE INDEX documents_by_extra ON documents (extra, project);
CREATE VIRTUAL TABLE words USING fts5 (body, label, near, far, {database.TOKENIZER});
{vectors.SCHEMA}
"""


EMBEDDED_IN_A_QUERY = 24
UNRELATED = 0.15  # the cosine of two texts that have nothing in common
RELATED = 0.33  # the least cosine at which a document with none of the query's words is offered


class Document(NamedTuple):
    ref: str
    text: str
    project: str | None = None
    path: str | None = None
    line: int | None = None
    date: str | None = None
    kind: str | None = None
    tags: str = ""  # comma-separated
    past: str | None = None  # why only `--all` finds it
    extra: str = ""  # for the owner's own use


class Context(NamedTuple):
    """Text that helps to find a document without being part of it, from most to least telling."""

    label: str = ""
    near: str = ""
    far: str = ""


class Scope(NamedTuple):
    projects: Collection[str] | None = None  # None is all; what has no project is always in scope
    kind: str | None = None
    tags: Sequence[str] = ()
    past: bool = False


class Hit(NamedTuple):
    ref: str
    source: str
    project: str | None
    path: str | None
    line: int | None
    text: str
    date: str | None
    kind: str | None = None
    marks: tuple[str, ...] = ()  # such as "replaced" or "expired"
    entry: Entry | None = None  # for a current entry: its whole text, and what the index keeps of its marker

    def as_json(self) -> dict[str, Any]:
        return {**{key: value for key, value in self._asdict().items() if key != "entry"}, "marks": list(self.marks)}

    def __str__(self) -> str:
        if self.source == "code":
            return f"{self.ref}{f' ({self.kind})' * (self.kind not in (None, self.ref))} {self.text}"
        about = " ".join(part for part in (self.date, self.project, self.kind) if part)
        return f"[{self.ref}] {about + ': ' if about else ''}{self.text}" + "".join(f" ({mark})" for mark in self.marks)


def refresh(
    db: sqlite3.Connection, stamps: Mapping[str, str], load: Callable[[str], Iterable[tuple[Document, Context]]]
) -> int:
    def drop(source: int) -> None:
        db.execute("DELETE FROM words WHERE rowid IN (SELECT id FROM documents WHERE source = ?)", (source,))
        db.execute("DELETE FROM documents WHERE source = ?", (source,))

    def add(sources: dict[str, int]) -> None:
        last = db.execute("SELECT coalesce(max(id), 0) FROM documents").fetchone()[0]
        for key, source in sources.items():
            loaded = list(enumerate(load(key), last + 1))
            last += len(loaded)
            rows = ((id, source, *document, _sum(document.text)) for id, (document, _) in loaded)
            db.executemany(f"INSERT INTO documents VALUES ({', '.join('?' * 13)})", rows)
            words = ((id, terms(document.text), *map(terms, context)) for id, (document, context) in loaded)
            db.executemany("INSERT INTO words (rowid, body, label, near, far) VALUES (?, ?, ?, ?, ?)", words)

    return database.refresh(db, stamps, drop, add)


def _sum(text: str) -> int:
    data = text.encode("utf-8", "replace")
    return zlib.crc32(data) << 31 ^ zlib.adler32(data)


def update(path: Path, refresh: Callable[[sqlite3.Connection], object], progress: vectors.Progress | None) -> None:
    """Bring an index wholly up to date, vectors included."""

    def work(db: sqlite3.Connection) -> None:
        refresh(db)
        if model := vectors.embedder():
            vectors.fill(db, model, progress=progress)

    database.using(path, SCHEMA, work)


def has_meaning() -> bool:
    return vectors.embedder() is not None


def closeness(path: Path, text: str, others: Mapping[str, str], most: int = EMBEDDED_IN_A_QUERY) -> dict[str, float]:
    """Cosines between a text and others, by key. Up to `most` that the index has no vector for are embedded now."""
    model = vectors.embedder()
    if not (model and others):
        return {}

    def work(db: sqlite3.Connection) -> dict[str, bytes]:
        found, made = {}, list[tuple[int, bytes]]()
        for key, other in reversed(list(others.items())):
            if row := db.execute("SELECT vector FROM vectors WHERE sum = ?", (_sum(other),)).fetchone():
                found[key] = row[0]
            elif len(made) < most:
                found[key] = model.embed(other).astype("float16").tobytes()
                made.append((_sum(other), found[key]))
        with database.writing(db):
            db.executemany("REPLACE INTO vectors VALUES (?, ?)", made)
        return found

    stored = database.using(path, SCHEMA, work)
    return dict(zip(stored, model.cosines(text, [*stored.values()]).tolist(), strict=True))


def _where(scope: Scope) -> tuple[str, list[object]]:
    clauses: list[str] = ["1" if scope.past else "past IS NULL"]
    values: list[object] = []
    if scope.projects is not None:
        clauses.append(f"(project IS NULL OR project IN ({', '.join('?' * len(scope.projects))}))")
        values += scope.projects
    if scope.kind:
        clauses.append("kind = ?")
        values.append(scope.kind)
    for tag in scope.tags:
        clauses.append("instr(',' || lower(tags) || ',', ',' || lower(?) || ',')")
        values.append(tag)
    return " AND ".join(clauses), values


def ranked(
    db: sqlite3.Connection, query: Query, scope: Scope, weights: Sequence[float], limit: int, meaning: Sequence[float]
) -> dict[Document, float]:
    """Documents with scores: BM25 as a share of the best, plus closeness in meaning. With no query, the newest.

    `meaning` weighs the closeness of the document, of the one before it and of the one after it.
    """
    where, values = _where(scope)
    if query.words:
        matching = f"FROM words CROSS JOIN documents ON id = words.rowid WHERE words MATCH ? AND {where}"
        rows = f"SELECT id, -bm25(words, ?, ?, ?, ?) AS score {matching} ORDER BY score DESC, date DESC LIMIT ?"
        scores = dict(db.execute(rows, (*weights, query.match(), *values, limit)))
        top = max(scores.values(), default=1)
        scores = {id: score / top for id, score in scores.items()}
        if model := vectors.embedder():
            vectors.fill(db, model, EMBEDDED_IN_A_QUERY)
            stored = dict(
                db.execute(f"SELECT id, vector FROM documents JOIN vectors USING (sum) WHERE {where}", values)
            )
            cosines = (
                dict(zip(stored, model.cosines(query.text, [*stored.values()]).tolist(), strict=True)) if stored else {}
            )
            only_exact = query.identifiers == [query.text.strip()]
            close = (
                []
                if only_exact
                else sorted((id for id in cosines if cosines[id] >= RELATED), key=lambda id: -cosines[id])
            )
            for id in dict.fromkeys([*scores, *close[:limit]]):
                scores[id] = scores.get(id, 0) + sum(
                    weight * max(0, cosines.get(id + step, 0 if step else RELATED) - UNRELATED)
                    for step, weight in zip((0, -1, 1), meaning, strict=True)
                )
    else:
        newest = f"SELECT id, 1.0 FROM documents WHERE {where} ORDER BY date DESC, id DESC LIMIT ?"
        scores = {} if query.text.strip() else dict(db.execute(newest, (*values, limit)))
    one = f"SELECT {', '.join(Document._fields)} FROM documents WHERE id = ?"
    return {Document(*row): score for id, score in scores.items() for row in db.execute(one, (id,))}


def extras(db: sqlite3.Connection, scope: Scope) -> dict[str, int]:
    """How many documents in scope have each `extra`."""
    where, values = _where(Scope(scope.projects, past=True))
    return dict(db.execute(f"SELECT extra, count(*) FROM documents WHERE {where} GROUP BY extra", values))


def best(scores: Mapping[Document, float], query: Query, limit: int) -> list[Document]:
    """The top documents. One that holds an identifier of the query exactly comes before any that does not."""
    return sorted(scores, key=lambda document: (-query.names(document.text), -scores[document]))[:limit]
