"""Transcripts in JSON Lines, read from a saved position while the host is still writing them."""

import os
import zlib
from abc import abstractmethod
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import BinaryIO, NamedTuple

from worklore.common import debug, limits
from worklore.common.loose_json import Row, parse_row, parse_row_or_raise
from worklore.hosts import compressed
from worklore.hosts.base_reader import Reader, Reading, RepositoryHints, Transcript, parents_first
from worklore.hosts.collector import PartCollector
from worklore.hosts.positions import AtOffset, Position, Unread

TAIL = 3_000_000
OPENING = 60  # rows that may be needed to tell a format
_FINGERPRINTED = 512


class Identity(NamedTuple):
    session: str
    cwd: str = ""
    parent: str = ""
    hints: RepositoryHints = RepositoryHints()


class JsonlReader(Reader):
    @abstractmethod
    def identity(self, rows: Iterator[Row], path: Path) -> Identity | None:
        """Whose conversation this is, if these opening rows are in this reader's format."""

    @abstractmethod
    def take(self, row: Row, collector: PartCollector) -> None:
        """Tell the collector what one row holds."""

    def identify(self, path: Path) -> list[Transcript]:
        with compressed.stream(path) as file:
            found = self.identity(opening_rows(file), path)
        return [self.transcript(path, found)] if found else []

    def transcript(self, path: Path, identity: Identity) -> Transcript:
        found = Transcript.of_file(self.name, path, identity.session)
        return found._replace(cwd=identity.cwd or None, parent=identity.parent, hints=identity.hints)

    def earlier_files(self, transcript: Transcript, header: Row) -> list[Path]:
        """Those in which a conversation began before it went on in this one, oldest first."""
        return []

    def among(self, paths: Iterable[Path]) -> list[Transcript]:
        found: list[Transcript] = []
        for path in sorted(paths):
            with debug.passed_over(OSError, compressed.DecompressionError):
                found += self.identify(path)
        return parents_first(found)

    def read(self, transcript: Transcript, position: Position) -> Reading:
        with compressed.seekable(transcript.path) as file:
            start = _start(file, position)
            collector = PartCollector(
                transcript, start.state, is_resumed=start.offset > 0 and position is not Unread.TAIL
            )
            if not start.offset:
                file.seek(0)
                self._take_earlier_files(next(opening_rows(file), {}), collector)
            mark = self._take_file(file, start, collector)
            fingerprint = _fingerprint(file, mark.offset)
        if collector.branches.must_reread:
            return self.read(transcript, Unread.START)
        return collector.reading(mark._replace(fingerprint=fingerprint), is_whole=not start.offset)

    def _take_earlier_files(self, header: Row, collector: PartCollector) -> None:
        for path in self.earlier_files(collector.transcript, header):
            with compressed.seekable(path) as file:
                self._take_file(file, AtOffset(), collector)

    def _take_file(self, file: BinaryIO, mark: AtOffset, collector: PartCollector) -> AtOffset:
        """From a mark on. Returns the last one at which no call was open."""
        file.seek(0)
        collector.header = next(opening_rows(file), {})
        collector.offset = file.seek(mark.offset)
        for line in limits.lines(file, limits.TRANSCRIPT_LINE):
            if not self._take_line(line, collector) or collector.branches.must_reread:
                break
            collector.offset += line.size
            if not collector.open_calls:
                mark = AtOffset(collector.offset, state=collector.state_to_save())
        return mark

    def _take_line(self, line: limits.InputLine, collector: PartCollector) -> bool:
        """False if the line is still being written."""
        try:
            limits.TRANSCRIPT_LINE.check(line.size, "The line")
            row = parse_row_or_raise(line.data)
        except limits.PastLimit as refusal:
            collector.leave_out(refusal)
            return line.has_ended
        if row is not None:
            self.take(row, collector)
            return True
        if not line.has_ended:
            if b"}\r{" in line.data:
                collector.skip("lines that end in CR alone")
            return False
        if line.data.strip():
            collector.skip("unreadable line")
        return True


def opening_rows(file: BinaryIO) -> Iterator[Row]:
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
