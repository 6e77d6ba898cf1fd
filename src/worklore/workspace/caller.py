"""Who is using a workspace: what they see of it, and under which name they change it."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from worklore.common import debug, settings
from worklore.common.entry import split_tags
from worklore.common.errors import WorkloreError
from worklore.recall.viewer import Viewer
from worklore.store import Store

if TYPE_CHECKING:
    from worklore.common.change import Change, Outcome


class Caller:
    def __init__(
        self,
        root: Path,
        agent: str | None = None,
        folder: Path | None = None,
        via: str = "library",
        guest: bool = False,
        may_approve: bool = False,
        only: Sequence[str] = (),
    ) -> None:
        """`agent` is None for the owner. A `guest` holds a token, and that says whether they `may_approve`, and
        whether it is `only` for some projects.
        """
        self.root = root
        self.agent = agent
        self.folder = folder
        self.may_approve = may_approve
        self.via = via
        self._guest = guest
        self._only = tuple(only)

    def viewer(self) -> Viewer:
        store = open_store(self.root)
        here = store.folders.locate(self.folder) if self.folder else None
        return Viewer(store, self.agent, here, self.folder, self._guest, only=self._only)

    def owners_store(self) -> Store:
        """For what only the owner may use."""
        if self.agent is not None:
            raise WorkloreError("Only the owner of the workspace may do this.")
        return open_store(self.root)

    def apply(self, changes: "Iterable[Change]") -> "list[Outcome]":
        """Make changes in one commit. A new entry that names no project goes to that of the current folder."""
        from worklore.apply import apply

        viewer = self.viewer()
        signed = [replace(_placed(viewer, change), by=self.writer, source=self.via) for change in changes]
        outcomes = apply(viewer.store, signed, person=self.agent is None, may_settle=self.may_settle)
        if viewer.guest or all(outcome.status in ("saved", "duplicate") for outcome in outcomes):
            return outcomes
        from worklore.recall import host_copies

        return host_copies.named(viewer.store, outcomes)

    def project_meant(self, named: str | None) -> str | None:
        """The one that is named, or else that of the current folder."""
        viewer = self.viewer()
        if named:
            return viewer.check(named)
        return viewer.project_or_current(None)

    def exists(self) -> bool:
        return (self.root / settings.CONFIG).exists()

    def today(self) -> str:
        return self.viewer().store.today()

    @property
    def may_settle(self) -> bool:
        """Whether their word settles a contradiction."""
        return self.may_approve or not self._guest

    @property
    def writer(self) -> str:
        person = str(settings.user_config().get("name") or "person")
        if self.agent is None:
            return person
        if self.agent != person:
            return self.agent
        return f"agent-{self.agent}"

    @property
    def signature(self) -> str:
        """The name under which this person approves: their own in the config, else git's."""
        from worklore.store import git

        if self.agent or settings.user_config().get("name") or not self.root.is_dir():
            return self.writer
        return (git.output(self.root, "config", "user.name") or "").strip() or self.writer


class Component:
    """What `Workspace` hands out. It acts for one caller, with the settings as they were when it was made."""

    def __init__(self, caller: Caller) -> None:
        self._caller = caller
        self._viewer = caller.viewer()
        self._store = self._viewer.store


class OwnersComponent:
    """One that only the owner is handed."""

    def __init__(self, caller: Caller) -> None:
        self._caller = caller
        self._store = caller.owners_store()


def open_store(root: Path) -> Store:
    """With a rename or a purge finished, if one was cut short. If it cannot be yet, `doctor` says why."""
    store = Store(root)
    if store.has_unfinished_work:
        from worklore.apply.finishing import finish

        with debug.passed_over(WorkloreError, OSError):
            finish(store)
    return store


def check_entry(viewer: Viewer, id: str | None) -> None:
    from worklore.notes import files

    if id and (entry := files.find(viewer.store, id)) and not viewer.sees(entry.project):
        if viewer.guest and entry.project:
            raise WorkloreError(f"There is no entry {id!r}. List or search the entries for its current id.")
        viewer.check_writes_to(entry.project)


def tag_list(tags: Sequence[str]) -> list[str]:
    return split_tags(tags if isinstance(tags, str) else ",".join(tags))


def _placed(viewer: Viewer, change: "Change") -> "Change":
    """In the current folder's project, if it is new and names none. Refuses what the viewer may not write to."""
    from worklore.common.change import Add, Edit, SetStatus, target_of

    target = target_of(change)
    if viewer.agent:
        check_entry(viewer, target)
    if not isinstance(change, Add | Edit | SetStatus):
        return change
    if isinstance(change, Add) and change.project is None and not target and viewer.here:
        return replace(change, project=viewer.here.project)
    if change.project is not None or not target:
        viewer.check_writes_to(change.project)
    return change
