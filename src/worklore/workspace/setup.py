"""Getting started: the workspace, the user's config and the projects' folders."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import tomlkit

from worklore.apply import apply, project_edits
from worklore.apply.project_edits import RemoveProject, SetProject
from worklore.common import disk, settings
from worklore.common.change import Outcome
from worklore.common.config import Project, is_project_name
from worklore.common.errors import WorkloreError
from worklore.store import Store, git
from worklore.workspace.caller import OwnersComponent


def init(root: Path) -> Outcome:
    outcome = project_edits.create(root)
    if "workspace" not in settings.user_config():
        set_user_config("workspace", str(root))
    if settings.workspace_path() != root:
        hint = f"Commands use {settings.workspace_path()} unless you pass --workspace or set WORKLORE_WORKSPACE."
        return outcome._replace(notes=(*outcome.notes, hint))
    return outcome


def set_user_config(key: str, value: str | bool) -> None:
    path = settings.user_config_path()
    document = tomlkit.parse(path.read_text("utf-8-sig") if path.exists() else "")
    document[key] = value
    disk.replace(path, tomlkit.dumps(document).encode())


def _free_name(store: Store, folder: Path) -> str:
    """The folder's name; for a namesake, with its parent's or a number."""
    own, parent = (re.sub(r"[^\w.+-]+", "-", part).strip(".-")[:30] for part in (folder.name, folder.parent.name))
    taken = {name.casefold(): name for name in store.config.projects}
    for name in (own, f"{parent}-{own}", *(f"{own or 'project'}-{number}" for number in range(2, len(taken) + 4))):
        holder = taken.get(name.casefold())
        if is_project_name(name) and (holder is None or store.folders.path(holder) is None):
            return holder or name
    raise WorkloreError(f"No name could be made from {folder}. Use `worklore project add NAME {folder}`.")


def _repositories(folder: Path, depth: int = 3) -> Iterator[Path]:
    if git.is_repository_root(folder):
        if not (folder / settings.CONFIG).exists():
            yield folder
    elif depth and os.access(folder, os.R_OK | os.X_OK):
        for child in sorted(folder.iterdir()):
            if child.is_dir() and not child.is_symlink() and not child.name.startswith((".", "node_modules")):
                yield from _repositories(child, depth - 1)


class RegisteredProject(NamedTuple):
    settings: Project
    folder: Path | None  # on this machine
    in_repo: bool

    @property
    def has_ignored_memory(self) -> bool:
        """Its repository has a .worklore/ that this machine has not opted in to."""
        return not self.in_repo and self.folder is not None and (self.folder / ".worklore/PROJECT.md").exists()


class ProjectSetup(OwnersComponent):
    def enrol(self, folder: Path, in_repo: bool = False, exact: bool = False) -> Outcome:
        """Register a folder under its own name, unless it belongs to a project already."""
        folder = Path(os.path.realpath(folder))
        if not folder.is_dir():
            raise WorkloreError(f"{folder} is not a folder. Give the folder of a project.")
        top = git.output(folder, "rev-parse", "--show-toplevel")
        repository = Path(os.path.realpath(top.rstrip("\n"))) if top else None
        known = self._store.folders.locate(folder)
        if known and (known.root == folder or not (exact or repository == folder)):
            if in_repo:
                self.change(SetProject(known.project, in_repo=True))
            return Outcome("known", known.project, str(known.root))
        if repository and not exact and repository != Path.home().resolve():
            folder = repository
        if folder in (Path.home().resolve(), folder.parent):
            raise WorkloreError(f"{folder} is no project. Run `worklore start` in a project's folder, or name one.")
        name = _free_name(self._store, folder)
        outcome = self.change(SetProject(name, add=True, folder=folder, in_repo=in_repo or None))
        return outcome._replace(path=str(folder))

    def registered(self) -> dict[str, RegisteredProject]:
        return {
            name: RegisteredProject(project, self._store.folders.path(name), self._store.folders.in_repo(name))
            for name, project in self._store.config.projects.items()
        }

    def scan(self, folder: Path) -> list[Outcome]:
        """Register each repository below a folder."""
        return [ProjectSetup(self._caller).enrol(each, exact=True) for each in _repositories(folder)]

    def change(self, change: SetProject | RemoveProject) -> Outcome:
        if isinstance(change, SetProject) and change.options.get("share_talks"):
            is_private = change.options.get("private", self._store.project(change.name).private)
            if is_private:
                raise WorkloreError(f"{change.name} is private, so its conversations stay on this machine.")
        return apply(self._store, [change], person=True)[0]

    def rename(self, old: str, new: str) -> Outcome:
        return project_edits.rename(self._store, old, new)
