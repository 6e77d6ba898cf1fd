"""Lessons in the archive. What a conversation shows is deleted with any change to it, and worked out again.

A project's lessons are deleted with any change to what they quote. When a conversation only grows, they are behind.
"""

import json
import sqlite3
from collections.abc import Mapping

from worklore import __version__
from worklore.common import state
from worklore.index.database import writing
from worklore.talks.lessons.lesson import Cause, Lesson, LessonEvidence, PassedCommand, PastFailure, TypedSentence
from worklore.talks.record import Conversation

CONVERSATIONS = 400  # of a project, the latest, with those of subagents

_LATEST = f"(SELECT * FROM conversations WHERE project = ? AND parts > 0 ORDER BY last DESC LIMIT {CONVERSATIONS})"


def _json(value: object) -> str:
    return json.dumps(state.encode(value), ensure_ascii=False)


class LessonTable:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def of(self, project: str) -> list[Lesson] | None:
        """None if they are still to be counted."""
        stored = "SELECT body FROM lessons WHERE project = ? AND release = ?"
        row = self._db.execute(stored, (project, __version__)).fetchone()
        return state.decode(json.loads(row[0]), list[Lesson]) if row else None

    def about_the_machine(self, projects: list[str]) -> list[Lesson]:
        rows = self._db.execute(
            """SELECT project, value FROM lessons, json_each(body)
            WHERE release = ? AND instr(body, ?) AND json_extract(value, '$.cause') = ?""",
            (__version__, json.dumps(Cause.MACHINE), Cause.MACHINE),
        )
        return [state.decode(json.loads(body), Lesson) for project, body in rows if project in projects]

    def put(self, project: str, lessons: list[Lesson], revisions: str) -> None:
        """Unless a conversation has changed since they were counted."""
        with writing(self._db):
            if revisions == self.revisions(project):
                self._db.execute("REPLACE INTO lessons VALUES (?, ?, 0, ?)", (project, __version__, _json(lessons)))

    def revisions(self, project: str) -> str:
        return repr(self._db.execute(f"SELECT id, revision, parts FROM {_LATEST}", (project,)).fetchall())

    def to_count(self) -> list[str]:
        """The projects whose lessons are missing or behind."""
        rows = self._db.execute(
            """SELECT project FROM conversations WHERE project NOT NULL AND parts > 0
            EXCEPT SELECT project FROM lessons WHERE release = ? AND NOT is_behind""",
            (__version__,),
        )
        return [project for (project,) in rows]

    def unread(self, project: str) -> list[str]:
        """The conversations whose experience is still to be worked out, newest first."""
        read = "SELECT conversation FROM experience WHERE release = ?"
        rows = self._db.execute(f"SELECT id FROM {_LATEST} WHERE id NOT IN ({read})", (project, __version__))
        return [id for (id,) in rows]

    def experiences(self, project: str) -> list[LessonEvidence]:
        rows = self._db.execute(
            f"""SELECT coalesce(parent, id), setbacks, passes, sayings FROM {_LATEST} JOIN experience ON conversation = id
            WHERE release = ? ORDER BY first""",
            (project, __version__),
        )
        return [
            LessonEvidence(
                id,
                state.decode(json.loads(setbacks), list[PastFailure]),
                [PassedCommand(*row) for row in json.loads(passes)],
                [TypedSentence(*row) for row in json.loads(sayings)],
            )
            for id, setbacks, passes, sayings in rows
        ]

    def setbacks(self, project: str, keys: list[str]) -> list[PastFailure]:
        """Those of the conversations in which one of some keys occurs."""
        holds = " OR ".join(["instr(setbacks, ?)"] * len(keys))
        rows = self._db.execute(
            f"SELECT setbacks FROM {_LATEST} JOIN experience ON conversation = id WHERE release = ? AND ({holds})",
            (project, __version__, *keys),
        )
        return [each for (body,) in rows for each in state.decode(json.loads(body), list[PastFailure])]

    def note_all(self, shown: Mapping[Conversation, LessonEvidence]) -> None:
        with writing(self._db):
            for talk, evidence in shown.items():
                self._note(talk, evidence)

    def _note(self, talk: Conversation, shown: LessonEvidence) -> None:
        """Unless the conversation has changed meanwhile."""
        rows = (json.dumps(each, ensure_ascii=False) for each in (shown.passes, shown.sayings))
        unchanged = "SELECT id, ?, ?, ?, ? FROM conversations WHERE id = ? AND revision = ? AND parts = ?"
        values = (__version__, _json(shown.setbacks), *rows, talk.id, talk.revision, talk.parts)
        self._db.execute(f"REPLACE INTO experience {unchanged}", values)
