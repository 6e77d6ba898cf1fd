"""Claude Code."""

import json
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from worklore.hosts.base import (
    FOR_PEOPLE,
    Answer,
    Call,
    Event,
    Fill,
    Host,
    Row,
    Transcript,
    Turn,
    blocks,
    dig,
    folder,
    is_store,
    number,
    text,
    words,
)
from worklore.hosts.lines import LinesReader, Unknown, last_rows

if TYPE_CHECKING:
    from worklore.hosts.edits import Edit
    from worklore.hosts.launch import Launch

_NOT_TALK = (
    "system", "attachment", "summary", "progress", "queue-operation", "last-prompt", "mode", "permission-mode",
    "file-history-snapshot", "cost-state", "tools-used", "call-started", "atis-latch", "custom-title", "ai-title",
    "api-request", "api-request-route", "api-request-shape", "api-request-blob",
)  # fmt: skip
_BY_THE_HOST = (
    "<command-", "<local-command-", "<task-notification>", "<bash-", "<user-prompt-submit-hook>",
    "[Request interrupted", "Stop hook feedback", "This session is being continued from",
)  # fmt: skip


class Claude(LinesReader, Host):
    name, title, program = "claude", "Claude Code", "claude"

    @property
    def home(self) -> Path:
        return folder("CLAUDE_CONFIG_DIR", ".claude")

    def edits(self, launch: "Launch") -> list["Edit"]:
        from worklore.hosts.edits import Key, ListItem

        settings = self.home / "settings.json"
        servers = (self.home if os.environ.get("CLAUDE_CONFIG_DIR") else Path.home()) / ".claude.json"
        denied = [
            f"Bash({program} {words.replace(' --', ' *--')}*)"
            for words in FOR_PEOPLE
            for program in ("worklore", "*/worklore")
        ]
        return [
            *launch.hooks(settings, self.events, timeout=10),
            ListItem(settings, ("permissions", "allow"), "mcp__worklore", r'^"mcp__worklore"$'),
            *(ListItem(settings, ("permissions", "deny"), rule, re.escape(json.dumps(rule))) for rule in denied),
            Key(servers, ("mcpServers", "worklore"), {"type": "stdio", **launch.server(), "alwaysLoad": True}),
        ]

    def transcripts(self) -> Iterator[Transcript]:
        return self.among(self.home.glob("projects/*/*.jsonl"))

    def fill(self, event: Event, payload: Row) -> Fill | None:
        rows = (row for row in last_rows(Path(event.transcript), b'"usage"') if row.get("type") == "assistant")
        sizes = (
            _input(row["message"]) + number(row, "message", "usage", "output_tokens")
            for row in rows
            if "message" in row and not row.get("isSidechain")
        )
        used, window = next(filter(None, sizes), 0), number(payload, "context_window", "context_window_size") or 200_000
        given = (
            os.environ.get(f"CLAUDE_{name}", "") for name in ("CODE_AUTO_COMPACT_WINDOW", "AUTOCOMPACT_PCT_OVERRIDE")
        )
        smaller, percent = (int(value) if value.isdecimal() else 0 for value in given)
        return Fill(used, window, min(smaller or window, window) * (percent or 100) // 100) if used else None

    def headless(self, prompt: str, schema: str) -> Call:
        quiet = ["--safe-mode", "--no-session-persistence", "--tools", "", "--system-prompt", "Answer as asked."]
        return Call(["-p", *quiet, "--output-format", "json", "--json-schema", schema])

    def answer(self, output: str) -> Answer:
        result = json.loads(output)
        said = json.dumps(result["structured_output"]) if dig(result, "structured_output") else text(result, "result")
        return Answer(said, _input(result), number(result, "usage", "output_tokens"))

    def session(self, rows: Iterator[Row], path: Path) -> tuple[str, str | None] | None:
        session = None
        for row in rows:
            if "type" in row and (text(row, "sessionId") or ("uuid" in row and "message" in row)):
                session = text(row, "sessionId") or path.stem
                if text(row, "cwd"):
                    return session, row["cwd"]
        return (session, None) if session else None

    def turns(self, row: Row, state: dict[str, Any]) -> Iterator[Turn]:
        role = text(row, "type")
        if role not in ("user", "assistant"):
            if role not in _NOT_TALK:
                raise Unknown(role)
            return
        if any(row.get(flag) for flag in ("isSidechain", "isMeta", "isCompactSummary", "isApiErrorMessage")):
            return
        content = blocks(dig(row, "message", "content"))
        said = words(content)
        if role == "user":
            said = re.sub(r"(?s)<(system-reminder|ide_\w+)>.*?</\1>", "", said).strip()
            is_typed = row.get("promptSource", "typed") in ("typed", "sdk", "queued") and "toolUseResult" not in row
            said = said if is_typed and not said.startswith(_BY_THE_HOST) else ""
        if dig(row, "message", "model") != "<synthetic>":
            yield Turn(role, said, text(row, "uuid"), text(row, "timestamp"))
        for block in content:
            if block.get("type") == "tool_use" and is_store(text(block, "name")):
                state["store"] = text(block, "id")
                yield Turn("stored")
            elif block.get("is_error") and block.get("tool_use_id") == state.get("store", 0):
                yield Turn("store-failed")


def _input(message: object) -> int:
    return sum(number(message, "usage", f"{kind}input_tokens") for kind in ("", "cache_creation_", "cache_read_"))


HOST = Claude()
