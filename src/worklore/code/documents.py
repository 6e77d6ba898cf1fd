"""The index of a project's own documentation, in passages. It follows the index of the code."""

import re
import sqlite3
from collections.abc import Iterator
from pathlib import Path

from worklore.code.locations import Locations
from worklore.index import documents, vectors
from worklore.index.documents import Document, Surroundings, Trait
from worklore.store import Store
from worklore.store.folders import Place

MOST_LINES = 20_000  # in all; the files nearest the top come first
INSTRUCTION_FILES = ("AGENTS.md", "CLAUDE.md", "CLAUDE.local.md", "GEMINI.md")
_IS_DOCUMENTATION = (
    r"(?i)^(?!(?:.*/)?(?:change|history|news|licen[sc]e|copying|authors|\.specstory/)).*\.(?:mdx?|markdown|rst|adoc)$"
)


def index_path(store: Store, place: Place) -> Path:
    return Locations.of(store, place).documents


def refresh(store: Store, place: Place, db: sqlite3.Connection, fresh: bool = True) -> int:
    """Unless `fresh` is off, the index of the code is brought up to date first."""
    from worklore.code import index

    def work(code: sqlite3.Connection) -> int:
        return documents.refresh(db, _stamps(code), lambda path: _passages(place, path, index.text_of(code, path)))

    return index.using(store, place, work, fresh)


def update(store: Store, place: Place, progress: vectors.Progress | None = None, fresh: bool = True) -> None:
    documents.update(index_path(store, place), lambda db: refresh(store, place, db, fresh), progress)


def _stamps(code: sqlite3.Connection) -> dict[str, str]:
    prose = code.execute("SELECT path, stamp, lines FROM files JOIN sources USING (id) WHERE role = 'prose'")
    stamps = {}
    room = MOST_LINES
    for path, stamp, lines in sorted(prose, key=lambda row: (row[0].count("/"), row[0])):
        if lines <= room and re.match(_IS_DOCUMENTATION, path):
            stamps[path] = stamp
            room -= lines
    return stamps


def _passages(place: Place, path: str, text: str) -> Iterator[tuple[Document, Surroundings]]:
    from worklore.index.passages import cut

    name = path.rpartition("/")[2]
    heading = None
    for passage in cut(text):
        traits = Trait.LOADED if name in INSTRUCTION_FILES else 0
        line = passage.line + 1
        document = Document(f"{path}:{line}", passage.text, place.project, path, line, traits=traits)
        yield (
            document,
            Surroundings(f"{passage.heading} {name.rpartition('.')[0]}", continues=passage.heading == heading),
        )
        heading = passage.heading
