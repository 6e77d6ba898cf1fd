"""Transcripts as text: Zoom's saved captions, Meet, Teams, Otter, and `Name: text` typed by hand."""

import re
from collections import Counter
from collections.abc import Container, Iterator
from typing import NamedTuple

from worklore.capture.minutes import names
from worklore.capture.minutes.meeting import CLOCK, Speech, seconds_of

_NAME = rf"(?P<name>[^\s:][^:]{{0,{names.LONGEST}}}?)"
_TIME = rf"[\[(]?(?P<time>{CLOCK})(?: ?[AP]M)?[\])]?"
_WITH_TIME = [
    re.compile(pattern)
    for pattern in (
        rf"\[{_NAME}\] {_TIME}:?(?: (?P<text>.*))?",  # Zoom's captions
        rf"{_TIME} From {_NAME}(?: [tT]o [^:]{{1,80}})? ?:(?: (?P<text>.*))?",  # Zoom's chat
        rf"{_TIME}(?: -)? {_NAME}(?::(?: (?P<text>.*))?)?",
        rf"{_NAME}(?::| -| \|)? {_TIME}(?::(?: (?P<text>.*))?)?",  # Otter, Teams
        rf"{_NAME} [\[(](?P<time>{CLOCK})[\])] (?P<text>.*)",
    )
]
_WITHOUT_TIME = re.compile(rf"(?:\[(?P<marked>[^\]]{{1,{names.LONGEST}}})\]|{_NAME}) ?:(?: (?P<text>.*))?")
_ONLY_TIME = re.compile(rf"#* ?{_TIME}(?: ?\{{#.{{0,20}}\}})?")
_BOILERPLATE = re.compile(
    r"(?i)(?:.{1,80} (?:started|stopped) transcription|#* ?(?:transcription|meeting) ended after .{1,20}"
    r"|this editable transcript was .{0,200}|transcribed by .{0,40})"
)
_SPEECHES_AMONG_LINES = 0.3


class Opening(NamedTuple):
    """A line that may start someone's speech."""

    name: str
    seconds: float | None
    text: str  # empty if it follows on the next line


def opening_of(line: str) -> Opening | None:
    line = " ".join(line.split())
    for pattern in _WITH_TIME:
        if found := pattern.fullmatch(line):
            name = re.sub(r"^\[(.*)\]$", r"\1", found["name"].strip())
            return Opening(name, seconds_of(found["time"]), found["text"] or "")
    if found := _WITHOUT_TIME.fullmatch(line):
        return Opening((found["marked"] or found["name"]).strip(), None, found["text"] or "")
    return None


def is_speech(line: str) -> bool:
    opening = opening_of(line)
    return opening is not None and names.is_name(opening.name)


def read(lines: list[str], written: Container[int]) -> Iterator[Speech]:
    """The lines that are `written` are a note-taker's, and so nobody's speech."""
    openings = [None if at in written else opening_of(line) for at, line in enumerate(lines)]
    uses = Counter(opening.name for opening in openings if opening)
    speakers = _speakers([openings[at] for at, line in enumerate(lines) if line and at not in written])
    speaker = ""
    seconds = None
    awaits_text = False
    for at, line in enumerate(lines):
        opening = openings[at]
        if not line or _BOILERPLATE.fullmatch(line):
            continue
        if found := _ONLY_TIME.fullmatch(line):
            seconds = seconds_of(found["time"])
            continue
        if awaits_text and opening and opening.seconds is None and uses[opening.name] == 1:
            opening = None  # the speech itself has a colon
        text = line
        if opening and opening.name in speakers:
            speaker = opening.name
            if opening.seconds is not None:
                seconds = opening.seconds
            text = opening.text
        elif at in written or line.startswith("#"):
            speaker = ""
            seconds = None
        elif opening and _could_be_a_speaker(opening) and not awaits_text:
            speaker = ""
        awaits_text = not text
        if text:
            yield Speech(speaker, seconds, text.lstrip("# "))


def _speakers(openings: list[Opening | None]) -> set[str]:
    """Notes have words in front of colons too. Those are names only if the file goes from one speech to the next."""
    uses = Counter(opening.name for opening in openings if opening)
    named = {name for name in uses if names.is_name(name)}
    first = next((at for at, opening in enumerate(openings) if opening and opening.name in named), 0)
    speeches = [opening for opening in openings if opening and opening.name in named]
    repeated = [opening for opening in speeches if uses[opening.name] > 1 and opening.text]
    is_timed = any(opening.seconds is not None for opening in speeches)
    is_dialogue = len(speeches) >= (len(openings) - first) * _SPEECHES_AMONG_LINES or len(repeated) > len(speeches) / 2
    if not (is_timed or is_dialogue):
        return set()
    return named | {
        name for name, count in uses.items() if count > 1 and name[0].isalpha() and not names.is_label(name)
    }


def _could_be_a_speaker(opening: Opening) -> bool:
    """In doubt, what follows is credited to nobody."""
    return opening.name[0] not in "-*•" and (opening.seconds is not None or bool(opening.text))
