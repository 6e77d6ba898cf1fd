"""A meeting, whatever it was read from."""

import re
from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

CLOCK = r"(?:\d{1,12}:)?\d\d?:\d\d?(?:[.,]\d{1,20})?"
_LONGEST_TURN = 500  # characters, after which a speaker's next sentence starts a new turn


class Speech(NamedTuple):
    speaker: str  # empty if the file does not say
    seconds: float | None
    text: str


class Kind(StrEnum):
    ACTION = "action"
    DECISION = "decision"
    RISK = "risk"


class ListedItem(NamedTuple):
    """An item as a note-taker wrote it."""

    kind: Kind
    text: str
    owner: str = ""  # where a heading or a column names one
    seconds: float | None = None


class Meeting(NamedTuple):
    id: str
    title: str
    date: object  # anything that `clock.parse` reads
    speeches: list[Speech]
    listed: list[ListedItem]
    people: tuple[str, ...] = ()  # from a list of attendees


def seconds_of(value: object) -> float | None:
    parts = str(value).replace(",", ".").split(":")
    if not all(re.fullmatch(r"\d{1,12}(?:\.\d*)?", part) for part in parts):
        return None
    return float(sum(float(part) * 60**place for place, part in enumerate(reversed(parts[-3:]))) % 1e6)


def clock_of(seconds: float) -> str:
    minutes, second = divmod(int(seconds), 60)
    hour, minute = divmod(minutes, 60)
    if hour:
        return f"{hour}:{minute:02}:{second:02}"
    return f"{minute:02}:{second:02}"


def turns_of(speeches: Iterable[Speech]) -> list[list[Speech]]:
    """A speaker's speeches in a row are one turn."""
    turns: list[list[Speech]] = []
    length = 0
    for speech in speeches:
        if turns and turns[-1][0].speaker == speech.speaker and length < _LONGEST_TURN:
            turns[-1].append(speech)
            length += 1 + len(speech.text)
        else:
            turns.append([speech])
            length = len(speech.text)
    return turns
