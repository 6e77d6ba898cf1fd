"""What an operation says, as a page says it: with no secret, no id, and no command for what a button does here."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from worklore.secrets import redact
from worklore.workspace.mentions import ID, Mentions

_QUOTED = r'“[^”]*”|"[^"]*"'  # someone's own words, which stay as they are
_HELD = "\0"  # stands for such a quote meanwhile
_ON_THE_PAGE = (
    "undo|history|list|inbox|task|confirm|suggestions|pulse|report|review|project list|project set(?![^`]*--)"
)
_COMMAND = rf"(?:`worklore (?:{_ON_THE_PAGE})\b|--(?:as|set|by) )"
_FOR_A_TERMINAL = rf"(?:^(?i:run |see |use )?|\b(?:with|from) ){_COMMAND}"  # a clause that says to type it
_BETWEEN_CLAUSES = r"(, (?:and|or) |[;:] )"
_MARKS = {
    r"newer: (?P<ref>\S+)": "something newer was said",
    r"subagent of (?P<ref>\S+)": "from a subagent",
    r"may (?P<verb>contradict|repeat) the older (?P<ref>\S+)": r"may \g<verb> an older entry",
    r"may (?P<verb>contradict|repeat) the newer (?P<ref>\S+)": r"may \g<verb> a newer entry",
    r"from (?P<ref>\S+), which is (?P<how>.*)": r"taken from what is \g<how>",
    r"(?P<of>its ending: )?as in (?P<ref>\S+), which is (?P<how>.*)": r"\g<of>repeats what is \g<how>",
}


class Mark(NamedTuple):
    words: str
    ref: str = ""  # what it points to


def marks(said: str) -> list[Mark]:
    """What is the matter with an entry or a turn."""
    return [_mark(each) for each in said.split("; ") if each]


def _mark(said: str) -> Mark:
    for pattern, words in _MARKS.items():
        if found := re.fullmatch(pattern, said):
            return Mark(found.expand(words), found["ref"])
    return Mark(said)


def message(mentions: Mentions, said: str) -> str:
    """A notice, a warning or a refusal."""
    said = redact(said.replace(_HELD, ""))
    quotes = re.findall(_QUOTED, said)
    ours = re.sub(_QUOTED, _HELD, said)
    ours = re.sub(rf"(?<=There is no )([a-z ]+) '{ID}'", _no_such, ours)
    sentences = re.split(r"(?<=[.?])\s+", ours)
    ours = " ".join(filter(None, map(_without_commands, sentences))) or ours
    ours = _with_names(ours, mentions.named_in(ours))
    return re.sub(_HELD, lambda _: quotes.pop(0), ours)


def line_of_view(line: str) -> str:
    """It quotes people without saying so. Only the line that counts the rest is ours."""
    return re.sub(r"^(And \d+ more): `worklore [^`]*`$", r"\1.", line)


def _no_such(found: re.Match[str]) -> str:
    return found[0] if found[1] == "project" else f"such {found[1]}"


def _without_commands(sentence: str) -> str:
    pieces = ["", *re.split(_BETWEEN_CLAUSES, sentence)]
    clauses = list(zip(pieces[::2], pieces[1::2], strict=True))
    kept = [(joint, text) for joint, text in clauses if _HELD in text or not re.search(_FOR_A_TERMINAL, text)]
    if kept == clauses:
        return sentence
    if not kept:
        return ""
    first = kept[0][1] if kept[0] == clauses[0] else _capitalized(kept[0][1])
    return "".join([first, *(joint + text for joint, text in kept[1:])]).rstrip(".") + "."


def _with_names(text: str, names: Mapping[str, str]) -> str:
    def name(found: re.Match[str]) -> str:
        if found["id"] not in names:
            return found[0]
        opens_a_sentence = not found.start() or text[: found.start()].endswith(". ")
        return _capitalized(names[found["id"]]) if opens_a_sentence else names[found["id"]]

    return re.sub(rf"(?:[Tt]he change |inbox item )?(?P<id>{ID})", name, text)


def _capitalized(text: str) -> str:
    return text[:1].upper() + text[1:]
