"""How something is said: as narration, as an explanation, as a correction. These are cues for English, and no more."""

import re

_NARRATION = (
    r"(?i)(?:^|[.!—:,] )(?:(?:now|next|first|also|then|ok(?:ay)?|good|great|perfect),? )*"
    r"(?:let me|let's|i'll|i will|i need to|now i|now (?:update|add|run|fix|create|check))\b"
    r"[^.!?]*(?:\.\w[^.!?]*)*[.:!]?"
)
_EXPLAINS = (
    r"(?i)\b(?:because|since|root cause|the (?:issue|problem|bug|fix|reason|cause|error|solution)|fix(?:ed)?:|instead|"
    r"rather than|so that|caused?|doesn't|isn't|wasn't|can't|cannot|requires?|turns out|due to|only)\b"
)
_CORRECTS = (
    r"(?i)\b(?:do(?:es)?n'?t|didn'?t|never|always|only|instead|should(?:n'?t)?|not|no|prefer|want|keep|rather|must|"
    r"actually|make sure|let'?s|stop|careful|remember|need to)\b"
)
_CHANGE = (
    r"(?i)\b(?:no longer|any ?more|from now on|going forward|instead of|switch(?:ed|ing)? (?:\w+ ){0,4}(?:from|to)|"
    r"(?:moved|migrated|changed|renamed|raised|lowered|postponed) (?:\S+ ){0,5}(?:from|to)|replaced|(?:is|are|uses?) now|"
    r"now (?:uses?|lives?|runs?|is|are)|correction|scratch that)\b"
)
_FILLER = (
    r"(?:^|(?<=[.!] ))(?:(?:Perfect|Great|Excellent|Good|Done|Okay|OK|Sure|Got it|I see|Found it)[.!](?: |$)|"
    r"(?:(?:Now|First|Next),? )?[Ll]et(?: me|'s) (?:also |first |now )?(?:check|look|read|see|verify|examine|run|test)\b"
    r"[^.!?\n]*(?:\.\w[^.!?\n]*)*[.:]?(?: |$))"
)
_PROGRAMS = ("[Request interrupted", "Read the output file to retrieve the result:", "Full transcript available at:")


def is_narration(text: str) -> bool:
    """Whether most of a text only announces what the agent is about to do."""
    announced = sum(len(found) for found in re.findall(_NARRATION, text.replace("’", "'")))
    return announced > 0.6 * len(text)


def without_filler(text: str) -> str:
    """An agent's message less its cheers, and less its "Let me check the tests."."""
    return re.sub(_FILLER, "", text)


def explains(text: str) -> bool:
    return bool(re.search(_EXPLAINS, text.replace("’", "'")))


def corrects(text: str) -> bool:
    return bool(re.search(_CORRECTS, text.replace("’", "'")))


def announces_change(text: str) -> bool:
    return bool(re.search(_CHANGE, text))


def is_prose(text: str) -> bool:
    """As against a log, a table or code."""
    words = text.split()
    plain = sum(word.strip(".,;:!?()'\"").replace("'", "").isalpha() for word in words)
    return len(words) >= 4 and plain >= 0.85 * len(words)


def is_from_a_program(text: str) -> bool:
    """Notices that some hosts, and tools that wrap them, send in the person's name."""
    return text.startswith(_PROGRAMS)
