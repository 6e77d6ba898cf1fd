"""Taking in meetings. What is said becomes searchable; what is to be done becomes proposals, and nothing more."""

from collections import Counter
from collections.abc import Iterator, Mapping
from datetime import timedelta
from pathlib import Path
from typing import NamedTuple

from worklore import access, clock, health, state
from worklore.apply.proposals import propose_all
from worklore.capture import run
from worklore.capture.meeting_files import Meeting, Speech, of_fireflies
from worklore.capture.report import Report
from worklore.capture.rules import named_in
from worklore.change import Change
from worklore.errors import WorkloreError
from worklore.hosts.reading import Reading, Transcript
from worklore.index.vectors import Progress
from worklore.parts import Author, Message, Part
from worklore.store import Store
from worklore.text import one_line

HOST = "meeting"
FIRST_DAYS, OVERLAP_DAYS, PATIENCE_DAYS = 30, 3, 7  # a first run; for late uploads; for a late summary


class Synced(NamedTuple):
    """How far the sync with Fireflies has got."""

    since: str = ""
    meetings: Mapping[str, str | None] = {}  # by id: done, or waiting for its summary


def _joined(speeches: list[Speech]) -> Iterator[Speech]:
    """A speaker's sentences in a row are one turn."""
    turn = None
    for speech in speeches:
        if turn and turn.speaker == speech.speaker and len(turn.text) < 500:
            turn = turn._replace(text=f"{turn.text} {speech.text}")
            continue
        yield from [turn] if turn else ()
        turn = speech
    yield from [turn] if turn else ()


def take_in(store: Store, meeting: Meeting, project: str | None, report: Report, asked: bool) -> bool:
    """With no project given, a title that names exactly one decides. False if the inbox had no room for all its items."""
    named = [project] if project else named_in(meeting.title, store.config.projects)
    private = [name for name in named if not access.is_shared(store, name)]
    project = private[0] if private else named[0] if len(named) == 1 else None
    if project and not store.project(project).capture:
        report.notes.append(f"{project} has opted out of capture, so {meeting.title!r} was left out.")
        return True
    start, spoken = clock.parse(meeting.date, store.zone), list(_joined(meeting.speeches))
    transcript = Transcript(HOST, Path(HOST, meeting.id), meeting.id)
    turns: list[Part] = [
        Message(
            Author.GUEST,
            turn.text,
            f"{meeting.id}:{number}",
            (start + timedelta(seconds=turn.seconds or 0)).isoformat() if start else "",
            turn.speaker or "someone",
        )
        for number, turn in enumerate(spoken)
    ]
    source = f"meeting {one_line(meeting.title, 80)}, {(start or store.now()).date()}"
    changes = []
    for action in meeting.actions:
        before = [
            (n, turn)
            for n, turn in enumerate(spoken, 1)
            if turn.seconds is not None and action.seconds is not None and turn.seconds <= action.seconds + 1
        ]
        said = "".join(
            f"{turn.speaker} at {action.at} (talk:{transcript.conversation}#{n}): {turn.text}"
            for n, turn in before[-1:]
        )
        fields = {"title": action.text[:2000], "owner": action.speaker, "project": project or ""}
        quote = said or " at ".join(filter(None, (action.speaker, action.at)))
        changes.append(Change("task", meta=fields, by=HOST, source=source, quote=quote, confidence="medium"))
    outcomes = propose_all(store, changes, asked, meeting=True)
    report.proposals += sum(outcome.status == "pending" and not outcome.notes for outcome in outcomes)
    run.capture(store, [run.Source(transcript, project, reading=Reading(turns, {}, Counter()))], report=report)
    report.meetings += 1
    return all(outcome.status != "later" for outcome in outcomes)


def sync_fireflies(
    store: Store, project: str | None, since: str | None, dry_run: bool, asked: bool, progress: Progress | None = None
) -> Report:
    """A meeting's transcript is taken at once, and its action items when its summary is ready."""
    from worklore.services.fireflies import Fireflies, Withheld

    path, report, now = store.data / "fireflies.json", Report(), store.now()
    synced = state.load(path, Synced)
    stages = dict(synced.meetings)
    start = clock.parse(since or synced.since or (now - timedelta(days=FIRST_DAYS)).isoformat(), store.zone)
    if start is None:
        raise WorkloreError(f"{since!r} is not a date. Write it as YYYY-MM-DD.")
    with Fireflies() as service:
        try:
            rows, following = (
                sorted(service.meetings(start.isoformat(), now.isoformat()), key=lambda row: row.get("date") or 0),
                now - timedelta(days=OVERLAP_DAYS),
            )
            for number, row in enumerate(rows):
                held = clock.parse(row.get("date"), store.zone) or now
                status = (row.get("meeting_info") or {}).get("summary_status")
                stage = (
                    "done"
                    if status in ("processed", "failed", "skipped") or now - held > timedelta(days=PATIENCE_DAYS)
                    else "waiting"
                )
                following = min(following, held - timedelta(days=1)) if stage == "waiting" else following
                if stages.get(row["id"]) in ("done", stage):
                    continue
                title = one_line(str(row.get("title")), 80)
                try:
                    data = None if dry_run else service.meeting(row["id"])
                except Withheld as reason:
                    report.notes.append(
                        f"{title!r} was left out: {reason}. Import an export of it, or have it shared "
                        f"and run `worklore sync fireflies --since {held - timedelta(days=1):%Y-%m-%d}`."
                    )
                    data = None
                if dry_run:
                    report.notes.append(f"Would take in {title!r} of {held:%Y-%m-%d}.")
                elif data:
                    if not take_in(store, of_fireflies(data), project, report, asked):
                        report.notes.append("The inbox is full for now; a later run brings the other action items.")
                        following = min(following, held - timedelta(days=1))
                        break
                    if stage == "waiting":
                        report.notes.append(f"The summary of {title!r} is not ready; a later run takes it.")
                    stages[row["id"]] = stage
                    state.save(path, Synced(start.isoformat(), stages))
                if progress:
                    progress("Meetings", number + 1, len(rows))
            if not dry_run:
                listed = {row["id"]: stages.get(row["id"]) for row in rows}
                state.save(path, Synced(following.isoformat(), listed))
        except WorkloreError as error:
            report.errors.append(str(error))
    if not dry_run:
        health.record(store.data, "fireflies", report.errors[0] if report.errors else None)
    return report
