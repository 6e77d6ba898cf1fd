"""Searching the workspace's Markdown."""

import sqlite3
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from worklore.entry import Entry
from worklore.errors import WorkloreError
from worklore.index import database, documents, vectors
from worklore.index.documents import Context, Document, Hit, Scope
from worklore.index.terms import Query
from worklore.store import IN_REPO, Store
from worklore.text import digest

NOTED = ("expires", "verified")  # the parts of a marker that a document keeps as its `extra`
WEIGHTS = (1.0, 0.4, 0.0, 0.0)
MEANING = (1.5, 0.0, 0.0)
PROSE = 0.8  # a passage counts for less than an entry, which someone chose to keep


def index_path(store: Store) -> Path:
    return store.cache / "notes.db"


def refresh(store: Store, db: sqlite3.Connection) -> int:
    stamps, reading = {}, digest(store.config.aliases, store.config.limits.note_file_bytes, size=6)
    for name, file in store.walk():
        with suppress(OSError):
            registered = name.startswith("projects/") and name.split("/")[1] in store.config.projects
            if name.isprintable():
                stamps[name] = f"{database.stamp(file.stat())}:{reading}:{registered:d}"
    for project in filter(store.folders.in_repo, store.config.projects):
        with suppress(OSError, WorkloreError):
            path = store.path(IN_REPO + project)
            stamps[IN_REPO + project] = f"{database.stamp(path.stat())}:{reading}:{path}"

    def load(name: str) -> Iterable[tuple[Document, Context]]:
        from worklore.notes.passages import documents_of  # a fresh index needs no parser

        return documents_of(store, name)

    return documents.refresh(db, stamps, load)


def update(store: Store, progress: vectors.Progress | None = None) -> None:
    documents.update(index_path(store), lambda db: refresh(store, db), progress)


def search(store: Store, query: Query, scope: Scope, limit: int) -> list[Hit]:
    def work(db: sqlite3.Connection) -> dict[Document, float]:
        refresh(store, db)
        return documents.ranked(db, query, scope, WEIGHTS, limit * 3 + 30, MEANING)

    found = database.using(index_path(store), documents.SCHEMA, work)
    scores = {doc: score * (1 if doc.kind and not doc.past else PROSE) for doc, score in found.items()}
    return [_hit(document, query, store.today()) for document in documents.best(scores, query, limit)]


def _hit(document: Document, query: Query, today: str) -> Hit:
    marks = [document.past] if document.past else []
    meta = {key: value for key, value in zip(NOTED, document.extra.split(" "), strict=False) if value}
    entry = Entry(document.ref, document.kind or "", document.project, document.text, document.date, meta)
    if entry.expired(today):
        marks.append(f"expired {meta['expires']}")
    text = query.excerpt(document.text, 400)
    return Hit(
        document.ref,
        "notes",
        document.project,
        document.path,
        document.line,
        text,
        document.date,
        document.kind,
        tuple(marks),
        entry if document.kind and not document.past else None,
    )
