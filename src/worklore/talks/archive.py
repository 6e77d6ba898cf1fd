"""The record of all conversations, and how far each consumer has got."""

import json
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING

from worklore.common import debug, disk
from worklore.common.errors import WorkloreError
from worklore.common.parts import Author, Message, Part
from worklore.index.database import writing
from worklore.store import Store
from worklore.talks import migrations, record
from worklore.talks.digests import Digest, DigestTable
from worklore.talks.episodes.table import EpisodeTable
from worklore.talks.record import Conversation, Recorded
from worklore.talks.rewinds import COUNTS, Rewinds

if TYPE_CHECKING:
    from worklore.talks.copying import Copying
    from worklore.talks.lessons.table import LessonTable
    from worklore.talks.statements import Statements
    from worklore.talks.transcripts import TranscriptTable

SHARED = "shared-talks.git"  # beside the archive: a copy of the remote that `sync talks` uses
BATCH = 20  # conversations
_CONVERSATIONS = f"SELECT {', '.join(Conversation._fields)} FROM conversations"
_PARTS = "SELECT conversation, id, place, number, label, time, kind, body, stored, distilled, rewinds FROM parts"


class Consumer(StrEnum):
    """Who reads the record, each at its own pace."""

    RULES = "rules"
    MODEL = "model"
    PLANS = "plans"
    STATEMENTS = "statements"


def path(store: Store) -> Path:
    return store.data / "talks.db"


def exists(store: Store) -> bool:
    return path(store).exists()


@contextmanager
def opened(store: Store, patience: float = 120, *, may_upgrade: bool = True) -> Iterator["Archive"]:
    """A hook has little `patience`, and leaves an upgrade to the worker."""
    disk.private_folder(store.data)
    try:
        with closing(sqlite3.connect(path(store), timeout=patience, isolation_level=None)) as db:
            db.execute("PRAGMA secure_delete = ON")
            found = migrations.version(db)
            if found > migrations.VERSION:
                raise WorkloreError(f"{path(store)} was written by a newer worklore. Upgrade worklore to use it.")
            if found < migrations.VERSION and not may_upgrade:
                raise WorkloreError(f"{path(store)} is still to be upgraded. Run `worklore capture`.")
            if found < migrations.VERSION:
                migrations.upgrade(db)
                for outdated in store.cache.glob("standing-*.json"):  # what the episodes take the place of
                    outdated.unlink(missing_ok=True)
            yield Archive(db)
    except sqlite3.OperationalError as error:
        raise WorkloreError(
            f"The stored conversations in {path(store)} cannot be used for now: {error}. "
            "Check the free space and the file's permissions, then try again."
        ) from None
    except sqlite3.DatabaseError as error:
        raise WorkloreError(
            f"The stored conversations in {path(store)} cannot be used: {error}. "
            "If this lasts, move the file away and run `worklore capture --past` to read the transcripts again."
        ) from None


def upgrade_quietly(store: Store) -> None:
    """For a command whose view would otherwise pass over an older archive, as a hook does."""
    if exists(store):
        with debug.passed_over(WorkloreError), opened(store, patience=0.3):
            pass


def awaits_a_capture(store: Store) -> bool:
    """After an upgrade it has no lessons, and less of each transcript, until one has run."""
    if exists(store):
        with debug.passed_over(sqlite3.Error), closing(sqlite3.connect(path(store), timeout=0)) as db:
            is_older = 0 < migrations.version(db) < migrations.VERSION
            return is_older or bool(db.execute("SELECT 1 FROM positions WHERE outdated").fetchone())
    return False


def _in_a_body(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)[1:-1]


class Archive:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self.digests = DigestTable(db)
        self.episodes = EpisodeTable(db)
        self.rewinds = Rewinds(db)

    @property
    def transcripts(self) -> "TranscriptTable":
        from worklore.talks.transcripts import TranscriptTable

        return TranscriptTable(self._db)

    @property
    def lessons(self) -> "LessonTable":
        from worklore.talks.lessons.table import LessonTable

        return LessonTable(self._db)

    @property
    def statements(self) -> "Statements":
        from worklore.talks.statements import Statements

        return Statements(self._db)

    @property
    def copying(self) -> "Copying":
        from worklore.talks.copying import Copying

        return Copying(self._db)

    @contextmanager
    def at_once(self) -> Iterator[None]:
        """Several reads that see one state, whatever a worker stores meanwhile."""
        self._db.execute("BEGIN")
        with self._db:
            yield

    # Conversations

    def conversations(self) -> dict[str, Conversation]:
        """Oldest first, by their last part."""
        return {talk.id: talk for talk in self._conversations("1 ORDER BY last")}

    def conversation(self, id: str) -> Conversation | None:
        return next(iter(self._conversations("id = ?", id)), None)

    def in_batches(self, ids: Sequence[str]) -> Iterator[list[Conversation]]:
        """For what is worked out from each, and written together: a commit takes as long as a conversation."""
        for start in range(0, len(ids), BATCH):
            yield list(filter(None, map(self.conversation, ids[start : start + BATCH])))

    def subagents(self, id: str) -> list[Conversation]:
        return self._conversations("parent = ? AND parts > 0 ORDER BY first", id)

    def latest(self, project: str | None, most: int) -> list[Conversation]:
        """A project's own conversations, newest first."""
        own = "project IS ? AND parent IS NULL AND parts > 0 ORDER BY last DESC LIMIT ?"
        return self._conversations(own, project, most)

    def holding(self, project: str, text: str) -> list[Conversation]:
        """A project's conversations in which a text occurs, newest first."""
        holds = "EXISTS (SELECT 1 FROM parts WHERE conversation = conversations.id AND instr(body, ?))"
        return self._conversations(f"project = ? AND {holds} ORDER BY last DESC", project, text)

    def with_text(self, text: str) -> set[str]:
        """The ids of all conversations in which a text occurs."""
        rows = self._db.execute("SELECT DISTINCT conversation FROM parts WHERE instr(body, ?)", (_in_a_body(text),))
        return {id for (id,) in rows}

    def last_days(self) -> dict[str, str]:
        """By project, the day of its latest part."""
        days = "SELECT project, substr(max(last), 1, 10) FROM conversations WHERE last NOT NULL GROUP BY 1"
        return dict(self._db.execute(days))

    def _conversations(self, where: str, *values: object) -> list[Conversation]:
        return [Conversation(*row) for row in self._db.execute(f"{_CONVERSATIONS} WHERE {where}", values)]

    # Parts. Those that have expired are left out, and so are those that were rewound unless it says otherwise.

    def parts(self, conversation: str) -> list[Recorded]:
        return list(self._parts("conversation = ?", conversation))

    def with_rewound(self, conversation: str) -> list[Recorded]:
        return list(self._any_parts("conversation = ?", conversation))

    def between(self, conversation: str, first: int, last: int) -> list[Recorded]:
        """The turns from one place to another, with the parts that follow them."""
        return list(self._parts("conversation = ? AND place BETWEEN ? AND ?", conversation, first, last))

    def prompts(self, conversation: str) -> Iterator[Recorded]:
        """The messages that the agent did not write, read only as far as the caller goes."""
        return self._parts("conversation = ? AND json_extract(body, '$.author') != 'assistant'", conversation)

    def find(self, ref: str) -> Recorded | None:
        """Also one that was rewound."""
        conversation, label = record.split_ref(ref)
        return next(self._any_parts("conversation = ? AND label = ?", conversation, label), None)

    def owners(self, keys: list[str]) -> list[str]:
        """The conversations in which some parts are stored."""
        holding = f"SELECT DISTINCT conversation FROM parts WHERE key IN ({', '.join('?' * len(keys))})"
        return [id for (id,) in self._db.execute(holding, keys)]

    def refs(self, keys: Iterable[str]) -> dict[str, str]:
        """Where each of some parts is stored, whatever has become of it."""
        where = "SELECT conversation, label FROM parts WHERE key = ?"
        return {key: f"talk:{id}#{label}" for key in keys for id, label in self._db.execute(where, (key,))}

    def keys(self, conversation: str) -> dict[str, int]:
        """With the id of each part, whatever has become of it."""
        return dict(self._db.execute("SELECT key, id FROM parts WHERE conversation = ?", (conversation,)))

    def _parts(self, where: str, *values: object) -> Iterator[Recorded]:
        return self._any_parts(f"{COUNTS} AND {where}", *values)

    def _any_parts(self, where: str, *values: object) -> Iterator[Recorded]:
        rows = self._db.execute(f"{_PARTS} WHERE body NOT NULL AND {where} ORDER BY conversation, place, id", values)
        for conversation, id, place, number, label, time, kind, body, stored, distilled, rewinds in rows:
            part = record.from_body(kind, body)
            marks = (bool(stored), bool(distilled), bool(rewinds % 2))
            yield Recorded(conversation, id, place, number, label, time, part, *marks)

    # Cursors

    def cursor(self, consumer: Consumer, conversation: str) -> int:
        """The id of the last part that a consumer is done with."""
        reached = "SELECT reached FROM cursors WHERE consumer = ? AND conversation = ?"
        row = self._db.execute(reached, (consumer, conversation)).fetchone()
        return int(row[0]) if row else 0

    def move(self, consumer: Consumer, conversation: str, reached: int) -> None:
        self._db.execute("REPLACE INTO cursors VALUES (?, ?, ?)", (consumer, conversation, reached))

    def advance(self, cursors: Iterable[tuple[Consumer, str, int]]) -> None:
        """Move many cursors in one transaction, and none of them back."""
        with writing(self._db):
            for consumer, conversation, reached in cursors:
                self.move(consumer, conversation, max(reached, self.cursor(consumer, conversation)))

    def after(self, conversation: str, reached: int) -> list[Recorded]:
        """The parts that were stored after a cursor, in the order of storing."""
        return sorted(self._parts("conversation = ? AND id > ?", conversation, reached), key=lambda each: each.id)

    def last_id(self, conversation: str) -> int:
        """Of the part that was stored last."""
        last = "SELECT max(id) FROM parts WHERE conversation = ?"
        return int(self._db.execute(last, (conversation,)).fetchone()[0] or 0)

    def unseen_by(self, consumer: Consumer) -> list[str]:
        """The conversations for which a consumer has no cursor yet."""
        new = "SELECT id FROM conversations WHERE parts > 0 EXCEPT SELECT conversation FROM cursors WHERE consumer = ?"
        return [id for (id,) in self._db.execute(new, (consumer,))]

    def mark_distilled(self, parts: Iterable[Recorded]) -> None:
        with writing(self._db):
            self._db.executemany("UPDATE parts SET distilled = 1 WHERE id = ?", [(each.id,) for each in parts])

    def backlog(self) -> dict[str, int]:
        """How many turns of each conversation are still to be extracted. The model is never ahead of the rules."""
        waiting = f"""
            SELECT talk.id, count(*) FROM conversations AS talk
            LEFT JOIN cursors ON consumer = 'model' AND cursors.conversation = talk.id
            CROSS JOIN parts ON parts.conversation = talk.id AND parts.id > coalesce(reached, 0)
            WHERE kind = 'message' AND body NOT NULL AND {COUNTS} GROUP BY talk.id"""
        return dict(self._db.execute(waiting))

    # Changing what is stored. Triggers revise the conversation, and delete what was worked out from it.

    def rewrite(self, change: Callable[[Recorded], Part], holding: str = "") -> list[Recorded]:
        """Change stored parts for good, or only those that hold a text. Returns the changed ones as they were."""

        def would_change(digest: Digest) -> bool:
            said = Message(Author.AGENT, digest.text)
            label = record.split_ref(digest.ref)[1]
            return change(Recorded(digest.conversation, 0, 0, 0, label, digest.time, said)) != said

        with writing(self._db):
            if holding:
                parts = self._any_parts("instr(body, ?)", _in_a_body(holding))
            else:
                parts = self._any_parts("1")
            changed = [(each, new) for each in parts if (new := change(each)) != each.part]
            for conversation in {each.conversation for each, _ in changed}:
                self.digests.forget(conversation)
            self.digests.forget_those(would_change)
            for each, new in changed:
                self._db.execute("UPDATE parts SET body = ? WHERE id = ?", (record.to_body(new), each.id))
        return [each for each, _ in changed]

    def drop_parts(self, ids: Iterable[int]) -> None:
        """Their keys stay, as for those that expire."""
        with writing(self._db):
            self._db.executemany("UPDATE parts SET body = NULL WHERE id = ?", [(id,) for id in ids])

    def drop(self, conversation: str) -> None:
        """Drop all of its content. The keys stay, so that a fork's copies are not stored in its place."""
        with writing(self._db):
            self.digests.forget(conversation)
            self._db.execute("UPDATE parts SET body = NULL WHERE conversation = ?", (conversation,))
            emptied = "parts = 0, last = NULL, branch = '', revision = hex(randomblob(4))"
            self._db.execute(f"UPDATE conversations SET {emptied} WHERE id = ?", (conversation,))

    def shift(self, conversation: str, days: int) -> None:
        """Move it to another day. The times of day and the keys stay."""

        def shifted(column: str) -> str:
            return f"{column} = date(substr({column}, 1, 10), ?2) || substr({column}, 11)"

        values = (conversation, f"{days:+} days")
        with writing(self._db):
            self._db.execute(f"UPDATE parts SET {shifted('time')} WHERE conversation = ?1", values)
            span = f"{shifted('first')}, {shifted('last')}, revision = hex(randomblob(4))"
            self._db.execute(f"UPDATE conversations SET {span} WHERE id = ?1", values)

    def set_branch(self, conversation: str, branch: str) -> None:
        self._db.execute("UPDATE conversations SET branch = ? WHERE id = ?", (branch, conversation))

    def compact(self) -> None:
        """Leave no free page."""
        self._db.execute("VACUUM")

    def expire(self, before: str) -> int:
        """Drop the content of older parts, and count them. Their keys stay, so that they are not stored again."""
        return self._db.execute("UPDATE parts SET body = NULL WHERE time < ? AND body NOT NULL", (before,)).rowcount

    def rename_project(self, old: str, new: str) -> None:
        with writing(self._db):
            self._db.execute("UPDATE conversations SET project = ? WHERE project = ?", (new, old))
            self._db.execute("UPDATE statements SET project = ? WHERE project = ?", (new, old))
