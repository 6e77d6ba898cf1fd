"""Keeping a mirror's notes as the server has them."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from worklore import disk, settings, state
from worklore.errors import WorkloreError
from worklore.services import team
from worklore.text import digest

ROUTE = "/team/memory"
_STATE = ".mirror.json"
_FILE = r"worklore\.toml|LEARNINGS\.md|TASKS\.md|memory/facts\.md|memory/qmd/current\.json|projects/[^/\\:.][^/\\:]*/PROJECT\.md"


class Held(NamedTuple):
    """What a mirror has. It is also what the mirror asks with."""

    revision: str = ""
    sums: Mapping[str, str] = {}  # by file
    identities: Mapping[str, str] = {}  # by project: the first commit of its repository


class Update(NamedTuple):
    """The server's answer."""

    held: Held
    files: Mapping[str, str] = {}  # those that differ


def held(root: Path) -> Held:
    return state.load(root / _STATE, Held)


def exists(root: Path) -> bool:
    return (root / settings.CONFIG).exists()


def sum_of(content: str) -> str:
    return digest(content, size=16)


def refresh(url: str, seconds: float | None = None) -> None:
    """With `seconds`, give up after that long, whatever the network does."""
    root = settings.mirror_of(url)
    before = held(root) if exists(root) else Held()
    answer = team.post(url, ROUTE, state.encode(before._replace(identities={})), seconds)
    try:
        update = state.decode(answer, Update)
    except ValueError:
        raise WorkloreError(f"{url} did not answer as a worklore server does. Check its address.") from None
    if update.held.revision != before.revision:
        _follow(root, url, before, update)


def _follow(root: Path, url: str, before: Held, update: Update) -> None:
    for name in (*update.files, *update.held.sums):
        if not re.fullmatch(_FILE, name):
            raise WorkloreError(
                f"{url} sent the file {name!r}, which no mirror has. Upgrade worklore, or check the address."
            )
    disk.private_folder(root)
    with disk.locked(root / ".mirror.lock", patience=0.05):
        if exists(root) and held(root) != before:
            return  # another hook was quicker
        disk.replace(root / settings.SERVER_OF_A_MIRROR, url.encode())
        for name in sorted(update.files, key=lambda name: name == settings.CONFIG):
            disk.replace(root / name, update.files[name].encode("utf-8", "replace"))
        for name in before.sums.keys() - update.held.sums.keys():
            (root / name).unlink(missing_ok=True)
        state.save(root / _STATE, update.held)
