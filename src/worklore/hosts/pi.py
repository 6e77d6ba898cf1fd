"""pi."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from worklore import disk
from worklore.hosts.base import (
    Call,
    Event,
    Fill,
    Host,
    Row,
    Transcript,
    Turn,
    dig,
    folder,
    is_store,
    number,
    text,
    words,
)
from worklore.hosts.lines import LinesReader, Unknown

if TYPE_CHECKING:
    from worklore.hosts.edits import Edit
    from worklore.hosts.launch import Launch

_NOT_TALK = (
    "session", "model_change", "thinking_level_change", "compaction", "branch_summary", "custom", "custom_message",
    "label", "session_info", "context_edit", "usage", "reset",
)  # fmt: skip


def turns_of(row: Row) -> Iterator[Turn]:
    """pi's records, which OpenClaw writes too."""
    if row.get("type") != "message":
        if row.get("type") not in _NOT_TALK:
            raise Unknown(text(row, "type"))
        return
    role = text(row, "message", "role")
    if role in ("user", "assistant"):
        said = re.sub(
            r'(?s)<(skill|file) name="[^"]*"[^>]*>.*?</\1>', "", words(dig(row, "message", "content"))
        ).strip()
        yield Turn(role, said, text(row, "id"), text(row, "timestamp"))
    elif role == "toolResult" and is_store(text(row, "message", "toolName")) and not dig(row, "message", "isError"):
        yield Turn("stored")


class Pi(LinesReader, Host):
    name, title, program = "pi", "pi", "pi"
    events: ClassVar[dict[str, str]] = {**Host.events, "Command": "command"}

    @property
    def home(self) -> Path:
        return folder("PI_CODING_AGENT_DIR", ".pi/agent")

    def edits(self, launch: "Launch") -> list["Edit"]:
        from worklore.hosts.edits import Key, OwnFile

        return [
            OwnFile(self.home / "extensions" / "worklore.js", launch.shim("pi.js")),
            Key(self.home / "mcp.json", ("mcpServers", "worklore"), {**launch.server(), "exposure": "direct"}),
        ]

    def transcripts(self) -> Iterator[Transcript]:
        return self.among(self.home.glob("sessions/*/*.jsonl"))

    def fill(self, event: Event, payload: Row) -> Fill | None:
        fill = super().fill(event, payload)
        reserve = number(disk.read_json(self.home / "settings.json"), "compaction", "reserveTokens") or 16_384
        return fill and fill._replace(compacts_at=max(fill.window - reserve, fill.window // 4))

    def headless(self, prompt: str, schema: str) -> Call:
        quiet = [f"--no-{part}" for part in ("session", "extensions", "tools", "skills", "context-files")]
        return Call(["-p", *quiet, "--system-prompt", "Answer as asked."])

    def session(self, rows: Iterator[Row], path: Path) -> tuple[str, str | None] | None:
        first = next(rows, {})
        return (text(first, "id") or path.stem, text(first, "cwd") or None) if first.get("type") == "session" else None

    def turns(self, row: Row, state: dict[str, Any]) -> Iterator[Turn]:
        return turns_of(row)


HOST = Pi()
