"""Which of some entries a new one may repeat or contradict."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from worklore.entry import Entry
from worklore.index import documents
from worklore.index.wording import wording
from worklore.notes import search
from worklore.notes.relations import relation
from worklore.store import Store

CANDIDATES, LISTED = 12, 4
# Two things to do, or done, never contradict.
STATES = ("fact", "decision", "preference", "rule", "metric", "recurring")
_ORDER = ("conflict", "duplicate", "similar")


class Neighbours:
    def __init__(self, store: Store, entries: Iterable[Entry] = ()) -> None:
        self._store = store
        self._entries: dict[str, Entry] = {}
        self._holders: dict[str, list[str]] = defaultdict(list)
        for entry in entries:
            self.add(entry)

    def add(self, entry: Entry) -> None:
        self._entries[entry.id] = entry
        for word in wording(entry.text).about:
            self._holders[word].append(entry.id)

    def of(self, new: Entry) -> list[tuple[Entry, str]]:
        """The closest few with their relations, conflicts first."""
        words, scores = wording(new.text).about, Counter[str]()
        for word in sorted(words):
            for id in (holders := self._holders.get(word, []))[-200:]:
                scores[id] += 1000 // (2 + len(holders))
        recent = list(self._entries.values())[-3000:] if documents.has_meaning() else []
        cosines = documents.closeness(search.index_path(self._store), new.text, {e.id: e.text for e in recent})
        closest = sorted(cosines, key=lambda id: -cosines[id])[:LISTED]
        common = frozenset(word for word in words if len(self._holders.get(word, ())) > 2 + len(self._entries) // 100)
        found = []
        for id in dict.fromkeys([*(id for id, _ in scores.most_common(CANDIDATES)), *closest]):
            old = self._entries[id]
            if id != new.id and (how := relation(old.text, new.text, cosines.get(id), common)):
                found.append((old, how if _comparable(old, new, how) else "similar"))
        return sorted(found, key=lambda pair: _ORDER.index(pair[1]))[:LISTED]


def _comparable(old: Entry, new: Entry, how: str) -> bool:
    """A project may differ from what is global, and one agent's entry from another's."""
    if old.project != new.project or old.meta.get("for") != new.meta.get("for"):
        return how == "duplicate" and old.project is None and "for" not in old.meta
    return (old.kind in STATES and new.kind in STATES) or (how == "duplicate" and old.kind == new.kind != "progress")
