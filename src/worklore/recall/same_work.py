"""Whether a request goes on with an earlier episode, or does it again, as against being in the same area."""

import math
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from worklore.common import clock
from worklore.index.documents import Trait
from worklore.recall.passage import Passage, content
from worklore.recall.retrieve import Retrieved
from worklore.talks.episodes.episode import Episode

TABLE = "same work"  # of weights
LIKELY = -0.4  # the log-odds from which it is taken for the same work: two chances in five
BEST = 40  # passages, among which its conversation's are counted
SHORT_SUBJECT = 3  # words


class SameWorkSignals(NamedTuple):
    constant: float
    under_way: float
    age: float  # the logarithm of the hours since it ended
    identifiers: float  # that both the request and its passages have
    subject: float  # the share of its subject that is in the request
    concentration: float  # how many of the best passages are from its conversation
    whole: float  # how much its best exchange is about the request
    words: float
    asked: float  # the words are the person's, who words many requests alike
    objection: float


def signals(
    retrieved: Retrieved, passages: Sequence[Passage], episode: Episode, now: datetime, *, is_under_way: bool
) -> SameWorkSignals:
    query = retrieved.intent.query
    best = passages[:2]
    hours = (now - (clock.parse(episode.last) or now)).total_seconds() / 3600
    named = content(episode.subject)
    own = [each for each in retrieved.passages[:BEST] if each.ref.partition("#")[0] == episode.talk]
    return SameWorkSignals(
        constant=1,
        under_way=is_under_way,
        age=math.log1p(max(hours, 0)),
        identifiers=math.log1p(query.names(" ".join(each.text for each in best))),
        subject=len(named & content(query.text)) / max(len(named), SHORT_SUBJECT),
        concentration=math.sqrt(len(own) / BEST),
        whole=best[0].signals.whole,
        words=min(len(frozenset().union(*(each.held for each in best))), 4) / 2,
        asked=any(each.document.has(Trait.PERSON) for each in best),
        objection=any(each.document.has(Trait.OBJECTS) for each in best),
    )
