"""The folder in which the MCP server answers a call, and what a call from there may write."""

import os
from collections.abc import Iterable, Iterator, Sequence
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple

from worklore import access, hosts
from worklore.common import settings
from worklore.common.errors import WorkloreError
from worklore.hosts.base_traits import Traits
from worklore.hosts.openclaw import groups
from worklore.notes import files, working
from worklore.store import Store
from worklore.tasks.register import Register
from worklore.team import mirror
from worklore.workspace.caller import Caller


class UnknownRoots(Enum):
    """Why a client's folders are not known."""

    NOT_OFFERED = auto()
    NOT_ANSWERED = auto()


Roots = Sequence[Path] | UnknownRoots


class ServerScope(NamedTuple):
    root: Path  # this machine's own workspace, which need not exist
    url: str | None  # of a team's server
    host: str | None
    started_in: Path | None

    def folder(self, roots: Roots, *, writes: bool) -> Path | None:
        """None means the whole workspace. A private folder that is open counts before any other."""
        traits = hosts.traits(self.host) if self.host in hosts.NAMES else Traits("", "", "")
        if traits.whole_workspace:
            _check_no_group_listens()
            return None
        announced = _named_by(traits.folder_variable)
        opened = announced if isinstance(roots, UnknownRoots) or not roots else list(roots)
        own = _existing(self.root)
        is_withheld = roots is UnknownRoots.NOT_ANSWERED or (
            roots is UnknownRoots.NOT_OFFERED and traits.starts_server_at_home
        )
        usual = announced[0] if len(announced) == 1 else self.started_in
        is_private = bool(own and usual and access.private_at(own, usual))
        if own and writes and is_withheld and not (opened or is_private or (usual and self._project_at(usual))):
            _check_none_is_private(own)
        is_open = usual and any(usual.resolve().is_relative_to(each.resolve()) for each in opened)
        if usual and (is_open or not opened or (is_private and not traits.starts_server_at_home)):
            opened = [usual, *opened]
        if len(set(opened)) <= 1:
            return next(iter(opened), None)
        return self._one_of(opened, own, usual)

    def _one_of(self, opened: list[Path], own: Store | None, usual: Path | None) -> Path | None:
        for folder in opened:
            if own and (access.is_kept_from_teams(folder) if self.url else access.private_at(own, folder)):
                return folder
        projects = {folder: project for folder in opened if (project := self._project_at(folder))}
        if usual not in projects and len(set(projects.values())) > 1:
            return None  # a call has to name its project
        return next(iter(projects), opened[-1])

    def _project_at(self, folder: Path) -> str | None:
        root = settings.mirror_of(self.url) if self.url else self.root
        if self.url and _existing(root) and not access.is_kept_from_teams(folder):
            mirror.register_folder(root, folder)
        store = _existing(root)
        place = store.folders.locate(folder) if store else None
        return place.project if place else None


def _existing(root: Path) -> Store | None:
    return Store(root) if (root / settings.CONFIG).exists() else None


def _named_by(variable: str) -> list[Path]:
    given = os.environ.get(variable, "")
    names = [given] if os.path.isdir(given) else given.split(",")
    return [Path(name) for name in names if name]


def _check_none_is_private(store: Store) -> None:
    if any(map(access.every_folder(store).record, access.private_names(store))) or access.unplaced(store):
        raise WorkloreError(
            "The client did not say which folder is open, and it may be a private project's. Nothing was written. "
            "Call again, or ask the user to start worklore's server in the project's folder."
        )


def _check_no_group_listens() -> None:
    if groups.is_a_turn_under_way():
        raise WorkloreError(
            "Memory is closed while a group chat is being answered, so nothing was read or written. "
            "In a direct chat, call again in a moment."
        )


class WriteTarget(NamedTuple):
    """What a write names."""

    project: str | None = None  # empty is the global memory
    ids: tuple[str, ...] = ()  # of entries or of work
    task: str | None = None


def check_targets(caller: Caller, targets: Iterable[WriteTarget]) -> None:
    """An agent that works in a private project's folder writes only to that project."""
    viewer = caller.viewer()
    if viewer.folder and (private := access.private_at(viewer.store, viewer.folder)):
        access.check_kept_inside(
            viewer.store, private, (home for target in targets for home in _homes(viewer.store, target))
        )


def _homes(store: Store, target: WriteTarget) -> Iterator[str | None]:
    if target.project is not None:
        yield target.project
    for id in target.ids:
        if entry := files.find(store, id):
            yield entry.project
        else:
            yield from (item.project for item in working.read(store) if item.id == id)
    if task := target.task and Register.of(store).look_up(target.task):
        yield task.project
