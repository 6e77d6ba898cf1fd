"""Reading a project's git log. A server keeps what it has read in memory, until a branch moves."""

import os
import re
from collections import deque
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from worklore.index import database
from worklore.store import git

_FORMAT = "--format=%x01%H%x02%at%x02%ct%x02%an%x02%ae%x02%P%x02%B%x02"


class LoggedCommit(NamedTuple):
    id: str
    time: int  # at which it was first made
    committed: int  # or last rebased
    author: tuple[str, str]  # name and address
    is_a_merge: bool
    message: str
    files: frozenset[str]

    @property
    def subject(self) -> str:
        return self.message.partition("\n")[0]


class Stretch(NamedTuple):
    """The latest commits between two times, in seconds."""

    since: int
    until: int
    most: int


class GitLog:
    def __init__(self, folder: Path, stretch: Stretch, stamp: object) -> None:
        self._folder = folder
        self._stretch = stretch
        self.stamp = stamp
        until = f"--until=@{stretch.until} +0000"
        listing = self._read(_FORMAT, "--name-only", "--relative", "--no-renames", until, f"-{stretch.most}")
        rows = (listing or "").split("\x01")[1:]
        self._is_whole = listing is not None and len(rows) < stretch.most
        self._commits = list(filter(None, map(_commit, rows)))  # newest first

    def covers(self, stretch: Stretch) -> bool:
        return self._is_whole and self._stretch.since <= stretch.since and stretch.until <= self._stretch.until

    def within(self, stretch: Stretch) -> list[LoggedCommit]:
        """Oldest first."""
        found = [each for each in self._commits if stretch.since <= each.committed <= stretch.until]
        return list(reversed(found[: stretch.most]))

    @cached_property
    def reverted(self) -> set[str]:
        """At any time since. A revert can be reverted."""
        ids: set[str] = set()
        listing = self._read("--format=%x01%H %B", "--grep=This reverts commit") or ""
        for row in listing.split("\x01")[1:]:
            if row.partition(" ")[0] not in ids:
                ids.update(re.findall(r"This reverts commit ([0-9a-f]{40,})", row))
        return ids

    def _read(self, *options: str) -> str | None:
        command = ("-c", "core.quotePath=false", "log", "--branches", "--remotes", "--no-show-signature")
        return git.output(self._folder, *command, f"--since=@{self._stretch.since} +0000", *options)


_kept: deque[GitLog] = deque(maxlen=8)


def covering(folder: Path, stretch: Stretch) -> GitLog:
    stamp = _stamp_of_branches(folder)
    for log in list(_kept):
        if log.stamp == stamp and log.covers(stretch):
            return log
    log = GitLog(folder, stretch, stamp)
    if stamp:
        _kept.append(log)
    return log


def _stamp_of_branches(folder: Path) -> list[str] | None:
    """Git moves a branch by a rename, which changes the folder that it is in. None for a worktree or a submodule."""
    own = next((each / ".git" for each in (folder, *folder.parents) if (each / ".git").exists()), None)
    if not (own and own.is_dir()):
        return None
    folders = (each for top in ("refs/heads", "refs/remotes", "reftable") for each, _, _ in os.walk(own / top))
    files = (str(each) for each in (own / "packed-refs", own / "shallow") if each.exists())
    try:
        return [str(folder), *(database.stamp(os.stat(path)) for path in (*folders, *files))]
    except OSError:
        return None


def _commit(row: str) -> LoggedCommit | None:
    fields = row.split("\x02")
    if len(fields) != 8 or not (fields[1].isdecimal() and fields[2].isdecimal()):
        return None
    id, time, committed, name, address, parents, message, files = fields
    changed = frozenset(filter(None, files.split("\n")))
    return LoggedCommit(id, int(time), int(committed), (name, address), " " in parents, message.strip(), changed)
