"""Handing work from one context to another: after a compaction, on "continue", and for `resume`."""

from pathlib import Path
from typing import NamedTuple

from worklore.agent import frame
from worklore.common import clock
from worklore.common.errors import WorkloreError
from worklore.common.parts import Status, Step
from worklore.common.text import some_of
from worklore.recall import earlier_work
from worklore.recall.pack import Offer, cost, pack
from worklore.recall.policy import Policy, Purpose
from worklore.recall.viewer import Viewer
from worklore.talks.episodes import steps
from worklore.talks.episodes.episode import Episode, WorkOutcome, by_conversation, where_it_stands
from worklore.talks.record import split_ref

SIZE = 6000  # bytes
SAME_SPELL = 3  # days within which an unfinished plan goes before a newer conversation
SHORTEST_STEP = 70  # bytes to which steps are cut before any is left out


class Handover(NamedTuple):
    """One conversation's work, or if it is unclear which is meant, only the `others`."""

    episode: Episode | None
    others: list[Episode]
    policy: Policy | None = None  # which leaves out the lines that are marked as wrong

    def __str__(self) -> str:
        if self.policy and self.episode:
            return self.policy.lines(text(self.episode, SIZE, others=self.others), self.episode.project)
        if self.episode:
            return text(self.episode, SIZE, others=self.others)
        if not self.others:
            return "There is no conversation to resume here. `worklore talks` lists those that are stored."
        opening = frame.opening("Several conversations were left unfinished")
        closing = "Ask which is meant. memo_brief with `resume`, or `worklore resume REF`, gives the whole of one."
        return "\n".join([opening, *map(_in_a_line, self.others), closing])


def find(viewer: Viewer, project: str | None, ref: str | None) -> Handover:
    """For `resume`: the conversation that is named, or the one that is most likely meant."""
    if not viewer.hears_talks:
        raise WorkloreError("Conversations are not shared with this token. The brief has the unfinished plans.")
    policy = Policy(viewer, Purpose.BRIEF)
    if ref:
        id = split_ref(ref.strip("[] "))[0]
        if not (named := _current(earlier_work.to_resume(viewer, id))):
            raise WorkloreError(
                f"There is no conversation talk:{id} with work to resume. `worklore talks` lists their refs."
            )
        return Handover(named[0], [], policy)
    projects = [viewer.check(project)] if project else [*viewer.projects(None), None]
    return choose(earlier_work.latest(viewer, projects), viewer.here and viewer.here.root)._replace(policy=policy)


def _current(episodes: list[Episode]) -> list[Episode]:
    """Where each conversation stands, newest first."""
    return sorted(map(where_it_stands, by_conversation(episodes).values()), key=lambda each: each.last, reverse=True)


def choose(episodes: list[Episode], folder: Path | None, words: str = "") -> Handover:
    """This worktree's come first, and a prompt's own `words` can name one."""
    episodes = _current(episodes)
    if folder:
        episodes = [each for each in episodes if each.folder in ("", str(folder))] or episodes
    if not episodes:
        return Handover(None, [])
    unfinished = [each for each in episodes if each.open_plan]
    if named := _by_words(unfinished or episodes, words):
        return Handover(named, [])
    since = clock.later(episodes[0].day, -SAME_SPELL) if clock.parse(episodes[0].day) else ""
    current = [each for each in unfinished if each.day >= since]
    if len(current) > 1:
        return Handover(None, current[:8])
    chosen = current[0] if current else episodes[0]
    others = [each for each in episodes if each is not chosen and (each.open_plan or each.last > chosen.last)]
    return Handover(chosen, others[:3])


def _by_words(episodes: list[Episode], words: str) -> Episode | None:
    asked = steps.about(words) - steps.about(
        "continue resume carry pick left off plan work yesterday last time please let"
    )
    shared = [len(asked & steps.about(f"{each.subject} {each.goal} {each.request} {each.branch}")) for each in episodes]
    best = max(shared, default=0)
    if best and shared.count(best) == 1:
        return episodes[shared.index(best)]
    return None


def _in_a_line(episode: Episode) -> str:
    branch = f", branch {frame.escaped(episode.branch, 60)}" if episode.branch else ""
    about = frame.escaped(f"- {episode.day} {episode.host}{branch} [{episode.talk}]")
    return f"{about}: {frame.escaped(episode.in_short())}"


def text(episode: Episode, size: int, *, is_own: bool = False, others: list[Episode] | None = None) -> str:
    """At most `size` bytes. The remaining steps and what was ruled out come before all else."""
    where = ", ".join(filter(None, (episode.day, episode.host, episode.branch and f"branch {episode.branch}")))
    if is_own:
        title = "Where this conversation stood"
    else:
        title = f"Where {episode.talk} stopped, {frame.escaped(where, 120)}"
    head = [frame.opening(title), f"Goal: {frame.escaped(episode.goal)}"]
    if episode.verdict and not episode.open_plan:
        head.append(f"Outcome: {frame.escaped(episode.verdict)}")
    head += (
        f"Noted since the plan was made: {frame.escaped(each.text)} [{frame.escaped(each.ref)}]"
        for each in episode.since
    )
    limits = [f"- {frame.escaped(each)}" for each in reversed(episode.ruled_out)]
    ruled_out = _section("The user ruled out or chose, latest first:", limits, size // 4)
    rest = [*_facts(episode, is_own), *(f"Also there: {_in_a_line(each)[2:]}" for each in others or ())]
    room = size - sum(map(cost, [*head, *ruled_out]))
    plan = _plan(episode, room - min(sum(map(cost, rest)), size // 8))
    room -= sum(map(cost, plan))
    facts = [offer.text for offer in pack((Offer(None, line) for line in rest), room).taken]
    return "\n".join([*head, *plan, *ruled_out, *facts])


def _section(heading: str, lines: list[str], size: int) -> list[str]:
    taken = pack((Offer(None, line, heading) for line in lines), size).taken
    if not taken:
        return []
    return [heading, *(offer.text for offer in taken)]


def _plan(episode: Episode, size: int) -> list[str]:
    """Long steps lose their ends, until all fit. Only then are the last left out."""
    plan = episode.plan
    if not (plan and plan.left and episode.outcome in (WorkOutcome.OPEN, WorkOutcome.UNKNOWN)):
        return []
    left = [(number, step) for number, step in enumerate(plan.steps, 1) if step in plan.left]
    if episode.is_open and plan.next:
        heading = f"Plan [{frame.escaped(plan.ref)}]: {plan.progress}. Left:"
    else:
        heading = f"Plan [{frame.escaped(plan.ref)}]. The record does not show which of these steps were done:"
    more = f"… and {len(left)} more steps; memo_show {frame.escaped(plan.ref)} has the whole plan."
    room = size - cost(heading) - cost(more)
    for width in (steps.LONGEST_STEP, 350, 250, 180, 130, 100, SHORTEST_STEP):
        packed = pack((Offer(None, _step(number, step, width)) for number, step in left), room, gaps=False)
        if not packed.left:
            break
    lines = [heading, *(offer.text for offer in packed.taken)]
    if packed.left:
        lines.append(f"… and {len(packed.left)} more steps; memo_show {frame.escaped(plan.ref)} has the whole plan.")
    return lines


def _step(number: int, step: Step, width: int) -> str:
    begun = "(begun) " if step.status is Status.DOING else ""
    label = step.id if step.id.isdecimal() else number
    return f"{label}. {begun}{frame.escaped(step.text, width)}"


def _facts(episode: Episode, is_own: bool) -> list[str]:
    """What else a successor needs, the most pressing first."""
    plan = episode.plan
    said = episode.last_word
    ending = f". Then the user: {episode.ending.text}" if episode.ending else ""
    failure = episode.failure
    side = [step.text for step in plan.side if step.status in (Status.TODO, Status.DOING)] if plan else []
    done = []
    if plan and plan.left and not is_own:
        done = [step.text[:80] for step in plan.steps if step.status is Status.DONE]
    is_read = episode.is_digested and not (plan and plan.is_counted)
    is_left_untold = is_read or not (plan or failure or episode.question)
    facts = {
        "The agent's own to-dos": frame.escaped("; ".join(side), 600),
        "Asked of the user, and not answered": episode.question,
        "Last failing command": f"{failure.command} → {failure.error} [{failure.ref}]" if failure else "",
        "Left": episode.left if is_left_untold else "",
        "Summary" if episode.is_digested else "The agent last said": f"{said.text} [{said.ref}]{ending}"
        if said and not is_own
        else "",
        "Commits": "; ".join(" ".join(filter(None, commit)) for commit in episode.commits[-5:]),
        "Files changed": some_of(episode.files, 20),
        "Done": frame.escaped("; ".join(done), 900),
    }
    return [f"{label}: {frame.escaped(value)}" for label, value in facts.items() if value]
