"""What is open, whether or not it has changed: decisions that wait, work that is due, blockers and risks."""

import re
from collections.abc import Iterable, Iterator

from worklore import access, clock, debug, health, inbox
from worklore.errors import WorkloreError
from worklore.notes import working
from worklore.notes.working import Work
from worklore.pulse import Pulse, shared_plans
from worklore.recall import earlier_work
from worklore.recall.veil import Veil
from worklore.recall.viewer import Viewer
from worklore.recall.waiting import as_they_are_now
from worklore.review.rules import STANDING
from worklore.review.sources import Evidence
from worklore.store import Store
from worklore.tasks.register import Register
from worklore.tasks.task import RANKS, Task
from worklore.text import digest, one_line

SOON = 3  # days


def gather(store: Store, pulses: list[Pulse]) -> Iterator[Evidence]:
    """The types are inbox, overdue, due, doing, next, todo, blocked and gap."""
    today = store.today()
    active = {pulse.name for pulse in pulses if pulse.is_active}
    veil = Veil(store)
    for item in as_they_are_now(store, inbox.waiting(store)[0]):
        private = [name for name in (*item.projects, veil.over_item(item)) if not access.is_shared(store, name)]
        own = re.escape(item.project)
        said = one_line(re.sub(rf"^(?:In {own}, |{own}: )", "", item.summary), 240)  # its line names the project
        if item.is_owners:
            said = f"A question of the type {item.type}"
        yield Evidence(next(iter([*private, *item.projects]), None), "inbox", said, item.id)
    for task in sorted(Register.of(store).tasks.values(), key=lambda task: task.urgency):
        if task.is_open and (task.project in active or task.project not in store.config.projects):
            yield _task(task, today)
    with debug.passed_over(WorkloreError):
        items = [item for item in working.read(store) if not item.is_finished and item.project in (None, *active)]
        yield from _in_the_middle_of(store, items)
    for pulse in (pulse for pulse in pulses if pulse.is_active):
        yield from (Evidence(pulse.name, "blocked", each.text, "pulse") for each in pulse.causes if each.type == "set")
        since = {cause.ref: cause.since for cause in pulse.causes}
        for entry in pulse.blockers:
            day = entry.date or since.get(entry.id)
            text = one_line(entry.text, 200)
            if day:
                text += f" (since {day})"
            yield Evidence(pulse.name, "blocked", text, entry.id)
        yield from (Evidence(pulse.name, "next", one_line(entry.text, 200), entry.id) for entry in pulse.actions)
    yield from (Evidence(None, "gap", text, "doctor") for text in failing(store))


def _in_the_middle_of(store: Store, items: list[Work]) -> Iterator[Evidence]:
    """A plan may have been committed since working memory was last written."""
    planning = {item.project for item in items if item.plan}
    episodes = (each for project in planning for each in earlier_work.for_a_view(Viewer(store), project))
    still_open = {shared_plans.id_of(each.open_course): each for each in episodes if each.open_course}
    for item in items:
        if item.id in still_open:
            yield Evidence(
                item.project, "doing", f"In the middle of {item}{still_open[item.id].overtaken}", "work list"
            )
        elif not shared_plans.from_item(item):
            yield Evidence(item.project, "doing", f"In the middle of {item}", "work list")


def failing(store: Store) -> list[str]:
    """Without the errors themselves, which can name a private project's folder."""
    names = {
        "capture": "Capture",
        "git": "The sync with git",
        "notion": "The sync with Notion",
        "fireflies": "The sync with Fireflies",
    }
    return [
        f"{name} is failing, so recent work may be missing"
        for job, name in names.items()
        if health.read(store.data, job).error
    ]


def _task(task: Task, today: str) -> Evidence:
    status = task.get("status")
    due = task.due or "9"
    if status in ("blocked", "needs-confirmation"):
        type = "blocked" if status == "blocked" else "inbox"
    elif due <= clock.later(today, SOON):
        type = "overdue" if due < today else "due"
    else:
        if status == "in-progress":
            type = "doing"
        elif RANKS.get(task.get("priority").lower(), 2) < 2:
            type = "next"
        else:
            type = "todo"
    text = one_line(str(task), 200)
    if due < today:
        text = f"Overdue: {text}"
    return Evidence(task.project, type, text, task.label)


def fingerprint(evidence: Iterable[Evidence]) -> str:
    """Changes when what is open does."""
    return digest([each for each in evidence if each.type in STANDING and each.type != "gap"], size=8)
