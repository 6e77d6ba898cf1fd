"""Handing work from one context to another: after a compaction, on "continue", and for `resume`."""

from pathlib import Path
from typing import NamedTuple

from worklore import access, clock
from worklore.agent import frame
from worklore.errors import WorkloreError
from worklore.parts import Status, Step
from worklore.pulse import work
from worklore.recall.pack import Offer, cost, pack
from worklore.recall.viewer import Viewer
from worklore.talks import archive, handovers, steps
from worklore.talks.plans import Course
from worklore.talks.record import split_ref
from worklore.talks.standing import Standing

SIZE = 6000  # bytes
SAME_SPELL = 3  # days within which an unfinished plan goes before a newer conversation
SHORTEST_STEP = 70  # bytes to which steps are cut before any is left out


class Handover(NamedTuple):
    """One conversation's work, or if it is unclear which is meant, only the `others`."""

    standing: Standing | None
    others: list[Standing]

    def __str__(self) -> str:
        if self.standing:
            return text(self.standing, SIZE, others=self.others)
        if not self.others:
            return "There is no conversation to resume here. `worklore talks` lists those that are stored."
        opening = frame.opening("Several conversations were left unfinished")
        closing = "Ask which is meant. memo_brief with `resume`, or `worklore resume REF`, gives the whole of one."
        return "\n".join([opening, *map(_in_a_line, self.others), closing])


def find(viewer: Viewer, project: str | None, ref: str | None) -> Handover:
    """For `resume`: the conversation that is named, or the one that is most likely meant."""
    if not viewer.hears_talks:
        raise WorkloreError("Conversations are not shared with this token. The brief has the unfinished plans.")
    if ref:
        return Handover(_named(viewer, split_ref(ref.strip("[] "))[0]), [])
    projects = [viewer.check(project)] if project else [*viewer.projects(None), None]
    standings = [
        each for name in projects for each in work.of_project(viewer.store, name) if _may_have(viewer, name, each)
    ]
    return choose(sorted(standings, key=lambda each: each.last, reverse=True), viewer.here and viewer.here.root)


def _may_have(viewer: Viewer, project: str | None, standing: Standing) -> bool:
    """A conversation with no project can be about a private one."""
    return viewer.sees(project or access.private_named_in(viewer.store, repr(standing)))


def _named(viewer: Viewer, id: str) -> Standing:
    store = viewer.store
    if archive.exists(store):
        with archive.opened(store) as talks:
            talk = talks.conversation(id)
            if talk and viewer.sees(talk.project):
                latest = [each for each in work.of_project(store, talk.project) if each.ref == talk.ref]
                if latest and latest[0].course:
                    standing = latest[0]
                else:
                    handed = handovers.read(store.data).get(talk.ref)
                    standing = work.including([], talk, work.parts_of(talks, talk), handed)[-1]
                if _may_have(viewer, talk.project, standing):
                    return standing
    for project in viewer.projects(None):
        for each in work.of_project(store, project):
            if each.ref == f"talk:{id}":
                return each
    raise WorkloreError(f"There is no conversation talk:{id}. `worklore talks` lists their refs.")


def choose(standings: list[Standing], folder: Path | None, words: str = "") -> Handover:
    """Of standings, newest first. This worktree's come first, and a prompt's own `words` can name one."""
    standings = [each for each in standings if each.course or each.exchanges]
    if folder:
        here = [each for each in standings if each.folder in ("", str(folder))]
    else:
        here = standings
    standings = here or standings
    if not standings:
        return Handover(None, [])
    unfinished = [each for each in standings if each.open_course]
    if named := _by_words(unfinished or standings, words):
        return Handover(named, [])
    since = clock.later(standings[0].day, -SAME_SPELL) if clock.parse(standings[0].day) else ""
    current = [each for each in unfinished if each.day >= since]
    if len(current) > 1:
        return Handover(None, current[:8])
    chosen = current[0] if current else standings[0]
    others = [each for each in standings if each is not chosen and (each.open_course or each.last > chosen.last)]
    return Handover(chosen, others[:3])


def _by_words(standings: list[Standing], words: str) -> Standing | None:
    asked = steps.about(words) - steps.about(
        "continue resume carry pick left off plan work yesterday last time please let"
    )
    shared = [len(asked & steps.about(f"{each.goal} {each.asked} {each.branch}")) for each in standings]
    best = max(shared, default=0)
    if best and shared.count(best) == 1:
        return standings[shared.index(best)]
    return None


def _in_a_line(standing: Standing) -> str:
    course = standing.open_course
    progress = f" ({course.progress})" if course else ""
    branch = f", branch {frame.inert(standing.branch, 60)}" if standing.branch else ""
    about = frame.inert(f"- {standing.day} {standing.host}{branch} [{standing.ref}]")
    return f"{about}: {frame.inert(standing.goal, 140)}{progress}"


def text(standing: Standing, size: int, *, is_own: bool = False, others: list[Standing] | None = None) -> str:
    """At most `size` bytes. The remaining steps and what was ruled out come before all else."""
    where = ", ".join(filter(None, (standing.day, standing.host, standing.branch and f"branch {standing.branch}")))
    if is_own:
        title = "Where this conversation stood"
    else:
        title = f"Where {standing.ref} stopped, {frame.inert(where, 120)}"
    head = [frame.opening(title), f"Goal: {frame.inert(standing.goal)}"]
    limits = [f"- {frame.inert(each)}" for each in reversed(standing.ruled_out)]
    ruled_out = _section("The user ruled out or chose, latest first:", limits, size // 4)
    rest = [*_facts(standing, is_own), *(f"Also there: {_in_a_line(each)[2:]}" for each in others or ())]
    room = size - sum(map(cost, [*head, *ruled_out]))
    plan = _plan(standing.open_course, room - min(sum(map(cost, rest)), size // 8)) if standing.open_course else []
    room -= sum(map(cost, plan))
    facts = [offer.text for offer in pack((Offer(None, line) for line in rest), room).taken]
    return "\n".join([*head, *plan, *ruled_out, *facts])


def _section(heading: str, lines: list[str], size: int) -> list[str]:
    taken = pack((Offer(None, line, heading) for line in lines), size).taken
    if not taken:
        return []
    return [heading, *(offer.text for offer in taken)]


def _plan(course: Course, size: int) -> list[str]:
    """Long steps lose their ends, until all fit. Only then are the last left out."""
    left = [(number, step) for number, step in enumerate(course.steps, 1) if step in course.left]
    heading = f"Plan [{frame.inert(course.ref)}]: {course.progress}. Left:"
    more = f"… and {len(left)} more steps; memo_show {frame.inert(course.ref)} has the whole plan."
    room = size - cost(heading) - cost(more)
    for width in (steps.LONGEST_STEP, 350, 250, 180, 130, 100, SHORTEST_STEP):
        packed = pack((Offer(None, _step(number, step, width)) for number, step in left), room, gaps=False)
        if not packed.left:
            break
    lines = [heading, *(offer.text for offer in packed.taken)]
    if packed.left:
        lines.append(f"… and {len(packed.left)} more steps; memo_show {frame.inert(course.ref)} has the whole plan.")
    return lines


def _step(number: int, step: Step, width: int) -> str:
    begun = "(begun) " if step.status is Status.DOING else ""
    label = step.id if step.id.isdecimal() else number
    return f"{label}. {begun}{frame.inert(step.text, width)}"


def _facts(standing: Standing, is_own: bool) -> list[str]:
    """What else a successor needs, the most pressing first."""
    course = standing.course
    last = standing.exchanges[-1] if standing.exchanges else None
    failure = standing.failure
    side = [step.text for step in course.side if step.status in (Status.TODO, Status.DOING)] if course else []
    done = []
    if course and not is_own:
        done = [step.text[:80] for step in course.steps if step.status is Status.DONE]
    facts = {
        "The agent's own to-dos": frame.inert("; ".join(side), 600),
        "Asked of the user, and not answered": standing.question,
        "Last failing command": f"{failure.command} → {failure.error} [{failure.ref}]" if failure else "",
        "Latest request": last.asked if last and last.asked != standing.goal else "",
        "The agent last said": f"{last.outcome} [{last.ref}]" if last and last.outcome and not is_own else "",
        "Left open": standing.left_open,
        "Files changed": _listed(standing.files, 20),
        "Done": frame.inert("; ".join(done), 900),
    }
    return [f"{label}: {frame.inert(value)}" for label, value in facts.items() if value]


def _listed(names: tuple[str, ...], most: int) -> str:
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more
