"""The settings that connect a host."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from worklore.errors import Problem

if TYPE_CHECKING:
    from worklore.hosts import Traits
    from worklore.hosts.edits import Edit
    from worklore.hosts.launch import Launch
    from worklore.hosts.places import Place

# What `connect` denies an agent where the host can. It guards against a slip, not against intent.
FOR_PEOPLE = (
    "approve",
    "reject",
    "task import",
    "task add",
    "task set",
    "task done",
    "undo",
    "token",
    "review confirm",
    "forget --purge",
)

# The moments that an older connection may lack.
FILE_READS = "file reads"
FAILED_COMMANDS = "failed commands"
SUBAGENTS = "subagents"
LASTING_REMINDERS = "reminders that outlast a turn"


class Installer(ABC):
    after_connecting = "Restart it."

    def __init__(self, traits: "Traits") -> None:
        self.name = traits.name
        self.title = traits.title
        self.program = traits.program

    @property
    @abstractmethod
    def home(self) -> Path:
        """The folder of the host's settings."""

    @abstractmethod
    def edits(self, launch: "Launch") -> list["Edit"]:
        """The settings that connect this host."""

    @abstractmethod
    def places_of(self, files: Sequence[Path]) -> list["Place"]:
        """The places in which `edits` has named these files."""

    def problems(self) -> Iterator[Problem]:
        """What keeps a connected host from running our hooks, though they are in place."""
        return iter(())


def denied_patterns() -> list[str]:
    """The commands that are for people, for a host whose rules have wildcards."""
    return [command.replace(" --", " *--") + "*" for command in FOR_PEOPLE]


def denied_prefixes() -> list[str]:
    """The same, for a host whose rules match only how a command starts."""
    return [command.partition(" --")[0] for command in FOR_PEOPLE]
