"""From a host's transcripts to parts."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from worklore.common.parts import Part
from worklore.common.text import digest
from worklore.hosts.positions import Position

UNKNOWN_PARENT = "unknown"  # for a subagent whose transcript does not say who started it


class RepositoryHints(NamedTuple):
    """What a transcript records of where it was held, besides the folder."""

    origin: str = ""  # the address of the repository's remote
    main_folder: str = ""  # from which the host made a worktree
    folder_hash: str = ""  # SHA-256, where the folder itself is not recorded


class Transcript(NamedTuple):
    host: str
    path: Path
    session: str
    cwd: str | None = None
    stamp: str = ""  # changes when there is more to read
    modified: float = 0
    parent: str = ""  # the parent's session, if this is a subagent's conversation
    format: str = ""  # one of `FORMATS`, if this is a copy or an export and not the host's own transcript
    title: str = ""  # where the file gives one
    hints: RepositoryHints = RepositoryHints()
    is_split_off: bool = False  # only the turns of a conversation that were held in a private folder

    @classmethod
    def of_file(cls, host: str, path: Path, session: str, format: str = "") -> "Transcript":
        status = path.stat()
        return cls(host, path, session, None, f"{status.st_size}:{status.st_mtime_ns}", status.st_mtime, format=format)

    @property
    def conversation(self) -> str:
        return digest(self.host, self.session, size=10)

    @property
    def parent_conversation(self) -> str | None:
        if not self.parent:
            return None
        return digest(self.host, self.parent, size=10)


class Reading(NamedTuple):
    parts: list[Part]
    position: Position
    skipped: Counter[str]  # records of unknown types, and those past a limit
    branch: str = ""  # the last git branch that the rows named
    rewound: frozenset[Part] = frozenset()  # those of the parts that were taken back
    imported: frozenset[Part] = frozenset()  # those that the host copied from another's conversation
    as_written: Mapping[Part, Part] = {}  # for those that were corrected; their keys go by this
    is_whole: bool = False  # it began at the start, whichever position was given
    folders: Mapping[Part, str] = {}  # of the parts that were written in another than the transcript's
    places: Mapping[Part, tuple[str, ...]] = {}  # where calls searched or ran, which is not stored


class Reader(ABC):
    name: str

    @abstractmethod
    def identify(self, path: Path) -> list[Transcript]:
        """The conversations in a file. None at all if it is not in this reader's format."""

    @abstractmethod
    def transcripts(self) -> list[Transcript]:
        """Every conversation that the host has kept, parents before subagents."""

    @abstractmethod
    def read(self, transcript: Transcript, position: Position) -> Reading:
        """Read on from a position. One of another reader's kind counts as the start.

        Parts that follow a call which is still open are given again by the next reading, unchanged.
        """

    def named(self, path: Path, session: str) -> list[Transcript]:
        """The conversation that a hook's payload means, and then those of its subagents."""
        found = self.identify(path)
        meant = next((transcript for transcript in found if transcript.session == session), None)
        if meant is None and len(found) == 1:
            meant = found[0]
        if meant is None:
            return []
        return family(meant, self.near(meant))

    def near(self, transcript: Transcript) -> list[Transcript]:
        """Transcripts that are cheap to find, and among which its subagents would be."""
        return []


def parents_first(transcripts: Iterable[Transcript]) -> list[Transcript]:
    return sorted(transcripts, key=lambda transcript: bool(transcript.parent))


def family(head: Transcript, others: list[Transcript]) -> list[Transcript]:
    """A conversation, its subagents, and theirs."""
    members = [head]
    for member in members:
        members.extend(other for other in others if other.parent == member.session and other not in members)
    return members
