"""Agent hosts. A host only translates; what to keep and what to say is decided elsewhere.

Each host is a package with `TRAITS` and four modules, which are imported only when they are asked for:
`reader.READER`, `hooks.HOOKS`, `installer.INSTALLER` and `runner.RUNNER`.
"""

from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, NamedTuple

from worklore.errors import UsageError, WorkloreError

if TYPE_CHECKING:
    from worklore.hosts.hooking import Hooks
    from worklore.hosts.installing import Installer
    from worklore.hosts.reading import Reader, Transcript
    from worklore.hosts.running import Runner

NAMES = ("claude", "codex", "pi", "openclaw", "gemini", "opencode")
_FIRST_BYTES = 4096


class Traits(NamedTuple):
    name: str
    title: str
    program: str
    whole_workspace: bool = False  # its one chat covers all projects
    variables: tuple[str, ...] = ()  # of the environment: those that move its files


def traits(name: str) -> Traits:
    found: Traits = _module(name).TRAITS
    return found


def reader(name: str) -> "Reader":
    if name == "plain":
        from worklore.hosts.plain import READER

        return READER
    found: Reader = _module(name, "reader").READER
    return found


def hooks(name: str) -> "Hooks":
    found: Hooks = _module(name, "hooks").HOOKS
    return found


def installer(name: str) -> "Installer":
    found: Installer = _module(name, "installer").INSTALLER
    return found


def runner(name: str) -> "Runner":
    found: Runner = _module(name, "runner").RUNNER
    return found


def transcripts_in(path: Path) -> list["Transcript"]:
    """The conversations in a file of any format that we know."""
    if not path.is_file():
        raise WorkloreError(f"{path} is not a file. Name a transcript, or a JSON Lines file of {{role, text}} rows.")
    for name in (*NAMES, "plain"):
        if found := reader(name).identify(path):
            return found
    if _has_no_whole_row(path):
        return []
    raise WorkloreError(
        f"{path} is not a transcript of {', '.join(NAMES)}, nor JSON Lines with a `role` and a `text` in each row."
    )


def _has_no_whole_row(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(_FIRST_BYTES)
    if not start.strip():
        return True
    return start.startswith(b"{") and b"\n" not in start and len(start) < _FIRST_BYTES


def _module(name: str, *inside: str) -> ModuleType:
    if name not in NAMES:
        raise UsageError(f"There is no host {name!r}. Use one of: {', '.join(NAMES)}.")
    return import_module(".".join([__name__, name, *inside]))
