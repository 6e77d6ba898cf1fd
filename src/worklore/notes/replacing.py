"""What a statement says that it replaces: "instead of X", "switched from X", "no longer X"."""

import re
from functools import lru_cache
from typing import NamedTuple

from worklore.language.wording import Wording, wording

_CLAUSE_END = r"(?=[,;:!?()—]|\.(?:\s|$)| - |\s(?:because|since|but|so|and|now)\b|$)"
_SCOPE_START = r"(?=\s(?:for|in|on|when|as|to|at)\b)"
_THING = rf"(?P<gone>.+?)(?:{_SCOPE_START}|{_CLAUSE_END})"
_PREDICATE = rf"(?P<gone>.+?){_CLAUSE_END}"
_FOR_ANOTHER = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"\b(?:instead of|rather than|in place of)\s{_THING}",
        rf"\b(?:switch|mov|migrat|chang|renam)(?:e|es|ed|ing)?\b(?P<kept>[^,;]{{0,60}}?)\s(?:away from|from|off)\s{_THING}",
        r"\breplac(?:e|ed|ing)\s(?!by\b|with\b)(?P<gone>[^,;]+?)\s(?:with|by)\b",
        rf"\breplace[sd]\s(?!by\b|with\b){_THING}",
        rf",\s(?:and\s)?not\s{_THING}",
    )
]
_FOR_NOTHING = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"\bno longer\s(?!than\b){_PREDICATE}",
        r"(?:\bnot|n['’]t)\s(?P<gone>[^,;]+?)\sany ?(?:more|longer)\b",
        rf"\bstop(?:ped)?\s(?=\w+ing\b){_PREDICATE}",
    )
]
_CHOOSING = wording("use prefer choose decided ok let").about  # these say nothing of what is chosen


class Replacement(NamedTuple):
    gone: frozenset[str]  # the words and values of what no longer holds
    rest: frozenset[str]  # those of the rest of the statement: what it is about, and what holds now
    has_successor: bool


def _content(said: Wording) -> frozenset[str]:
    return (said.about | said.values) - _CHOOSING


@lru_cache(maxsize=20_000)
def named(text: str) -> Replacement | None:
    """What the text says is replaced, if it says so."""
    sentence = " ".join(text[:600].split())
    for pattern in (*_FOR_ANOTHER, *_FOR_NOTHING):
        found = pattern.search(sentence)
        if not found:
            continue
        rest = _content(
            wording(f"{sentence[: found.start()]} {found.groupdict().get('kept', '')} {sentence[found.end() :]}")
        )
        if gone := _content(wording(found["gone"])) - rest:
            return Replacement(gone, rest, has_successor=pattern in _FOR_ANOTHER)
    return None


def replaces(text: str, other: str) -> bool:
    """Whether `other` asserts the very thing that `text` says is replaced."""
    replacement = named(text)
    if replacement is None:
        return False
    asserted = _asserted(other)
    holds_it = len(asserted & replacement.gone) > len(replacement.gone) / 2
    return holds_it and _is_same_matter(replacement, asserted - replacement.gone)


def is_about_another(text: str, other: str) -> bool:
    """Whether `text` names what it replaces, and `other` is about something else, though a word may be shared."""
    replacement = named(text)
    if replacement is None:
        return False
    asserted = _content(wording(other))
    return not (replacement.gone <= asserted or replacement.rest & asserted)


def _asserted(text: str) -> frozenset[str]:
    if replacement := named(text):
        if replacement.has_successor:
            return replacement.rest
        return frozenset()
    said = wording(text)
    return frozenset() if said.denies else _content(said)


def _is_same_matter(replacement: Replacement, matter: frozenset[str]) -> bool:
    """Leaving Redis for the job queue says nothing of Redis as the cache."""
    words_for_the_successor = 1 if replacement.has_successor else 0
    is_general = len(replacement.rest) <= words_for_the_successor
    return is_general or not matter or bool(matter & replacement.rest)
