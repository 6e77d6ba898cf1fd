"""An open workspace: its settings, its folders on this machine, and safe reading of its files."""

import os
from collections.abc import Callable, Iterator
from datetime import datetime, tzinfo
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import Any, TypeVar

from worklore.common import clock, settings
from worklore.common.config import Config, Project, read_config
from worklore.common.errors import Unavailable, WorkloreError
from worklore.common.settings import FAST_FORWARD, LOCATION
from worklore.store.folders import Folders

T = TypeVar("T")

IN_REPO = "repo:"  # `repo:NAME` stands for .worklore/PROJECT.md in that project's own repository
SHARED_FILES = ("MEMORY.md", "memory/facts.md", "LEARNINGS.md", "memory/LEARNINGS.md", ".learnings/LEARNINGS.md")
NOT_NOTES = {".git", "node_modules", ".venv", "__pycache__", ".trash"}

# In this machine's data. Every command looks for these, and imports what deals with them only if it must.
UNFINISHED = "owed.json"  # while a rename or a purge is unfinished
UNMASKED = "unmasked.json"  # while what was stored earlier may hold a secret that is known by now
VERSION = 4  # of a data folder that has had all of `migrations`


def _version_of(data: Path) -> int:
    try:
        return int((data / "version").read_bytes())
    except (OSError, ValueError):
        return 0


def _is_plainly_inside(root: Path, name: str) -> bool:
    """Nearly every name is, and this is far quicker than resolving it."""
    steps = name.split("/")
    if os.name == "nt" or not all(step[:1].isalnum() for step in steps):
        return False
    return not any(map(os.path.islink, accumulate([f"{root}/{steps[0]}", *steps[1:]], "{}/{}".format)))


class Store:
    """Files are named by their path in the workspace, with forward slashes."""

    def __init__(self, root: Path, config: Config | None = None, *, for_one_event: bool = False) -> None:
        self.root = root
        self._read_once: dict[object, Any] | None = {} if for_one_event else None
        self.data = settings.folder_for("data", root)
        self.cache = settings.folder_for("cache", root)
        if not (self.data / LOCATION).exists() and (root / settings.CONFIG).exists():
            from worklore.store import data_folder

            data_folder.settle(root, self.data)
        if (self.data / "journal").exists() or (self.data / FAST_FORWARD).exists():
            from worklore.store import journal

            journal.wait_until_whole(root, self.data)
        self.config = config or read_config(root)
        if (done := _version_of(self.data)) < VERSION and (root / settings.CONFIG).exists():
            from worklore.store import migrations

            migrations.upgrade(root, self.data, self.config, done)

    def once_an_event(self, read: Callable[["Store"], T]) -> T:
        """A hook changes no note, so what it has read stays true. Anyone else reads anew."""
        if self._read_once is None:
            return read(self)
        if read not in self._read_once:
            self._read_once[read] = read(self)
        found: T = self._read_once[read]
        return found

    @cached_property
    def folders(self) -> Folders:
        return Folders(self.data / "projects.json", self.config.projects)

    @property
    def has_unfinished_work(self) -> bool:
        return (self.data / UNFINISHED).exists() or self.needs_masking

    @property
    def needs_masking(self) -> bool:
        return (self.data / UNMASKED).exists()

    def reload(self) -> None:
        self.assume(read_config(self.root))

    def assume(self, config: Config) -> None:
        self.config = config
        vars(self).pop("folders", None)

    @property
    def zone(self) -> tzinfo:
        return clock.zone(self.config.timezone)

    def now(self) -> datetime:
        return clock.now(self.zone)

    def today(self) -> str:
        return self.now().date().isoformat()

    def project(self, name: str) -> Project:
        if name in self.config.projects:
            return self.config.projects[name]
        from difflib import get_close_matches

        near = get_close_matches(name.lower(), self.config.projects, 1)
        hint = f"Did you mean {near[0]!r}? " if near else ""
        raise WorkloreError(
            f"There is no project {name!r}. {hint}See `worklore project list`, or `worklore project add`."
        )

    def project_files(self, name: str) -> list[str]:
        """A project's PROJECT.md files. New entries go to the first."""
        own = f"projects/{name}/PROJECT.md"
        if not self.folders.in_repo(name):
            return [own]
        return [IN_REPO + name, own]

    def path(self, name: str) -> Path:
        """Where a file is. Refuses one that a symbolic link or `..` puts outside its root."""
        root = self.root
        if name.startswith(IN_REPO):
            project = name.removeprefix(IN_REPO)
            folder = self.folders.path(project)
            if folder is None or not folder.is_dir():
                raise Unavailable(
                    f"The folder of {project} is missing. Run `worklore project set {project} --path DIR`."
                )
            root = folder
            name = ".worklore/PROJECT.md"
        if _is_plainly_inside(root, name):
            return root / name
        real = Path(os.path.realpath(root / name))
        if not real.is_relative_to(root) or ".git" in real.relative_to(root).parts:
            raise Unavailable(f"{root / name} leads outside {root}, so it is not used. Replace the link with a file.")
        return real

    def shown(self, name: str) -> str:
        """A file's name as people and programs are told it."""
        if name.startswith(IN_REPO) and (folder := self.folders.path(name.removeprefix(IN_REPO))):
            return str(folder / ".worklore" / "PROJECT.md")
        return name

    def read(self, name: str) -> bytes | None:
        path = self.path(name)
        limit = self.config.limits.note_file_bytes
        try:
            if path.stat().st_size > limit:
                raise Unavailable(f"{name} is over {limit:,} bytes. Split it, or raise limits.note_file_bytes.")
            return path.read_bytes()
        except (FileNotFoundError, NotADirectoryError):
            return None

    def walk(self, under: str = "", suffix: str = ".md") -> Iterator[tuple[str, os.DirEntry[str]]]:
        """Files by name. Symbolic links are not followed."""
        if under and (self.root / under).is_symlink():
            return
        pending = [under + "/" if under else ""]
        while pending:
            folder = pending.pop()
            try:
                found = list(os.scandir(f"{self.root}/{folder}"))
            except OSError:
                continue
            for item in found:
                if item.is_dir(follow_symlinks=False):
                    if item.name not in NOT_NOTES:
                        pending.append(f"{folder}{item.name}/")
                elif item.name.lower().endswith(suffix) and item.is_file(follow_symlinks=False):
                    yield folder + item.name, item
