"""Hearing the unmistakable rules, decisions and news in what a person types, with no model.

A sentence counts if it is short, has a cue and raises no doubt. Everything else stays in the record, for search.
"""

import re
from collections.abc import Iterator

from worklore.language.sentences import sentences
from worklore.language.statement_cues import (
    CLOSING,
    CUES,
    DOUBTS,
    OPENING,
    RESOLVED,
    TAKEN_BACK,
    StatementCue,
    Sureness,
)
from worklore.language.wording import wording
from worklore.talks.statements import Statement
from worklore.talks.typed import own_words

LONGEST_SENTENCE = 220  # characters
LONGEST_REMARK = 1000  # a longer message sets a task, and its orders may be meant for that task alone
LONGEST_MESSAGE = 3000  # more was not typed in one go
FEWEST_WORDS = {Sureness.SURE: 2, Sureness.LIKELY: 3, Sureness.FAINT: 3}  # that say what it is about


def hear(message: str) -> Iterator[Statement]:
    typed = own_words(message)
    if len(typed) > LONGEST_MESSAGE:
        return
    said = sentences(typed)
    for sentence, following in zip(said, [*said[1:], ""], strict=False):
        statement = _of_sentence(sentence)
        if not statement or re.match(TAKEN_BACK, _plain(following)):
            continue
        if len(typed) > LONGEST_REMARK and statement.kind == "preference":
            statement = statement._replace(sureness=min(statement.sureness, Sureness.LIKELY))
        yield statement._replace(is_alone=len(said) == 1)


def kind_of(text: str) -> str | None:
    """The kind of entry that a text announces by its form."""
    cue = cue_of(text)
    if not cue or cue.sureness is not Sureness.SURE or cue.kind == RESOLVED:
        return None
    return cue.kind


def cue_of(sentence: str) -> StatementCue | None:
    """What stands in quotation marks is not the person's own statement, so a cue there does not count."""
    plain = re.sub(r'"[^"]*"|“[^”]*”', '""', _plain(_core(sentence)))
    return next((cue for cue in CUES if re.search(cue.pattern, plain)), None)


def _of_sentence(sentence: str) -> Statement | None:
    cue = cue_of(sentence) if len(sentence) <= LONGEST_SENTENCE else None
    if not cue:
        return None
    text = _core(sentence)
    found = re.search(cue.pattern, _plain(text))
    if found and found.lastgroup:
        text = text[found.start(found.lastgroup) :]
    if any(re.search(doubt.pattern, _plain(text)) for doubt in DOUBTS):
        return None
    if len(wording(text).about | wording(text).values) < FEWEST_WORDS[cue.sureness]:
        return None
    return Statement(cue.kind, _capitalised(text), sentence, cue.sureness)


def _plain(text: str) -> str:
    return text.lower().replace("’", "'")


def _core(sentence: str) -> str:
    """Without a list's marker, the filler around it, or a request after it: "We use uv here, can you redo it?"."""
    text = re.sub(r"^(?:[-*]|\d+[.)]) ", "", " ".join(sentence.split()))
    text = re.sub(f"^{OPENING}|{CLOSING}", "", text, flags=re.IGNORECASE)
    return re.sub(r"\.{2,}$", "", text).rstrip(",; ")


def _capitalised(text: str) -> str:
    first = text.split()[0]
    is_a_plain_word = first.replace("'", "").isalpha() and first.islower()
    if not is_a_plain_word:
        return text
    return text[0].upper() + text[1:]
