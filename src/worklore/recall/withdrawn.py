"""Turns whose entry has been closed, replaced or forgotten. Quoting them would bring it back."""

import sqlite3
from collections.abc import Sequence
from contextlib import suppress

from worklore.index import matching
from worklore.recall import shelves
from worklore.recall.viewer import Viewer


def withdrawn(viewer: Viewer, refs: Sequence[str]) -> set[str]:
    for shelf in shelves.shelves(viewer, (shelves.NOTES,), []) if refs else ():
        with suppress(sqlite3.Error):
            return shelf.as_it_is(lambda db: matching.given_up(db, refs))
    return set()
