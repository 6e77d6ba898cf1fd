"""What hooks sent to agents: the text, in a file for each conversation and day, and the plans that they handed over.

A hook does not write to the archive.
"""

import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from worklore.common import disk, state
from worklore.common.text import PURGED

FOLDER = "sent"
LOCK = "sent-to-agents.lock"
MOST_FILES = 300
MOST_HANDOVERS = 500
FILE_SIZE = 200_000  # bytes, past which a file's oldest go


class SentLine(NamedTuple):
    text: str
    refs: tuple[str, ...] = ()  # of what its words were taken from
    keys: tuple[str, ...] = ()  # what a mark on it stops. A line of our own frame has none
    quote: str = ""  # what it states, without dates and speakers

    def purged(self, is_gone: Callable[[str], bool]) -> "SentLine":
        """A shortened copy fits no fingerprint, so a line goes whole, unless it is known to be from something else."""
        if self.keys and (not self.refs or any(map(is_gone, self.refs))):
            return self._replace(text=PURGED, quote="")
        return self


class SentText(NamedTuple):
    at: str
    moment: str
    conversation: str
    project: str | None = None
    cue: str = ""  # the prompt or the tool call that it answered
    lines: tuple[SentLine, ...] = ()

    @property
    def text(self) -> str:
        return "\n".join(line.text for line in self.lines)


class _Day(NamedTuple):
    sent: tuple[SentText, ...] = ()


def files(data: Path, conversation: str = "*") -> list[Path]:
    """Oldest day first."""
    return sorted(data.glob(f"{FOLDER}/????-??-??-{conversation}.json"))


def keep(data: Path, new: SentText) -> None:
    path = data / FOLDER / f"{new.at[:10]}-{new.conversation}.json"
    with disk.locked(data / LOCK, patience=1):
        kept = [*_as_stored(path), state.encode(new)]
        if len(kept) == 1:
            disk.private_folder(path.parent)
            for old in files(data)[: 1 - MOST_FILES]:
                old.unlink(missing_ok=True)
        rows = list(map(json.dumps, kept))
        while len(rows) > 1 and sum(map(len, rows)) > FILE_SIZE:
            del rows[0]
        disk.replace(path, f'{{"sent": [{", ".join(rows)}]}}'.encode(), is_durable=False)


def _as_stored(path: Path) -> list[object]:
    """A hook has no time to make records of them."""
    day = disk.read_json(path)
    rows = day.get("sent") if isinstance(day, dict) else None
    return rows if isinstance(rows, list) else []


def read(data: Path, conversation: str = "*") -> Iterator[SentText]:
    """Oldest day first."""
    for path in files(data, conversation):
        yield from state.load(path, _Day).sent


def expire(data: Path, before: str) -> None:
    for path in files(data):
        if path.name[:10] < before:
            path.unlink(missing_ok=True)


def purge(data: Path, is_gone: Callable[[str], bool]) -> None:
    def cleared(each: SentText) -> SentText:
        cue = PURGED if each.cue and is_gone(f"talk:{each.conversation}") else each.cue
        return each._replace(cue=cue, lines=tuple(line.purged(is_gone) for line in each.lines))

    with disk.locked(data / LOCK):
        for path in files(data):
            before = state.load(path, _Day)
            if (after := _Day(tuple(map(cleared, before.sent)))) != before:
                state.save(path, after)


def handovers(data: Path) -> dict[str, str]:
    """By the ref of a conversation, the ref of the plan that it was handed."""
    return state.load(data / "handovers.json", dict[str, str])


def note_handover(data: Path, conversation: str, plan: str) -> None:
    state.save(data / "handovers.json", dict([*handovers(data).items(), (conversation, plan)][-MOST_HANDOVERS:]))
