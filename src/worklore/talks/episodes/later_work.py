"""What later conversations make of an episode: they take its plan over, carry it out, or revert it."""

from collections import Counter
from collections.abc import Sequence
from datetime import timedelta
from itertools import chain, takewhile

from worklore.common import clock
from worklore.common.parts import Status
from worklore.common.text import essence
from worklore.talks.episodes import steps
from worklore.talks.episodes.episode import Episode, WorkOutcome

DAYS = 14  # within which work on the same files, or with the same words, is taken for a sequel
ALIKE = 0.6  # the share of the longer subject's words
FEWEST_WORDS = 3
SOON = timedelta(hours=2)


def settled(episodes: Sequence[Episode]) -> list[Episode]:
    """Newest first, each as it stands now."""
    later: list[Episode] = []
    reverting: list[Episode] = []
    repeats = Counter(each.ref for each in episodes)
    taking_over: list[Episode] = []  # those that may be the same work as an earlier one, however long after it
    for then in sorted(episodes, key=lambda each: (each.last, each.first), reverse=True):
        if any(_reverts(each, then) for each in reverting):
            episode = then.settled(WorkOutcome.DROPPED, "it was reverted")
        elif then.outcome in (WorkOutcome.OPEN, WorkOutcome.UNKNOWN):
            episode = _after(then, later, taking_over)
        else:
            episode = then
        later.append(episode)
        if episode.reverts:
            reverting.append(episode)
        if episode.plan or episode.proposed or repeats[episode.ref] > 1:
            taking_over.append(episode)
    return later


def _reverts(later: Episode, episode: Episode) -> bool:
    return any(commit.id and commit.id[:7] == id[:7] for commit in episode.commits for id in later.reverts)


def _after(episode: Episode, later: list[Episode], taking_over: list[Episode]) -> Episode:
    """Both lists are newest first."""
    last_day = clock.later(episode.day, DAYS) if clock.parse(episode.day) else ""
    near = takewhile(lambda each: each.day <= last_day, reversed(later))
    far = (each for each in reversed(taking_over) if each.day > last_day)
    for sequel in chain(near, far):
        if _is_the_same_work(episode, sequel):
            return _handed_to(episode, sequel)
        if sequel.day <= last_day and episode.folder in ("", sequel.folder):
            episode = _beside(episode, sequel)
        if episode.outcome is WorkOutcome.DONE:
            break
    return episode


def _is_the_same_work(episode: Episode, sequel: Episode) -> bool:
    """A fork of it, or a conversation that was given its plan."""
    if sequel.ref == episode.ref:
        return True
    if not (sequel.plan or sequel.proposed):
        return False
    if episode.plan and sequel.plan:
        is_the_same_list = [step.text for step in episode.plan.steps] == [step.text for step in sequel.plan.steps]
        if is_the_same_list or episode.plan.ref == sequel.plan.ref:
            return True
    return bool(episode.proposed) and essence(episode.proposed) == essence(sequel.subject)


def _handed_to(episode: Episode, sequel: Episode) -> Episode:
    """Work that is still open stands with the conversation that had it last."""
    if sequel.outcome in (WorkOutcome.DONE, WorkOutcome.DROPPED):
        return episode.settled(sequel.outcome, f"in {sequel.talk}")._replace(plan=None)
    return episode.settled(WorkOutcome.UNKNOWN)._replace(plan=None)


def _beside(episode: Episode, sequel: Episode) -> Episode:
    """After later work in the same folder, which was not given this one's plan."""
    plan = episode.open_plan
    if plan and plan.is_counted:
        said = [sequel.last_word.text] if sequel.last_word else []
        ticked = sequel.plan.steps if sequel.plan else ()
        matcher = steps.Matcher(plan.steps)
        done = [at for text in said for at in steps.reported(text, plan.steps, matcher, by_number=False)]
        done += (at for step in ticked if step.status is Status.DONE and (at := matcher.same_as(step.text)) is not None)
        if done or sequel.talk == episode.talk or sequel.outcome is not WorkOutcome.DONE:
            return episode.ticking(done)
        titles = [sequel.subject, *(commit.subject for commit in sequel.commits)]
        if sequel.files and any(is_alike(plan.goal, title) for title in titles):
            return episode.settled(WorkOutcome.DONE, f"in {sequel.talk}")
        is_about_it = len(steps.about(plan.goal) & steps.about(sequel.request)) >= FEWEST_WORDS
        return episode.settled(WorkOutcome.UNKNOWN) if sequel.files and is_about_it else episode
    if sequel.talk == episode.talk:
        return episode
    if (
        sequel.outcome is WorkOutcome.DONE
        and sequel.files
        and is_alike(episode.proposed or episode.subject, sequel.subject)
    ):
        return episode.settled(WorkOutcome.DONE, f"in {sequel.talk}")
    is_read_together = episode.is_digested and sequel.is_digested  # so a model would have said so
    if episode.outcome is not WorkOutcome.UNKNOWN and not is_read_together and _may_have_done_it(episode, sequel):
        return episode.settled(WorkOutcome.UNKNOWN)
    return episode


def _may_have_done_it(episode: Episode, sequel: Episode) -> bool:
    """Whoever is cut off in the middle of work, and starts again soon after, mostly goes on with it."""
    stopped = clock.parse(episode.last)
    started = clock.parse(sequel.first)
    is_next = stopped and started and timedelta() <= started - stopped <= SOON
    has_a_next_step = episode.plan and episode.plan.next
    return bool((is_next and not has_a_next_step) or (sequel.files and _is_related(episode, sequel)))


def _is_related(episode: Episode, sequel: Episode) -> bool:
    if not set(episode.files).isdisjoint(sequel.files):
        return True
    shared = steps.about(f"{episode.subject} {episode.left}") & steps.about(f"{sequel.subject} {sequel.request}")
    return len(shared) >= FEWEST_WORDS


def is_alike(subject: str, other: str) -> bool:
    words = steps.about(subject)
    others = steps.about(other)
    shared = len(words & others)
    return shared >= FEWEST_WORDS and shared >= ALIKE * max(len(words), len(others))
