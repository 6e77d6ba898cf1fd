"""Taking in a meeting. All becomes searchable, its actions become proposals, and its listed decisions and risks entries."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from worklore import access
from worklore.apply import minutes
from worklore.capture import run, storing
from worklore.capture.minutes import files, findings
from worklore.capture.minutes.findings import Finding
from worklore.capture.minutes.meeting import Kind, Meeting, Speech, clock_of, turns_of
from worklore.capture.placing import named_in
from worklore.capture.report import Report
from worklore.capture.storing import Source
from worklore.common import clock
from worklore.common.change import Add, ChangeTask
from worklore.common.errors import WorkloreError
from worklore.common.parts import Author, Message, Part
from worklore.common.text import digest, essence, one_line, plural
from worklore.hosts.base_reader import Reading, Transcript
from worklore.hosts.positions import Unread
from worklore.store import Store
from worklore.talks import archive
from worklore.talks import search as talks_search
from worklore.talks.record import Conversation

HOST = "meeting"


class MeetingOptions(NamedTuple):
    asked: bool  # a person wants it now, so the inbox takes all of its items
    is_whole: bool = True  # no summary is still to come
    is_file: bool = False  # so its id stands for all of its words


def import_path(
    store: Store, path: Path, project: str | None, day: str | None, lines_of: Callable[[Path], list[str]]
) -> Report:
    """A file, or every meeting in a folder and below. One that cannot be read does not stop the others."""
    report = Report()
    if not path.is_dir():
        _import_file(store, path, project, day, lines_of, report)
        return report
    if day:
        raise WorkloreError("--date is for one meeting. Name its file, not the folder.")
    found = [each for each in sorted(path.rglob("*")) if _is_meeting_file(each, path)]
    if not found:
        raise WorkloreError(f"{path} holds no file that ends in {', '.join(files.SUFFIXES)}. Name the file to import.")
    for each in found:
        try:
            _import_file(store, each, project, None, lines_of, report)
        except WorkloreError as error:
            report.errors.append(str(error))
    return report


def _is_meeting_file(path: Path, folder: Path) -> bool:
    is_hidden = any(part.startswith((".", "~$")) for part in path.relative_to(folder).parts)
    return path.suffix.lower() in files.SUFFIXES and path.is_file() and not is_hidden


def _import_file(
    store: Store,
    path: Path,
    project: str | None,
    day: str | None,
    lines_of: Callable[[Path], list[str]],
    report: Report,
) -> None:
    if path.suffix.lower() == ".docx":
        from worklore.capture.minutes import word

        lines_of = word.lines_of
    read = files.parse(lines_of(path), path, store.today())
    for meeting in read.meetings:
        if read.unclear_date and not (day or meeting.date):
            report.notes.append(f"In {path.name}, {read.unclear_date} could be either way round.")
        take_in(
            store, meeting._replace(date=day or meeting.date), project, report, MeetingOptions(asked=True, is_file=True)
        )


def take_in(store: Store, meeting: Meeting, project: str | None, report: Report, options: MeetingOptions) -> bool:
    """False if the inbox had no room for all of its items."""
    transcript = Transcript(HOST, Path(HOST, meeting.id), meeting.id)
    stored = _stored(store, transcript)
    project = _project_of(store, meeting, project or (stored and stored.project))
    if project and not store.project(project).capture:
        report.notes.append(f"{project} has opted out of capture, so {meeting.title!r} was left out.")
        return True
    if refusal := storing.refusal(store, transcript, project):
        report.notes.append(refusal)
        return True
    start = clock.parse(meeting.date, store.zone)
    turns = turns_of(meeting.speeches)
    day = start.astimezone(store.zone).date().isoformat() if start else None
    found = findings.of_meeting(meeting, turns, day, hears_speech=options.is_whole)
    source = f"meeting {one_line(meeting.title, 80)}"
    if day and day not in source:
        source += f", {day}"
    changes = [_change(result, transcript, source, project, day) for result in found]
    taken = minutes.take(
        store, minutes.TakeMinutes(transcript.conversation, project, changes, options.asked, source=source)
    )

    messages = [_message(meeting, number, turn, start) for number, turn in enumerate(turns)]
    if stored and options.is_file and stored.turns == len(messages):
        _redate(store, stored, start)
        messages = []
    run.capture(store, [Source(transcript, project, reading=Reading(messages, Unread.START, Counter()))], report=report)
    report.meetings += 1
    report.proposals += taken.proposed
    report.changes += taken.entries
    report.notes += taken.notes
    if day is None and not stored:
        report.notes.append(_undated(meeting, found))
    return taken.had_room


def _stored(store: Store, transcript: Transcript) -> Conversation | None:
    if not archive.exists(store):
        return None
    with archive.opened(store) as talks:
        return talks.conversation(transcript.conversation)


def _project_of(store: Store, meeting: Meeting, given: str | None) -> str | None:
    """With none given, a title that names exactly one decides, or any private one that it names."""
    if given in store.config.projects:
        return given
    named = named_in(meeting.title, store.config.projects)
    private = [name for name in named if not access.is_shared(store, name)]
    if private:
        return private[0]
    return named[0] if len(named) == 1 else None


def _message(meeting: Meeting, number: int, turn: Sequence[Speech], start: datetime | None) -> Part:
    first = turn[0]
    time = (start + timedelta(seconds=first.seconds or 0)).isoformat() if start else ""
    text = " ".join(speech.text for speech in turn)
    return Message(Author.GUEST, text, f"{meeting.id}:{number}", time, first.speaker or "someone")


def _redate(store: Store, stored: Conversation, start: datetime | None) -> None:
    day = start.astimezone(store.zone).date().isoformat() if start else None
    if day and stored.first and stored.first[:10] != day:
        with archive.opened(store) as talks:
            talks.shift(stored.id, clock.days_between(stored.first[:10], day))
        talks_search.update(store, None)


def _change(
    result: Finding, transcript: Transcript, source: str, project: str | None, day: str | None
) -> Add | ChangeTask:
    action = result.action
    said = result.evidence
    ref = f"talk:{transcript.conversation}#{said.turn}" if said.turn else ""
    where = said.speaker or "Listed"
    if said.seconds is not None:
        where += f" at {clock_of(said.seconds)}"
    origin = digest(transcript.conversation, result.kind, essence(said.text), action.owner, action.title.split()[:3])
    change = ChangeTask(by=HOST, source=source, origin=origin, confidence="medium")
    if result.kind is Kind.ACTION:
        fields = {"title": action.title[:2000], "owner": action.owner, "due": action.due, "project": project or ""}
        place = f"{where} ({ref})" if ref else where
        return replace(change, meta=fields, quote=f"{place}: {said.text}")
    doubt = None if project else "the meeting has no project"
    entry = Add(action.title, result.kind.value, project or "").signed_like(change)
    return replace(entry, doubt=doubt, source=ref or source, quote=f"{where}: {said.text}", date=day)


def _undated(meeting: Meeting, found: list[Finding]) -> str:
    without = sum(result.action.lacks_day for result in found)
    left = f", and {plural(without, 'proposal')} got no due date" if without else ""
    return (
        f"{meeting.title!r} gives no date, so it is filed under today{left}. "
        "Import it again with --date YYYY-MM-DD to correct that."
    )
