"""The portfolio review: check the sources, open a record, make the view, and publish it only through both gates."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, NamedTuple

from worklore import clock, disk, pulse
from worklore.errors import WorkloreError, explain
from worklore.model import Model, framed, validated
from worklore.notes import overview, reviews
from worklore.review import gates, package, record, rules, slots, sources, standing
from worklore.review.record import Opened
from worklore.review.sources import Evidence
from worklore.store import Store
from worklore.text import tokens

if TYPE_CHECKING:
    from worklore.review.answer import Answer

TICK, RULES = "tick", "rules"
PROTECTED = 30  # minutes after an attempt in which a tick makes no other
_RUNNING = "review-running.json"


class Skipped(WorkloreError):
    """A reason not to start."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


class Result(NamedTuple):
    status: str  # completed, skipped or failed
    reason: str
    model_calls: int = 0
    slot: str = ""
    record: str | None = None
    skipped: str | None = None  # complete, running, recovering, pending, protected or unreachable
    notes: tuple[str, ...] = ()

    def as_json(self) -> dict[str, Any]:
        return self._asdict()

    def __str__(self) -> str:
        return "\n".join([f"Review of {self.slot}: {self.status}. {self.reason}", *self.notes])


def run(store: Store, name: str | None = None, trigger: str = "command") -> Result:
    slot, model = slots.due(store, name), Model.for_job(store, "review")
    try:
        with _alone(store):
            checks = _start(store, slot, trigger)
            has_news = any(store.is_shared(check.name) and (check.changes or check.has_new_gap) for check in checks)
            asked = model if has_news else None
            opened, prompt = _prepare(store, slot, checks, trigger, asked.name if asked else RULES, asked)
            if asked and trigger == TICK and (why := asked.unreachable(tokens(prompt))):
                raise Skipped("unreachable", f"The model cannot be reached: {why}.")
            record.open_(store, opened)
            if asked:
                from worklore.review.answer import Answer

                return _close(store, opened, lambda: asked.ask(prompt, Answer))._replace(model_calls=asked.calls)
            if model:
                model.avoided("nothing changed")
            why = (
                "Nothing changed that a model may see, so none was called."
                if model
                else "No model is set, so rules made the view."
            )
            return _close(store, opened, None, why)
    except Skipped as skipped:
        return Result("skipped", str(skipped), slot=str(slot), skipped=skipped.code)


def prepare(store: Store, name: str | None, by: str) -> tuple[str, str]:
    """Open a record for someone else to answer. Returns its file and the package."""
    from worklore.review.answer import Answer

    with _alone(store):
        slot = slots.due(store, name)
        opened, prompt = _prepare(store, slot, _start(store, slot, "prepare"), "prepare", by, None)
        record.open_(store, opened)
    return opened.review.file, framed(prompt, Answer)


def submit(store: Store, said: str) -> Result:
    from worklore.review.answer import Answer

    with _alone(store):
        opened = Opened.load(store)
        if opened is None:
            raise WorkloreError("No review is open on this machine. Run `worklore review prepare` first.")
        return _close(store, opened, lambda: validated(said, Answer))


@contextmanager
def _alone(store: Store) -> Iterator[None]:
    entered = False
    try:
        with disk.locked(store.data / "review.lock", patience=0):
            entered = True
            disk.write_json(store.data / _RUNNING, {"recovering": bool(record.pending(store)[1])})
            yield
    except disk.Busy:
        if entered:
            raise
        if disk.read_json(store.data / _RUNNING).get("recovering"):
            raise Skipped("recovering", "Another process is taking over an abandoned review.") from None
        raise Skipped("running", "Another review is still running.") from None


def _start(store: Store, slot: slots.Slot, trigger: str) -> list[sources.Check]:
    """The source check, unless there is a reason not to start. A person may repeat a review once something has changed."""
    latest = reviews.latest(store)
    complete = Skipped(
        "complete", "It is already complete" + ("." if trigger == TICK else ", and nothing has changed since.")
    )
    is_complete = any(review.slot == str(slot) and review.status == reviews.COMPLETED for review in latest)
    if is_complete and trigger == TICK:
        raise complete
    for review in record.pending(store)[0]:
        raise Skipped(
            "pending",
            f"{review.file} was opened {clock.ago(review.started)}, and stops other runs for {record.FRESH} minutes.",
        )
    if trigger == TICK and latest and clock.minutes_since(latest[0].started) < PROTECTED:
        raise Skipped(
            "protected", f"The last attempt was {clock.ago(latest[0].started)}; the next waits {PROTECTED} minutes."
        )
    checks, known = sources.check(store), sources.checkpoint(store).get("projects", {})
    is_same = [check.row.name for check in checks] == list(known) and all(
        not check.changes
        and (check.state == reviews.UNCONFIRMED) == (row.state == reviews.UNCONFIRMED)
        and not check.has_new_gap
        for check, row in zip(checks, latest[0].rows if latest else (), strict=False)
    )
    if (
        is_complete
        and is_same
        and trigger != "prepare"
        and latest[0].status == reviews.COMPLETED
        and overview.read(store)
    ):
        raise complete
    return checks


def _prepare(
    store: Store, slot: slots.Slot, checks: list[sources.Check], trigger: str, executor: str, model: Model | None
) -> tuple[Opened, str]:
    pulses, now = pulse.take(store), store.now().isoformat(timespec="seconds")
    gaps = (
        Evidence(check.name, "gap", text, "review check")
        for check in checks
        for text in (*check.gaps, *check.confirmed)
    )
    changes = (each for check in checks for each in check.changes)
    evidence, made = dict(enumerate([*gaps, *standing.gather(store, pulses), *changes], 1)), package.Package("", [], "")
    if executor != RULES:
        from worklore.review.answer import Answer

        size = 4 * store.config.limits.review_tokens - len(framed("", Answer).encode())
        made = package.build(store, slot, checks, pulses, evidence, min(size, model.room(Answer)) if model else size)
    window = f"{sources.checkpoint(store).get('at', 'the start')} to {now}"
    rows = [check.row for check in checks]
    review = reviews.Review(
        record.file_for(store, slot.name), rows, reviews.PENDING, str(slot), now, window, trigger, executor
    )
    alarms = [
        overview.line([each.name], each.alarm(store.today()), [each.causes[0].ref], ">")
        for each in pulses
        if each.escalated
    ]
    points = {check.name: check.point for check in checks}
    return Opened(
        review, evidence, made.shown, alarms, gates.headings(store.read(overview.FILE)), points, made.cut
    ), made.text


def _close(store: Store, opened: Opened, ask: "Callable[[], Answer] | None", reason: str = "") -> Result:
    review = opened.review
    try:
        record.check(store, opened, store)
        if ask:
            from worklore.review import answer

            given, reason = ask(), f"{review.executor} made the view. {opened.cut}".strip()
            view = answer.view(store, review.slot.split()[1], given, opened.evidence, opened.shown)
            changes = list(answer.proposals(given, opened.evidence, review.file))
        else:
            view, changes = rules.view(review.slot.split()[1], opened.evidence), []
        notes = record.complete(store, opened, view, changes, reason)
    except (WorkloreError, OSError) as error:
        reason = explain(error) if isinstance(error, OSError) else str(error)
        reason = reason if reason[0].isupper() else f"The answer was refused: {reason}"
        record.fail(store, opened, reason)
        return Result("failed", f"{reason} {overview.FILE} was not changed.", slot=review.slot, record=review.file)
    return Result("completed", reason, slot=review.slot, record=review.file, notes=tuple(notes))
