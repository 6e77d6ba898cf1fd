"""Where a project's work stands, by its latest conversations and by the plans that other machines have shared.

The brief, the handover, the pulse and the review all read this. It is worked out from the archive and kept in the
cache, so that a hook does not have to read whole conversations.
"""

from collections.abc import Sequence
from typing import NamedTuple

from worklore import __version__, debug, state
from worklore.errors import WorkloreError
from worklore.notes import working
from worklore.parts import Author, Status
from worklore.pulse import shared_plans
from worklore.store import Store
from worklore.talks import archive, handovers, manner, standing
from worklore.talks.archive import Archive
from worklore.talks.plans import Course, Follower
from worklore.talks.record import Conversation, Recorded
from worklore.talks.standing import Standing
from worklore.text import digest

CONVERSATIONS = 20
LAST_TURNS = 3000  # of one conversation


class Kept(NamedTuple):
    stamp: str = ""
    standings: tuple[Standing, ...] = ()


def forget(store: Store) -> None:
    """For when text has left the archive, and must leave the cache too."""
    for path in store.cache.glob("standing-*.json"):
        path.unlink(missing_ok=True)


def of_project(store: Store, project: str | None, *, in_a_hook: bool = False) -> list[Standing]:
    """Newest first. A plan stands with the conversation that last worked on it."""
    shared = shared_plans_of(store, project)
    if not archive.exists(store):
        return shared
    with archive.opened(store, patience=0.3 if in_a_hook else 120, may_upgrade=not in_a_hook) as talks:
        latest = [talk for talk in talks.latest(project, CONVERSATIONS) if talk.host != "meeting"]
        foreign = [each for each in shared if not _is_from(talks, each)]
        links = handovers.read(store.data)
        stamp = digest(__version__, latest, foreign, [links.get(talk.ref) for talk in latest])
        path = store.cache / f"standing-{digest(project)}.json"
        kept = state.load(path, Kept)
        if kept.stamp != stamp:
            kept = Kept(stamp, tuple(_worked_out(talks, latest, foreign, links)))
            with debug.passed_over(OSError):
                state.save(path, kept)
    return [_with_news(store, project, each, shared) for each in kept.standings]


def quietly(store: Store, project: str | None) -> list[Standing]:
    """For a view that must appear whatever state the archive is in. `doctor` reports that state."""
    try:
        return of_project(store, project, in_a_hook=True)
    except (WorkloreError, OSError):
        return []


def shared_plans_of(store: Store, project: str | None) -> list[Standing]:
    try:
        items = working.read(store)
    except WorkloreError:
        return []
    found = (shared_plans.from_item(item) for item in items if item.project == project)
    return sorted(filter(None, found), key=lambda each: each.last, reverse=True)


def _is_from(talks: Archive, shared: Standing) -> bool:
    """Whether a plan was made on this machine."""
    return shared.course is not None and talks.find(shared.course.ref) is not None


def parts_of(talks: Archive, talk: Conversation) -> list[Recorded]:
    """With the parts that a fork has in common with its origin."""
    own = talks.between(talk.id, talk.turns - LAST_TURNS, talk.turns)
    origin = talks.parts(talk.forked_from) if talk.forked_from else []
    return [*(each for each in origin if each.time <= (talk.first or "")), *own]


def _worked_out(
    talks: Archive, latest: list[Conversation], foreign: list[Standing], links: dict[str, str]
) -> list[Standing]:
    done = list(reversed(foreign))
    for talk in sorted(latest, key=lambda talk: talk.first or ""):
        done = including(done, talk, parts_of(talks, talk), links.get(talk.ref))
    return sorted(done, key=lambda each: each.last)[::-1]


def including(
    earlier: Sequence[Standing], talk: Conversation, parts: Sequence[Recorded], handed: str | None
) -> list[Standing]:
    """The standings after one more conversation, which comes last. It may take over a plan, or finish steps of any."""
    own = standing.of(talk, parts)
    source = _taken_over(earlier, talk, parts, handed)
    follower = Follower(source.course if source else None).follow(parts)
    own = own._replace(course=follower.course, finished=tuple(follower.finished))
    if source:
        limits = tuple(dict.fromkeys([*source.ruled_out, *own.ruled_out]))
        own = own._replace(ruled_out=limits, files=tuple(dict.fromkeys([*own.files, *source.files])))
    followed = {course.ref for course in (*own.finished, own.course, source and source.course) if course}
    others = (_after(each, own, parts, followed) for each in earlier)
    return [*(each for each in others if each.course or each.exchanges), own]


def _after(earlier: Standing, own: Standing, parts: Sequence[Recorded], followed: set[str]) -> Standing:
    if earlier.course and earlier.course.ref in followed:
        return earlier._replace(course=None)
    if not (earlier.open_course and _is_beside(earlier, own)):
        return earlier
    later = [each for each in parts if each.time > earlier.last]
    return earlier._replace(course=Follower(earlier.course, is_own=False).follow(later).course)


def before(store: Store, project: str | None, talk: Conversation) -> list[Standing]:
    """What a live conversation may have taken over. If it has, and is stored, the plan stands with it already."""
    found = quietly(store, project)
    inherited = [
        each._replace(ref="", exchanges=(), last="")
        for each in found
        if each.ref == talk.ref and each.course and not each.course.ref.startswith(f"{talk.ref}#")
    ]
    return [*(each for each in found if each.ref != talk.ref), *inherited]


def _is_beside(one: Standing, other: Standing) -> bool:
    """In the same worktree, as far as is known."""
    return not (one.folder and other.folder) or one.folder == other.folder


def _taken_over(
    earlier: Sequence[Standing], talk: Conversation, parts: Sequence[Recorded], handed: str | None
) -> Standing | None:
    """The one whose plan it was handed. Or it opens with "continue", and only one plan is open there."""
    unfinished = [each for each in earlier if each.open_course]
    if handed:
        return next((each for each in unfinished if each.course and each.course.ref == handed), None)
    opening = next((each.text for each in parts if each.is_by(Author.PERSON)), "")
    here = [each for each in unfinished if each.folder in ("", talk.folder) and each.last <= (talk.first or "9")]
    if len(here) == 1 and manner.asks_to_go_on(opening):
        return here[0]
    return None


def _with_news(store: Store, project: str | None, own: Standing, shared: list[Standing]) -> Standing:
    """What another machine has done on a plan of ours: some steps, or all, which leaves a line of progress."""
    course = own.open_course
    if course is None:
        return own
    theirs = next((each.course for each in shared if each.course and each.course.ref == course.ref), None)
    if theirs:
        finished = {step.text for step in theirs.steps if step.status is Status.DONE}
    elif _has_left_progress(store, project, course):
        finished = {step.text for step in course.left}
    else:
        return own
    done = {at: Status.DONE for at, step in enumerate(course.steps) if step.text in finished}
    return own._replace(course=course.marking(done, course.time))


def _has_left_progress(store: Store, project: str | None, course: Course) -> bool:
    with debug.passed_over(WorkloreError, OSError):
        if project:
            for name in store.project_files(project):
                lines = (store.read(name) or b"").decode("utf-8", "replace").split("\n")
                return any(f"from={course.ref} " in line and shared_plans.FINISHED in line for line in lines)
    return False
