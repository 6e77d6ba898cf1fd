"""A conversation as it goes from one machine's archive into another's, with the same refs."""

import sqlite3
from collections.abc import Iterable
from typing import NamedTuple

from worklore.index.database import writing
from worklore.secrets import MASK
from worklore.talks.record import Conversation
from worklore.text import PURGED


class TalkHeading(NamedTuple):
    project: str
    host: str
    parent: str | None = None
    forked_from: str | None = None
    branch: str = ""


class StoredPart(NamedTuple):
    """A part as it is stored. With no `body`, it has expired."""

    key: str
    place: int
    number: int
    label: str
    kind: str
    time: str
    body: str | None


class Copying:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def rows(self, conversation: str) -> list[StoredPart]:
        stored = f"SELECT {', '.join(StoredPart._fields)} FROM parts WHERE conversation = ? ORDER BY place, id"
        return [StoredPart(*row) for row in self._db.execute(stored, (conversation,))]

    def take(
        self, id: str, heading: TalkHeading, folder: str, rows: Iterable[StoredPart], consumers: Iterable[str]
    ) -> int:
        """Returns how many parts were new. The other machine draws its entries, so no consumer here is to."""
        with writing(self._db):
            self._db.execute(
                "INSERT OR IGNORE INTO conversations (id, project, host, parent, forked_from, branch, folder, revision) "
                "VALUES (?, ?, ?, ?, ?, ?, ?, hex(randomblob(4)))",
                (id, *heading, folder),
            )
            before = {row.key: row for row in self.rows(id)}
            new = 0
            for row in rows:
                if row.key not in before:
                    new += self._insert(id, row)
                elif _hides_more(row.body, before[row.key].body):
                    self._db.execute("UPDATE parts SET body = ? WHERE key = ?", (row.body, row.key))
                    self._db.execute("UPDATE conversations SET revision = hex(randomblob(4)) WHERE id = ?", (id,))
            if new:
                self._sum_up(id, heading, consumers)
        return new

    def _insert(self, id: str, row: StoredPart) -> int:
        columns = f"conversation, {', '.join(StoredPart._fields)}, distilled"
        added = self._db.execute(
            f"INSERT OR IGNORE INTO parts ({columns}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, 1)", (id, *row)
        )
        return added.rowcount

    def _sum_up(self, id: str, heading: TalkHeading, consumers: Iterable[str]) -> None:
        totals = "SELECT max(number), count(*), min(time), max(time) FROM parts WHERE conversation = ?1"
        update = f"UPDATE conversations SET branch = ?2, (turns, parts, first, last) = ({totals}) WHERE id = ?1"
        self._db.execute(update, (id, heading.branch))
        last = "SELECT ?, conversation, max(id) FROM parts WHERE conversation = ?"
        self._db.executemany(f"REPLACE INTO cursors {last}", [(consumer, id) for consumer in consumers])


def heading_of(talk: Conversation) -> TalkHeading:
    return TalkHeading(talk.project or "", talk.host, talk.parent, talk.forked_from, talk.branch)


def _hides_more(theirs: str | None, own: str | None) -> bool:
    """A secret may have been masked there after the part was copied."""
    if theirs is None or own is None:
        return theirs is None and own is not None
    return any(theirs.count(mask) > own.count(mask) for mask in (MASK, PURGED))
