"""OpenClaw. Its one long chat covers many projects, so it is bound to the whole workspace."""

import json
import os
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from worklore.hosts import tables
from worklore.hosts.base import Answer, Call, Event, Host, Reading, Row, Transcript, Turn, dig, folder, spoken, text
from worklore.hosts.lines import Unknown, parse_row
from worklore.hosts.pi import turns_of

if TYPE_CHECKING:
    from worklore.hosts.edits import Edit
    from worklore.hosts.launch import Launch

_BY_THE_HOST = r"(?:Read HEARTBEAT\.md|HEARTBEAT_OK|NO_REPLY|Pre-compaction memory flush|\[(?:cron:|OpenClaw ))"


class OpenClaw(Host):
    name, title, program = "openclaw", "OpenClaw", "openclaw"
    whole_workspace, can_go_on = True, False
    after_connecting = "Restart its gateway."

    @property
    def home(self) -> Path:
        return folder("OPENCLAW_STATE_DIR", ".openclaw")

    def edits(self, launch: "Launch") -> list["Edit"]:
        from worklore.hosts.edits import Key, ListItem, OwnFile

        config, plugin = (
            Path(os.environ.get("OPENCLAW_CONFIG_PATH") or self.home / "openclaw.json"),
            self.home / "worklore-plugin",
        )
        about = {"description": "Project memory. Written by `worklore connect`."}
        package = {"name": "worklore", "version": "1.0.0", "type": "module", "openclaw": {"extensions": ["./index.js"]}}
        manifest = {"id": "worklore", "activation": {"onStartup": True}, "configSchema": {"type": "object"}}
        return [
            OwnFile(plugin / "index.js", launch.shim("openclaw.js")),
            OwnFile(plugin / "package.json", json.dumps({**package, **about}) + "\n"),
            OwnFile(plugin / "openclaw.plugin.json", json.dumps({**manifest, **about}) + "\n"),
            OwnFile(self.home / "skills" / "worklore" / "SKILL.md", launch.shim("SKILL.md")),
            ListItem(config, ("plugins", "allow"), "worklore", '^"worklore"$', only_if_used=True),
            ListItem(config, ("plugins", "load", "paths"), str(plugin), 'worklore-plugin"$'),
            Key(
                config,
                ("plugins", "entries", "worklore"),
                {"enabled": True, "hooks": {"allowConversationAccess": True}},
            ),
            Key(config, ("mcp", "servers", "worklore"), launch.server()),
        ]

    def event(self, payload: Row) -> Event | None:
        event, agent = super().event(payload), Path(text(payload, "agent") or "main").name
        return event and event._replace(
            transcript=str(self.home / "agents" / agent / "agent" / "openclaw-agent.sqlite")
        )

    def headless(self, prompt: str, schema: str) -> Call:
        return Call(["infer", "model", "run", "--local", "--json", "--prompt", prompt])

    def answer(self, output: str) -> Answer:
        return Answer(json.loads(output[output.index("{") :])["outputs"][0]["text"])

    def transcripts(self) -> Iterator[Transcript]:
        for path in sorted(self.home.glob("agents/*/agent/openclaw-agent.sqlite")):
            yield from self.identify(path)

    def identify(self, path: Path) -> list[Transcript]:
        if not tables.has_tables(path, "transcript_events"):
            return []
        sessions = tables.select(path, "SELECT session_id, max(seq), max(created_at) FROM transcript_events GROUP BY 1")
        return [Transcript(self.name, path, id, None, f"{last}:{time}", time / 1000) for id, last, time in sessions]

    def read(self, transcript: Transcript, position: Mapping[str, Any]) -> Reading:
        def events(more: str, *values: object) -> list[Any]:
            query = f"SELECT seq, created_at, event_json, event_zstd FROM transcript_events WHERE session_id = ? {more}"
            return sorted(tables.select(transcript.path, query, transcript.session, *values))

        rows = (
            events("ORDER BY seq DESC LIMIT 300")
            if position.get("tail")
            else events("AND seq >= ?", position.get("seq", 0))
        )
        if "seq" in position:
            unchanged = rows and list(rows[0][:2]) == [position["seq"], position["at"]]
            rows = rows[1:] if unchanged else events("")
        turns, skipped = list[Turn](), Counter[str]()
        for _, _, plain, packed in rows:
            try:
                turns += self._turns(parse_row(plain.encode() if plain else _unpacked(packed)) or {})
            except Unknown as unknown:
                skipped[str(unknown)[:40] or "unreadable row"] += 1
        return Reading(spoken(turns), {"seq": rows[-1][0], "at": rows[-1][1]} if rows else dict(position), skipped)

    def _turns(self, row: Row) -> Iterator[Turn]:
        by_a_program = dig(row, "message", "provenance", "kind") not in (None, "external_user")
        for turn in turns_of(row):
            if turn.role == "user" and dig(row, "message", "__openclaw", "senderIsOwner") is False:
                yield turn._replace(role="guest")  # searchable, but a guest does not write the owner's memory
            elif not by_a_program and not re.match(_BY_THE_HOST, turn.text):
                yield turn


def _unpacked(packed: bytes | None) -> bytes:
    import zstandard

    try:
        return zstandard.ZstdDecompressor().decompressobj().decompress(packed or b"")
    except zstandard.ZstdError:
        return b""


HOST = OpenClaw()
