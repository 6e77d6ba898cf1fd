"""The conversations, how far each transcript has been read, and how far each turn has been extracted."""

import json
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from typing import Any, NamedTuple

from worklore import disk
from worklore.errors import WorkloreError
from worklore.hosts.base import Reading, Transcript, Turn
from worklore.index.database import writing
from worklore.store import Store
from worklore.text import clean, digest

VERSION = 1
NEW, RULED, WAITING, EXTRACTED = range(4)  # RULED: no model was set. WAITING: ruled, and owed to the model.
_SCHEMA = """
CREATE TABLE conversations (
    id TEXT PRIMARY KEY, host TEXT, project TEXT, turns INTEGER DEFAULT 0, revision TEXT, last TEXT);
CREATE TABLE positions (
    transcript TEXT, conversation TEXT, host TEXT, session TEXT, position TEXT, stamp TEXT,
    PRIMARY KEY (transcript, conversation));
CREATE TABLE turns (
    conversation TEXT, number INTEGER, label TEXT, role TEXT, speaker TEXT, time TEXT, text TEXT,
    stored INTEGER DEFAULT 0, state INTEGER DEFAULT 0, key TEXT UNIQUE,
    PRIMARY KEY (conversation, number), UNIQUE (conversation, label));
CREATE INDEX turns_by_state ON turns (state, conversation)
"""


class Conversation(NamedTuple):
    id: str
    host: str
    project: str | None
    turns: int
    revision: str  # changes whenever turns that were stored earlier do
    last: str | None


class Said(NamedTuple):
    conversation: str
    number: int
    label: str
    role: str
    speaker: str
    time: str
    text: str
    stored: bool  # the agent called memo_store in answer to it
    state: int

    @property
    def ref(self) -> str:
        return f"talk:{self.conversation}#{self.label}"


def exists(store: Store) -> bool:
    return (store.data / "talks.db").exists()


def key(transcript: Transcript, turn: Turn) -> str:
    """The same for a turn however often it is read, also from a copy that a host made when it forked the talk."""
    forkable = transcript.host != "plain" and turn.time
    return digest(transcript.host if forkable else transcript.conversation, turn.id, turn.time, turn.text, size=24)


@contextmanager
def opened(store: Store, patience: float = 120) -> Iterator["Archive"]:
    path = disk.private_folder(store.data) / "talks.db"
    try:
        with closing(sqlite3.connect(path, timeout=patience, isolation_level=None)) as db:
            db.execute("PRAGMA secure_delete = ON")
            if (found := db.execute("PRAGMA user_version").fetchone()[0]) > VERSION:
                raise WorkloreError(f"{path} was written by a newer worklore. Upgrade worklore to use it.")
            if not found:
                with writing(db):
                    for statement in () if db.execute("PRAGMA user_version").fetchone()[0] else _SCHEMA.split(";"):
                        db.execute(statement)
                    db.execute(f"PRAGMA user_version = {VERSION}")
            yield Archive(db)
    except sqlite3.DatabaseError as error:
        raise WorkloreError(
            f"The stored conversations in {path} cannot be used: {error}. "
            "If this lasts, move the file away and run `worklore capture` to read the transcripts again."
        ) from None


class Archive:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def conversations(self) -> dict[str, Conversation]:
        return {row[0]: Conversation(*row) for row in self._db.execute("SELECT * FROM conversations ORDER BY last")}

    def conversation(self, id: str) -> Conversation | None:
        row = self._db.execute("SELECT * FROM conversations WHERE id = ?", (id,)).fetchone()
        return Conversation(*row) if row else None

    def position(self, transcript: Transcript) -> dict[str, Any]:
        where = (str(transcript.path), transcript.conversation)
        row = self._db.execute(
            "SELECT position FROM positions WHERE transcript = ? AND conversation = ?", where
        ).fetchone()
        return dict(json.loads(row[0])) if row else {}

    def stamps(self) -> dict[tuple[str, str], str]:
        """What each transcript looked like when it was last read, by its path and session."""
        return {
            (path, id): stamp
            for path, id, stamp in self._db.execute("SELECT transcript, session, stamp FROM positions")
        }

    def add(
        self, transcript: Transcript, project: str | None, reading: Reading, prepare: Callable[[Turn, str], Turn]
    ) -> int:
        """Store the turns that are new together with the position after them, and return how many there were."""
        db, id, added = self._db, transcript.conversation, 0
        with writing(db):
            db.execute(
                "INSERT OR IGNORE INTO conversations VALUES (?, ?, ?, 0, hex(randomblob(4)), NULL)",
                (id, transcript.host, project),
            )
            if project:
                db.execute("UPDATE conversations SET project = ? WHERE id = ?", (project, id))
            count = db.execute("SELECT turns FROM conversations WHERE id = ?", (id,)).fetchone()[0]
            last = "SELECT key FROM turns WHERE conversation = ? AND role = 'user' ORDER BY number DESC LIMIT 1"
            prompt = (db.execute(last, (id,)).fetchone() or [None])[0]
            for turn in reading.turns:
                if turn.role in ("stored", "store-failed"):
                    db.execute("UPDATE turns SET stored = ? WHERE key = ?", (turn.role == "stored", prompt))
                    continue
                known_as = key(transcript, turn)
                prompt = known_as if turn.role == "user" else prompt
                if db.execute("SELECT 1 FROM turns WHERE key = ?", (known_as,)).fetchone():
                    continue
                count, added = count + 1, added + 1
                label = clean(turn.label) or str(count)
                if db.execute("SELECT 1 FROM turns WHERE conversation = ? AND label = ?", (id, label)).fetchone():
                    label = f"{label}~{count}"
                safe = prepare(turn, f"talk:{id}#{label}")
                row = (id, count, label, safe.role, safe.speaker, safe.time, safe.text, known_as)
                db.execute("INSERT INTO turns VALUES (?, ?, ?, ?, ?, ?, ?, 0, 0, ?)", row)
                db.execute("UPDATE conversations SET turns = ?, last = ? WHERE id = ?", (count, safe.time, id))
            place = (str(transcript.path), id, transcript.host, transcript.session)
            db.execute(
                "REPLACE INTO positions VALUES (?, ?, ?, ?, ?, ?)",
                (*place, json.dumps(reading.position), transcript.stamp),
            )
        return added

    def _select(self, where: str, *values: object) -> list[Said]:
        rows = self._db.execute(f"SELECT {', '.join(Said._fields)} FROM turns WHERE {where} ORDER BY number", values)
        return [Said(*row) for row in rows]

    def between(self, conversation: str, first: int, last: int) -> list[Said]:
        return self._select("conversation = ? AND number BETWEEN ? AND ?", conversation, first, last)

    def turn(self, ref: str) -> Said | None:
        conversation, _, label = ref.removeprefix("talk:").partition("#")
        return next(iter(self._select("conversation = ? AND label = ?", conversation, label or "1")), None)

    def in_state(self, conversation: str, *states: int) -> list[Said]:
        return self._select(f"conversation = ? AND state IN ({', '.join('?' * len(states))})", conversation, *states)

    def mark(self, turns: Iterable[Said], state: int) -> None:
        with writing(self._db):
            rows = [(state, turn.conversation, turn.number) for turn in turns]
            self._db.executemany("UPDATE turns SET state = ? WHERE conversation = ? AND number = ?", rows)

    def last_days(self) -> dict[str, str]:
        """By project, the day of its latest turn."""
        return dict(
            self._db.execute(
                "SELECT project, substr(max(last), 1, 10) FROM conversations WHERE last NOT NULL GROUP BY 1"
            )
        )

    def backlog(self) -> dict[str, int]:
        """How many turns of each conversation are still to be extracted."""
        waiting = f"SELECT conversation, count(*) FROM turns WHERE state IN ({NEW}, {WAITING}) GROUP BY conversation"
        return dict(self._db.execute(waiting))

    def states(self, keys: Sequence[str]) -> dict[str, tuple[int, str]]:
        """The state and ref of each of these turns that is stored."""
        rows = self._db.execute(
            f"SELECT key, state, conversation, label FROM turns WHERE key IN ({', '.join('?' * len(keys))})", keys
        )
        return {key: (state, f"talk:{conversation}#{label}") for key, state, conversation, label in rows}

    def rewrite(self, new_text: Callable[[Said], str]) -> int:
        """Change stored texts for good, and return how many changed."""
        with writing(self._db):
            turns = map(Said._make, self._db.execute(f"SELECT {', '.join(Said._fields)} FROM turns"))
            changed = [
                (text, turn.conversation, turn.number) for turn in turns if (text := new_text(turn)) != turn.text
            ]
            self._db.executemany("UPDATE turns SET text = ? WHERE conversation = ? AND number = ?", changed)
            revised = {(conversation,) for _, conversation, _ in changed}
            self._db.executemany("UPDATE conversations SET revision = hex(randomblob(4)) WHERE id = ?", revised)
        self._db.execute("VACUUM")
        return len(changed)

    def expire(self, before: str) -> None:
        """Drop the text of older turns. Their keys stay, so that they are not stored again."""
        with writing(self._db):
            old = "FROM turns WHERE time < ? AND text != ''"
            self._db.execute(
                f"UPDATE conversations SET revision = hex(randomblob(4)) WHERE id IN (SELECT conversation {old})",
                (before,),
            )
            self._db.execute(
                f"UPDATE turns SET text = '', state = {EXTRACTED} WHERE rowid IN (SELECT rowid {old})", (before,)
            )

    def rename_project(self, old: str, new: str) -> None:
        self._db.execute("UPDATE conversations SET project = ? WHERE project = ?", (new, old))
