"""Transcripts in JSON Lines, read from a saved position while the host is still writing them."""

import json
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO

from worklore.hosts.base import Reader, Reading, Row, Transcript, Turn, spoken

TAIL = 3_000_000
OPENING = 60  # rows that may be needed to tell a format


class Unknown(Exception):
    """A record of a type that the reader has never seen."""


def parse_row(line: bytes) -> Row | None:
    try:
        row = json.loads(line.decode("utf-8-sig", "replace"))
    except (ValueError, RecursionError):
        return None
    return row if isinstance(row, dict) else None


def rows_in(output: str) -> list[Row]:
    return [row for line in output.split("\n") if (row := parse_row(line.encode()))]


def _fingerprint(file: BinaryIO, offset: int) -> int:
    file.seek(max(0, offset - 512))
    return zlib.crc32(file.read(min(offset, 512)))


def last_rows(path: Path, holding: bytes, within: int = 400_000) -> Iterator[Row]:
    """The rows near the end of a file that hold some text, last first."""
    with suppress(OSError), path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - within))
        for line in reversed(file.read().split(b"\n")):
            if holding in line and (row := parse_row(line)):
                yield row


class LinesReader(Reader):
    def session(self, rows: Iterator[Row], path: Path) -> tuple[str, str | None] | None:
        """The session and its folder, if these opening rows are in this reader's format."""
        raise NotImplementedError

    def turns(self, row: Row, state: dict[str, Any]) -> Iterable[Turn]:
        """What one row says. `state` is saved with the position. Raises Unknown."""
        raise NotImplementedError

    def settle(self, turns: list[Turn]) -> list[Turn]:
        """Drop turns that later rows showed to be no part of the talk."""
        return turns

    def identify(self, path: Path) -> list[Transcript]:
        status = path.stat()
        with path.open("rb") as file:
            found = self.session(filter(None, map(parse_row, islice(file, OPENING))), path)
        stamp = f"{status.st_size}:{status.st_mtime_ns}"
        return [Transcript(self.name, path, *found, stamp, status.st_mtime)] if found else []

    def among(self, paths: Iterable[Path]) -> Iterator[Transcript]:
        for path in sorted(paths):
            with suppress(OSError):
                yield from self.identify(path)

    def read(self, transcript: Transcript, position: Mapping[str, Any]) -> Reading:
        turns: list[Turn] = []
        skipped: Counter[str] = Counter()
        offset, state = position.get("offset", 0), dict(position.get("state", {}))
        with transcript.path.open("rb") as file:
            if position.get("tail"):
                offset = max(0, file.seek(0, 2) - TAIL)
            elif offset and _fingerprint(file, offset) != position.get("fingerprint"):
                offset, state = 0, {}  # the file was rewritten; turns that we have are known by their keys
            file.seek(offset)
            for line in file:
                row = parse_row(line)
                if row is None and not line.endswith(b"\n"):
                    skipped.update(["lines that end in CR alone"] * (b"}\r{" in line))
                    break  # still being written
                state["offset"], offset = offset, offset + len(line)
                try:
                    if row is not None:
                        turns += self.turns(row, state)
                    elif line.strip():
                        skipped["unreadable line"] += 1
                except Unknown as unknown:
                    skipped[str(unknown)[:40] or "untyped"] += 1
            position = {"offset": offset, "fingerprint": _fingerprint(file, offset), "state": state}
        return Reading(spoken(self.settle(turns)), position, skipped)
