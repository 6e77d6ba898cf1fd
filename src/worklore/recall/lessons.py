"""A reader's lessons: the weightiest, and what is known of a call that failed."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from worklore import access
from worklore.common import debug
from worklore.common.entry import Entry
from worklore.common.errors import WorkloreError
from worklore.common.parts import ToolCall
from worklore.recall.passage import content, overlap
from worklore.recall.policy import Policy, Purpose
from worklore.recall.viewer import Viewer
from worklore.talks import archive, commands
from worklore.talks.archive import Archive
from worklore.talks.lessons import causes
from worklore.talks.lessons.lesson import Cause, Lesson, PastFailure

WORTH_A_LINE = 0.25  # the weight at which a lesson is told unasked
ELSEWHERE = 0.5  # of its worth, for a lesson about the machine from another project
SHARED_WORDS = 2  # of a saying, with an entry
SAYS_THE_SAME = 0.5  # the share of a saying's words that an entry holds


class FailedCall(NamedTuple):
    """The cue of a command that failed."""

    project: str
    call: ToolCall
    is_news: Callable[[str, str], bool]  # by a ref and a time; false for what the reader has seen happen


def _counted(viewer: Viewer, project: str | None) -> list[Lesson]:
    """All of a project, also those that have ended, and other projects' about this machine. Weightiest first."""
    store = viewer.store
    if not (project and viewer.hears_talks and viewer.sees(project) and archive.exists(store)):
        return []
    found: list[Lesson] = []
    with debug.passed_over(WorkloreError), archive.opened(store, patience=0.3, may_upgrade=False) as talks:
        found = _own(talks, project)
        others = [] if viewer.guest else [name for name in access.shared_projects(store) if name != project]
        for lesson in talks.lessons.about_the_machine(others):
            if all(set(lesson.keys).isdisjoint(each.keys) for each in found):
                found.append(lesson._replace(worth=lesson.worth * ELSEWHERE))
    today = store.today()
    return sorted(found, key=lambda lesson: -lesson.weight(today))


def _own(talks: Archive, project: str) -> list[Lesson]:
    stored = talks.lessons.of(project)
    if stored is not None or not talks.latest(project, 1):
        return stored or []
    from worklore.talks.lessons import counting

    return counting.count_without_storing(talks, project)


def _holding(viewer: Viewer, project: str | None, purpose: Purpose, wanted: Callable[[Lesson], bool]) -> list[Lesson]:
    found = (each for each in _counted(viewer, project) if not each.ended and wanted(each))
    return Policy(viewer, purpose).lessons(found)


def on_record(viewer: Viewer, project: str) -> list[Lesson]:
    """The project's own, for a person to look through."""
    own = (each for each in _counted(viewer, project) if each.project == project)
    return Policy(viewer, Purpose.SEARCH).lessons(own)


def ranked(viewer: Viewer, project: str | None) -> list[Lesson]:
    """Those that are worth telling before any work."""
    today = viewer.store.today()
    return _holding(viewer, project, Purpose.BRIEF, lambda lesson: lesson.weight(today) >= WORTH_A_LINE)


def for_a_subagent(viewer: Viewer, project: str | None, rules: Sequence[str]) -> list[Lesson]:
    """The failures that no rule states. What the person says is for the agent that they talk to."""
    failures = (lesson for lesson in ranked(viewer, project) if lesson.cause is not Cause.SAID)
    return [lesson for lesson in failures if not any(is_stated_by(lesson, rule) for rule in rules)]


def is_worded_by(lesson: Lesson, entry: Entry) -> bool:
    """Whether curating or a person made the entry of it, or the entry says the same."""
    was_raised = entry.meta.get("by") == "tidy" and any(entry.meta.get("from") == at.ref for at in lesson.occurrences)
    return was_raised or entry.text == lesson.statement or is_stated_by(lesson, entry.text)


def is_stated_by(lesson: Lesson, text: str) -> bool:
    """Whether an entry says the same."""
    if lesson.cause is not Cause.SAID:
        return bool(lesson.marks) and all(re.search(mark, text, re.IGNORECASE) for mark in lesson.marks)
    own, other = content(lesson.subject), content(text)
    return len(own & other) >= SHARED_WORDS and overlap(own, other) >= SAYS_THE_SAME


def of_a_failure(viewer: Viewer, cue: FailedCall) -> Lesson | PastFailure | None:
    """Its lesson, if that names a fix. Else the last time that it was fixed, or else any lesson."""
    project, call, is_news = cue
    found = causes.of(call)
    if not (found and viewer.hears_talks and viewer.sees(project) and archive.exists(viewer.store)):
        return None
    signature = commands.signature(call.error) if found.cause is not Cause.DENIED else []
    earlier: list[PastFailure] = []
    with debug.passed_over(WorkloreError), archive.opened(viewer.store, patience=0.3, may_upgrade=False) as talks:
        earlier = talks.lessons.setbacks(project, [found.key, *signature])
    is_keyed = found.cause not in (Cause.WORK, Cause.UNSAID)
    same = [
        each
        for each in earlier
        if (is_keyed and each.key == found.key) or (signature and commands.is_same(signature, list(each.signature)))
        if is_news(each.ref, each.time)
    ]
    if not (same or found.cause is Cause.MACHINE):
        return None
    keys = {found.key, *(each.key for each in same)}
    lessons = _holding(viewer, project, Purpose.REMINDER, lambda lesson: not keys.isdisjoint(lesson.keys))
    lesson = next((each for each in lessons if is_news(each.ref, each.occurrences[0].time)), None)
    if lesson and lesson.has_a_fix and len(lesson.days) > 1:
        return lesson
    return _last_fixed(Policy(viewer, Purpose.REMINDER).setbacks(same, project)) or lesson


def _last_fixed(setbacks: Sequence[PastFailure]) -> PastFailure | None:
    """One for which something was done goes before one that passed at a second try."""
    fixed = [
        (bool(fix.instead or fix.steps or fix.files), each.time, each)
        for each in setbacks
        if (fix := each.fix) and (fix.is_sure or not fix.instead)
    ]
    return max(fixed, key=lambda row: row[:2])[2] if fixed else None
