"""How well a passage answers."""

import math
from collections.abc import Sequence
from operator import mul

from worklore.index.documents import Document, Trait
from worklore.index.matching import Candidate
from worklore.index.meaning import Neighbour
from worklore.recall.passage import Signals
from worklore.recall.query_intent import QueryIntent
from worklore.recall.weights import odds

USUAL_SIZE = 22  # words in a passage
UNRELATED = 0.1  # the cosine of two texts that have nothing in common
CODE = 2.5  # for a hit in code, beside a passage that holds as much of the query
RECORD = 12.0  # for a record of the project, or a document or recipe by its name, when the query asks for one
SUMMARY = 5.0  # for a digest that holds the whole query, so that it goes before the turns that it tells of
FURTHER_FILE = 0.8  # less for each file that the ranking of code puts first


class Closeness:
    """What is known of one index's cosines. A document that is not among the nearest is less close than those."""

    def __init__(self, neighbours: Sequence[Neighbour]) -> None:
        self._by_id = {each.id: each.cosine for each in neighbours}
        self._by_thread = {each.thread: each.cosine for each in reversed(neighbours)}
        self._rest = min(0.8 * neighbours[-1].cosine, 0.3) if neighbours else None

    def of(self, candidate: Candidate, share: float) -> tuple[float, float, float]:
        """Of a candidate, its neighbours and its thread. Without a vector, the `share` of its words stands in."""
        guess = UNRELATED + 0.55 * share
        if self._rest is None or candidate.document.has(Trait.COMMAND):
            return guess, guess, guess
        own = self._by_id.get(candidate.id, self._rest)
        of_thread = self._by_thread.get(candidate.thread, self._rest)
        if candidate.document.has(Trait.ENTRY):  # it stands alone
            return own, own, of_thread
        around = [self._by_id.get(candidate.id + step, self._rest) for step in (-1, 1)]
        return own, sum(around) / 2, of_thread


def share(values: Sequence[float], weights: Sequence[float]) -> float:
    """`weights` add up to 1."""
    return float(sum(map(mul, values, weights)))


def signals(
    candidate: Candidate, intent: QueryIntent, weights: Sequence[float], closeness: Closeness, newness: float
) -> Signals:
    document = candidate.document
    own = share(candidate.own, weights)
    meaning, meaning_near, meaning_whole = closeness.of(candidate, own)
    is_entry = document.has(Trait.ENTRY)
    is_persons = document.has(Trait.PERSON) and not document.has(Trait.PASTED | Trait.CURT)
    return Signals(
        own=own * 2.2 / (1.3 + 0.9 * min(candidate.size / USUAL_SIZE, 4)),
        before=share(candidate.before, weights),
        near=share(candidate.near, weights),
        lead=share(candidate.lead, weights),
        whole=share(candidate.whole, weights),
        meaning=meaning,
        meaning_near=meaning_near,
        meaning_whole=meaning_whole,
        length=0 if is_entry else _length(document),
        newness=newness,
        newness_asked=newness if intent.wants_latest else 0,
        entry=is_entry,
        reply=document.has(Trait.REPLY),
        own_words_asked=intent.about_me and (is_persons or is_entry),
        correction=not intent.is_question and document.has(Trait.CORRECTS),
        conclusion_asked=intent.is_question and document.has(Trait.CONCLUSION),
        explains=document.has(Trait.EXPLAINS),
        names=document.has(Trait.NAMES),
        narration=document.has(Trait.NARRATION),
        asks=document.text.endswith("?"),
        curt=document.has(Trait.CURT),
        pasted=document.has(Trait.PASTED),
        code=document.has(Trait.CODE),
        command=document.has(Trait.COMMAND),
        plan=document.has(Trait.PLAN),
        speaker_named=document.speaker in intent.speakers,
        gone=document.past is not None,
    )


def _length(document: Document) -> float:
    return math.log(min(max(len(document.text), 20), 260) / 130)


def score(found: Signals, has_meaning: bool) -> float:
    return odds("ranking with meaning" if has_meaning else "ranking", found)


def precedence(document: Document, found: Signals) -> float:
    """Not fitted, since the histories hold no digests."""
    return SUMMARY * min(found.own, 1) if document.has(Trait.SUMMARY) else 0


def of_code(shown: float, rank: int, has_meaning: bool, *, is_record: bool) -> float:
    """What a passage would score that held as much of the query as a hit in code shows."""
    cosine = UNRELATED + 0.55 * shown
    like = Signals._make([0] * len(Signals._fields))._replace(
        own=shown, near=shown, whole=0.65 * shown, meaning=cosine, meaning_near=cosine, meaning_whole=cosine
    )
    return score(like, has_meaning) + (RECORD if is_record else CODE) - FURTHER_FILE * rank
