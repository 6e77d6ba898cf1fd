"""Whether something that memory holds is worth a line at a prompt."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from worklore.index.documents import Trait
from worklore.recall import shelves, weights
from worklore.recall.passage import Passage, content
from worklore.recall.retrieve import Retrieved
from worklore.talks import manner

SHORT_RULE = 12  # words that tell
RULE_SHARE = 0.2  # of a prompt, at which a short rule bears on it
OBJECTION_SHARE = 0.6


class Grounds(NamedTuple):
    constant: float
    # The prompt
    length: float  # a long one shares a few words with anything
    familiar: float  # the share of it that memory has heard of
    asks: float
    looks_back: float
    under_way: float  # it asks for work in the middle of work, so it leans on its context
    # How it matches
    behind: float  # the best that was found
    words: float  # how many of the prompt's words the passages hold
    rarity: float  # the same, with a word that few passages have counting for more
    share: float  # of the prompt, in and around the best passage
    density: float  # how much of that passage those words are
    lead: float  # how much of the prompt is in the request that led to it
    subject: float  # and in its episode's subject
    closeness: float  # of meaning; without vectors, a guess from the words
    # What it is
    entry: float
    document: float
    persons: float
    lasting: float  # the person's rule, statement or objection
    explains: float
    only_reports: float
    unspoken: float  # a command, a plan, or something pasted


def of(retrieved: Retrieved, passages: Sequence[Passage], subject: str, best: float, *, is_under_way: bool) -> Grounds:
    """For the passages of one entry, document or episode, best first. `best` is the highest score of all."""
    asking = retrieved.asking
    first = passages[0]
    document = first.document
    held = frozenset().union(*(each.held for each in passages[:2]))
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
        asks=asking.is_question,
        looks_back=asking.looks_back,
        under_way=is_under_way and not asking.looks_back,
        behind=(best - first.score) / 5,
        words=min(len(held) + asking.query.names(first.text), 4) / 2,
        rarity=min(sum(retrieved.rarities[at] for at in held), 3),
        share=(first.signals.near + first.signals.whole) / 2,
        density=len(first.held) / max(len(content(first.text)), 1),
        lead=first.signals.lead,
        subject=sum(in_subject),
        closeness=first.signals.meaning,
        entry=document.has(Trait.ENTRY),
        document=not (is_said or document.has(Trait.ENTRY)),
        persons=document.has(Trait.PERSON) and not document.has(Trait.PASTED),
        lasting=is_lasting,
        explains=any(each.document.has(Trait.EXPLAINS) for each in passages[:2]),
        only_reports=is_said and not (is_lasting or document.has(Trait.CORRECTS | Trait.EXPLAINS)),
        unspoken=document.has(Trait.COMMAND | Trait.PLAN | Trait.PASTED | Trait.CODE)
        and not document.has(Trait.FAILURE),
    )


def odds(grounds: Grounds, *, has_meaning: bool) -> float:
    """It is worth its line above zero."""
    return weights.odds("speaking with meaning" if has_meaning else "speaking", grounds)


def is_binding(retrieved: Retrieved, passage: Passage) -> bool:
    """A short rule, or an objection, on what the prompt is about. Whatever the odds, the agent must not go against it."""
    document = passage.document
    share = sum(retrieved.weights[at] for at in passage.held)
    if (
        document.has(Trait.OBJECTS)
        and len(retrieved.weights) > 2
        and max(share, passage.signals.lead) >= OBJECTION_SHARE
    ):
        return True
    is_a_rule = document.has(Trait.LASTING) or document.kind in ("rule", "preference", "decision")
    return is_a_rule and share >= RULE_SHARE and len(content(passage.text)) <= SHORT_RULE
