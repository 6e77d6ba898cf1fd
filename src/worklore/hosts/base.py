"""What worklore needs from an agent host."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from worklore.errors import Problem
from worklore.text import digest

if TYPE_CHECKING:
    from worklore.hosts.edits import Edit
    from worklore.hosts.launch import Launch

Row = dict[str, Any]
OURS = "[worklore]"  # starts what we ask of an agent, so that it is never read back as something the user said


# What `connect` denies an agent where the host can. It guards against a slip, not against intent.
FOR_PEOPLE = ("approve", "reject", "task import", "undo", "token", "review confirm", "forget --purge")


class Transcript(NamedTuple):
    host: str
    path: Path
    session: str
    cwd: str | None = None
    stamp: str = ""  # changes when there is more to read
    modified: float = 0

    @property
    def conversation(self) -> str:
        return digest(self.host, self.session, size=10)


class Turn(NamedTuple):
    """Something said. The roles `stored` and `store-failed` carry no text: they report a call of memo_store."""

    role: str
    text: str = ""
    id: str = ""
    time: str = ""
    speaker: str = ""
    label: str = ""  # the TURN of its ref, where the source names one


class Reading(NamedTuple):
    turns: list[Turn]
    position: dict[str, Any]
    skipped: Counter[str]  # records of unknown types


class Event(NamedTuple):
    name: str  # start, prompt, stop, compact, end or command
    session: str = ""
    transcript: str = ""
    cwd: str = ""
    prompt: str = ""
    compacted: bool = False  # a start that follows a compaction


class Fill(NamedTuple):
    """How full the context is, in tokens."""

    used: int
    window: int
    compacts_at: int


class Call(NamedTuple):
    """How to run a host headless, as a model. The prompt goes on stdin unless it is in `args`."""

    args: list[str]
    env: Mapping[str, str] = {}
    files: Mapping[str, str] = {}  # to put in the scratch folder that it runs in


class Answer(NamedTuple):
    text: str
    tokens_in: int = 0  # 0 when the host does not say
    tokens_out: int = 0


class Reader:
    name: str

    def identify(self, path: Path) -> list[Transcript]:
        """The conversations in a file. None at all if it is not in this reader's format."""
        raise NotImplementedError

    def read(self, transcript: Transcript, position: Mapping[str, Any]) -> Reading:
        """Read on from a position. `{"tail": True}` means only the latest part."""
        raise NotImplementedError


class Host(Reader):
    """The defaults speak the hook protocol that Claude Code introduced, which our own shims use too."""

    title: str
    program: str
    whole_workspace = False  # its one chat covers all projects
    can_go_on = True  # a reply to `stop` can give the agent one more turn
    briefs_on_prompt = False  # the brief has to travel with a prompt, not with `start`
    after_connecting = "Restart it."
    events: ClassVar[dict[str, str]] = {
        "SessionStart": "start",
        "UserPromptSubmit": "prompt",
        "Stop": "stop",
        "PreCompact": "compact",
        "SessionEnd": "end",
    }

    @property
    def home(self) -> Path:
        """The folder of the host's settings."""
        raise NotImplementedError

    def edits(self, launch: "Launch") -> list["Edit"]:
        """The settings that connect this host."""
        raise NotImplementedError

    def transcripts(self) -> Iterator[Transcript]:
        """Every conversation that the host has kept."""
        raise NotImplementedError

    def named(self, path: Path, session: str) -> list[Transcript]:
        """The conversation that a hook's payload means."""
        found = self.identify(path)
        return [transcript for transcript in found if transcript.session == session] or found[: len(found) == 1]

    def event(self, payload: Row) -> Event | None:
        name = self.events.get(text(payload, "hook_event_name"))
        if name is None or payload.get("agent_id"):
            return None
        fields = (text(payload, key) for key in ("session_id", "transcript_path", "cwd", "prompt"))
        session, transcript, cwd, prompt = fields
        return Event(name, session, transcript, cwd, prompt, payload.get("source") == "compact")

    def fill(self, event: Event, payload: Row) -> Fill | None:
        """By default, as a shim reports it."""
        used, window = number(payload, "tokens"), number(payload, "window")
        return Fill(used, window, number(payload, "compacts_at") or window) if used and window else None

    def last_compaction(self, event: Event) -> str:
        """For a host that announces none: something that changes with each compaction."""
        return ""

    def headless(self, prompt: str, schema: str) -> Call:
        """A run that fires no hooks, uses no tools and leaves no conversation in a project."""
        raise NotImplementedError

    def answer(self, output: str) -> Answer:
        return Answer(output)

    def problems(self) -> Iterator[Problem]:
        """What keeps a connected host from running our hooks, though they are in place."""
        return iter(())

    def reply(self, payload: Row, context: str) -> Row:
        """The hook's output that puts a text in front of the agent."""
        if self.events.get(payload["hook_event_name"]) == "stop":
            return {"decision": "block", "reason": context}
        return {"hookSpecificOutput": {"hookEventName": payload["hook_event_name"], "additionalContext": context}}


def folder(variable: str, default: str) -> Path:
    return Path(os.environ.get(variable) or Path.home() / default).expanduser()


def text(row: object, *keys: str) -> str:
    """The text under a path of keys; empty if anything on the way has another shape."""
    value = dig(row, *keys)
    if not isinstance(value, str):
        return ""
    return value if value.isascii() else value.encode("utf-8", "replace").decode()  # JSON can hold half an emoji


def number(row: object, *keys: str) -> int:
    value = dig(row, *keys)
    return int(value) if isinstance(value, int | float) else 0


def dig(row: object, *keys: str) -> Any:
    for key in keys:
        row = row.get(key) if isinstance(row, dict) else None
    return row


def blocks(content: object) -> list[Row]:
    """A message's content as a list of blocks."""
    if isinstance(content, str):
        return [{"type": "text", "text": content}]
    return [block for block in content if isinstance(block, dict)] if isinstance(content, list) else []


def words(content: object, *types: str) -> str:
    """The text blocks of a message, joined."""
    return "\n\n".join(text(block, "text") for block in blocks(content) if block.get("type") in (types or ("text",)))


def spoken(turns: Iterable[Turn]) -> list[Turn]:
    """Without the empty turns, and without our own words."""
    return [t for t in turns if "store" in t.role or (t.text.strip() and not t.text.lstrip().startswith(OURS))]


def is_store(tool: str) -> bool:
    return tool.endswith("memo_store")
