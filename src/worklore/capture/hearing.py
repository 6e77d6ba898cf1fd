"""Hearing rules, decisions and corrections in what a person types, with no model.

A sentence is weighed by its words and by its setting. If it is sure to last, it becomes an entry. If it is only likely
to, it is a candidate, which waits to be said again.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from worklore.capture import choices, cues, lasting
from worklore.capture.requests import sentences
from worklore.index.terms import STOP_WORDS, terms
from worklore.talks import manner
from worklore.talks.statements import RESOLVED, Statement, Sureness
from worklore.talks.typed import own_words
from worklore.text import after, before, one_line

# Log-odds
SURE = 1.0
LIKELY = -0.5
FAINT = -3.0
PLAIN_ENOUGH = 2.5  # by its words alone, from which a sentence needs no turn of phrase of a rule or a wish

TERSE = 14  # words; a longer sentence has to say that it is a wish or a rule
LONGEST_MESSAGE = 3000  # of more than this, only the opening is taken for typed
LONGEST_SENTENCE = 330
LONGEST_LEAD_IN = 200
_FORMS = {"decision": cues.DECISION, "blocker": cues.BLOCKER, "progress": cues.PROGRESS, "preference": cues.STANDING}


class Setting(NamedTuple):
    """What the record knows of a person's message besides its words."""

    before: str = ""  # the agent's last message
    interrupts: bool = False  # the person stopped the agent, or refused a call, to say it


def hear(message: str, setting: Setting) -> Iterator[Statement]:
    if chosen := choices.chosen(message, setting.before):
        yield Statement("decision", chosen, one_line(message, 300))
        return
    said = _typed(message)
    taken = -1
    for at, sentence in enumerate(said):
        following = said[at + 1] if at + 1 < len(said) else ""
        if at <= taken or re.match(cues.TAKEN_BACK, _lower(following)):
            continue
        statement = _of_sentence(sentence, said[at - 1] if at else "", setting)
        if statement and _completes(sentence, following):
            statement = statement._replace(text=_joined(statement.text, following), quote=f"{sentence} {following}")
            taken = at + 1
        if statement:
            yield statement


def kind_of(text: str) -> str | None:
    """The kind that a text announces by its form."""
    plain = plain_form(text)
    return next((kind for kind, patterns in _FORMS.items() if cues.has(patterns, plain)), None)


def plain_form(sentence: str) -> str:
    """As the cues expect it."""
    return _lower(_core(sentence))


def _typed(message: str) -> list[str]:
    """The sentences that the person wrote: not code, quotations, logs, or the body of a pasted document."""
    fenced = re.sub(r"(?m)^``$", "```", message[:20_000])
    text = re.sub(r"(?s)<(\w[\w-]*)>.*?</\1>", "", own_words(fenced)).replace("\\\n", "\n")
    is_a_document = len(re.findall(r"(?m)^(?:#{1,4} |\*\*[^*\n]+\*\*)", text)) >= 2
    if is_a_document or len(text) > LONGEST_MESSAGE:
        text = re.split(r"\n\s*\n|\n#|\n\*\*", text, maxsplit=1)[0][:600]
    if pasted := re.search(cues.INTRODUCES_A_PASTE, text, re.IGNORECASE):
        text = re.sub(r"[^.!?\n]*\Z", "", text[: pasted.start()])
    lines = [line for line in text.split("\n") if not (manner.is_a_log(line) or re.match(cues.NOT_TYPED, line))]
    said: list[str] = []
    for sentence in sentences("\n".join(lines)):
        if said and _breaks_off(said[-1]):
            said[-1] = f"{said[-1].rstrip('.')} {sentence}"
        else:
            said.append(re.sub(r"^(?:[-*] |\d+[.)] )", "", sentence))
    return said


def _breaks_off(sentence: str) -> bool:
    """At a full stop that was typed, or dictated, in the middle of a thought."""
    return bool(re.search(r"(?i)\b(?:expected|want|prefer|to)\.$", sentence)) and len(_telling(sentence)) < 3


def _lower(text: str) -> str:
    return " ".join(text.lower().replace("’", "'").split())


def _telling(text: str) -> set[str]:
    return set(terms(text).split()) - STOP_WORDS


def _core(sentence: str) -> str:
    """Without the filler before it, and without a request after it: "We use pnpm here, can you redo it?"."""
    filler = re.match(cues.FILLER, sentence.replace("’", "'"), re.IGNORECASE)
    text = after(filler, sentence)
    request = re.search(r"(?i)(?:[,;]| so| [-–—]) (?:so )?(?:can|could|would|will) you\b.*", text)
    return before(request, text).rstrip(":,; ")


def _of_sentence(sentence: str, lead_in: str, setting: Setting) -> Statement | None:
    text = _core(sentence)
    plain = _lower(text)
    if len(plain.split()) < 2 or len(text) > LONGEST_SENTENCE or not (_telling(plain) and _is_asserted(plain)):
        return None
    kind = kind_of(text)
    if cues.has(cues.RESOLVED, plain) and kind not in ("decision", "preference"):
        return Statement(RESOLVED, text, sentence)
    is_news = kind in ("blocker", "progress")
    if not is_news and re.search(cues.FOR_NOW, plain):
        return None
    if is_news:
        odds = SURE
    else:
        odds = _odds(text, _lower(f"{lead_in} {sentence}"), setting, has_a_form=bool(kind))
    if odds < FAINT or (odds < LIKELY and not (kind or _is_a_wish(plain))):
        return None
    standing_alone = _standing_alone(text, lead_in)
    sureness = _sureness(odds) if standing_alone else Sureness.FAINT
    return Statement(kind or "preference", _as_an_entry(standing_alone or text), sentence, sureness)


def _odds(text: str, with_lead_in: str, setting: Setting, *, has_a_form: bool) -> float:
    """The weights come from invented sentences. Real talk is mostly about the task at hand, so it gets more doubt."""
    plain = _lower(text)
    if cues.has(cues.DECLARED, plain):
        return SURE
    insists = re.search(cues.INSISTS, with_lead_in) and not re.search(cues.INSISTS, plain)
    objects = setting.interrupts or (setting.before and re.match(cues.OBJECTS, with_lead_in))
    is_a_wish = cues.has(cues.WISH, plain)
    by_words = lasting.odds(plain)
    is_plain_enough = by_words >= PLAIN_ENOUGH and not cues.has((cues.TASK, cues.COMPLAINT, cues.BETWEEN_US), plain)
    is_formless = not (has_a_form or _is_a_wish(plain) or is_plain_enough)
    is_general = has_a_form or re.search(cues.GENERAL, plain)
    signs = (
        (1.5, has_a_form),
        (2.5, insists),
        (0.8, objects and not insists),
        (1.0, is_a_wish and not has_a_form),
        (1.0, re.search(cues.OWN_WISH, plain)),
        (0.5, is_a_wish and re.search(cues.NAMES, text)),
        (0.8, len(plain.split()) <= TERSE and (is_general or not is_formless)),
        (-1.5, is_formless and not is_general),
        (-2.5, is_formless and len(plain.split()) > TERSE),
        (-2.0, re.match(cues.CHORE, plain) and not (has_a_form or re.search(cues.EACH_TIME, plain))),
        (-1.0, re.search(cues.TASK, plain)),
        (-2.0 if is_formless else -1.0, re.search(cues.COMPLAINT, plain)),
    )
    return by_words + sum(points for points, is_there in signs if is_there)


def _is_a_wish(plain: str) -> bool:
    return cues.has((*cues.WISH, *cues.FAINT_WISH), plain)


def _sureness(odds: float) -> Sureness:
    if odds >= SURE:
        return Sureness.SURE
    if odds >= LIKELY:
        return Sureness.LIKELY
    return Sureness.FAINT


def _is_asserted(plain: str) -> bool:
    """Not asked, not doubted, and not someone else's words. "Can we use X instead?" only sounds like a question."""
    is_a_question = plain.endswith("?") or re.match(cues.ASKS, plain)
    if is_a_question and not re.match(cues.PROPOSES, plain):
        return False
    outside_quotes = re.sub(r'"[^"]*"|“[^”]*”', '""', plain)
    if outside_quotes != plain and re.search(cues.REPORTED, outside_quotes):
        return False
    return not (re.search(cues.UNSURE, plain) or re.search(cues.HEARSAY, plain))


def _standing_alone(text: str, lead_in: str) -> str | None:
    """A sentence that leans on the one before takes that one with it. None if that is no help."""
    main_clause = re.split(r"[,;]| (?:because|since|so|and) ", _lower(text))[0]
    leaning = re.search(cues.LEANS, main_clause)
    names_its_subject = leaning and len(_telling(main_clause[: leaning.start()])) >= 3
    if not leaning or names_its_subject:
        return text
    earlier = _core(lead_in)
    helps = len(earlier.split()) >= 3 and not earlier.endswith("?") and len(earlier) < LONGEST_LEAD_IN
    if helps and not re.search(cues.LEANS, _lower(earlier)):
        return _joined(earlier, text)
    return None


def _joined(first: str, second: str) -> str:
    return f"{first.rstrip('.')}. {second}"


def _completes(sentence: str, following: str) -> bool:
    """ "We don't need A. Just do B." is one statement."""
    denies = re.search(r"\b(?:do ?n[o']?t|not|never|no|stop)\b", _lower(sentence))
    is_the_remedy = re.match(r"(?:just|instead|rather|use|only)\b", _lower(following))
    return bool(denies and is_the_remedy) and len(following) < LONGEST_LEAD_IN and not following.endswith("?")


def _as_an_entry(text: str) -> str:
    text = re.sub(cues.LABEL, "", " ".join(text.split()), flags=re.IGNORECASE)
    text = re.sub(cues.COURTESY, "", text, flags=re.IGNORECASE).rstrip("?") or text
    first = text.split()[0]
    is_a_plain_word = first.replace("'", "").isalpha() and first.islower()
    if not is_a_plain_word:
        return text
    return text[0].upper() + text[1:]
