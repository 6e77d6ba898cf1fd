"""Which folder on this machine belongs to which project."""

import os
import re
import time
from collections.abc import Container
from pathlib import Path
from typing import NamedTuple

from worklore.common import debug, disk, state

_ORIGIN = r'(?mi)^\s*\[remote "origin"\][^\[]*?^\s*url\s*=\s*"?(.+?)"?\s*$'
_ADDRESS = r"(?:[a-z+]+://)?(?:[^/@]+@)?(?P<host>[\w.-]{2,})(?::\d+/|[:/])/*(?P<path>.+)"


class Place(NamedTuple):
    project: str
    root: Path  # the project's folder, or its counterpart in a worktree or another clone


class Folder(NamedTuple):
    path: str = ""
    identity: str | None = None  # what it is known by after a move
    in_repo: bool = False
    declined_until: float = 0  # no sweep takes in the conversations before this time


class Folders:
    def __init__(self, file: Path, registered: Container[str] | None) -> None:
        """With no list of `registered` projects, those that were removed are known too."""
        self._file = file
        self._known = {
            name: folder for name, folder in self._stored().items() if registered is None or name in registered
        }

    def _stored(self) -> dict[str, Folder]:
        stored = state.load(self._file, dict[str, Folder], precious=True)
        return {name: folder for name, folder in stored.items() if folder.path}

    def path(self, project: str) -> Path | None:
        if project not in self._known:
            return None
        return Path(self._known[project].path)

    def in_repo(self, project: str) -> bool:
        return self._known.get(project, Folder()).in_repo

    def at(self, folder: Path) -> str | None:
        """The project registered at exactly this folder."""
        return next((name for name, known in self._known.items() if known.path == str(folder)), None)

    def record(self, project: str) -> Folder | None:
        """Also for a project that was removed, and is being added again."""
        return self._known.get(project) or self._stored().get(project)

    def assume(self, project: str, record: Folder) -> None:
        """Act on a record that is about to be written."""
        self._known[project] = record

    def describe(self, project: str, folder: Path) -> Folder:
        """The record that puts a project at a folder, with what identifies the folder after a move."""
        earlier = self._stored().get(project, Folder())
        return earlier._replace(path=str(folder), identity=identity_of(folder))

    def encode(self, changes: dict[str, Folder]) -> bytes:
        """The file's content with some projects' records replaced."""
        return state.to_bytes(self._file, self._stored() | changes)

    def encode_renamed(self, old: str, new: str) -> bytes:
        """The file's content with a record under another name. It moves as it is stored, unknown keys included."""
        stored = state.load(self._file, dict[str, object], precious=True)
        if old in stored:
            stored[new] = stored.pop(old)
        return state.to_bytes(self._file, stored)

    def decline_past(self, project: str) -> None:
        """Note that no sweep is to take in the conversations that a project has had so far."""
        self._save(project, self._known[project]._replace(declined_until=time.time()))

    def declined_until(self, project: str) -> float:
        return self._known.get(project, Folder()).declined_until

    def _save(self, project: str, record: Folder) -> None:
        self.assume(project, record)
        disk.replace(self._file, self.encode({project: record}))

    def locate(self, folder: Path) -> Place | None:
        """The project that a folder is in, seen from a subfolder, from a worktree, from another clone or after a move."""
        folder = Path(os.path.realpath(folder))
        names = {known.path: name for name, known in self._known.items()}
        chain = [folder, *folder.parents]
        top = top_of(folder)
        main = _main_worktree(top) if top else None
        for parent in chain:
            if str(parent) in names:
                return Place(names[str(parent)], parent)
            if main and top and parent.is_relative_to(top) and (name := names.get(str(main / parent.relative_to(top)))):
                return Place(name, parent)
        if moved := self._follow_move(chain, top):
            return moved
        return self._in_a_clone(folder, top, main or top) if top else None

    def every_path(self) -> list[Path]:
        """Of removed projects too, since what was held in a private one stays private."""
        return [Path(known.path) for known in self._stored().values()]

    def paths(self) -> dict[str, Path]:
        """By project."""
        return {name: Path(known.path) for name, known in self._known.items()}

    def _in_a_clone(self, folder: Path, top: Path, repository: Path) -> Place | None:
        """The innermost project that has the same place in another clone, unless two have."""
        origin = origin_of(repository)
        places = []
        for name, known in self._known.items():
            path = Path(known.path)
            other = top_of(path)
            if other and other != repository and are_clones(repository, origin, other):
                places.append(Place(name, top / path.relative_to(other)))
        around = sorted((each for each in places if folder.is_relative_to(each.root)), key=lambda each: each.root)
        is_clear = around and [each.root for each in around].count(around[-1].root) == 1
        return around[-1] if is_clear else None

    def _follow_move(self, chain: list[Path], top: Path | None) -> Place | None:
        lost = {name: known for name, known in self._known.items() if not os.path.isdir(known.path)}
        if not lost:
            return None
        for parent in [parent for parent in chain if top is None or parent.is_relative_to(top)]:
            identity = identity_of(parent)
            names = [name for name, known in lost.items() if identity and known.identity == identity]
            if len(names) == 1:
                with debug.passed_over(OSError):
                    self._save(names[0], lost[names[0]]._replace(path=str(parent)))
                return Place(names[0], parent)
        return None


def top_of(folder: Path) -> Path | None:
    """A submodule is part of the repository around it."""
    tops = (parent for parent in (folder, *folder.parents) if os.path.exists(parent / ".git"))
    return next((top for top in tops if not _is_a_submodule(top)), None)


def repository_of(folder: Path) -> Path:
    """The top of its main worktree, or the folder itself if it is in no repository."""
    top = top_of(folder)
    return (_main_worktree(top) or top) if top else folder


def _gitdir(top: Path) -> Path:
    """Of a worktree or a submodule, whose `.git` is a file."""
    return top / (top / ".git").read_text("utf-8").removeprefix("gitdir:").strip()


def _is_a_submodule(top: Path) -> bool:
    try:
        gitdir = _gitdir(top)
    except (OSError, ValueError):
        return False
    is_a_worktree = os.path.exists(gitdir / "commondir")
    return not is_a_worktree and any(os.path.exists(parent / ".gitmodules") for parent in top.parents)


def _main_worktree(top: Path) -> Path | None:
    try:
        gitdir = _gitdir(top)
        return Path(os.path.realpath(gitdir / (gitdir / "commondir").read_text("utf-8").strip())).parent
    except (OSError, ValueError):
        return None


def identity_of(folder: Path) -> str | None:
    """A repository's first commit and the place in it; else the folder's inode, with a file's to rule out reuse."""
    from worklore.store import git

    first = git.output(folder, "rev-list", "--max-parents=0", "--first-parent", "HEAD")
    if first:
        is_the_top = (folder / ".git" / "HEAD").exists()
        place = "" if is_the_top else git.output(folder, "rev-parse", "--show-prefix") or ""
        return f"git:{first.split()[0]}:{place.strip()}"
    try:
        oldest = min(
            ((item.stat().st_mtime_ns, item.inode()) for item in os.scandir(folder) if item.is_file()), default=0
        )
        return f"inode:{folder.stat().st_ino}:{oldest}"
    except OSError:
        return None


def origin_of(top: Path) -> str | None:
    """The same with SSH and with HTTPS. Hooks ask, so git is not started."""
    try:
        found = re.search(_ORIGIN, (top / ".git" / "config").read_text("utf-8", "replace"))
    except OSError:
        return None
    return plain_origin(found[1], top) if found else None


def plain_origin(written: str, top: Path) -> str:
    """An address as `origin_of` gives it, for a repository at `top`."""
    address = written.removeprefix("file://")
    if ":" in address[2:] and (remote := re.fullmatch(_ADDRESS, address)):
        return f"{remote['host']}/{remote['path'].rstrip('/').removesuffix('.git')}".casefold()
    return os.path.realpath(top / address).removesuffix(f"{os.sep}.git")


def are_clones(top: Path, origin: str | None, other: Path) -> bool:
    """Whether two repositories have the same origin, or one is the other's."""
    others = origin_of(other)
    return origin == str(other) or (others is not None and others in (origin, str(top)))
