"""The one way to find what memory holds on a cue: some words, a file, a command or a failure.

Search, the brief and the hooks all ask here. What it returns has passed the policy. It changes nothing but, for a
command, the index.
"""

import sqlite3
import time
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple, overload

from worklore.common import debug, disk
from worklore.common.errors import WorkloreError
from worklore.index import database, documents, matching, meaning, vectors
from worklore.index.documents import Document, Scope
from worklore.index.matching import Candidate, Matches
from worklore.index.meaning import Neighbour
from worklore.recall import indexes, newer, query_intent, scoring
from worklore.recall.indexes import DOCUMENTS, NOTES, TALKS, SearchIndex
from worklore.recall.passage import Passage
from worklore.recall.policy import Policy, Purpose
from worklore.recall.query_intent import QueryIntent
from worklore.recall.viewer import Viewer

if TYPE_CHECKING:
    from worklore.recall.lessons import FailedCall
    from worklore.recall.tool_cue import MatchingNote, ToolCue
    from worklore.talks.lessons.lesson import Lesson, PastFailure

BY_MEANING = 30  # documents that are considered for their meaning alone
NO_WORD = 0.3  # the weight of what may be no word, if memory has never met it


class Cue(NamedTuple):
    text: str
    scope: Scope
    sources: tuple[str, ...] = (NOTES, TALKS, DOCUMENTS)
    most: int = 50  # of each index, before their neighbours are added
    is_prompt: bool = False  # it was not written as a query, so it may be about nothing
    by_meaning: bool = True
    purpose: Purpose = Purpose.SEARCH


class Retrieved(NamedTuple):
    intent: QueryIntent
    passages: list[Passage]  # best first
    weights: list[float]  # of the words; they add up to 1
    familiar: float  # the share of the cue that memory has heard of at all
    has_meaning: bool
    is_behind: bool  # an index needs a worker
    problems: list[str]  # what could not be searched
    rarities: list[float]  # of the words; 1 for one that a single passage holds


class _Found(NamedTuple):
    source: str
    matches: Matches
    neighbours: Sequence[Neighbour] = ()


@overload
def retrieve(viewer: Viewer, cue: Cue, deadline: float | None = None) -> Retrieved: ...
@overload
def retrieve(viewer: Viewer, cue: "ToolCue") -> "list[MatchingNote]": ...
@overload
def retrieve(viewer: Viewer, cue: "FailedCall") -> "Lesson | PastFailure | None": ...


def retrieve(viewer: Viewer, cue: "Cue | ToolCue | FailedCall", deadline: float | None = None) -> object:
    """With a `deadline`, by time.monotonic, it refreshes no index, loads no model and waits for nobody.

    Only words need one: every other cue comes from a hook, and is always answered so.
    """
    if isinstance(cue, Cue):
        return _by_words(viewer, cue, deadline)
    from worklore.recall import lessons, tool_cue

    if isinstance(cue, lessons.FailedCall):
        return lessons.of_a_failure(viewer, cue)
    return tool_cue.find(viewer, cue)


def _by_words(viewer: Viewer, cue: Cue, deadline: float | None) -> Retrieved:
    reading = _Reading(viewer, cue, deadline)
    found = reading.all()
    total = sum(each.matches.total for each in found)
    holders = [sum(each.matches.holders[at] for each in found) for at in range(len(reading.intent.words))]
    rarities = [
        matching.rarity(count, total) * (1 if count or not word.may_be_no_word else NO_WORD)
        for word, count in zip(reading.intent.words, holders, strict=True)
    ]
    weights = [rarity / sum(rarities) for rarity in rarities]
    has_meaning = any(each.neighbours for each in found)
    passages = _scored(Policy(viewer, cue.purpose), found, reading.intent, weights, has_meaning)
    familiar = sum(weight for weight, count in zip(weights, holders, strict=True) if count)
    return Retrieved(
        reading.intent,
        newer.first(passages),
        weights,
        familiar,
        has_meaning,
        reading.is_behind,
        reading.problems,
        [rarity / matching.rarity(1, max(total, 2)) for rarity in rarities],
    )


def _scored(
    policy: Policy, found: list[_Found], asked: QueryIntent, weights: list[float], has_meaning: bool
) -> list[Passage]:
    """Those that the policy does not hide, best first."""
    moments = sorted({_moment(candidate.document) for each in found for candidate in each.matches.candidates} - {""})
    newness = {moment: place / max(len(moments) - 1, 1) for place, moment in enumerate(moments)}
    passages = []
    for each in found:
        closeness = scoring.Closeness(each.neighbours)
        for candidate in each.matches.candidates:
            document = candidate.document
            if policy.hides(document):
                continue
            signals = scoring.signals(candidate, asked, weights, closeness, newness.get(_moment(document), 0.5))
            passages.append(
                Passage(
                    each.source,
                    document,
                    candidate.id,
                    scoring.score(signals, has_meaning) + scoring.precedence(document, signals),
                    signals,
                    held=frozenset(at for at, strength in enumerate(candidate.own) if strength >= 0.5),
                    around=frozenset(at for at, strength in enumerate(candidate.near) if strength >= 0.5),
                    cosine=signals.meaning if each.neighbours else None,
                    marks_of=policy.marks_of,
                )
            )
    return sorted(passages, key=lambda passage: -passage.score)


def _moment(document: Document) -> str:
    return document.time or document.date or ""


class _Reading:
    """One pass over the indexes."""

    def __init__(self, viewer: Viewer, cue: Cue, deadline: float | None) -> None:
        self._store = viewer.store
        self._cue = cue
        self._deadline = deadline
        if cue.scope.projects is None:
            self._projects = viewer.projects(None)
        else:
            self._projects = list(cue.scope.projects)
        self._indexes = list(indexes.indexes(viewer, cue.sources, self._projects))
        self.is_behind = False
        self.problems: list[str] = []
        self.intent = query_intent.read(cue.text, self._main_speakers(), is_prompt=cue.is_prompt)

    def all(self) -> list[_Found]:
        if not self.intent.words:
            return []
        if self._deadline is None:
            return [found for index in self._indexes for found in self._for_a_command(index)]
        paths = [index.path for index in self._indexes]
        near = meaning.in_memory.nearest(paths, self._cue.scope, self._cue.text) if self._cue.by_meaning else {}
        return [found for index in self._indexes for found in self._for_a_hook(index, near.get(index.path, []))]

    def _main_speakers(self) -> list[str]:
        """People who have a name, and do much of the talking."""
        for index in self._indexes:
            if index.source == TALKS and not self._cue.is_prompt:
                try:
                    read = index.as_it_is if self._deadline else index.up_to_date
                    counts = read(lambda db: documents.speakers(db, self._cue.scope))
                except (WorkloreError, sqlite3.Error):
                    return []  # the search itself says so
                named = counts.keys() - {"user", "assistant", "tool", "guest"}
                return [name for name in named if counts[name] * 4 >= sum(counts.values()) >= 20]
        return []

    def _match(self, db: sqlite3.Connection, neighbours: Sequence[Neighbour]) -> Matches:
        also = [each.id for each in neighbours[:BY_MEANING]]
        return matching.match(db, self.intent.words, self._cue.scope, self._cue.most, also)

    def _for_a_command(self, index: SearchIndex) -> list[_Found]:
        def work(db: sqlite3.Connection) -> _Found:
            neighbours = []
            model = self._model_for(index, db)
            if model:
                vectors.fill(db, model, documents.EMBEDDED_IN_A_QUERY, among=self._cue.scope.where())
            with database.reading(db):
                if model:
                    neighbours = meaning.nearest(meaning.load(db, model, self._cue.scope), model.embed(self._cue.text))
                return _Found(index.source, self._match(db, neighbours), neighbours)

        try:
            return [index.up_to_date(work)]
        except disk.Busy:
            self.problems.append(f"Another process is updating the index of {index.source}, so some may be missing.")
            return self._for_a_hook(index, [])
        except WorkloreError as error:
            if self._cue.sources == (index.source,):
                raise
            self.problems.append(f"The {index.source} were not searched. {error}")
            return []

    def _model_for(self, index: SearchIndex, db: sqlite3.Connection) -> vectors.Embedder | None:
        if not (self._cue.by_meaning and vectors.is_at_hand()):
            return None
        if not meaning.is_covered(db, self._cue.scope, with_more=documents.EMBEDDED_IN_A_QUERY):
            self.problems.append(f"The {index.source} were searched by words alone. `worklore harvest` adds meaning.")
            return None
        return vectors.embedder()

    def _for_a_hook(self, index: SearchIndex, neighbours: Sequence[Neighbour]) -> list[_Found]:
        """What has changed in a file since it was indexed is not quoted. Memory files are then read directly."""
        watched = indexes.memory_files(self._store, self._projects) if index.source == NOTES else set()

        def file_of(candidate: Candidate) -> str:
            return indexes.file_of(index.source, candidate.document)

        def work(db: sqlite3.Connection) -> tuple[list[_Found], set[str]]:
            if deadline := self._deadline:
                db.set_progress_handler(lambda: time.monotonic() > deadline, 20_000)
            matches = self._match(db, neighbours)
            outdated = index.outdated(db, watched | set(map(file_of, matches.candidates)))
            current = [each for each in matches.candidates if file_of(each) not in outdated]
            return [_Found(index.source, matches._replace(candidates=current), neighbours)], outdated

        try:
            found, outdated = index.as_it_is(work)
            self.is_behind |= bool(outdated)
        except sqlite3.Error as error:
            debug.note(f"the index of {index.source} was not read: {error}")
            found = []
            outdated = watched
            self.is_behind = True
        if changed := outdated & watched:
            found.append(_Found(NOTES, indexes.from_files(self._store, changed, lambda db: self._match(db, []))))
        return found
