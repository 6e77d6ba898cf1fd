"""Keeping the workspace in step with the plans of conversations.

An unfinished plan is an item of working memory. A finished one leaves it, and leaves one line of progress.
"""

from collections.abc import Iterable

from worklore import clock, settings
from worklore.apply import gate
from worklore.apply.session import Session, transact
from worklore.change import Add, Change, Outcome
from worklore.errors import WorkloreError
from worklore.notes import log, working
from worklore.notes.working import Work
from worklore.pulse import shared_plans, work
from worklore.store import Store
from worklore.talks.archive import Archive, Consumer
from worklore.talks.plans import Course
from worklore.talks.record import Conversation
from worklore.talks.standing import Standing
from worklore.team import deliveries
from worklore.text import PURGED, one_line, plural

FRESH_DAYS = 14  # an older plan was given up, for all that we know
FEWEST_STEPS = 3  # of a list that the agent keeps for itself; a shorter one is not worth a commit


def keep(store: Store, talks: Archive, conversations: Iterable[Conversation]) -> list[Outcome]:
    """For the conversations that have parts which this consumer has not seen."""
    grown: dict[str, dict[str, int]] = {}  # by project: the ref of each, and its last part
    for talk in conversations:
        last = talks.last_id(talk.id)
        if last > talks.cursor(Consumer.PLANS, talk.id) and talk.project in store.config.projects and not talk.parent:
            grown.setdefault(talk.project or "", {})[talk.id] = last
    for project in _with_lapsed_plans(store):
        grown.setdefault(project, {})
    outcomes = []
    for project, reached in grown.items():
        outcomes += _keep_project(store, project, {f"talk:{id}" for id in reached})
        for id, last in reached.items():
            talks.move(Consumer.PLANS, id, last)
    return outcomes


def _oldest_day(store: Store) -> str:
    """A plan is kept no longer than the conversation that it quotes."""
    return clock.later(store.today(), -min(FRESH_DAYS, store.config.limits.keep_talk_days or FRESH_DAYS))


def _with_lapsed_plans(store: Store) -> list[str]:
    try:
        items = working.read(store)
    except WorkloreError:
        return []
    oldest = _oldest_day(store)
    lapsed = {item.project for item in items if (plan := shared_plans.from_item(item)) and plan.day < oldest}
    return [project for project in store.config.projects if project in lapsed]


def _keep_project(store: Store, project: str, grown: set[str]) -> list[Outcome]:
    standings = work.of_project(store, project)
    if settings.server_of(store.root):
        _deliver(store, project, [each for each in standings if each.ref in grown])
        return []
    progress = [change for each in standings for change in _progress(store, project, each)]
    try:
        items = working.read(store)
    except WorkloreError:
        return []  # it is damaged, which `doctor` reports; the plans stay in the archive
    if not progress and _in_step(store, project, items, standings, grown) == items:
        return []

    def change(session: Session) -> list[Outcome]:
        before = working.read(session.transaction)
        after = _in_step(store, project, before, standings, grown)
        if after != before:
            working.write(session.transaction, after)
        session.message = f"Follow the plans of {project}"
        return [gate.admit(session, each) for each in progress]

    return transact(store, change, person=False)


def _deliver(store: Store, project: str, grown: list[Standing]) -> None:
    """A mirror cannot know what the server has by now, so it says all that holds of these conversations."""
    with_plans = [each for each in grown if each.course or each.finished]
    if not with_plans:
        return
    refs = [each.ref for each in with_plans]
    ended = [shared_plans.id_of(course) for each in with_plans for course in _finished(each)]
    items = _in_step(store, project, [], with_plans, set(refs))
    plans = deliveries.Plans(project, refs, [item.stored for item in items], ended)
    deliveries.add_plans(
        store.root, plans, [change for each in with_plans for change in _progress(store, project, each)]
    )


def _is_worth_keeping(course: Course) -> bool:
    return course.is_agreed or len(course.steps) >= FEWEST_STEPS


def _in_step(store: Store, project: str, items: list[Work], standings: list[Standing], grown: set[str]) -> list[Work]:
    """Working memory as it should be. A plan that someone has closed by hand comes back only if its talk goes on."""
    oldest = _oldest_day(store)
    known = {each.ref for each in standings}
    current = {}
    for each in standings:
        if (course := each.open_course) and _is_worth_keeping(course) and each.day >= oldest:
            current[shared_plans.id_of(course)] = (each, shared_plans.to_item(each, course, project))
    ended = {shared_plans.id_of(course) for each in standings for course in _finished(each)}
    kept = []
    for item in items:
        shared = shared_plans.from_item(item) if item.project == project else None
        if shared and item.id in current:
            fresh = current.pop(item.id)[1]
            kept.append(shared_plans.refreshed(item, fresh))
        elif not shared or not (item.id in ended or shared.ref in known or shared.day < oldest):
            kept.append(item)
    return [*kept, *(item for each, item in current.values() if each.ref in grown)]


def _finished(standing: Standing) -> list[Course]:
    return [course for course in (*standing.finished, standing.course) if course and course.is_finished]


def _progress(store: Store, project: str, standing: Standing) -> Iterable[Change]:
    for course in _finished(standing):
        if not (course.done and _is_worth_keeping(course)) or PURGED in course.goal:
            continue
        is_logged = any(each.meta.get("from") == course.ref for each in log.read(store, f"from={course.ref} "))
        if not is_logged:
            text = f"{shared_plans.FINISHED}: {one_line(course.goal, 160)} ({plural(course.done, 'step')})"
            quote = one_line(course.steps[-1].text, 200)
            day = course.time[:10]
            yield Add(text, "progress", project, by=standing.host, source=course.ref, quote=quote, date=day)
