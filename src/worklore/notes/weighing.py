"""The verdict on two statements when the `semantic` extra's models are at hand.

The entailment model takes most differences for contradictions, also "port 80 for the API" against "port 90 for the
admin panel". The rules miss whatever is put in other words. So a logistic regression weighs what each has to say.
`benchmarks/gate_fit.py` prints its weights.
"""

import math
from functools import lru_cache
from typing import NamedTuple

from worklore.index.entailment import Reader
from worklore.index.wording import wording
from worklore.notes import relations


class Signals(NamedTuple):
    """Each lies roughly between -1 and 1. The same record holds the weight of each."""

    constant: float
    contradicted: float  # the older by the newer
    contradicts: float  # the older, the newer
    entailed_most: float  # in the direction where it is clearer
    entailed_least: float
    cosine: float
    conflict_by_rules: float
    duplicate_by_rules: float
    speaks_of_change: float
    one_denies: float
    values_clash: float
    shared_words: float
    keeps_subject: float
    other_case: float
    differs_twice: float


CONFLICT = Signals(*[0.0] * 15)
DUPLICATE = Signals(*[0.0] * 15)


def signals(reader: Reader, older: str, newer: str, cosine: float, by_rules: str | None) -> Signals:
    old = wording(older)
    new = wording(newer)
    of_newer, of_older = reader.both_ways(older, newer)
    entailed = (_sureness(of_newer.entailed), _sureness(of_older.entailed))
    return Signals(
        constant=1,
        contradicted=_sureness(of_older.contradicted),
        contradicts=_sureness(of_newer.contradicted),
        entailed_most=max(entailed),
        entailed_least=min(entailed),
        cosine=2 * cosine - 1,
        conflict_by_rules=by_rules == "conflict",
        duplicate_by_rules=by_rules == "duplicate",
        speaks_of_change=new.changes,
        one_denies=old.denies != new.denies,
        values_clash=bool(relations.clashing_types(old, new)),
        shared_words=len(old.about & new.about) / (len(old.about | new.about) or 1),
        keeps_subject=relations.keeps_subject(old, new),
        other_case=relations.is_another_case(old, new),
        differs_twice=relations.places_that_differ(old, new) > 1,
    )


@lru_cache(maxsize=1000)
def verdict(reader: Reader, older: str, newer: str, cosine: float, by_rules: str | None) -> str | None:
    """As `relations.relation`, whose answer is `by_rules`."""
    if by_rules == "conflict" and relations.is_plain_conflict(older, newer):
        return by_rules
    found = signals(reader, older, newer, cosine, by_rules)
    if _score(found, CONFLICT) > 0:
        return "conflict"
    if _score(found, DUPLICATE) > 0:
        return "duplicate"
    return "similar" if by_rules else None


def _score(found: Signals, weights: Signals) -> float:
    return sum(signal * weight for signal, weight in zip(found, weights, strict=True))


def _sureness(log_chance: float) -> float:
    """The log odds, scaled to about -1 for surely not and 1 for surely."""
    chance = min(max(math.exp(log_chance), 1e-4), 1 - 1e-4)
    return math.log(chance / (1 - chance)) / 8
