"""What a person has marked as not to be reminded of. It holds refs and no text, and stays on this machine."""

from pathlib import Path
from typing import NamedTuple

from worklore import disk, state

FILE = "stopped.json"
WRONG = "wrong"
USELESS = "useless"


class Stop(NamedTuple):
    reason: str
    by: str = ""
    day: str = ""


def read(data: Path) -> dict[str, Stop]:
    """By the ref of an entry or a turn."""
    return state.load(data / FILE, dict[str, Stop])


def put(data: Path, ref: str, stop: Stop | None) -> None:
    """None lets it come up again."""
    with disk.locked(data / "stopped.lock"):
        stops = {each: known for each, known in read(data).items() if each != ref}
        if stop:
            stops[ref] = stop
        state.save(data / FILE, stops)
