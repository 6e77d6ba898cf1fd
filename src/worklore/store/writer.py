"""The one writer: several files change together, or none does."""

import json
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from worklore.common import debug, disk, state
from worklore.common.errors import ChangedMeanwhile, Unavailable, WorkloreError, explain
from worklore.store import fast_forward, git, git_state
from worklore.store.git_state import UNCOMMITTED, Uncommitted, uncommitted
from worklore.store.journal import LOCK, JournalPlan, JournalStep, checksum, recover
from worklore.store.opened import Store

MOST_IN_A_COMMIT = 50  # changes


@contextmanager
def locked(store: Store) -> Iterator["Transaction"]:
    queue = queue_of(store.data)
    with queue.turn(), disk.locked(store.data / LOCK) as lock:
        recover(store.data)
        fast_forward.recover(store.root, store.data, lock)
        transaction = Transaction(store, lock)
        try:
            yield transaction
        finally:
            if queue.deferred and not queue.has_waiters:  # the last in line had nothing of its own to commit
                transaction.catch_up()


class Transaction:
    def __init__(self, store: Store, lock: int) -> None:
        self.store = store
        self.lock = lock
        self._queue = queue_of(store.data)
        self.is_a_purge = False  # then what the files held before is not committed first
        self.resolves_conflicts = False  # then it is written in the middle of a merge too
        self._before: dict[Path, bytes | None] = {}
        self._after: dict[Path, bytes | None] = {}

    def read(self, name: str) -> bytes | None:
        """A file's content, as this transaction has left it so far."""
        path = self.store.path(name)
        if path not in self._before:
            self._before[path] = self.store.read(name)
        return self._after.get(path, self._before[path])

    def write(self, name: str, data: bytes | None) -> None:
        """Set a file's content. None removes the file."""
        self.read(name)
        self._after[self.store.path(name)] = data

    def move(self, name: str, to: str) -> None:
        if self.read(to) is not None:
            raise WorkloreError(f"{self.store.shown(to)} exists already. Move it away, then try again.")
        self.write(to, self.read(name))
        self.write(name, None)

    def write_state(self, name: str, data: bytes) -> None:
        """Set a per-machine file that must change together with the workspace."""
        path = self.store.data / name
        self._before[path] = disk.content(path)
        self._after[path] = data

    def changed(self) -> list[Path]:
        return [path for path, data in self._after.items() if data != self._before[path]]

    def commit(self, message: str) -> str | None:
        """Write it all. Returns a warning when the files are saved but git did not take them."""
        root = self.store.root
        names = [
            path.relative_to(root).as_posix()
            for path in self.changed()
            if path.is_relative_to(root)
            and not path.is_relative_to(self.store.data)
            and ".worklore" not in path.parts[-2:]
        ]
        if not names or not git.is_repository_root(root):
            self._write()
            return None
        obstacle = git_state.obstacle(root)
        if obstacle and not self.resolves_conflicts:
            raise Unavailable(f"Nothing was written. {obstacle}")
        if not self.is_a_purge:
            self._keep_hand_edits(names)
        earlier = uncommitted(self.store.data)
        waiting = Uncommitted(sorted({*earlier.files, *names}), [*earlier.messages, message][-MOST_IN_A_COMMIT:])
        self.write_state(UNCOMMITTED, json.dumps(waiting._asdict()).encode())
        self._write()
        stands_alone = self.is_a_purge or self.resolves_conflicts
        if self._queue.has_waiters and len(waiting.messages) < MOST_IN_A_COMMIT and not stands_alone:
            self._queue.deferred |= self._after
            return None
        return self.catch_up()

    def _keep_hand_edits(self, names: list[str]) -> None:
        root = self.store.root
        if self._queue.deferred:
            is_as_saved = all(self._queue.deferred.get(path, data) == data for path, data in self._before.items())
            if is_as_saved:
                self._commit_hand_edits([name for name in names if root / name not in self._queue.deferred])
                return
        if self.catch_up() is None:
            self._commit_hand_edits(names)

    def _commit_hand_edits(self, names: list[str]) -> None:
        root = self.store.root
        existing = [name for name in names if (root / name).exists()]
        if existing and not self.resolves_conflicts:
            with debug.passed_over(git.GitError):
                git.commit(root, existing, "Keep hand edits", self.lock)

    def catch_up(self) -> str | None:
        """Commit what is saved and not yet in git."""
        record = self.store.data / UNCOMMITTED
        self._queue.deferred = {}
        if (waiting := uncommitted(self.store.data)).messages:
            if obstacle := git_state.obstacle(self.store.root):
                return f"It is on disk but not committed. {obstacle}"
            first, *more = waiting.messages
            message = "\n\n".join(["Catch up on saved changes", first, *more]) if more else first
            try:
                git.commit(self.store.root, waiting.files, message, self.lock)
            except git.GitError as error:
                return f"It is on disk but not committed; the next write tries again ({error})."
            with debug.passed_over(OSError):
                record.unlink()
        return None

    def _write(self) -> None:
        changed = self.changed()
        journal = self.store.data / "journal"
        mark = os.urandom(4).hex()
        if not changed:
            return
        folders = {parent for path in changed for parent in path.parents if not parent.exists()}
        drafts = {path: path.with_name(f".{path.name}.{mark}.tmp") for path in changed if self._after[path] is not None}
        steps = [JournalStep(str(path), str(drafts.get(path, "")), checksum(self._before[path])) for path in changed]
        plan = state.encode(JournalPlan(steps, [str(folder) for folder in sorted(folders)]))
        try:
            os.mkdir(journal)
            disk.create(journal / "planned", json.dumps(plan).encode(), 0o600)
            for folder in sorted(folders):
                os.mkdir(folder)
            for path, draft in drafts.items():
                if path.exists() and not os.access(path, os.W_OK):
                    raise PermissionError(13, "The file is read-only", str(path))
                disk.create(draft, self._after[path] or b"", 0o666)
                if path.exists():
                    os.chmod(draft, path.stat().st_mode & 0o7777)
            for folder in {journal.parent, *(path.parent for path in (*drafts, *folders))}:
                disk.sync_folder(folder)
            for path in changed:
                if disk.content(path) != self._before[path]:
                    raise ChangedMeanwhile(f"{path} was edited at the same moment. Nothing was written; try again.")
            os.replace(journal / "planned", journal / "decided")
        except (OSError, WorkloreError) as error:
            with debug.passed_over(OSError):
                recover(self.store.data)
            if isinstance(error, OSError):
                raise Unavailable(f"Nothing was written: {explain(error)}") from None
            raise
        try:
            recover(self.store.data)
        except OSError as error:
            raise Unavailable(f"The change is recorded, and the next command completes it: {explain(error)}") from None
        self._before.update(self._after)


class WriterQueue:
    """The writers of one process, such as the server's, who wait for their turn and share a commit."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._waiting: set[int] = set()
        self.deferred: dict[Path, bytes | None] = {}  # what writers saved, and left for a later one to commit

    @property
    def has_waiters(self) -> bool:
        return bool(self._waiting)

    @contextmanager
    def turn(self) -> Iterator[None]:
        """A thread wakes as soon as the lock is free, where one that polls the file lock can be overtaken for long."""
        self._waiting.add(threading.get_ident())
        with self._lock:
            self._waiting.discard(threading.get_ident())
            yield


_QUEUES: dict[Path, WriterQueue] = {}


def queue_of(data: Path) -> WriterQueue:
    return _QUEUES.setdefault(data, WriterQueue())
