"""What was said in a conversation must not bring back an entry that has been closed, replaced or forgotten."""

import sqlite3
from collections.abc import Sequence

from worklore import debug
from worklore.index import matching
from worklore.index.documents import Document, Trait
from worklore.recall import shelves
from worklore.recall.passage import content, overlap
from worklore.recall.viewer import Viewer

ECHOES = 0.5  # the share of an entry's words at which a passage of its conversation says the same


def among(viewer: Viewer, said: Sequence[Document], *, is_behind: bool) -> set[Document]:
    """The person's turn that gave such an entry, and whatever else in that conversation says the same."""
    if not said:
        return set()
    gone = _given_up(viewer, [document.ref for document in said], is_behind)
    return {document for document in said for origin, text in gone if _brings_back(document, origin, text)}


def _brings_back(document: Document, origin: str, text: str) -> bool:
    if document.ref == origin and document.has(Trait.PERSON):
        return True
    is_same_talk = document.ref.partition("#")[0] == origin.partition("#")[0]
    return is_same_talk and overlap(content(text), content(document.text)) >= ECHOES


def _given_up(viewer: Viewer, refs: list[str], is_behind: bool) -> list[tuple[str, str]]:
    """What leaves a file moves to the daily log, so the logs that the index has not seen are read directly."""
    store = viewer.store
    (shelf,) = shelves.shelves(viewer, (shelves.NOTES,), [])
    unseen = {f"memory/{path.name}" for path in store.root.glob("memory/????-??-??.md")} if is_behind else set()
    gone = []
    with debug.passed_over(sqlite3.Error):
        gone = shelf.as_it_is(lambda db: matching.given_up(db, refs))
        if unseen:
            unseen = shelf.as_it_is(lambda db: shelf.outdated(db, unseen))
    if unseen:
        gone += shelves.from_files(store, unseen, lambda db: matching.given_up(db, refs))
    return gone
