"""The sentences of a long text that state something by themselves."""

import re
from functools import lru_cache

from worklore.hosts.instructions import outside_code
from worklore.language.sentences import clauses

SHORT = 120  # characters of a text that is judged as a whole
LONGEST = 240  # of a claim
MOST = 40  # claims of one text
_FIELD = re.compile(r"[^:：]{1,40}[:：][*_]*\s*\S*")
_LEAD_IN = re.compile(r"\s*(?:[-*+>]\s+|\d{1,3}[.)]\s+)*")


def is_long(text: str) -> bool:
    """More than one statement with its reason."""
    return len(text) > SHORT or "\n\n" in text or len(clauses(text.replace("\n", " "))) > 3


@lru_cache(maxsize=2000)
def of(text: str) -> tuple[str, ...]:
    """Code, headings and tables state nothing, nor does a field such as "Status: open", which is about its own text."""
    if not is_long(text):
        return (text,)
    found: list[str] = []
    for _, line in outside_code(text.split("\n")):
        words = _LEAD_IN.sub("", line, count=1)
        if not words.startswith(("#", "|")):
            found += (each.strip("*_ ") for each in clauses(words))
    return tuple(each for each in found if len(each) <= LONGEST and not _is_a_field(each))[:MOST]


def _is_a_field(sentence: str) -> bool:
    return sentence.endswith(":") or bool(_FIELD.fullmatch(sentence))
