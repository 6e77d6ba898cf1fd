"""Cutting a text into passages: the few sentences, list items or table rows that can be quoted alone."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from worklore.language.sentences import sentences

SIZE = 260  # bytes up to which sentences are joined
LONGEST = 380  # bytes at which one sentence is cut
_FENCE = r"\s*(?:```|~~~)"
_RULE = r"[\s|:=*_─━-]*|.{0,20}─{10,}`?\s*"  # of a table, or across the page with a word in it


class Cut(NamedTuple):
    text: str  # on one line, without emphasis and heading marks
    heading: str  # the heading or the lead-in that it stands under
    line: int  # of its start, from 0
    is_code: bool = False


def cut(text: str) -> list[Cut]:
    """Neighbouring sentences are joined up to SIZE. A heading starts a new passage, and goes with what follows it."""
    passages: list[Cut] = []
    after_heading = False
    for piece, is_heading in _pieces(text):
        last = passages[-1] if passages else None
        if last and _joins(last, piece, after_heading=after_heading, is_heading=is_heading):
            passages[-1] = last._replace(text=f"{last.text} {piece.text}", is_code=last.is_code and piece.is_code)
        else:
            passages.append(piece)
        after_heading = is_heading
    return passages


def _joins(last: Cut, piece: Cut, *, after_heading: bool, is_heading: bool) -> bool:
    together = _size(last.text) + 1 + _size(piece.text)
    if after_heading:
        return together <= LONGEST
    if is_heading:
        return _size(last.text) < SIZE // 4
    return together <= SIZE


def _pieces(text: str) -> Iterator[tuple[Cut, bool]]:
    """Each sentence or line, and whether it leads in to what follows."""
    heading = ""
    in_code = False
    for number, line in enumerate(text.split("\n")):
        if re.match(_FENCE, line):
            in_code = not in_code
            continue
        if re.fullmatch(_RULE, line):
            continue
        plain = " ".join(line.split()) if in_code else _plain(line)
        is_heading = not in_code and _is_heading(line, plain)
        own = [plain] if in_code or is_heading else sentences(plain)
        if is_heading:
            heading = plain
        for sentence in own:
            for piece in _within_size(sentence):
                yield Cut(piece, heading, number, in_code), is_heading


def _plain(line: str) -> str:
    line = re.sub(r"\*\*(?=\S)([^*]{1,300}?)\*\*(?![/*])", r"\1", line)
    if heading := re.fullmatch(r"\s*#{1,6}\s+(.{1,200})", line):
        line = heading[1].rstrip(": ") + ":"
    return " ".join(line.split())


def _is_heading(line: str, plain: str) -> bool:
    is_bold = bool(re.fullmatch(r"\s*(?:\d+\. )?\*\*[^*]+\*\*:?\s*", line))
    return len(plain) <= 100 and (is_bold or plain.endswith(":"))


def _within_size(sentence: str) -> Iterator[str]:
    """Cut at a space where there is one."""
    width = LONGEST * len(sentence) // max(_size(sentence), 1)
    start = 0
    while len(sentence) - start > width:
        space = sentence.rfind(" ", start + width // 2, start + width)
        end = space if space > 0 else start + width
        yield sentence[start:end].strip()
        start = end
    if rest := sentence[start:].strip():
        yield rest


def _size(text: str) -> int:
    return len(text.encode("utf-8", "replace"))
