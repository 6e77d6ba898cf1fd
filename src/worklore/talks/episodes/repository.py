"""What a project's git log says of its episodes: work that was committed, merged or reverted outside any conversation."""

import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from worklore.common import clock
from worklore.common.parts import Status
from worklore.store import git
from worklore.talks.episodes import git_log, steps
from worklore.talks.episodes.episode import Episode, WorkCommit, WorkOutcome
from worklore.talks.episodes.git_log import LoggedCommit, Stretch
from worklore.talks.episodes.later_work import DAYS, is_alike

COMMITS_AN_EPISODE = 100  # that are read at most
GRACE = 3 * 86400  # seconds after an episode, in which a commit of its files is taken for its own
_UNFINISHED = r"(?i)^\W*(?:wip|draft|fixup|checkpoint)\b"
_TRUNKS = ("main", "master", "trunk", "develop")


def settled(episodes: Sequence[Episode], folder: Path | None) -> list[Episode]:
    """In the same order."""
    changing = [each for each in episodes if each.files or each.commits or each.plan]
    if not (folder and changing):
        return list(episodes)
    evidence = _Evidence(folder, changing)
    return [evidence.settle(each) for each in episodes] if evidence.commits else list(episodes)


def _seconds(time: str) -> float:
    moment = clock.parse(time)
    return moment.timestamp() if moment else 0


class _Evidence:
    def __init__(self, folder: Path, episodes: Sequence[Episode]) -> None:
        """The commits of the time of some episodes, and soon after."""
        since = _seconds(min(each.first for each in episodes))
        until = max(_seconds(each.last) for each in episodes) + 86400 * DAYS
        stretch = Stretch(int(since), round(until), COMMITS_AN_EPISODE * len(episodes))
        self._folder = folder
        self._log = git_log.covering(folder, stretch)
        self.commits = self._log.within(stretch)

    def settle(self, episode: Episode) -> Episode:
        if episode.outcome is WorkOutcome.DROPPED:
            return episode
        own = self._commits_of(episode)
        if own and all(commit.id in self._log.reverted for commit in own):
            return episode.settled(WorkOutcome.DROPPED, "it was reverted")
        if own:
            named = {commit.subject[:60]: commit.id[:7] for commit in own}
            made = [each._replace(id=named.get(each.subject[:60], each.id)) for each in episode.commits]
            episode = episode._replace(commits=tuple(made or (WorkCommit(commit.id[:7], "") for commit in own)))
        by_hand = [commit for commit in own if commit.time > _seconds(episode.last)]
        plan = episode.open_plan
        has_steps_to_begin = plan and plan.is_counted and any(step.status is Status.TODO for step in plan.steps)
        if episode.outcome is not WorkOutcome.DONE and self._is_merged(episode):
            if has_steps_to_begin:
                return episode.settled(WorkOutcome.UNKNOWN)
            return episode.settled(WorkOutcome.DONE, f"{episode.branch} was merged")
        if not by_hand or has_steps_to_begin:
            return episode
        latest = by_hand[-1]
        may_be_for_another_reason = episode.failure and steps.about(latest.subject).isdisjoint(
            steps.about(episode.subject)
        )
        if may_be_for_another_reason or re.search(_UNFINISHED, latest.subject):
            return episode.settled(WorkOutcome.UNKNOWN) if episode.is_open else episode
        return episode.settled(WorkOutcome.DONE, f"committed as {latest.id[:7]}")

    def _commits_of(self, episode: Episode) -> list[LoggedCommit]:
        """Those that it made; else the first to hold most of its files; else one that is named like its plan."""
        start = _seconds(episode.first)
        end = _seconds(episode.last)
        later = [commit for commit in self.commits if commit.time >= start and not commit.is_a_merge]
        if made := [commit for commit in later if commit.time <= end + 60 and _is_among(commit, episode.commits)]:
            return made
        waiting = set(episode.files)
        holding = []
        for commit in later:
            if end < commit.time <= end + GRACE and waiting & commit.files and self._is_the_persons(commit):
                waiting -= commit.files
                holding.append(commit)
        if 2 * len(waiting) < len(episode.files) and not episode.commits:
            return holding
        is_a_plan = episode.outcome is not WorkOutcome.DONE and (episode.plan or episode.proposed)
        return [each for each in later if is_a_plan and each.time > end and is_alike(episode.subject, each.subject)][:1]

    def _is_the_persons(self, commit: LoggedCommit) -> bool:
        """That a colleague changed the same file says nothing of this work."""
        return not self._person or any(each and each in self._person for each in commit.author)

    @cached_property
    def _person(self) -> tuple[str, ...]:
        name, _, rest = (git.output(self._folder, "var", "GIT_AUTHOR_IDENT") or "").partition(" <")
        return (name, rest.partition(">")[0]) if name else ()

    def _is_merged(self, episode: Episode) -> bool:
        """A squash or a fast-forward names no branch, but has the files."""
        if not (episode.branch and episode.files) or episode.branch in _TRUNKS:
            return False
        names_it = rf"^Merge (?:branch '|pull request #\d+ from [^/\s]+/){re.escape(episode.branch)}(?:'| |$)(?! of )"
        later = (commit for commit in self.commits if commit.time > _seconds(episode.last))
        return any(re.match(names_it, commit.subject) for commit in later)


def _is_among(commit: LoggedCommit, made: Sequence[WorkCommit]) -> bool:
    return any(
        (each.id and commit.id.startswith(each.id)) or (each.subject and commit.subject[:60] == each.subject[:60])
        for each in made
    )
