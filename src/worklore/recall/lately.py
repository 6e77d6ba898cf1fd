"""The lines of the brief that say where work stands: what was last worked on, what came of it, what is left."""

from collections.abc import Iterator
from typing import NamedTuple

from worklore import clock
from worklore.recall.pack import Offer, pack
from worklore.talks.standing import Exchange, Standing
from worklore.text import one_line

SIZE = 2700  # bytes in all
DAYS = 14  # of what is older, only the last subject is told
CONVERSATIONS = 7
ASKED = 110  # bytes
EARLIER_OUTCOME = 200


class Told(NamedTuple):
    text: str
    ref: str
    keys: tuple[str, ...] = ()


def lines(standings: list[Standing], today: str) -> list[Told]:
    """Newest first, and each unfinished plan before all."""
    recent = [each for each in standings if each.day >= clock.later(today, -DAYS)]
    plans = [told for each in recent[:10] for told in _plan(each)][:3]
    talked = [each for each in recent if each.exchanges][:CONVERSATIONS]
    if not (plans or talked):
        return [
            Told(f"- Last worked on {each.day}: {one_line(each.goal, ASKED)} [{each.ref}]", each.ref)
            for each in standings[:1]
            if each.goal
        ]
    offers = []
    for place, each in enumerate(talked):
        for back, exchange in enumerate(reversed(each.exchanges)):
            is_last = back == 0
            told = _exchange(exchange, full=place + back < 2, hanging=_hanging(each) if is_last and place == 0 else "")
            offers.append((place + 1.5 * back, Offer((place, back, told), told.text)))
    room = SIZE - sum(len(each.text.encode()) for each in plans)
    taken = pack((offer for _, offer in sorted(offers, key=lambda pair: pair[0])), room).taken
    return [*plans, *(told for _, _, told in sorted(offer.item for offer in taken))]


def _plan(standing: Standing) -> Iterator[Told]:
    if course := standing.open_course:
        text = f"- {standing.day} Unfinished plan: {one_line(course.goal, ASKED)} ({course.progress})."
        following = f"Next: {one_line(course.left[0].text, 140)}"
        yield Told(f"{text} {following} [{standing.ref}; memo_brief with `resume` has the rest]", standing.ref)


def _hanging(standing: Standing) -> str:
    """Only of the last conversation, since a later one may have settled what an earlier one left."""
    parts = []
    if standing.is_cut_short:
        parts.append("It stopped in the middle of this.")
    if standing.left_open and standing.left_open not in standing.exchanges[-1].outcome:
        parts.append(f"Left open: {one_line(standing.left_open, 200)}")
    if standing.question and standing.question not in standing.exchanges[-1].outcome:
        parts.append(f"Not answered: {one_line(standing.question, 160)}")
    return " ".join(parts)


def _exchange(exchange: Exchange, *, full: bool, hanging: str) -> Told:
    outcome = exchange.outcome if full else one_line(exchange.outcome, EARLIER_OUTCOME)
    said = f" Agent: {outcome}" if outcome else ""
    text = " ".join(filter(None, (f'- {exchange.day} "{one_line(exchange.asked, ASKED)}"{said}', hanging)))
    return Told(f"{text} [{exchange.ref}]", exchange.ref, exchange.keys if outcome == exchange.outcome else ())
