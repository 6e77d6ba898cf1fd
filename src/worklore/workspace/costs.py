"""What models and reminders have cost, and how often a failure came before and since its lesson was told."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from worklore.agent import told
from worklore.agent.told import Told
from worklore.common import clock, settings
from worklore.common.errors import WorkloreError
from worklore.model import ledger
from worklore.model.gateway import name_of
from worklore.recall import lessons
from worklore.recall.viewer import Viewer
from worklore.talks.lessons.lesson import Cause, Lesson
from worklore.workspace.caller import Component

UNASSIGNED = "No single project"
_MILLION = 1_000_000


@dataclass
class CostTotal:
    calls: int = 0
    failed: int = 0
    tokens: int = 0
    is_estimated: bool = False
    cost: float = 0  # in US dollars
    unpriced: int = 0  # calls
    avoided: Counter[str] = field(default_factory=Counter)
    added: int = 0  # tokens that agents were told
    times: int = 0  # that they were


class Costs(NamedTuple):
    by_day: dict[str, CostTotal]  # of the last 30
    by_month: dict[str, CostTotal]  # of the last year, newest first
    month: str  # that the others are of, or empty for the whole year
    by_project: dict[str, CostTotal]
    by_job: dict[str, CostTotal]
    by_model: dict[str, CostTotal]
    by_moment: dict[str, CostTotal]


class LessonCount(NamedTuple):
    project: str
    text: str
    ref: str
    before: int  # conversations in which it happened before it was first told, or all if it never was
    since: int
    told: str  # the day on which it first was
    ended: str


class Usage(NamedTuple):
    days: list[ledger.Day]  # of calls to models
    added: list[told.MomentCost]  # to agents, by moment
    lessons: list[LessonCount]


class Spending(Component):
    def costs(self, month: str = "") -> Costs:
        since = clock.later(self._store.today(), -365)[:8] + "01"
        prices = _prices()

        calls = [
            _priced(row, prices) for row in ledger.rows_since(self._store, since) if self._viewer.sees(row.project)
        ]
        additions = [row for row in told.since(self._store, since) if self._viewer.sees(row.project)]
        own_calls = [row for row in calls if row.at.startswith(month)]
        own_additions = [row for row in additions if row.at.startswith(month)]
        daily = _sums(calls, [], lambda row: row.at[:10])

        def model_of(row: ledger.LedgerRow) -> str:
            if row.model and self._viewer.agent is None:  # its name can be a program of the owner's
                return row.model
            return "a model"

        made = [row for row in own_calls if row.tokens]
        return Costs(
            by_day={
                day: daily.get(day, CostTotal())
                for day in (clock.later(self._store.today(), -back) for back in range(29, -1, -1))
            },
            by_month=dict(sorted(_sums(calls, additions, lambda row: row.at[:7]).items(), reverse=True)),
            month=month,
            by_project=_sums(made, own_additions, lambda row: row.project or UNASSIGNED),
            by_job=_sums(own_calls, [], lambda row: row.job),
            by_model=_sums(made, [], model_of),
            by_moment=_sums([], own_additions, lambda row: row.moment),
        )

    def usage(self, days: int) -> Usage:
        store = self._caller.owners_store()
        return Usage(ledger.summary(store, days), told.costs(store, days), lesson_counts(self._viewer))


class _Price(NamedTuple):
    name: str
    key: str
    is_for_the_name: bool  # and so for every command that goes by it
    a_million: list[float]  # tokens in, and out


def _prices() -> list[_Price]:
    path = settings.user_config_path()
    prices = []
    for model, price in settings.setting(settings.user_config(), "prices", {}, path).items():
        if not (isinstance(price, list) and len(price) == 2 and all(type(each) in (int, float) for each in price)):
            raise WorkloreError(f"{path}: give {model} under [prices] as [IN, OUT], in dollars a million tokens.")
        prices.append(_Price(name_of(model), ledger.key_of(model), name_of(model) == model, price))
    return prices


def _priced(row: ledger.LedgerRow, prices: list[_Price]) -> ledger.LedgerRow:
    """A row of an earlier release has only the model's name."""
    exact = [each for each in prices if each.key == row.spec]
    fitting = exact or [each for each in prices if each.name == row.model and (each.is_for_the_name or not row.spec)]
    if not (row.tokens and fitting):
        return row
    cost = sum(count * price for count, price in zip(row.tokens, fitting[0].a_million, strict=True)) / _MILLION
    return row._replace(cost=cost)


def _sums(
    calls: Iterable[ledger.LedgerRow], additions: Iterable[Told], key: Callable[..., str]
) -> dict[str, CostTotal]:
    """The largest first."""
    sums: dict[str, CostTotal] = {}
    for call in calls:
        total = sums.setdefault(key(call), CostTotal())
        if call.avoided:
            total.avoided[call.avoided] += 1
        if call.tokens:
            total.calls += 1
            total.failed += call.failed
            total.tokens += sum(call.tokens)
            total.is_estimated |= call.estimated
            total.cost += call.cost or 0
            total.unpriced += call.cost is None
    for addition in additions:
        total = sums.setdefault(key(addition), CostTotal())
        total.added += addition.tokens
        total.times += 1
    return dict(sorted(sums.items(), key=lambda each: -each[1].tokens - each[1].added))


def lesson_counts(viewer: Viewer, project: str | None = None) -> list[LessonCount]:
    """Of each lesson that has come back, has been told, or is about to be."""
    first_told: dict[str, str] = {}
    for addition in told.since(viewer.store, ""):
        for ref in addition.refs:
            first_told.setdefault(ref, addition.at)
    today = viewer.store.today()
    counts = []
    for name in viewer.projects(project):
        for lesson in lessons.on_record(viewer, name):
            times = (clock.parse(first_told.get(each.ref)) for each in lesson.occurrences)
            first = min(filter(None, times), default=None)
            is_due = not lesson.ended and lesson.weight(today) >= lessons.WORTH_A_LINE
            has_recurred = len(lesson.days) > 1 and lesson.cause is not Cause.SAID
            if first or is_due or has_recurred:
                counts.append(_counted(lesson, first))
    return counts


def _counted(lesson: Lesson, first_told: datetime | None) -> LessonCount:
    """A conversation counts by the first time that it happened there."""
    starts = {each.conversation: clock.parse(each.time) for each in reversed(lesson.occurrences)}
    since = sum(bool(first_told and start and start > first_told) for start in starts.values())
    day = first_told.date().isoformat() if first_told else ""
    return LessonCount(lesson.project, lesson.text, lesson.ref, len(starts) - since, since, day, lesson.ended)
