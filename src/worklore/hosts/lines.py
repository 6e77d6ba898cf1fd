"""Transcripts in JSON Lines, read from a saved position while the host is still writing them."""

import os
import zlib
from abc import abstractmethod
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import BinaryIO, NamedTuple

from worklore import debug, limits
from worklore.hosts import packed
from worklore.hosts.positions import AtOffset, Position, Unread
from worklore.hosts.reading import Reader, Reading, Transcript, parents_first
from worklore.hosts.scribe import Scribe
from worklore.shapes import Row, checked_row, parse_row

TAIL = 3_000_000
OPENING = 60  # rows that may be needed to tell a format
_FINGERPRINTED = 512


class Identity(NamedTuple):
    session: str
    cwd: str = ""
    parent: str = ""


class LinesReader(Reader):
    @abstractmethod
    def identity(self, rows: Iterator[Row], path: Path) -> Identity | None:
        """Whose conversation this is, if these opening rows are in this reader's format."""

    @abstractmethod
    def take(self, row: Row, scribe: Scribe) -> None:
        """Tell the scribe what one row holds."""

    def identify(self, path: Path) -> list[Transcript]:
        status = path.stat()
        with packed.stream(path) as file:
            found = self.identity(_opening_rows(file), path)
        if found is None:
            return []
        stamp = f"{status.st_size}:{status.st_mtime_ns}"
        return [Transcript(self.name, path, found.session, found.cwd or None, stamp, status.st_mtime, found.parent)]

    def among(self, paths: Iterable[Path]) -> list[Transcript]:
        found: list[Transcript] = []
        for path in sorted(paths):
            with debug.passed_over(OSError, packed.NotUnpacked):
                found += self.identify(path)
        return parents_first(found)

    def read(self, transcript: Transcript, position: Position) -> Reading:
        with packed.seekable(transcript.path) as file:
            header = next(_opening_rows(file), {})
            mark = _start(file, position)
            scribe = Scribe(transcript, mark.carried)
            scribe.header = header
            scribe.offset = file.seek(mark.offset)
            for line in limits.lines(file, limits.TRANSCRIPT_LINE):
                if not self._take_line(line, scribe):
                    break
                scribe.offset += line.size
                if not scribe.open_calls:
                    mark = AtOffset(scribe.offset, carried=scribe.carried)
            fingerprint = _fingerprint(file, mark.offset)
        return scribe.reading(mark._replace(fingerprint=fingerprint))

    def _take_line(self, line: limits.InputLine, scribe: Scribe) -> bool:
        """False if the line is still being written."""
        try:
            limits.TRANSCRIPT_LINE.check(line.size, "The line")
            row = checked_row(line.data)
        except limits.PastLimit as refusal:
            scribe.leave_out(refusal)
            return line.has_ended
        if row is not None:
            self.take(row, scribe)
            return True
        if not line.has_ended:
            if b"}\r{" in line.data:
                scribe.skip("lines that end in CR alone")
            return False
        if line.data.strip():
            scribe.skip("unreadable line")
        return True


def _opening_rows(file: BinaryIO) -> Iterator[Row]:
    for line in islice(limits.lines(file, limits.TRANSCRIPT_LINE), OPENING):
        if line.size <= limits.TRANSCRIPT_LINE.most and (row := parse_row(line.data)):
            yield row


def _start(file: BinaryIO, position: Position) -> AtOffset:
    if position is Unread.TAIL:
        return AtOffset(max(0, file.seek(0, os.SEEK_END) - TAIL))
    if not isinstance(position, AtOffset):
        return AtOffset()
    was_rewritten = _fingerprint(file, position.offset) != position.fingerprint
    if was_rewritten:
        return AtOffset()  # parts that were read before are known by their keys
    return position


def _fingerprint(file: BinaryIO, offset: int) -> int:
    file.seek(max(0, offset - _FINGERPRINTED))
    return zlib.crc32(file.read(min(offset, _FINGERPRINTED)))
