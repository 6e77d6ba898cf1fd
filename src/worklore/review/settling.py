"""Whether a later line says that something is over, as far as words alone can tell. In doubt, it does not."""

import re

from worklore import days
from worklore.entry import Entry
from worklore.language.sentences import sentences
from worklore.language.stemming import stem
from worklore.notes import repeats
from worklore.recall.passage import content

_DONE = r"done|finished|completed?|sorted|resolved|fixed"
_CAME = r"arrived|came|landed|received|turned up|(?:is|are|'s|’s) (?:here|in)(?=\W*$|,)"
_CUES = {
    "blocker": rf"{_DONE}|{_CAME}|unblocked|approved|signed off|lifted|cleared|granted|restored|repaired",
    "question": r"decided|chose|agreed|settled on|(?:went|going|gone) with|answered",
    "action": rf"{_DONE}|{_CAME}",
}
_NOT_YET = (
    r"(?i)\b(?:no|not|nothing|never|still|yet|until|unless|if|when|once|will|should|must|needs?|to be|almost|nearly|half"
    r"|partly|but|wrong|chased|asked|waiting|hope|expect\w*|tomorrow)\b|n['’]t\b|['’]ll\b|\?"
)
_PAST = {"send": "sent", "pay": "paid", "write": "wrote|written", "shoot": "shot", "buy": "bought", "make": "made"}
_MOVED = r"(?i)\b(?:moved|slipped|pushed|postponed|delayed|rescheduled|brought forward|put back)\b[^.;]*\b(?:to|until)\b([^.;]*)"


def shared(one: str, other: str) -> int:
    return len(content(one) & content(other))


def is_about(line: str, thing: str) -> bool:
    return shared(line, thing) >= min(2, len(content(thing)) or 1)


def bears_on(line: str, entry: Entry) -> bool:
    """One word in common is enough if the line tells that something is over."""
    is_news = re.search(rf"(?i)(?:\b|(?=['’]))(?:{_CUES.get(entry.kind, _DONE)})\b", line)
    return is_about(line, entry.text) or bool(is_news and shared(line, entry.text))


def is_said_again(earlier: str, later: str) -> bool:
    return is_rewording(earlier, later) or repeats.goes_on(earlier, later)


def is_rewording(one: str, other: str) -> bool:
    return shared(one, other) / (len(content(one) | content(other)) or 1) > 0.5


def settles(line: str, kind: str, thing: str) -> bool:
    """One sentence has to name the thing, say that it is over, and not take that back."""
    cue = _CUES.get(kind)
    if cue is None:
        return False
    for sentence in (part for each in sentences(line) for part in each.split("; ")):
        if re.search(_NOT_YET, sentence) or not is_about(sentence, thing):
            continue
        if kind == "action" and shared(sentence, thing) * 2 < len(content(thing)) - 1:
            continue
        if re.search(rf"(?i)(?:\b|(?=['’]))(?:{cue})\b", sentence) or (kind == "action" and _did(sentence, thing)):
            return True
    return False


def _did(sentence: str, thing: str) -> bool:
    """Whether it has the task's own verb in the past, and what that verb was about."""
    verb, _, rest = thing.lower().partition(" ")
    past = (word for word in re.findall(r"\w+", sentence.lower()) if word != verb)
    irregular = _PAST.get(verb, "").split("|")
    has_it = any(word in irregular or (word.endswith("ed") and stem(word) == stem(verb)) for word in past)
    return has_it and shared(sentence, rest) * 2 >= len(content(rest))


def tells_a_move(text: str) -> bool:
    found = re.search(_MOVED, text)
    return bool(
        found and days.is_in(found[1]) and not re.search(r"(?i)\b(?:if|might|may be|could|not)\b|n['’]t|\?", text)
    )
