"""Codex CLI."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from worklore import disk, settings
from worklore.errors import Problem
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
    dig,
    folder,
    is_store,
    number,
    text,
    words,
)
from worklore.hosts.lines import LinesReader, Unknown, last_rows, rows_in

if TYPE_CHECKING:
    from worklore.hosts.edits import Edit
    from worklore.hosts.launch import Launch

_NOT_TALK = ("response_item", "turn_context", "world_state", "token_usage_record", "compacted")


class Codex(LinesReader, Host):
    name, title, program = "codex", "Codex", "codex"
    after_connecting = "Start it and trust the new hooks when it asks, or under /hooks: until then it skips them."

    @property
    def home(self) -> Path:
        return folder("CODEX_HOME", ".codex")

    def edits(self, launch: "Launch") -> list["Edit"]:
        from worklore.hosts.edits import OwnFile, TomlTable

        # Codex waits only for a server that is required. Ours starts even when the workspace is broken.
        server = {
            **launch.server(),
            "required": True,
            "default_tools_approval_mode": "approve",
            "startup_timeout_sec": 30,
        }
        hooks = self.home / "hooks.json"
        patterns = (
            json.dumps(["worklore", *words.removesuffix(" --purge").split()]) for words in FOR_PEOPLE
        )  # prefixes only
        rules = "".join(f'prefix_rule(pattern = {pattern}, decision = "forbidden")\n' for pattern in patterns)
        return [
            OwnFile(
                self.home / "rules" / "worklore.rules",
                f"# Written by `worklore connect`: these are for people.\n{rules}",
            ),
            *launch.hooks(hooks, [event for event in self.events if event != "SessionEnd"], timeout=10),
            *launch.hooks(hooks, ["SessionEnd"], timeout=3),
            TomlTable(self.home / "config.toml", ("mcp_servers", "worklore"), server),
        ]

    def problems(self) -> Iterator[Problem]:
        file = self.home / "hooks.json"
        trusted, untrusted = self._trusted(), []
        for event in self.events:
            name = re.sub("(?<=.)(?=[A-Z])", "_", event).lower()
            for at, group in enumerate(dig(disk.read_json(file), "hooks", event) or []):
                for place, hook in enumerate(dig(group, "hooks") or []):
                    if text(hook, "command").endswith(" hook codex") and f"{file}:{name}:{at}:{place}" not in trusted:
                        untrusted.append(event)
        if untrusted:
            message = f"Codex skips our hooks for {', '.join(untrusted)}, because they are not trusted yet."
            yield Problem(message, "Start codex, and trust them under /hooks.", str(file))

    def _trusted(self) -> set[str]:
        """The keys of the hooks that may run. Only Codex itself can tell that an edit has voided an earlier trust."""
        states = dig(settings.read_toml(self.home / "config.toml"), "hooks", "state") or {}
        keys = {key for key, state in states.items() if text(state, "trusted_hash") and state.get("enabled", True)}
        return keys - {hook["key"] for hook in (list_hooks() if keys else []) if hook.get("trustStatus") != "trusted"}

    def transcripts(self) -> Iterator[Transcript]:
        return self.among([*self.home.glob("sessions/**/*.jsonl"), *self.home.glob("archived_sessions/**/*.jsonl")])

    def fill(self, event: Event, payload: Row) -> Fill | None:
        for row in last_rows(Path(event.transcript), b'"token_count"'):
            info = dig(row, "payload", "info")
            used, window = number(info, "last_token_usage", "total_tokens"), number(info, "model_context_window")
            if used and window:
                limit = None
                with suppress(OSError):
                    config = (self.home / "config.toml").read_bytes()
                    limit = re.search(rb"(?m)^model_auto_compact_token_limit *= *(\d[\d_]*)", config)
                return Fill(used, window, int(limit[1]) if limit else window)
        return None

    def headless(self, prompt: str, schema: str) -> Call:
        servers = dig(settings.read_toml(self.home / "config.toml"), "mcp_servers") or {}
        off = ["project_doc_max_bytes=0", *(f"mcp_servers.{name}.enabled=false" for name in servers)]
        quiet = ["--ephemeral", "--disable", "hooks", "--skip-git-repo-check", "-s", "read-only"]
        args = ["exec", "--json", *quiet, *(part for pair in off for part in ("-c", pair))]
        return Call([*args, "--output-schema", "schema.json", "-"], files={"schema.json": schema})

    def answer(self, output: str) -> Answer:
        rows = rows_in(output)
        said = [text(row, "item", "text") for row in rows if dig(row, "item", "type") == "agent_message"]
        return Answer(
            "".join(said[-1:]), *(sum(number(r, "usage", f"{way}_tokens") for r in rows) for way in ("input", "output"))
        )

    def session(self, rows: Iterator[Row], path: Path) -> tuple[str, str | None] | None:
        first = next(rows, {})
        if first.get("type") != "session_meta":
            return None
        return text(first, "payload", "id") or path.stem, text(first, "payload", "cwd") or None

    def turns(self, row: Row, state: dict[str, Any]) -> Iterator[Turn]:
        kind, payload, time = text(row, "type"), row.get("payload"), text(row, "timestamp")
        if kind == "session_meta":
            is_subagent = dig(payload, "thread_source") == "subagent" or dig(payload, "source", "subagent")
            state.setdefault("subagent", bool(is_subagent))  # no person wrote a subagent's prompts
        elif kind != "event_msg" and kind not in _NOT_TALK:
            raise Unknown(kind)
        if kind != "event_msg" or state.get("subagent"):
            return
        item, id = dig(payload, "item"), text(payload, "item", "id")
        match text(payload, "type"), text(item, "type"):
            case "item_completed", "UserMessage" | "AgentMessage" as who:
                state["items"] = True
                yield Turn(
                    "user" if who == "UserMessage" else "assistant",
                    words(item.get("content"), "text", "Text"),
                    id,
                    time,
                )
            case "item_completed", "McpToolCall" if is_store(text(item, "tool")) and item.get("status") != "failed":
                yield Turn("stored")
            case "user_message" | "agent_message" as who, _ if not state.get("items"):  # older versions have no items
                yield Turn("user" if who == "user_message" else "assistant", text(payload, "message"), "", time)

    def settle(self, turns: list[Turn]) -> list[Turn]:
        """A version that writes both forms of a turn writes them one after the other."""
        return [
            turn
            for turn, after in zip(turns, [*turns[1:], None], strict=False)
            if turn.id or not after or turn[:2] != after[:2]
        ]


def list_hooks() -> list[Row]:
    """What Codex's app server says of its hooks; nothing if it cannot be asked."""
    import subprocess
    import threading

    calls = [
        ("initialize", {"clientInfo": {"name": "worklore", "version": "1"}}),
        ("hooks/list", {"cwds": [str(Path.home())]}),
    ]
    pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with (
        suppress(OSError, LookupError, TypeError, StopIteration),
        subprocess.Popen(["codex", "app-server"], encoding="utf-8", **pipes) as server,
    ):
        watchdog = threading.Timer(15, server.terminate)
        watchdog.daemon = True
        watchdog.start()
        for id, (method, params) in enumerate(calls):
            print(json.dumps({"id": id, "method": method, "params": params}), file=server.stdin, flush=True)
            reply = next(row for line in server.stdout or () for row in rows_in(line) if row.get("id") == id)
        return list(reply["result"]["data"][0]["hooks"])
    return []


HOST = Codex()
