"""The one path that every trigger takes: read on from the saved position, store, extract."""

from collections.abc import Iterable
from datetime import timedelta
from typing import NamedTuple

from worklore import clock, disk, health, hosts
from worklore.capture.report import Report
from worklore.capture.stages import extract
from worklore.errors import WorkloreError, explain
from worklore.hosts.base import Reading, Transcript, Turn
from worklore.notes import purged
from worklore.notes import search as notes_search
from worklore.secrets import redact
from worklore.store import Store
from worklore.talks import archive
from worklore.talks import search as talks_search
from worklore.talks.archive import Archive
from worklore.text import clean, clip, one_line

LONGEST_TURN = 400_000


class Source(NamedTuple):
    transcript: Transcript
    project: str | None
    for_model: bool = True
    reading: Reading | None = None  # what was said, if no host's reader has to be asked


def capture(
    store: Store,
    sources: Iterable[Source],
    *,
    settled: bool = True,
    backlog: bool = False,
    again: bool = False,
    report: Report | None = None,
) -> Report:
    """Take in transcripts, each for its project.

    Unless `settled`, a last prompt may still be being answered. `backlog` also extracts what waits from earlier runs,
    and `again` gives the model the turns that were stored while there was none.
    """
    report = report or Report()
    try:
        with archive.opened(store) as talks:
            stored = {s.transcript.conversation: s.for_model for s in sources if _store(store, talks, s, report)}
            with disk.locked(store.data / "extract.lock", patience=900):
                wanted = {**dict.fromkeys(talks.backlog() if backlog else (), True), **stored}
                extract(store, talks, wanted, report, settled, again)
            if days := store.config.limits.keep_talk_days:
                talks.expire((store.now() - timedelta(days=days)).date().isoformat())
    except (WorkloreError, OSError) as error:
        report.errors.append(explain(error) if isinstance(error, OSError) else str(error))
    if report.errors or not (report.waiting and health.read(store.data, "capture").error):
        health.record(store.data, "capture", report.errors[0] if report.errors else None)
    if report.turns or store.config.limits.keep_talk_days:
        notes_search.update(store)
        talks_search.update(store)
    return report


def _store(store: Store, talks: Archive, source: Source, report: Report) -> bool:
    transcript, project = source[:2]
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
        reading = source.reading or hosts.reader(transcript.host).read(transcript, talks.position(transcript))
    except (WorkloreError, OSError) as error:
        report.errors.append(explain(error) if isinstance(error, OSError) else str(error))
        return False
    report.turns += talks.add(transcript, project, reading, prepare)
    report.skipped += reading.skipped
    return True
