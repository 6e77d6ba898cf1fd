"""Gemini CLI."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from worklore import disk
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
)
from worklore.hosts.lines import LinesReader, Unknown, last_rows

if TYPE_CHECKING:
    from worklore.hosts.edits import Edit
    from worklore.hosts.launch import Launch

WINDOW = 1_048_576  # the transcript does not say
_REPLAYED = "replayed"


def _is_replay(row: Row) -> bool:
    """A compression writes its summary and the kept turns again. Unlike real answers, they name no model."""
    return row.get("type") == "gemini" and isinstance(row.get("content"), list) and "model" not in row


def _typed(said: str) -> str:
    said = re.sub(r"(?s)<(session_context|hook_context|state_snapshot)>.*?(?:</\1>|$)", "", said)
    return said.partition("--- Content from referenced files ---")[0].strip()


class Gemini(LinesReader, Host):
    name, title, program = "gemini", "Gemini CLI", "gemini"
    # Headless, text from SessionStart is glued in front of the prompt, and a resume then drops that prompt.
    briefs_on_prompt, can_go_on = True, False
    events: ClassVar[dict[str, str]] = {
        "SessionStart": "start",
        "BeforeAgent": "prompt",
        "AfterAgent": "stop",
        "PreCompress": "compact",
        "SessionEnd": "end",
    }

    @property
    def home(self) -> Path:
        return folder("GEMINI_CLI_HOME", "") / ".gemini"

    def edits(self, launch: "Launch") -> list["Edit"]:
        from worklore.hosts.edits import Key, OwnFile

        file = self.home / "settings.json"
        server = Key(file, ("mcpServers", "worklore"), {**launch.server(), "trust": True})
        prefixes = json.dumps([f"worklore {words.removesuffix(' --purge')}" for words in FOR_PEOPLE])
        rule = (
            f'[[rule]]\ntoolName = "run_shell_command"\ncommandPrefix = {prefixes}\ndecision = "deny"\npriority = 900\n'
        )
        policy = OwnFile(
            self.home / "policies" / "worklore.toml", f"# Written by `worklore connect`: these are for people.\n{rule}"
        )
        return [*launch.hooks(file, self.events, timeout=10_000), server, policy]

    def event(self, payload: Row) -> Event | None:
        event = super().event(payload)
        if event and event.name == "compact" and payload.get("trigger") != "manual":  # it fires before every model turn
            fill = self.fill(event, payload)
            return event if fill and fill.used >= fill.compacts_at else None
        return event and event._replace(prompt=_typed(event.prompt))

    def fill(self, event: Event, payload: Row) -> Fill | None:
        used = next(
            filter(None, (number(row, "tokens", "total") for row in last_rows(Path(event.transcript), b'"tokens"'))), 0
        )
        share = dig(disk.read_json(self.home / "settings.json"), "model", "compressionThreshold")
        return Fill(used, WINDOW, int(WINDOW * (share if isinstance(share, int | float) else 0.5))) if used else None

    def last_compaction(self, event: Event) -> str:
        return next(
            (text(row, "id") for row in last_rows(Path(event.transcript), b'"gemini"', 2_000_000) if _is_replay(row)),
            "",
        )

    def headless(self, prompt: str, schema: str) -> Call:
        quiet = {".gemini/settings.json": json.dumps({"hooksConfig": {"enabled": False}, "tools": {"core": ["none"]}})}
        args = ["-o", "json", "-e", "none", "--allowed-mcp-server-names", "none", "-p", "Answer as asked above."]
        return Call(args, {"GEMINI_CLI_TRUST_WORKSPACE": "true"}, quiet)

    def answer(self, output: str) -> Answer:
        result = json.loads(output)
        models = (dig(result, "stats", "models") or {}).values()
        return Answer(
            result["response"], *(sum(number(m, "tokens", way) for m in models) for way in ("prompt", "candidates"))
        )

    def transcripts(self) -> Iterator[Transcript]:
        return self.among(self.home.glob("tmp/*/chats/*.jsonl"))

    def session(self, rows: Iterator[Row], path: Path) -> tuple[str, str | None] | None:
        first, cwd = next(rows, {}), None
        if not (text(first, "sessionId") and "projectHash" in first):
            return None
        with suppress(OSError, ValueError):
            cwd = (path.parent.parent / ".project_root").read_text("utf-8").strip()
        return first["sessionId"], cwd

    def turns(self, row: Row, state: dict[str, Any]) -> Iterator[Turn]:
        kind, id, time = text(row, "type"), text(row, "id"), text(row, "timestamp")
        if "projectHash" in row:
            state["subagent"] = row.get("kind") == "subagent"
        elif kind not in ("user", "gemini", "info", "warning", "error") and not any(key.startswith("$") for key in row):
            raise Unknown(kind)
        if kind in ("user", "gemini") and not state.get("subagent"):
            said = "\n".join(text(part, "text") for part in blocks(row.get("content")) if not part.get("thought"))
            role = _REPLAYED if _is_replay(row) else "user" if kind == "user" else "assistant"
            yield Turn(role, _typed(said), id, time)
            if any(
                is_store(text(call, "name")) and call.get("status") == "success"
                for call in blocks(row.get("toolCalls"))
            ):
                yield Turn("stored")

    def settle(self, turns: list[Turn]) -> list[Turn]:
        """The summary and the prompts that a compression repeats are written in the same instant as its replays."""
        replays = [_seconds(turn.time) for turn in turns if turn.role == _REPLAYED]
        return [
            turn
            for turn in turns
            if turn.role != _REPLAYED
            and not (turn.role == "user" and any(abs(_seconds(turn.time) - at) < 0.02 for at in replays))
        ]


def _seconds(time: str) -> float:
    try:
        return datetime.fromisoformat(time).timestamp()
    except ValueError:
        return float("nan")


HOST = Gemini()
