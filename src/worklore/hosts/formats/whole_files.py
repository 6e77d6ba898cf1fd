"""Files that are read whole, since they are rewritten or hold one JSON value."""

from pathlib import Path

from worklore.common import limits
from worklore.common.errors import WorkloreError

_OPENING = 4096
_SMALLER = "Export fewer conversations at a time."


def opening(path: Path) -> str:
    """How a file starts, without white space."""
    with path.open("rb") as file:
        return "".join(file.read(_OPENING).decode("utf-8-sig", "replace").split())


def text_of(path: Path) -> str:
    limits.WHOLE_TRANSCRIPT.check(path.stat().st_size, str(path), _SMALLER)
    return path.read_text("utf-8-sig", "replace")


def value(path: Path) -> object:
    return parsed(text_of(path), str(path))


def parsed(written: str, name: str) -> object:
    try:
        return limits.parse_json(written, name, _SMALLER)
    except ValueError as error:
        raise WorkloreError(f"{name} is cut short or damaged: {error}. Export it again.") from None
