"""What a log has said since one of its lines became an entry. Rules cannot tell whether that line still holds."""

from collections.abc import Iterable, Iterator
from functools import cache

from worklore import clock, days, debug
from worklore.entry import Entry
from worklore.errors import WorkloreError
from worklore.notes import files
from worklore.pulse.activity import tracker
from worklore.review import marked, settling, standing, worklogs
from worklore.review.sources import Evidence
from worklore.review.worklogs import LogLine
from worklore.store import Store
from worklore.store.purged import Purged
from worklore.text import one_line, plural


def added_to(store: Store, evidence: Iterable[Evidence]) -> Iterator[Evidence]:
    """Once its log has gone on, an open line is told as noted then, with the latest words that bear on it."""
    writers = (marked.WRITER, marked.BY_A_MODEL)
    logged = {entry.id: entry for entry in files.load(store).entries if entry.meta.get("by") in writers}

    @cache
    def lines_of(project: str, path: str) -> list[LogLine]:
        with debug.passed_over(WorkloreError, OSError):
            folder = tracker(store, project)
            if folder and worklogs.is_log(path, folder.in_git) and folder.names(lambda name: name == path):
                return worklogs.of_file(folder, path, store.today()) or []
        return []

    for each in evidence:
        entry = logged.get(each.ref) if each.type in ("blocked", "question", "next") else None
        if entry and entry.project and entry.date:
            lines = lines_of(entry.project, entry.meta.get("from", "").rpartition(":")[0])
            if later := [line for line in lines if line.day > entry.date]:
                text = each.text.removesuffix(standing.age_in(each.text))
                yield each._replace(text=f"{text} ({_as_noted(store, entry, entry.date, later)})")
                continue
        yield each


def _as_noted(store: Store, entry: Entry, day: str, later: list[LogLine]) -> str:
    noted = f"noted {plural(clock.days_between(day, store.today()), 'day')} ago, on {days.spoken(day)}"
    bearing = [line for line in later if line.text != entry.text and settling.bears_on(line.text, entry)]
    last = max(bearing, key=lambda line: line.day, default=None)
    if last is None or Purged.of(store).scrub(last.text) != last.text:
        return noted
    return f'{noted}; on {days.spoken(last.day)} the log says "{one_line(last.text, 200)}"'
