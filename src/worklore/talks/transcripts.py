"""The archive's way in: how far each transcript has been read, and adding what is new in it."""

import sqlite3
from collections.abc import Container
from pathlib import Path
from typing import NamedTuple

from worklore.hosts import positions
from worklore.hosts.base_reader import Reading, Transcript
from worklore.hosts.positions import Position, Unread
from worklore.index.database import writing
from worklore.talks import imports
from worklore.talks.intake import Intake, Prepare
from worklore.talks.rewinds import Rewinds


class Outdated(NamedTuple):
    """A transcript that was read by a release which kept less of it."""

    host: str
    path: Path
    session: str
    conversation: str


class TranscriptTable:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def position(self, transcript: Transcript) -> Position:
        saved = "SELECT position FROM positions WHERE transcript = ? AND conversation = ?"
        row = self._db.execute(saved, (str(transcript.path), transcript.conversation)).fetchone()
        return positions.from_stored(row[0]) if row else Unread.START

    def positions(self, conversation: str) -> list[Position]:
        """One for each file that a conversation was read from."""
        rows = self._db.execute("SELECT position FROM positions WHERE conversation = ?", (conversation,))
        return [positions.from_stored(position) for (position,) in rows]

    def stamps(self) -> dict[tuple[str, str], str]:
        """What each transcript looked like when it was last read, by its path and session."""
        rows = self._db.execute("SELECT transcript, session, stamp FROM positions")
        return {(file, session): stamp for file, session, stamp in rows}

    def files_of(self, conversations: Container[str]) -> list[str]:
        """The files that they were read from, as far as those still exist."""
        rows = self._db.execute("SELECT transcript, conversation FROM positions ORDER BY 1")
        return list(dict.fromkeys(file for file, id in rows if id in conversations and Path(file).is_file()))

    def outdated(self) -> list[Outdated]:
        rows = self._db.execute("SELECT host, transcript, session, conversation FROM positions WHERE outdated")
        return [Outdated(host, Path(file), session, conversation) for host, file, session, conversation in rows]

    def read_again(self, project: str) -> None:
        """Have the next capture go through a project's transcripts from their start."""
        own = "SELECT id FROM conversations WHERE project = ? AND host NOT IN ('plain', 'meeting')"
        again = "UPDATE positions SET position = '{}', outdated = 1 WHERE json_extract(position, '$.format') IS NULL"
        self._db.execute(f"{again} AND conversation IN ({own})", (project,))

    def give_up(self, transcript: Outdated | Transcript) -> None:
        """Stop waiting to read one again: it is no longer there, or may not be stored."""
        gone = "UPDATE positions SET outdated = 0 WHERE outdated AND transcript = ? AND conversation = ?"
        self._db.execute(gone, (str(transcript.path), transcript.conversation))

    def add(self, transcript: Transcript, project: str | None, folder: str, reading: Reading, prepare: Prepare) -> int:
        """Store the parts that are new together with the position after them. Returns how many were messages."""
        id = transcript.conversation
        with writing(self._db):
            new = "INSERT OR IGNORE INTO conversations (id, host, revision) VALUES (?, ?, hex(randomblob(4)))"
            self._db.execute(new, (id, transcript.host))
            facts = {
                "project": project,
                "parent": transcript.parent_conversation,
                "folder": folder,
                "branch": reading.branch,
            }
            for column, value in facts.items():
                if value:
                    self._db.execute(f"UPDATE conversations SET {column} = ? WHERE id = ?", (value, id))
            if project:
                self._db.execute("UPDATE conversations SET project = ? WHERE parent = ?", (project, id))
            added = Intake(self._db, transcript, prepare).store(reading)
            added = max(added - imports.store_once(self._db, id), 0)
            Rewinds(self._db).spread_to_subagents(transcript.parent_conversation or id)
            position = positions.to_stored(reading.position)
            row = (str(transcript.path), id, transcript.host, transcript.session, position, transcript.stamp)
            self._db.execute("REPLACE INTO positions VALUES (?, ?, ?, ?, ?, ?, 0)", row)
        return added
