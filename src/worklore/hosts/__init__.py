"""Agent hosts. Each is one module with a `HOST`; adding its name here is all that a new one needs."""

from importlib import import_module
from pathlib import Path

from worklore.errors import UsageError, WorkloreError
from worklore.hosts.base import Host, Reader, Transcript

NAMES = ("claude", "codex", "pi", "openclaw", "gemini", "opencode")


def host(name: str) -> Host:
    if name not in NAMES:
        raise UsageError(f"There is no host {name!r}. Use one of: {', '.join(NAMES)}.")
    found: Host = import_module(f"worklore.hosts.{name}").HOST
    return found


def reader(name: str) -> Reader:
    from worklore.hosts.plain import Plain

    return Plain() if name == "plain" else host(name)


def transcripts_in(path: Path) -> list[Transcript]:
    """The conversations in a file of any format that we know."""
    if not path.is_file():
        raise WorkloreError(f"{path} is not a file. Name a transcript, or a JSON Lines file of {{role, text}} rows.")
    for name in (*NAMES, "plain"):
        if found := reader(name).identify(path):
            return found
    with path.open("rb") as file:
        if not (start := file.read(4096)).strip() or (
            b"\n" not in start and start.startswith(b"{") and len(start) < 4096
        ):
            return []  # nothing whole has been written yet
    raise WorkloreError(
        f"{path} is not a transcript of {', '.join(NAMES)}, nor JSON Lines with a `role` and a `text` in each row."
    )
