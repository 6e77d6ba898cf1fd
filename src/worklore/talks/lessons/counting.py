"""Counting a project's lessons after each capture, so that no hook has to."""

from collections.abc import Sequence

from worklore.talks.archive import Archive
from worklore.talks.lessons import evidence, failures, retellings
from worklore.talks.lessons.lesson import Cause, Lesson, LessonEvidence
from worklore.talks.record import Conversation

READ_MEANWHILE = 3  # conversations


def counted(project: str, experiences: Sequence[LessonEvidence]) -> list[Lesson]:
    return [*failures.lessons(project, experiences), *retellings.lessons(project, experiences)]


def _shown_by(talks: Archive, talk: Conversation) -> LessonEvidence:
    """One that was copied from another machine says nothing about this one."""
    shown = evidence.of(talk, talks.parts(talk.id))
    if talks.transcripts.positions(talk.id):
        return shown
    return shown._replace(setbacks=[each for each in shown.setbacks if each.cause is not Cause.MACHINE])


def recount(talks: Archive) -> None:
    for project in talks.lessons.to_count():
        revisions = talks.lessons.revisions(project)
        for batch in talks.in_batches(talks.lessons.unread(project)):
            talks.lessons.note_all({talk: _shown_by(talks, talk) for talk in batch})
        talks.lessons.put(project, counted(project, talks.lessons.experiences(project)), revisions)


def count_without_storing(talks: Archive, project: str) -> list[Lesson]:
    """Between a purge or a rewind and the next capture. It stores nothing."""
    changed = filter(None, map(talks.conversation, talks.lessons.unread(project)[:READ_MEANWHILE]))
    fresh = [_shown_by(talks, talk) for talk in changed]
    return counted(project, [*talks.lessons.experiences(project), *fresh])
