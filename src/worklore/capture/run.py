"""The one path that every trigger takes: store what is new, draw on it, and bring the rest up to date."""

from collections.abc import Iterable
from datetime import timedelta

from worklore.apply import finishing, mask_earlier, purge
from worklore.capture import host_notes, plans, private_turns, storing
from worklore.capture.background_index import indexing_meanwhile
from worklore.capture.report import Report
from worklore.capture.stages import ExtractionOptions, extract
from worklore.capture.storing import Source
from worklore.common import debug, disk, health
from worklore.common.errors import WorkloreError, explain
from worklore.index.vectors import Progress
from worklore.notes import search as notes_search
from worklore.pulse import work
from worklore.store import Store
from worklore.talks import archive, sent
from worklore.talks import search as talks_search
from worklore.talks.archive import Archive
from worklore.talks.lessons import counting
from worklore.team import sync


def capture(
    store: Store,
    sources: Iterable[Source],
    *,
    settled: bool = True,
    backlog: bool = False,
    again: bool = False,
    calls_model: bool = True,
    report: Report | None = None,
    progress: Progress | None = None,
) -> Report:
    """Take in transcripts, each for its project.

    Unless `settled`, a last prompt may still be being answered. `backlog` also extracts what waits from earlier runs,
    and `again` gives the model the turns that were stored while there was none. Without `calls_model`, what is for
    the model waits for a later run.
    """
    report = report or Report()
    try:
        finishing.finish(store)
        purge.follow(store)
        report.follow(host_notes.take_in(store))
        with archive.opened(store) as talks:
            given = list(sources)
            private_turns.look_again(store, talks)
            read_again = storing.store_all(store, talks, list(storing.outdated(store, talks)), report, progress)
            stored = storing.store_all(store, talks, given, report, progress)
            mask_earlier(store)
            with indexing_meanwhile(store, len(stored)), disk.locked(store.data / "extract.lock", patience=900):
                extract(store, talks, stored, report, ExtractionOptions(settled, backlog, again, calls_model))
                _follow_the_work(store, talks, read_again | stored, report)
            _expire(store, talks)
    except (WorkloreError, OSError) as error:
        report.errors.append(explain(error))
    _note_health(store, report)
    _deliver(store, report)
    if report.parts or report.changes or store.config.limits.keep_talk_days:
        notes_search.update(store, progress)
        talks_search.update(store, progress)
    return report


def _follow_the_work(store: Store, talks: Archive, changed: Iterable[str], report: Report) -> None:
    """Episodes, lessons, and the plans in working memory."""
    work.store_missing_episodes(store, talks)
    counting.recount(talks)
    report.count(plans.update_workspace(store, talks, filter(None, map(talks.conversation, changed))))


def _expire(store: Store, talks: Archive) -> None:
    if days := store.config.limits.keep_talk_days:
        oldest = (store.now() - timedelta(days=days)).date().isoformat()
        sent.expire(store.data, oldest)
        if talks.expire(oldest):
            talks_search.erase_dropped(store)


def _deliver(store: Store, report: Report) -> None:
    """From a mirror to its server, which may send a purge back."""
    report.notes += sync.run(store.root)
    with debug.passed_over(WorkloreError, OSError):
        finishing.finish(store)


def _note_health(store: Store, report: Report) -> None:
    """A run that leaves turns waiting does not clear an earlier failure."""
    if report.errors:
        health.record(store.data, "capture", report.errors[0])
    elif not (report.waiting and health.read(store.data, "capture").error):
        health.record(store.data, "capture")
