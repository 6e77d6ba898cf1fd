"""The episodes in the archive. A conversation's are deleted with any change to it, and worked out again."""

import json
import sqlite3
from collections.abc import Iterable, Sequence
from functools import lru_cache

from worklore import __version__
from worklore.common import state
from worklore.common.loose_json import Row
from worklore.index.database import writing
from worklore.talks.episodes.episode import Episode, Footprint
from worklore.talks.record import Conversation


class EpisodeTable:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._unwritten: dict[str, str] = {}  # by conversation

    def of(self, conversation: str) -> list[Episode] | None:
        """None if they are still to be worked out."""
        if conversation in self._unwritten:
            return list(_episodes(self._unwritten[conversation]))
        stored = "SELECT body FROM episodes WHERE conversation = ? AND release = ?"
        row = self._db.execute(stored, (conversation, __version__)).fetchone()
        return list(_episodes(row[0])) if row else None

    def footprints(self, project: str, conversations: int) -> list[Footprint]:
        """Of a project's latest conversations, newest first. This is for a hook, so it decodes no whole episode."""
        stored = """SELECT body FROM conversations JOIN episodes ON conversation = id
            WHERE project = ? AND release = ? ORDER BY last DESC LIMIT ?"""
        bodies = self._db.execute(stored, (project, __version__, conversations))
        found = [each for (body,) in bodies for each in _footprints(body)]
        return sorted(found, key=lambda each: each.last, reverse=True)

    def put_all(self, worked_out: Iterable[tuple[Conversation, Sequence[Episode], bool]]) -> None:
        """Each with whether they hold words of another conversation. `of` gives them at once, for those that follow.

        They also quote subagents, and anything may be purged or masked meanwhile. So after any write by another
        process they are left to the next capture.
        """
        before = self._writes_by_others()
        rows = []
        for talk, episodes, borrows in worked_out:
            body = self._unwritten[talk.id] = json.dumps(state.encode(episodes), ensure_ascii=False)
            rows.append((__version__, borrows, body, talk.id, talk.revision, talk.parts))
        self._unwritten.clear()
        unchanged = "SELECT id, ?, ?, ? FROM conversations WHERE id = ? AND revision = ? AND parts = ?"
        with writing(self._db):
            if self._writes_by_others() == before:
                self._db.executemany(f"REPLACE INTO episodes {unchanged}", rows)

    def _writes_by_others(self) -> int:
        return int(self._db.execute("PRAGMA data_version").fetchone()[0])

    def missing(self) -> list[str]:
        """The conversations that have none yet, oldest first."""
        rows = self._db.execute(
            """SELECT id FROM conversations WHERE parts > 0 AND parent IS NULL
            AND id NOT IN (SELECT conversation FROM episodes WHERE release = ?) ORDER BY first""",
            (__version__,),
        )
        return [id for (id,) in rows]

    def reverting(self, project: str | None) -> set[str]:
        """Its conversations in which a commit was taken back."""
        own = "FROM conversations CROSS JOIN episodes ON conversation = id WHERE project IS ?"
        rows = self._db.execute(f"""SELECT id {own} AND instr(body, '"reverts": ["')""", (project,))
        return {id for (id,) in rows}

    def forget_borrowed(self) -> None:
        self._db.execute("DELETE FROM episodes WHERE borrows")


@lru_cache(maxsize=200)  # an answer reads some twice, and a server reads the same for each answer
def _episodes(body: str) -> tuple[Episode, ...]:
    return state.decode(json.loads(body), tuple[Episode, ...])


@lru_cache(maxsize=200)
def _footprints(body: str) -> tuple[Footprint, ...]:
    return tuple(map(_footprint, json.loads(body)))


def _footprint(fields: Row) -> Footprint:
    commits = (commit["subject"] for commit in fields.get("commits", ()))
    about = "\n".join([fields["subject"], fields.get("request", ""), *commits])
    files = fields.get("files", ())
    return Footprint(fields["ref"], fields["talk"], fields["last"], about, files, fields.get("read", ()))
