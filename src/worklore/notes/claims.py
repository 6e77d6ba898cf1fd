"""The sentences of a long text that state something by themselves."""

import re
from functools import lru_cache

from worklore.hosts.instructions import outside_code

LONGEST = 200  # characters of a statement that is judged as a whole
MOST = 40  # claims of one text
FEWEST_WORDS = 3
_SENTENCE_END = re.compile(r"(?<=[.!?;])[*_]*\s+|(?<=[。！？；])|\s[—–]\s")
_LEAD_IN = re.compile(r"\s*(?:[-*+>]\s+|\d{1,3}[.)]\s+)*")


def is_long(text: str) -> bool:
    """More than one statement with its reason."""
    return len(text) > LONGEST or "\n\n" in text or len(_SENTENCE_END.findall(text)) > 2


@lru_cache(maxsize=2000)
def of(text: str) -> tuple[str, ...]:
    """Code, headings and tables state nothing, nor does a line that only leads up to a list."""
    if not is_long(text):
        return (text,)
    found = []
    for _, line in outside_code(text.split("\n")):
        words = _LEAD_IN.sub("", line, count=1)
        if not words.startswith(("#", "|")):
            found += (each.strip("*_ ") for each in _SENTENCE_END.split(words))
    claims = (each for each in found if len(each.split()) >= FEWEST_WORDS or not each.isascii())
    return tuple(each for each in claims if len(each) <= LONGEST and not each.endswith(":"))[:MOST]
