"""A short reply that chooses among the agent's options. The entry takes its words from the question."""

import re

from worklore.capture import cues
from worklore.index.terms import STOP_WORDS, terms
from worklore.text import one_line

LONGEST_REPLY = 160
_ORDINALS = ("first", "second", "third", "fourth", "fifth")
_PICK = (
    r"(?:(?:ok(?:ay)?|yeah|yes|hm+|then|i think|i'?d say|probably not|let'?s|we'?ll|i'?ll|i'?d|just|definitely)\W+)*"
    r"(?:(?:go|going|stick) (?:with|for)|do|take|use|pick|prefer|i prefer|i like)? ?(?:the )?"
)
_PLACE = (
    r"(?:(first|second|third|fourth|fifth|last|former|latter|1st|2nd|3rd)(?: (?:one|option|approach|way))?"
    r"|(?:option |number |#)?([1-5a-e]))"
)
_END = r"(?:\W*$|\W*[,.;:!-] | (?:please|pls|then|is fine|sounds|i think|because|since)\b)"
_OPTION = r"\s*(?:[-*] |#+ )?\**(?:option )?(?:([1-9a-e])[.):]|[-*])\**\s+(.+)"
_DEFERS = r"\b(?:your (?:recommendation|suggestion|pick)|what you (?:recommend|suggest))"
# What to do next is no decision about the project.
_ABOUT_THE_TALK = (
    r"\b(?:next|first|start with|now|proceed|continue|tackle|look at|did you mean|do you mean|are you (?:seeing|referring|on|using)|"
    r"which (?:file|test|error|one is)|commit|push|open a pr|revert|re-?run|retry)\b"
)


def chosen(reply: str, before: str) -> str | None:
    """The decision in words that stand alone, or None if the reply is no such choice."""
    plain = " ".join(reply.lower().replace("’", "'").split())
    if (
        not before
        or len(plain) > LONGEST_REPLY
        or "?" in plain
        or re.search(rf"{cues.FOR_NOW}|\b(?:not|neither|both)\b", plain)
    ):
        return None
    if re.match(cues.CHORE, plain) or re.search(cues.TASK, plain):
        return None
    question, options = _offered(before[-2500:])
    if re.search(_DEFERS, plain):
        plain = _recommended(before)
    option = _picked(plain, options) if len(options) >= 2 else None
    return decision(question, option) if option else None


def _recommended(before: str) -> str:
    advice = re.search(r"\bi(?:'d| would)? (?:recommend|suggest|go with|lean towards?) ([^.,;\n]+)", before.lower())
    return advice[1] if advice else ""


def decision(question: str, choice: str) -> str | None:
    if re.search(_ABOUT_THE_TALK, question.lower()) or choice.lower().strip(" .!") in (
        "yes",
        "no",
        "ok",
        "skip",
        "cancel",
    ):
        return None
    if not _telling(question) and len(_telling(choice)) < 3:
        return None  # "Which one?" does not say what the choice was for
    return f"{one_line(question, 200)} Chosen: {one_line(choice, 200)}"


def _offered(before: str) -> tuple[str, list[str]]:
    """A list with its question, or a question with "or" in it."""
    text = before.replace("**", "")
    lines = [line for line in text.split("\n") if line.strip()]
    listed = [(at, found) for at, line in enumerate(lines) if (found := re.fullmatch(_OPTION, line, re.IGNORECASE))]
    listed = [(at, found) for at, found in listed if found[1]] or listed
    questions = re.findall(r"(?:^|(?<=[.!?:\n]))\s*([^.!?\n]*(?:\.\w[^.!?\n]*)*\?)", text)
    if len(listed) >= 2:
        lead_in = lines[listed[0][0] - 1] if listed[0][0] else ""
        is_asked = "?" in lead_in or lines[-1].endswith("?")
        is_a_choice = is_asked or re.search(r"(?i)\b(?:options?|ways|approaches|either|could)\b", lead_in)
        question = max([lead_in, *questions[-1:]], key=lambda each: len(_telling(each)))
        if not is_a_choice:
            return question, []
        return question, [found[2] for _, found in listed]
    inline = re.findall(
        r"(?:^|\s)\(?(?:[1-5]|[a-eA-E])[.)] +(.+?)(?=,? (?:or )?\(?(?:[1-5]|[a-eA-E])[.)] |[?.]?$|[?.] )", text
    )
    if len(inline) >= 2:
        return text[: text.index(inline[0])].rstrip("(1aA). "), inline
    either = next((each for each in reversed(questions) if " or " in each), "")
    either = either or next((each for each in re.split(r"(?<=[.!?]) ", text) if " or " in each and questions), "")
    return either, _alternatives(either)


def _alternatives(question: str) -> list[str]:
    """Of "Should dates be stored as text or as integers?": the words on each side, as many as follow the "or"."""
    left, _, right = question.rstrip("?.").rpartition(" or ")
    if not left:
        return []
    words = left.rstrip(",").rpartition(": ")[2].split()
    if ": " not in left:  # nothing marks where the first one starts
        count = max(len(right.split()), 2)
        words = words[-count:]
    return [" ".join(words), right]


def _telling(text: str) -> set[str]:
    return set(terms(text).split()) - STOP_WORDS - {"prefer", "want", "like", "one", "option", "options", "use", "go"}


def _picked(plain: str, options: list[str]) -> str | None:
    if place := re.match(_PICK + _PLACE + _END, plain):
        return _at(place[1] or place[2], options)
    opening = re.match(_PICK + r"([^,.;!]+)", plain)
    words = _telling(re.split(r" (?:please|because|since|then)\b", opening[1])[0]) if opening else set()
    holding = [option for option in options if words and len(words) <= 3 and words <= _telling(option)]
    return holding[0] if len(holding) == 1 else None


def _at(place: str, options: list[str]) -> str | None:
    named = {"former": 0, "1st": 0, "2nd": 1, "3rd": 2, "latter": len(options) - 1, "last": len(options) - 1}
    named |= {word: at for words in (_ORDINALS, "12345", "abcde") for at, word in enumerate(words)}
    if not (named[place] < len(options)):
        return None
    return options[named[place]]
