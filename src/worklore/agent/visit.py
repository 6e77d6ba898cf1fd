"""One event's view of the workspace. Most events need little of it, so each piece is opened when it is first used."""

import os
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from worklore import hosts
from worklore.agent import context
from worklore.capture.worker_job import Trigger, WorkerJob
from worklore.common import debug, disk, settings
from worklore.common.text import digest, tokens
from worklore.hosts.events import Origin

if TYPE_CHECKING:
    from worklore.agent.told import Addition
    from worklore.recall.viewer import Viewer
    from worklore.store import Store
    from worklore.store.folders import Folders, Place


class Visit:
    """It writes and starts nothing until its `with` block has ended well, so an answer that nobody got leaves no trace."""

    in_a_hook = True  # so it must not wait, build an index or load a model

    def __init__(self, root: Path, origin: Origin) -> None:
        self.root = root
        self.origin = origin
        self.data = settings.folder_for("data", root)
        self.whole_workspace = hosts.traits(origin.host).whole_workspace
        self.context = context.load(self.data, origin)
        self._loaded = self.context
        self._pending: list[Callable[[], object]] = []
        self._locks = ExitStack()

    def __enter__(self) -> "Visit":
        return self

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        with self._locks:
            if error is None:
                self._save_context()
                for act in self._pending:
                    act()

    def afterwards(self, act: Callable[..., object], *arguments: object) -> None:
        self._pending.append(partial(act, *arguments))

    @cached_property
    def folders(self) -> "Folders":
        """Without the workspace's settings, which take longer to read than a tool hook has."""
        from worklore.store.folders import Folders

        return Folders(self.data / "projects.json", None)

    @cached_property
    def place(self) -> "Place | None":
        """The project that this folder is or was registered for. `project` is the one that counts."""
        in_a_folder = self.origin.cwd and not self.whole_workspace
        if not in_a_folder:
            return None
        return self.folders.locate(Path(self.origin.cwd))

    def follow(self, paths: Iterable[str]) -> None:
        """A chat that covers the whole workspace is, for one tool call, in the first project that the call touches."""
        whole = (Path(self.origin.cwd, path) for path in paths)
        places = (self.folders.locate(path) for path in whole if path.is_absolute())
        self.place = next(filter(None, places), None)

    @property
    def project_in_hand(self) -> str | None:
        """The project of a tool call. Touching its files does not open a private project to a chat outside it."""
        if not (self.whole_workspace and self.place):
            return self.project
        if self.place.project not in self.viewer.projects(None):
            return None
        return self.place.project

    def is_news(self, ref: str, time: str) -> bool:
        """Whether something said is outside this context: in another conversation, or before the last compaction."""
        is_own = ref.startswith(f"talk:{self.conversation}#") and not self.origin.subagent
        return not is_own or time <= self.context.compacted

    @cached_property
    def viewer(self) -> "Viewer":
        from worklore.recall.viewer import Viewer
        from worklore.store import Store

        store = Store(self.root, for_one_event=True)
        here = None
        if self.origin.cwd and not self.whole_workspace:
            here = store.folders.locate(Path(self.origin.cwd))
        return Viewer(store, self.origin.host, here)

    @property
    def store(self) -> "Store":
        return self.viewer.store

    @property
    def project(self) -> str | None:
        if not self.viewer.here:
            return None
        return self.viewer.here.project

    @property
    def conversation(self) -> str:
        return digest(self.origin.host, self.origin.session, size=10)

    @property
    def is_kept(self) -> bool:
        """Whether this conversation is one that we store."""
        return self.whole_workspace or bool(self.project and self.store.project(self.project).capture)

    def _save_context(self) -> None:
        """Outside our projects a conversation leaves no trace, unless it was told something."""
        if self.context != self._loaded and (self.context.told or self._loaded.told or self.is_kept):
            context.save(self.data, self.origin, self.context)

    def lock_context(self) -> None:
        """A host runs the hooks of parallel tool calls at the same time, and only one of them is to say a thing."""
        self._locks.enter_context(disk.locked(context.path(self.data, self.origin).with_suffix(".lock"), patience=2))
        self.context = self._loaded = context.load(self.data, self.origin)

    def note_told(self, addition: "Addition", cue: str) -> None:
        from worklore.agent import told

        now = self.store.now().isoformat(timespec="seconds")
        size = tokens(addition.text)
        row = told.Told(now, addition.moment, size, self.conversation, self.project_in_hand, addition.refs)
        told.note(self.store, row)
        if self.is_kept:
            told.keep_text(self.store, row, addition, cue)
        debug.note(f"{addition.moment}: {size} tokens: {' '.join(addition.refs[:20])}")

    def note_handover(self, plan: str) -> None:
        from worklore.talks import sent

        sent.note_handover(self.data, f"talk:{self.conversation}", plan)

    def note_success(self) -> None:
        """A hook's earlier failure is no longer reported."""
        from worklore.common import health

        if health.read(self.data, "hook").error:
            health.record(self.data, "hook")

    def start_capture(self, trigger: Trigger) -> bool:
        """Start a worker on the transcript, if this conversation is one that we keep."""
        if not (self.origin.transcript and self.is_kept):
            return False
        self.start_worker(trigger, self.project)
        return True

    def start_worker(self, trigger: Trigger, project: str | None) -> None:
        transcript = os.path.abspath(self.origin.transcript)
        job = WorkerJob(trigger, self.origin.host, transcript, self.origin.session, project)
        self.afterwards(job.start, self.root)
