"""A passage that `retrieve` has found."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from worklore.index.documents import Document
from worklore.language import stemming

if TYPE_CHECKING:
    from worklore.recall.scoring import Signals


class Passage(NamedTuple):
    source: str
    document: Document
    place: int  # in its index, which keeps the order of a turn's passages
    score: float
    signals: "Signals"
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
