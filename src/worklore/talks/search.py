"""Finding a turn by what was said in and around it, by whom and when."""

import sqlite3
from collections.abc import Iterator
from pathlib import Path

from worklore.index import database, documents
from worklore.index.documents import Context, Document, Hit, Scope
from worklore.index.terms import Query
from worklore.store import Store
from worklore.talks import archive

PAGE = 100  # turns that are indexed together, so that a long conversation is not read again as it grows
WEIGHTS = (1.0, 1.0, 0.5, 0.25)


def index_path(store: Store) -> Path:
    return store.cache / "talks.db"


def refresh(store: Store, db: sqlite3.Connection) -> int:
    with archive.opened(store) as talks:
        conversations = talks.conversations()
    stamps = {
        f"{talk.id}:{first}": f"{talk.revision}:{talk.project}:{min(talk.turns, first + PAGE + 1)}"
        for talk in conversations.values()
        for first in range(1, talk.turns + 1, PAGE)
    }

    def load(key: str) -> Iterator[tuple[Document, Context]]:
        id, first = key.partition(":")[0], int(key.partition(":")[2])
        with archive.opened(store) as talks:
            turns = {turn.number: turn for turn in talks.between(id, first - 2, first + PAGE + 1)}
        for number, turn in turns.items():
            if first <= number < first + PAGE:
                project = conversations[id].project
                yield Document(turn.ref, turn.text, project, date=turn.time[:10], extra=turn.speaker), Context()

    return documents.refresh(db, stamps, load)


def search(store: Store, query: Query, scope: Scope, limit: int) -> list[Hit]:
    if not archive.exists(store):
        return []

    def work(db: sqlite3.Connection) -> dict[Document, float]:
        refresh(store, db)
        return documents.ranked(db, query, scope, WEIGHTS, limit * 3 + 100)

    scores = database.using(index_path(store), documents.SCHEMA, work)
    return [
        Hit(doc.ref, "talks", doc.project, None, None, query.excerpt(doc.text, 400), doc.date, doc.extra)
        for doc in documents.best(scores, query, limit)
    ]
