"""The indexes that `retrieve` reads, and the two ways of opening one.

A command brings an index up to date first. A hook reads it as it is: it never writes, builds or waits.
"""

import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeVar

from worklore.code import documents as code_documents
from worklore.code.locations import Locations
from worklore.index import database, documents
from worklore.index.documents import SCHEMA, Document
from worklore.notes import search as notes
from worklore.recall.viewer import Viewer
from worklore.store import IN_REPO, SHARED_FILES, Store
from worklore.store.folders import Place
from worklore.talks import search as talks

T = TypeVar("T")
NOTES = "notes"
TALKS = "talks"
DOCUMENTS = "documents"
PATIENCE = 10  # seconds that a command waits for another writer of an index
READ_AT_ONCE = 400_000  # bytes of changed memory files that a hook reads in place of the index


class SearchIndex(NamedTuple):
    source: str
    path: Path
    refresh: Callable[[sqlite3.Connection], object]
    stamp: Callable[[str], str | None] | None = None  # of a file as it is now, if its documents come from files

    def up_to_date(self, work: Callable[[sqlite3.Connection], T]) -> T:
        """Raises disk.Busy if another process goes on writing it."""

        def refreshed(db: sqlite3.Connection) -> T:
            self.refresh(db)
            return work(db)

        return database.using(self.path, SCHEMA, refreshed, PATIENCE)

    def as_it_is(self, work: Callable[[sqlite3.Connection], T]) -> T:
        """Raises sqlite3.Error if it is missing, damaged or locked."""
        with closing(database.as_it_is(self.path, SCHEMA)) as db:
            return work(db)

    def outdated(self, db: sqlite3.Connection, names: set[str]) -> set[str]:
        """Which of some files are no longer as they were indexed."""
        if self.stamp is None:
            return set()
        listed = f"SELECT key, stamp FROM sources WHERE key IN ({documents.placeholders(names)})"
        indexed = dict(db.execute(listed, [*names]))
        return {name for name in names if indexed.get(name) != self.stamp(name)}


def indexes(viewer: Viewer, sources: tuple[str, ...], projects: list[str]) -> Iterator[SearchIndex]:
    store = viewer.store
    if NOTES in sources:
        yield of_notes(store)
    if TALKS in sources and viewer.hears_talks and talks.has_any(store):
        yield SearchIndex(TALKS, talks.index_path(store), lambda db: talks.refresh(store, db))
    if DOCUMENTS in sources:
        for place in filter(None, map(viewer.place, projects)):
            has_own_index = Locations.of(store, place).database.exists()
            folder = place.root if has_own_index else store.folders.path(place.project)  # a new worktree borrows
            if folder and folder.is_dir():
                yield _of_documents(store, place._replace(root=folder))


def of_notes(store: Store) -> SearchIndex:
    return SearchIndex(NOTES, notes.index_path(store), partial(notes.refresh, store), partial(notes.stamp, store))


def _of_documents(store: Store, place: Place) -> SearchIndex:
    """Whoever searches them has just searched the code, so that index is fresh."""

    def refresh(db: sqlite3.Connection) -> int:
        return code_documents.refresh(store, place, db, fresh=False)

    def stamp(path: str) -> str | None:
        try:
            return database.stamp((place.root / path).stat())
        except OSError:
            return None

    return SearchIndex(DOCUMENTS, code_documents.index_path(store, place), refresh, stamp)


def memory_files(store: Store, projects: list[str]) -> set[str]:
    """The files whose hand edits must show at once, even to a hook."""
    own = (name for project in projects for name in store.project_files(project))
    return {*SHARED_FILES, "TASKS.md", *own}


def file_of(source: str, document: Document) -> str:
    """The name by which an index knows the file of a document."""
    path = document.path or ""
    is_in_repo = source == NOTES and os.path.isabs(path)
    if not is_in_repo:
        return path
    return f"{IN_REPO}{document.project}"


def from_files(store: Store, names: set[str], work: Callable[[sqlite3.Connection], T]) -> T:
    """Index a few memory files for the moment. The smallest come first, as far as there is room."""
    sizes = {name: store.path(name).stat().st_size for name in names if notes.stamp(store, name)}
    room = READ_AT_ONCE
    stamps = {}
    for name in sorted(sizes, key=lambda name: sizes[name]):
        room -= sizes[name]
        if room >= 0:
            stamps[name] = ""
    with closing(database.in_memory(SCHEMA)) as db:
        documents.refresh(db, stamps, lambda name: notes.load(store, name))
        return work(db)
