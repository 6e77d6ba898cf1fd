"""Harvesting a project's files into the index, and searching them."""

import re
import sqlite3
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from worklore.code import files
from worklore.index import database, documents
from worklore.index.documents import Context, Document, Hit, Scope
from worklore.index.terms import Query
from worklore.store import Store
from worklore.store.folders import Place
from worklore.text import digest

WINDOW = 30


class Harvest(NamedTuple):
    project: str
    files: int
    read: int
    skipped: dict[str, str]  # path: reason


def index_path(store: Store, place: Place) -> Path:
    return store.cache / f"code-{digest(place.root)}.db"


def _refresh(store: Store, place: Place, db: sqlite3.Connection) -> Harvest:
    listing = files.list_files(place.root, store.config.limits.code_file_bytes, store.project(place.project).exclude)

    def load(name: str) -> Iterator[tuple[Document, Context]]:
        text, reason = files.read(place.root, name)
        db.execute("UPDATE sources SET skipped = ? WHERE key = ?", (reason or None, name))
        lines = text.split("\n") if text else []
        for at in range(0, len(lines), WINDOW):
            yield Document(name, "\n".join(lines[at : at + WINDOW]), line=at + 1), Context(name)

    read = documents.refresh(db, listing.stamps, load)
    skipped = dict(db.execute("SELECT key, skipped FROM sources WHERE skipped IS NOT NULL"))
    return Harvest(place.project, len(listing.stamps) - len(skipped), read, listing.skipped | skipped)


def harvest(store: Store, place: Place) -> Harvest:
    return database.using(index_path(store, place), documents.SCHEMA, lambda db: _refresh(store, place, db))


def search(store: Store, place: Place, query: Query, limit: int) -> list[Hit]:
    def work(db: sqlite3.Connection) -> dict[Document, float]:
        _refresh(store, place, db)
        return documents.ranked(db, query, Scope(), (1, 1, 0, 0), 300, (0, 0, 0))

    hits: dict[str, Hit] = {}
    found = documents.best(database.using(index_path(store, place), documents.SCHEMA, work), query, 300)
    defined = rf"\b(?:class|def|func|fn|function|struct|type) +(?:{'|'.join(map(re.escape, query.identifiers))})\b"
    for doc in sorted(found, key=lambda doc: not (query.identifiers and re.search(defined, doc.text))):
        if doc.ref not in hits and len(hits) < limit:
            line, text = max(enumerate(doc.text.split("\n"), doc.line or 1), key=lambda row: query.coverage(row[1]))
            hits[doc.ref] = Hit(
                f"{doc.ref}:{line}", "code", place.project, doc.ref, line, query.excerpt(text, 160), None
            )
    return list(hits.values())
