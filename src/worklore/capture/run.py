"""The one path that every trigger takes: read on from the saved position, store, extract."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from worklore import clock, disk, health, hosts
from worklore.apply import apply
from worklore.capture import requests
from worklore.change import GLOBAL, Change, Outcome
from worklore.errors import WorkloreError, explain
from worklore.hosts.base import Transcript, Turn
from worklore.notes import log, purged
from worklore.secrets import redact
from worklore.store import Store
from worklore.talks import archive
from worklore.talks.archive import Archive, Conversation, Said
from worklore.text import clean, clip, one_line, plural

LONGEST_TURN = 400_000


@dataclass
class Report:
    turns: int = 0
    changes: int = 0
    model_calls: int = 0
    skipped: Counter[str] = field(default_factory=Counter)  # unknown records, by type
    notes: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)

    def count(self, outcomes: Iterable[Outcome]) -> None:
        for outcome in outcomes:
            self.changes += outcome.status not in ("duplicate", "refused", "unchanged")
            self.notes += outcome.notes if outcome.status == "refused" else ()

    def as_json(self) -> dict[str, Any]:
        return {**vars(self), "skipped": dict(self.skipped)}

    def __str__(self) -> str:
        counts = (
            plural(self.turns, "new turn"),
            plural(self.changes, "change"),
            plural(self.model_calls, "model call"),
        )
        unknown = ", ".join(f"{name} ({count})" for name, count in self.skipped.most_common(5))
        skipped = [f"Skipped {plural(self.skipped.total(), 'unknown record')}: {unknown}."] if unknown else []
        return "\n".join([", ".join(counts) + ".", *skipped, *dict.fromkeys(self.notes)])


def capture(store: Store, sources: Iterable[tuple[Transcript, str | None]], *, settled: bool = True) -> Report:
    """Take in transcripts, each for its project. Unless `settled`, the last prompt may still be being answered."""
    report = Report()
    try:
        with archive.opened(store) as talks:
            stored = [
                transcript for transcript, project in sources if _store(store, talks, transcript, project, report)
            ]
            with disk.locked(store.data / "extract.lock", patience=900):
                for id in dict.fromkeys(transcript.conversation for transcript in stored):
                    if talk := talks.conversation(id):
                        _extract(store, talks, talk, settled, report)
    except (WorkloreError, OSError) as error:
        report.errors.append(explain(error) if isinstance(error, OSError) else str(error))
    health.record(store.data, "capture", report.errors[0] if report.errors else None)
    return report


def _store(store: Store, talks: Archive, transcript: Transcript, project: str | None, report: Report) -> bool:
    if project and not store.project(project).capture:
        report.notes.append(f"{project} has opted out of capture; `worklore project set {project} --capture` opts in.")
        return False
    marks, now = purged.Purged.of(store), store.now()

    def prepare(turn: Turn, ref: str) -> Turn:
        text = purged.MASK if ref in marks.turns else marks.scrub(clip(redact(clean(turn.text)), LONGEST_TURN))
        written = turn.time.replace(".", "", 1).isdigit()
        time = clock.parse(float(turn.time) if written else turn.time, store.zone) or now
        speaker = one_line(redact(clean(turn.speaker)), 60) or turn.role
        return turn._replace(text=text, time=time.isoformat(timespec="seconds"), speaker=speaker)

    try:
        reading = hosts.reader(transcript.host).read(transcript, talks.position(transcript))
    except (WorkloreError, OSError) as error:
        report.errors.append(explain(error) if isinstance(error, OSError) else str(error))
        return False
    report.turns += talks.add(transcript, project, reading, prepare)
    report.skipped += reading.skipped
    return True


def _extract(store: Store, talks: Archive, talk: Conversation, settled: bool, report: Report) -> None:
    turns = talks.in_state(talk.id, archive.NEW)
    if not settled:  # the agent may yet call memo_store for the last prompt
        turns = turns[: max((at for at, turn in enumerate(turns) if turn.role == "user"), default=len(turns))]
    changes = [change for turn in turns for change in _asked_for(talk, turn)]
    if changes:
        # The log knows these turns even when our own positions were lost, so that a closed entry does not return.
        done = {record.meta.get("from") for record in log.read(store, f"talk:{talk.id}#")}
        report.count(apply(store, [c for c in changes if c.source not in done], person=False, each_alone=True))
    talks.mark(turns, archive.RULED)


def _asked_for(talk: Conversation, turn: Said) -> list[Change]:
    if turn.role != "user" or turn.stored:
        return []
    by = "capture" if talk.host == "plain" else talk.host
    return [
        Change(
            "add", text=text, project=talk.project or GLOBAL, by=by, source=turn.ref, quote=quote, date=turn.time[:10]
        )
        for text, quote in requests.requested(turn.text)
        if purged.MASK not in text
    ]
