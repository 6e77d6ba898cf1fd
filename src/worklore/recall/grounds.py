"""Whether something that memory holds is worth a line at a prompt."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from worklore.index.documents import Trait
from worklore.recall import shelves
from worklore.recall.asking import Asking
from worklore.recall.passage import Passage, content
from worklore.recall.retrieve import Retrieved
from worklore.talks import manner

SHORT_RULE = 12  # words that tell
RULE_SHARE = 0.2  # of a prompt, at which a short rule bears on it
OBJECTION_SHARE = 0.75
FEWEST_WORDS = 3  # of a prompt that an objection is about
ANSWERING = "answering"
SPEAKING = "speaking"


class Circumstances(NamedTuple):
    best: float  # the highest score of all that was found
    is_under_way: bool
    lately: str  # a few hours ago


class Grounds(NamedTuple):
    constant: float
    # The prompt
    length: float  # a long one shares a few words with anything
    familiar: float  # the share of it that memory has heard of
    looks_back: float
    under_way: float  # it comes in the middle of work, so it leans on its context
    # How it matches
    behind: float  # the best that was found
    words: float  # how many of the prompt's words the passages hold
    rarest: float  # of those words
    second_rarest: float
    third_rarest: float
    identifiers: float
    share: float  # of the prompt, in and around the best passage
    density: float  # how much of that passage those words are
    lead: float  # how much of the prompt is in the request that led to it
    subject: float  # and in its episode's subject
    closeness: float  # of meaning; without vectors, a guess from the words
    # What it is
    entry: float
    recent: float  # it was said in the last few hours
    correction: float
    persons: float
    lasting: float  # the person's rule, statement or objection
    explains: float
    only_reports: float
    unspoken: float  # a command, a plan, or something pasted


def of(retrieved: Retrieved, passages: Sequence[Passage], subject: str, now: Circumstances) -> Grounds:
    """For the passages of one entry, document or episode, best first."""
    asking = retrieved.asking
    first = passages[0]
    document = first.document
    held = frozenset().union(*(each.held for each in passages[:2]))
    rarities = [*sorted((retrieved.rarities[at] for at in held), reverse=True), 0, 0, 0]
    named = content(subject)
    in_subject = (
        weight for word, weight in zip(asking.words, retrieved.weights, strict=True) if content(word.text) & named
    )
    is_said = first.source == shelves.TALKS
    is_lasting = document.has(Trait.LASTING | Trait.OBJECTS) or (
        document.has(Trait.PERSON) and manner.states(first.text)
    )
    return Grounds(
        constant=1,
        length=math.log(len(asking.words)),
        familiar=retrieved.familiar,
        looks_back=asking.looks_back and asking.wants_an_answer,
        under_way=now.is_under_way,
        behind=max(now.best - first.score, 0) / 5,
        words=min(len(held), 4) / 2,
        rarest=rarities[0],
        second_rarest=rarities[1],
        third_rarest=rarities[2],
        identifiers=min(asking.query.names(f"{subject} {first.text}"), 2),
        share=(first.signals.near + first.signals.whole) / 2,
        density=len(first.held) / max(len(content(first.text)), 1),
        lead=first.signals.lead,
        subject=sum(in_subject),
        closeness=first.signals.meaning,
        entry=document.has(Trait.ENTRY),
        recent=document.time >= now.lately,
        correction=document.has(Trait.CORRECTS) and document.has(Trait.REPLY),
        persons=document.has(Trait.PERSON) and not document.has(Trait.PASTED),
        lasting=is_lasting,
        explains=any(each.document.has(Trait.EXPLAINS) for each in passages[:2]),
        only_reports=is_said and not (is_lasting or document.has(Trait.CORRECTS | Trait.EXPLAINS)),
        unspoken=document.has(Trait.COMMAND | Trait.PLAN | Trait.PASTED | Trait.CODE)
        and not document.has(Trait.FAILURE),
    )


def table_for(asking: Asking, *, is_under_way: bool, has_meaning: bool) -> str:
    """Whoever asks about the past gains more from a line, and loses less by one too many, than whoever asks for work."""
    return f"{ANSWERING if is_answering(asking, is_under_way) else SPEAKING}{' with meaning' if has_meaning else ''}"


def is_answering(asking: Asking, is_under_way: bool) -> bool:
    return asking.wants_an_answer and (asking.looks_back or not is_under_way)


def is_binding(retrieved: Retrieved, passage: Passage) -> bool:
    """A short rule, or an objection, on what the prompt is about. Whatever the odds, the agent must not go against it."""
    document = passage.document
    share = sum(retrieved.weights[at] for at in passage.held)
    is_on_it = len(retrieved.weights) >= FEWEST_WORDS and max(share, passage.signals.lead) >= OBJECTION_SHARE
    if document.has(Trait.OBJECTS) and is_on_it:
        return True
    is_written_down = document.kind in ("rule", "preference", "decision")
    is_a_rule = is_written_down or (document.has(Trait.LASTING) and len(passage.held) > 1)
    return is_a_rule and share >= RULE_SHARE and len(content(passage.text)) <= SHORT_RULE
