"""Entries that were written after a plan and say otherwise, such as a new date or price. They are shown with it.

The reviews read these too, so one that is for a single agent is left out. The policy takes out more for its reader.
"""

import re
from collections.abc import Sequence

from worklore.clock import MONTHS
from worklore.entry import Entry
from worklore.store import Store
from worklore.talks.episodes import steps
from worklore.talks.episodes.episode import Course, Episode, Quote
from worklore.text import one_line

MOST = 3
_MONTH = rf"\b(?:{'|'.join(month.title() for month in MONTHS)})\b"
_DATE = rf"{_MONTH}|\d{{4}}-\d\d-\d\d"
_MONEY = r"[$€£¥]"


def marked(store: Store, project: str | None, episodes: list[Episode]) -> list[Episode]:
    if not (project in store.config.projects and any(each.open_course for each in episodes)):
        return episodes
    from worklore.notes import files  # a prompt hook mostly gets no further

    today = store.today()
    own = (each for each in files.load(store, [project or ""]).entries if each.project == project)
    entries = [each for each in own if each.holds(today) and each.kind != "progress" and "for" not in each.meta]
    return [
        each._replace(since=_since(store, each.open_course, entries)) if each.open_course else each for each in episodes
    ]


def _since(store: Store, course: Course, entries: Sequence[Entry]) -> tuple[Quote, ...]:
    texts = [course.goal, *(step.text for step in course.left)]
    recent = (each for each in entries if (each.date or "") >= course.made[:10])
    found = [
        each for each in recent if any(_overtakes(each, text) for text in texts) and _is_later(store, each, course.made)
    ]
    found.sort(key=lambda each: each.date or "", reverse=True)
    return tuple(Quote(each.id, one_line(each.text, 200)) for each in found[:MOST])


def _is_later(store: Store, entry: Entry, time: str) -> bool:
    """An entry has only a day. On the plan's own, the log has its time."""
    if entry.date != time[:10]:
        return True
    from worklore.notes import log

    record = next((each for each in log.read(store, entry.id, since=time[:10]) if each.id == entry.id), None)
    return record is None or (record.meta.get("said") or f"{record.date}T{record.time}")[:16] >= time[:16]


def _overtakes(entry: Entry, planned: str) -> bool:
    """It is about the same thing, and has another figure or is a decision on it."""
    shared = len(_matter(entry.text) & _matter(planned))
    has_another_figure = _figures(planned) and _figures(entry.text) - _figures(planned)
    if has_another_figure:
        is_of_one_kind = any(re.search(kind, entry.text) and re.search(kind, planned) for kind in (_DATE, _MONEY))
        return shared >= (1 if is_of_one_kind else 2)
    return entry.kind in ("decision", "blocker") and shared >= 2 and 2 * shared >= len(_matter(entry.text))


def _figures(text: str) -> frozenset[str]:
    return frozenset(re.findall(rf"\d+|{_MONTH}", text))


def _matter(text: str) -> frozenset[str]:
    return steps.about(re.sub(rf"\d+|{_MONTH}", " ", text))
