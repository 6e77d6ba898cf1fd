"""Extraction without a model: only a user's plain, self-contained statements. In doubt it takes nothing."""

import re
from collections.abc import Iterable, Iterator

from worklore.capture.requests import own_words, sentences

LONGEST_MESSAGE = 3000  # more than this is mostly pasted
_FILLER = (
    r"(?i)^(?:(?:ok(?:ay)?|alright|right|so|also|and|but|btw|fyi|well|yes|yeah|no|oh|note|update|status)\b[,:. ]+)+"
)
_WE = r"(?:we|i|the team)(?:'ve| have| has)?(?: just| finally| already| now)?"
_CUES = {
    "decision": (
        r"(?:final )?decision: |decided(?::| to| on) ",
        rf"{_WE} (?:(?:decided|agreed) (?:to|on|that|against)|chose|chosen|picked|opted for|settled on|went with) ",
        rf"{_WE} switched (?=from .* to )|(?:we're|we are) going with ",
        r"(?:let's|we'll|we will) (?:use|go with|stick with) (?=.* (?:because|instead of|rather than) )",
    ),
    "preference": (
        r"preference: |i (?:always |generally |strongly |really )?prefer |(?:from now on|going forward),? ",
        r"(?:please )?(?:always|never)(?: ever)? (?=(?:use|run|write|add|commit|push|ask|keep|put|include|edit|prefer)\b)",
        r"(?=\w+(?: \w+){0,3} must (?:always|never) \w)",
    ),
    "blocker": (
        r"blocker: |blocked(?::| on| by) ",
        r"(?:we|i)(?:'re|'m| are| am)(?: still| currently)? (?:blocked (?:on|by|until|because)|waiting (?:on|for)(?! you)) ",
        r"(?=\w+(?: \w+){0,4} (?:is|are)(?: still)? blocked (?:on|until) )",
    ),
    "progress": (
        r"(?:done|finished|shipped): ",
        rf"{_WE} (?:finished|completed|shipped|released|deployed|launched|merged|migrated) ",
    ),
}
_UNSURE = (
    r"(?i)\?|\b(?:maybe|perhaps|probably|might|could|would|if|whether|unless|suppose|imagine|almost|nearly|i think|"
    r"i guess|not sure|for now|this time|for example|e\.g|kidding|no longer|anymore)\b"
)
# These lean on something outside the sentence, which a later reader will not have.
_LEANING = (
    r"(?i)\b(?:it|this|that|these|those|them|they|here|there|above|below|your|option \w+|the latter|the former|"
    r"(?:first|second|last|other|same) one)\b"
)


def kind_of(sentence: str) -> tuple[str, str] | None:
    """The kind that a sentence announces, and what follows the cue."""
    sentence = sentence.replace("’", "'")
    return next(
        (
            (kind, sentence[cue.end() :])
            for kind, cues in _CUES.items()
            if (cue := re.match("|".join(cues), sentence, re.IGNORECASE))
        ),
        None,
    )


def statements(message: str) -> Iterator[tuple[str, str, str]]:
    """Each statement's kind, its text, and the sentence that it is taken from."""
    words = own_words(message)
    if len(words) > LONGEST_MESSAGE:
        return
    said = sentences(words)
    for sentence, following in zip(said, [*said[1:], ""], strict=False):
        text = re.sub(_FILLER, "", sentence.lstrip("-* "))
        found = kind_of(text) if 15 <= len(text) <= 300 and not text.endswith(":") else None
        taken_back = re.match(
            r"(?i)\W*(?:actually|wait|no wait|scratch that|never ?mind|or maybe|just kidding)\b", following
        )
        if found and not taken_back and not re.search(_UNSURE, text):
            subject = re.split(r"(?i)\b(?:because|since|as|so)\b", found[1])[0]
            if (len(found[1].split()) >= 2) and not re.search(_LEANING, subject):
                text = re.sub(
                    r"(?i)^(?:(?:final )?decision|decided|preference|blocker|blocked|done|finished|shipped): ", "", text
                )
                yield (
                    found[0],
                    text[0].upper() + text[1:] if text.split()[0].isalpha() and text.split()[0].islower() else text,
                    sentence,
                )


def task_reports(message: str) -> Iterator[tuple[str, str, str]]:
    """Each task label that is plainly said to have a new status, that status, and the sentence."""
    label, state = (
        r"(?P<label>[A-Z]+-\d+)",
        r"(?P<status>done|finished|completed?|blocked|cancell?ed|in progress|started)",
    )
    for sentence in sentences(own_words(message)[:LONGEST_MESSAGE]) if "-" in message else ():
        for pattern in (rf"{label} (?:is|was|has been) (?:now )?{state}\b", rf"(?i:\b{_WE} {state}) {label}"):
            if (found := re.search(pattern, sentence)) and not re.search(
                _UNSURE + r"|\b(?:when|once|until|after)\b", sentence
            ):
                yield found["label"], found["status"], sentence


def named_in(text: str, names: Iterable[str]) -> list[str]:
    """The projects that a text mentions."""
    lower = text.casefold()
    patterns = {name: "[-_. ]?".join(map(re.escape, re.split("[-_. ]", name.casefold()))) for name in names}
    return [name for name, pattern in patterns.items() if re.search(rf"(?<![a-z0-9]){pattern}(?![a-z0-9])", lower)]
