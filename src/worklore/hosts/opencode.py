"""OpenCode: its database, and the JSON that `opencode export` prints."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from worklore.errors import WorkloreError
from worklore.hosts import tables
from worklore.hosts.base import (
    FOR_PEOPLE,
    Answer,
    Call,
    Event,
    Host,
    Reading,
    Row,
    Transcript,
    Turn,
    blocks,
    dig,
    folder,
    is_store,
    number,
    spoken,
    text,
    words,
)
from worklore.hosts.lines import parse_row, rows_in

if TYPE_CHECKING:
    from worklore.hosts.edits import Edit
    from worklore.hosts.launch import Launch

_PARTS = (
    "text",
    "tool",
    "reasoning",
    "step-start",
    "step-finish",
    "compaction",
    "file",
    "patch",
    "snapshot",
    "agent",
    "subtask",
    "retry",
)


class OpenCode(Host):
    name, title, program = "opencode", "OpenCode", "opencode"
    can_go_on = False

    @property
    def home(self) -> Path:
        return folder("XDG_CONFIG_HOME", ".config") / "opencode"

    @property
    def database(self) -> Path:
        return folder("XDG_DATA_HOME", ".local/share") / "opencode" / "opencode.db"

    def edits(self, launch: "Launch") -> list["Edit"]:
        from worklore.hosts.edits import Key, OwnFile

        found = [path for name in ("opencode.jsonc", "opencode.json") if (path := self.home / name).exists()]
        config = max(found, key=lambda path: b'"worklore"' in path.read_bytes(), default=self.home / "opencode.json")
        server = launch.server()
        return [
            OwnFile(self.home / "plugins" / "worklore.js", launch.shim("opencode.js")),
            Key(config, ("mcp", "worklore"), {"type": "local", "command": [server["command"], *server["args"]]}),
            *(
                Key(config, ("permission", "bash", f"*worklore {words.replace(' --', ' *--')}*"), "deny", optional=True)
                for words in FOR_PEOPLE
            ),
        ]

    def event(self, payload: Row) -> Event | None:
        event = super().event(payload)
        return event and event._replace(transcript=str(self.database))

    def headless(self, prompt: str, schema: str) -> Call:
        config = json.dumps({"mcp": {"worklore": {"enabled": False}}, "permission": {"*": "deny"}})
        env = {"OPENCODE_DB": ":memory:", "OPENCODE_CONFIG_CONTENT": config}
        return Call(["run", "--pure", "--title", "worklore", "--format", "json"], env)

    def answer(self, output: str) -> Answer:
        parts = [row.get("part") for row in rows_in(output)]
        return Answer(
            words(parts), *(sum(number(part, "tokens", way) for part in parts) for way in ("input", "output"))
        )

    def transcripts(self) -> Iterator[Transcript]:
        return iter(self.identify(self.database) if self.database.is_file() else ())

    def named(self, path: Path, session: str) -> list[Transcript]:
        return [transcript for transcript in self.identify(path) if transcript.session == session]

    def identify(self, path: Path) -> list[Transcript]:
        if tables.has_tables(path, "session", "message", "part"):
            latest = "SELECT coalesce(max(time_updated), 0) FROM message WHERE session_id = session.id"
            sessions = tables.select(path, f"SELECT id, directory, ({latest}) FROM session WHERE parent_id IS NULL")
            return [Transcript(self.name, path, id, cwd, str(time), time / 1000) for id, cwd, time in sessions]
        info = dig(_export(path), "info")
        return [Transcript(self.name, path, info["id"], text(info, "directory") or None)] if text(info, "id") else []

    def read(self, transcript: Transcript, position: Mapping[str, Any]) -> Reading:
        export = _export(transcript.path)
        messages = blocks(export.get("messages")) if export else _messages(transcript, position)
        turns, skipped, reached = list[Turn](), Counter[str](), position.get("from", 0)
        for message in messages:
            info, parts = message.get("info"), blocks(message.get("parts"))
            role, reached = text(info, "role"), number(info, "time", "created")
            if role == "assistant" and message is messages[-1] and not export and not dig(info, "time", "completed"):
                break  # still being written
            skipped.update(text(part, "type") or "untyped" for part in parts if part.get("type") not in _PARTS)
            if role in ("user", "assistant") and dig(info, "summary") is not True:
                said = words([part for part in parts if not part.get("synthetic") and not part.get("ignored")])
                turns.append(Turn(role, said, text(info, "id"), str(reached or "")))
            if any(is_store(text(part, "tool")) and dig(part, "state", "status") == "completed" for part in parts):
                turns.append(Turn("stored"))
        return Reading(spoken(turns), {"from": reached}, skipped)


def _export(path: Path) -> Row | None:
    with path.open("rb") as file:
        start = file.read(200)
        if b'{"info":{' not in b"".join(start.split()):
            return None
        export = parse_row(start[start.index(b"{") :] + file.read())
    if export is None:
        raise WorkloreError(f"{path} looks like an export of OpenCode that was cut short. Export it again.")
    return export


def _messages(transcript: Transcript, position: Mapping[str, Any]) -> list[Row]:
    """The database's rows in the shape of an export, from the last message that was read, which may have grown."""
    chosen = (
        "SELECT id, data, time_created FROM message WHERE session_id = ? AND time_created >= ? ORDER BY 3 DESC LIMIT ?"
    )
    joined = f"({chosen}) m LEFT JOIN part p ON p.message_id = m.id"
    query = f"SELECT m.id, m.data, p.data FROM {joined} ORDER BY m.time_created, m.id, p.id"
    messages: dict[str, Row] = {}
    limit = 300 if position.get("tail") else -1
    for id, info, part in tables.select(transcript.path, query, transcript.session, position.get("from", 0), limit):
        if id not in messages:
            messages[id] = {"info": {**(parse_row(info.encode()) or {}), "id": id}, "parts": []}
        messages[id]["parts"] += [parse_row(part.encode()) or {}] if part else []
    return list(messages.values())


HOST = OpenCode()
