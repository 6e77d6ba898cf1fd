"""What one context of an agent was told, and what we still owe it. A compaction empties the context."""

import time
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from worklore.common import debug, disk, state
from worklore.common.text import digest
from worklore.hosts.events import Origin

REMEMBERED = 3000  # things told
KEPT_DAYS = 60


class Context(NamedTuple):
    told: tuple[str, ...] = ()  # ids of entries, refs of turns, and keys of passages
    compacted: str = ""  # when it last was; what the conversation said before that is no longer in it
    briefed: str = ""  # for a host whose brief travels with a prompt: after which compaction it last did
    inherits: tuple[str, ...] = ()  # the conversations whose turns it began with, if it is a fork
    prompted: bool = False  # the person has spoken in it
    at_work: bool = False  # and has asked for work, since the last compaction
    full: bool = False  # it was nearly full at the last stop
    saving: bool = False  # the agent has been asked to store something
    was_asked: bool = False  # at some stop, to store what it learned
    ask: bool = False  # it is to be asked with the next prompt
    revision: str = ""  # of the mirror, when its rules were last looked at
    rules: tuple[str, ...] = ()  # the ids of those
    is_owed_a_brief: bool = False  # it was compacted by a host that announces no start afterwards

    def with_told(self, keys: Iterable[str]) -> "Context":
        return self._replace(told=tuple(dict.fromkeys([*self.told, *keys]))[-REMEMBERED:])


def path(data: Path, origin: Origin) -> Path:
    """A subagent has a context of its own."""
    whose = [origin.host, origin.session]
    if origin.subagent:
        whose.append(origin.subagent)
    return data / "sessions" / f"{digest(*whose)}.json"


def load(data: Path, origin: Origin) -> Context:
    return state.load(path(data, origin), Context)


def save(data: Path, origin: Origin, context: Context) -> None:
    file = path(data, origin)
    if context == Context():
        file.unlink(missing_ok=True)
    else:
        disk.replace(file, state.to_bytes(file, context), is_durable=False)


def forget_old(data: Path) -> None:
    oldest = time.time() - KEPT_DAYS * 86400
    for file in data.glob("sessions/*"):
        with debug.passed_over(OSError):
            if file.stat().st_mtime < oldest:
                file.unlink()
