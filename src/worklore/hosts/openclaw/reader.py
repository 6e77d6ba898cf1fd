"""OpenClaw's transcripts: pi's rows, in a database for each agent."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from worklore.hosts import tables
from worklore.hosts.openclaw import BY_THE_HOST, DATABASE, TRAITS, home
from worklore.hosts.pi.reader import message_in, take_the_rest
from worklore.hosts.reading import Reader, Reading, Transcript
from worklore.hosts.scribe import Carried, Scribe
from worklore.hosts.shapes import Row, dig, number, parse_row
from worklore.parts import Author


class _Record(NamedTuple):
    seq: int
    created_at: int
    plain: str | None
    packed: bytes | None


class OpenClawReader(Reader):
    name = TRAITS.name

    def transcripts(self) -> list[Transcript]:
        return [found for path in sorted(home().glob(f"agents/*/{DATABASE}")) for found in self.identify(path)]

    def identify(self, path: Path) -> list[Transcript]:
        if not tables.has_tables(path, "transcript_events"):
            return []
        sessions = tables.select(path, "SELECT session_id, max(seq), max(created_at) FROM transcript_events GROUP BY 1")
        return [
            Transcript(self.name, path, id, None, f"{last}:{time}", number(time) / 1000) for id, last, time in sessions
        ]

    def read(self, transcript: Transcript, position: Mapping[str, Any]) -> Reading:
        records = _after(transcript, position)
        if records is None:
            return self.read(transcript, {})
        scribe = Scribe(transcript, Carried.at(position))
        reached = dict(position)
        for record in records:
            _take(parse_row(record.plain or _unpacked(record.packed)), scribe)
            if not scribe.open_calls:
                reached = {"seq": record.seq, "at": record.created_at, "state": scribe.carried.saved()}
        return scribe.reading(reached)


def _after(transcript: Transcript, position: Mapping[str, Any]) -> list[_Record] | None:
    """The records that follow a position; None if the conversation has been rewritten since."""
    if position.get("tail"):
        return _records(transcript, "ORDER BY seq DESC LIMIT 300")
    if "seq" not in position:
        return _records(transcript, "")
    records = _records(transcript, "AND seq >= ?", position["seq"])
    if records and records[0].seq == position["seq"] and records[0].created_at == position["at"]:
        return records[1:]
    return None


def _records(transcript: Transcript, clause: str, *values: object) -> list[_Record]:
    query = f"SELECT seq, created_at, event_json, event_zstd FROM transcript_events WHERE session_id = ? {clause}"
    found = tables.select(transcript.path, query, transcript.session, *values)
    return sorted(map(_Record._make, found), key=lambda record: record.seq)


def _take(row: Row | None, scribe: Scribe) -> None:
    if not row:
        scribe.skip("unreadable row")
        return
    if message := message_in(row):
        is_a_guest = dig(row, "message", "__openclaw", "senderIsOwner") is False
        is_a_program = dig(row, "message", "provenance", "kind") not in (None, "external_user")
        if is_a_guest and message.author is Author.PERSON:
            scribe.say(message._replace(author=Author.GUEST))
        elif not is_a_program and not message.text.startswith(BY_THE_HOST):
            scribe.say(message)
    take_the_rest(row, scribe)


def _unpacked(packed: bytes | None) -> bytes:
    import zstandard

    try:
        return zstandard.ZstdDecompressor().decompressobj().decompress(packed or b"")
    except zstandard.ZstdError:
        return b""


READER = OpenClawReader()
