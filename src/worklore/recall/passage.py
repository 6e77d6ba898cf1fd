"""A passage that `retrieve` has found, and the signals by which it was scored."""

from collections.abc import Callable
from typing import NamedTuple

from worklore.index.documents import Document
from worklore.language import stemming


class Signals(NamedTuple):
    # Shares of the query, in which a rare word counts for more
    own: float  # in the passage, the more the shorter it is
    before: float
    near: float
    lead: float
    whole: float
    # Cosines
    meaning: float
    meaning_near: float
    meaning_whole: float
    # What sort of passage it is
    length: float
    newness: float  # from 0 for the oldest of those found to 1 for the newest
    newness_asked: float  # the same, if the question is about the present
    entry: float
    reply: float
    own_words_asked: float  # the person said it, and asks what they said
    correction: float  # the person wanted something otherwise, and now asks for work
    conclusion_asked: float
    explains: float
    names: float
    narration: float
    asks: float
    curt: float
    pasted: float
    code: float
    command: float
    plan: float
    speaker_named: float
    gone: float  # closed, replaced or archived


class Passage(NamedTuple):
    source: str
    document: Document
    place: int  # in its index, which keeps the order of a turn's passages
    score: float
    signals: Signals
    held: frozenset[int]  # which of the query's words it holds
    around: frozenset[int]  # the same, with the passages next to it
    cosine: float | None
    marks_of: Callable[[Document], tuple[str, ...]]  # the policy's
    newer: Document | None = None  # a later statement on the same matter

    @property
    def marks(self) -> tuple[str, ...]:
        """What is to be said with it, such as that it may be contradicted. That may take reading the memory files."""
        return self.marks_of(self.document)

    @property
    def ref(self) -> str:
        return self.document.ref

    @property
    def text(self) -> str:
        return self.document.text


def content(text: str) -> frozenset[str]:
    """What its start is about."""
    return stemming.content(text[:1000])


def overlap(own: frozenset[str], other: frozenset[str]) -> float:
    """How much of one text's content is in another."""
    return len(own & other) / max(len(own), 1)


def joined(passages: list[Passage]) -> str:
    """Passages of one turn in their own order, with a mark where something is left out between them."""
    pieces = []
    last = None
    for passage in sorted(passages, key=lambda each: each.place):
        if last is not None and passage.place > last + 1:
            pieces.append("…")
        pieces.append(passage.text)
        last = passage.place
    return " ".join(pieces)
