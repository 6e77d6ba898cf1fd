"""The lines of the brief that say where work stands: what was last worked on, what came of it, what is left."""

from collections.abc import Iterator
from typing import NamedTuple

from worklore import clock
from worklore.notes import log
from worklore.recall.pack import Offer, pack
from worklore.recall.passage import content, overlap
from worklore.recall.withdrawn import ECHOES
from worklore.store import Store
from worklore.talks.standing import Exchange, Standing
from worklore.text import one_line

SIZE = 2700  # bytes in all
DAYS = 14  # of what is older, only the last subject is told
CONVERSATIONS = 8
ASKED = 110  # bytes
CHORE = 6  # words, up to which a request says less than its outcome
EARLIER_OUTCOME = 200
OVERTURNED = ("replaced", "forgotten")


class Mention(NamedTuple):
    text: str
    ref: str
    keys: tuple[str, ...] = ()


class Rank(NamedTuple):
    """Lines are shown in this order."""

    conversation: int
    exchange: int
    told: Mention


def without_the_overturned(store: Store, standings: list[Standing]) -> list[Standing]:
    """Without the exchanges that led to an entry which has since been replaced or forgotten."""
    since = clock.later(store.today(), -DAYS)
    records = log.read(store, *(f" op={op}" for op in OVERTURNED), since=since)
    gone = [entry for record in records if record.op in OVERTURNED and (entry := record.former())]

    def holds(standing: Standing, exchange: Exchange) -> bool:
        own = (entry for entry in gone if entry.meta.get("from", "").startswith(f"{standing.ref}#"))
        return all(
            overlap(content(entry.text), content(f"{exchange.asked} {exchange.outcome}")) < ECHOES for entry in own
        )

    return [
        each._replace(exchanges=tuple(exchange for exchange in each.exchanges if holds(each, exchange)))
        for each in standings
    ]


def lines(standings: list[Standing], today: str) -> list[Mention]:
    """Newest first, and each unfinished plan before all."""
    recent = [each for each in standings if each.day >= clock.later(today, -DAYS)]
    plans = [told for each in recent[:10] for told in _plan(each)][:3]
    talked = [each for each in recent if each.exchanges][:CONVERSATIONS]
    if not (plans or talked):
        with_a_subject = [each for each in standings if each.goal]
        return [_last_worked_on(each) for each in (with_a_subject or standings)[:1]]
    offers = []
    for place, each in enumerate(talked):
        for back, exchange in enumerate(reversed(each.exchanges)):
            text = _outcome(each, exchange, is_recent=place + back < 2, is_last=place + back == 0)
            keys = exchange.keys if exchange.outcome in text else ()
            offer = Offer(Rank(place, -back, Mention(text, exchange.ref, keys)), text, _subject(each))
            offers.append((place + 2 * back, offer))
    room = SIZE - sum(len(each.text.encode()) for each in plans)
    packed = pack((offer for _, offer in sorted(offers, key=lambda pair: pair[0])), room)
    groups = [sorted(group) for group in packed.by_heading().values()]
    return [*plans, *(_together(group) for group in sorted(groups))]


def _last_worked_on(standing: Standing) -> Mention:
    """A conversation that began with only an attachment has no goal."""
    goal = f": {one_line(standing.goal, ASKED)}" if standing.goal else ""
    return Mention(f"- Last worked on {standing.day}{goal} [{standing.ref}]", standing.ref)


def _subject(standing: Standing) -> str:
    return f'- {standing.day} [{standing.ref}] Asked: "{one_line(standing.asked, ASKED)}"'


def _together(group: list[Offer[Rank]]) -> Mention:
    told = [offer.item.told for offer in group]
    keys = tuple(key for each in told for key in each.keys)
    texts = dict.fromkeys(each.text for each in told)
    return Mention("\n".join([group[0].heading, *texts]), told[-1].ref, keys)


def _plan(standing: Standing) -> Iterator[Mention]:
    if course := standing.open_course:
        text = f"- {standing.day} Unfinished plan: {one_line(course.goal, ASKED)} ({course.progress})."
        following = f"Next: {one_line(course.left[0].text, 140)}"
        yield Mention(f"{text} {following} [{standing.ref}; memo_brief with `resume` has the rest]", standing.ref)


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


def _outcome(standing: Standing, exchange: Exchange, *, is_recent: bool, is_last: bool) -> str:
    """What came of one request. The request is named unless it is the first, or a mere chore."""
    parts = []
    if exchange.asked != standing.asked and (len(exchange.asked.split()) > CHORE or not exchange.outcome):
        parts.append(f'Then: "{one_line(exchange.asked, ASKED)}"')
    if exchange.outcome:
        outcome = exchange.outcome if is_recent else one_line(exchange.outcome, EARLIER_OUTCOME)
        parts.append(f"Agent: {outcome}")
    if is_last:
        parts.append(_hanging(standing))
    text = " ".join(filter(None, parts)) or "No answer is stored."
    return f"  {text}"
