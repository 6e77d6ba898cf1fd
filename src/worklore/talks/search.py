"""The index of conversations, which follows the archive."""

import sqlite3
from collections.abc import Iterable, Iterator
from pathlib import Path

from worklore import access
from worklore.index import database, documents, vectors
from worklore.index.documents import Document, Surroundings
from worklore.store import Store

PAGE = 100  # turns that are indexed together, so that a long conversation is not read again as it grows
DIGESTS = "digests"  # in a key, in place of a page
MARGIN = 30  # turns around a page that give it context


def index_path(store: Store) -> Path:
    return store.cache / "talks.db"


def refresh(store: Store, db: sqlite3.Connection) -> int:
    from worklore.talks import archive

    stamp = database.stamp(archive.path(store).stat()) if archive.exists(store) else ""
    whole = f"{stamp}{access.private_names(store)}"
    if database.is_as_of(db, whole):
        return 0
    added = _follow(store, db)
    database.note_as_of(db, whole)
    return added


def _follow(store: Store, db: sqlite3.Connection) -> int:
    from worklore.talks import archive

    with archive.opened(store) as talks:
        conversations = talks.conversations()
        private = access.private_names(store) or None
        stamps = {}
        for talk in conversations.values():
            for first in range(0, talk.turns + 1, PAGE):
                is_growing = talk.turns <= first + PAGE + MARGIN
                extent = talk.parts if is_growing else "full"
                stamps[f"{talk.id}:{first}"] = f"{talk.revision}:{talk.project or private}:{extent}"
        for id, digests in talks.digests.stamps().items():
            talk = conversations[id]
            stamps[f"{id}:{DIGESTS}"] = f"{talk.revision}:{talk.project or private}:{talk.parts}:{digests}"

        def summaries(id: str) -> Iterator[tuple[Document, Surroundings]]:
            from worklore.talks.passages import of_digest

            for digest in talks.digests.of(id):
                parts = talks.between(id, digest.first_place, digest.last_place + MARGIN)
                if conversations[id].project or not access.private_parts(store, parts):
                    yield from of_digest(conversations[id], digest, parts)

        def load(key: str) -> Iterable[tuple[Document, Surroundings]]:
            from worklore.talks.passages import passages_of  # a fresh index needs no parser

            id, _, start = key.partition(":")
            if start == DIGESTS:
                return summaries(id)
            first = int(start)
            parts = talks.between(id, first - MARGIN, first + PAGE + MARGIN)
            passages = passages_of(conversations[id], parts, first, first + PAGE - 1)
            if conversations[id].project or not private:
                return passages
            about = access.private_parts(store, parts)
            projects = {each.ref: about.get(each.id) for each in parts}
            return [
                (document._replace(project=projects.get(document.ref) or projects.get(document.ending_ref)), context)
                for document, context in passages
            ]

        return documents.refresh(db, stamps, load)


def update(store: Store, progress: vectors.Progress | None = None) -> None:
    if has_any(store):
        documents.update(index_path(store), lambda db: refresh(store, db), progress)


def update_words(store: Store) -> None:
    """Without the vectors, which `update` adds."""
    database.using(index_path(store), documents.SCHEMA, lambda db: refresh(store, db))


def erase_dropped(store: Store) -> None:
    """Follow the archive, and leave no byte of what it no longer holds."""

    def work(db: sqlite3.Connection) -> None:
        refresh(store, db)
        documents.erase_dropped(db)

    database.using(index_path(store), documents.SCHEMA, work)


def has_any(store: Store) -> bool:
    return (store.data / "talks.db").exists()
