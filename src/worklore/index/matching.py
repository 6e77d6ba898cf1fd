"""Where a query's words stand in one index: in a document, near it, in what it answers, and in its whole thread.

This only gathers the evidence. `recall.scoring` weighs it, across all indexes at once.
"""

import math
import sqlite3
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from worklore.index.documents import FIELDS, MAY_BE_FOREIGN, PREFIXES, Document, Scope, Trait
from worklore.index.query import quoted
from worklore.language import synonyms

MOST_HOLDERS = 800  # of one word, latest first. A commoner one says little, and is looked for in few older documents
SAMPLE = 200  # of its earliest holders
SYNONYM = 0.6  # how much a synonym counts for
HEAD = 5  # letters
LABEL = 0.6  # a word of the heading, kind or tags
DATE = 1.5  # a word of the date, if the query names one
FADE_BEFORE = 0.85  # with each passage between; the answer tends to follow the words that ask for it
FADE_AFTER = 0.6
REACH_BEFORE = 8
REACH_AFTER = 3
USUAL_THREAD = 250  # words
_HOLDERS = (
    "SELECT id, thread, thread_size, traits FROM words CROSS JOIN documents ON id = words.rowid WHERE words MATCH ?"
)
_LAST_ID = "SELECT max(id) FROM documents"


class Word(NamedTuple):
    text: str
    is_date: bool = False
    beginning: str = ""  # of its other forms, in a text that is not English
    may_be_no_word: bool = False  # a pair of Chinese characters, which may straddle two words


class Candidate(NamedTuple):
    """Each list has a value from 0 to 1 for each word of the query."""

    id: int
    thread: int
    size: int  # in words
    document: Document
    own: list[float]
    before: list[float]  # in the passage before it, and not in itself
    near: list[float]  # in it, or in the passages around it
    lead: list[float]  # in what it answers
    whole: list[float]  # how much its thread is about the word


class Matches(NamedTuple):
    total: int  # documents in scope
    holders: list[int]  # for each word
    candidates: list[Candidate]


def rarity(holders: int, total: int) -> float:
    """A small memory cannot tell which words are rare, so it is taken to be a little larger than it is."""
    return math.log(1 + (total + 100) / ((holders or 3) + 0.5))


class _Spread:
    """Where one word stands."""

    def __init__(self, db: sqlite3.Connection, word: Word, scope: Scope, total: int, *, narrows: bool) -> None:
        self._db = db
        self._narrows = narrows
        self._scope = scope
        self._total = total
        self._where, self._values = scope.where()
        self.strength: dict[int, float] = {}  # by document
        self.thread_of: dict[int, int] = {}
        self.asked: set[int] = set()  # the threads whose request, or what that answers, has the word
        self._thread_sizes: dict[int, int] = {}
        self._word = word
        self.holders = self._note("body", [word.text], 1.0)
        self._unread_before = min(self.strength) if len(self.strength) == MOST_HOLDERS else 0
        says_little = bool(self._unread_before)  # and each further look at so common a word takes long
        if not says_little:
            self._note("label", [word.text], LABEL)
        if word.is_date:
            self.holders += self._note("day", [word.text], DATE)
        self._note_synonyms(word.text)
        if not self.holders and len(word.beginning) > HEAD:
            self._note_head(word.beginning[:HEAD])
        only_entries = bool(scope.kind)  # and they answer no request
        if not (says_little or only_entries):
            self.asked.update(thread for _, thread, _, _ in self._rows("lead", [word.text]))
        self._ids = sorted(self.strength)
        self.whole = self._by_thread()

    def look_in(self, ids: Iterable[int]) -> None:
        """Of a common word only the latest holders were read, and other words have brought up these documents."""
        if older := [str(id) for id in ids if id < self._unread_before]:
            found = f"{_HOLDERS} AND words.rowid IN ({', '.join(older)})"
            self._keep(self._db.execute(found, (self._forms("body", [self._word.text]),)).fetchall(), 1.0)
            self._ids = sorted(self.strength)
            self.whole = self._by_thread()

    def _rows(self, column: str, words: Sequence[str]) -> list[tuple[int, int, int, int]]:
        rows = f"{_HOLDERS} AND {self._where} ORDER BY words.rowid DESC LIMIT {MOST_HOLDERS}"
        forms = self._forms(column, words)
        query = self._scope.narrowed(forms) if self._narrows else forms
        return self._db.execute(rows, (query, *self._values)).fetchall()

    def _forms(self, column: str, words: Sequence[str]) -> str:
        exact = f"{column}: ({' OR '.join(quoted(word, PREFIXES[column]) for word in words)})"
        if not (self._word.beginning and self._word.text in words):
            return exact
        return f'({exact} OR ({column}: "{PREFIXES[column]}{self._word.beginning}"* AND home: {MAY_BE_FOREIGN}))'

    def _note(self, column: str, words: Sequence[str], strength: float) -> int:
        rows = self._rows(column, words)
        self._keep(rows, strength)
        if len(rows) < MOST_HOLDERS:
            return len(rows)
        return len(rows) + self._holders_before(rows[-1][0], column, words)

    def _holders_before(self, id: int, column: str, words: Sequence[str]) -> int:
        """Counting them all takes long, so beyond a sample they are taken to follow each other as its later half does."""
        first = f"SELECT rowid FROM words WHERE words MATCH ? AND rowid < ? ORDER BY rowid LIMIT {SAMPLE}"
        query = self._scope.narrowed(self._forms(column, words))
        sample: list[int] = [each for (each,) in self._db.execute(first, (query, id))]
        if len(sample) < SAMPLE:
            return len(sample)
        later_half = sample[SAMPLE // 2 :]
        step = (later_half[-1] - later_half[0]) / (len(later_half) - 1)
        return min(SAMPLE + int((id - sample[-1]) / step), self._total - MOST_HOLDERS)

    def _note_synonyms(self, word: str) -> None:
        """A synonym that is commoner than the word counts for less again."""
        if others := synonyms.of(word):
            rows = self._rows("body", others)
            self.holders = self.holders or len(rows)
            self._keep(
                rows,
                SYNONYM * min(1, rarity(len(rows), self._total) / rarity(self.holders, self._total)),
            )

    def _note_head(self, head: str) -> None:
        """Of a long word that is not known, as a compound often is."""
        self._word = self._word._replace(beginning=head)
        self.holders = self._note("body", [self._word.text], SYNONYM)

    def _keep(self, rows: list[tuple[int, int, int, int]], strength: float) -> None:
        for id, thread, thread_size, traits in rows:
            if strength > self.strength.get(id, 0):
                self.strength[id] = strength
                self.thread_of[id] = thread
                self._thread_sizes[thread] = thread_size
                if id == thread and traits & Trait.PERSON:
                    self.asked.add(thread)

    def _by_thread(self) -> dict[int, float]:
        """BM25's saturation, with a thread as the document."""
        counts: dict[int, float] = {}
        for id, strength in self.strength.items():
            counts[self.thread_of[id]] = counts.get(self.thread_of[id], 0) + strength
        return {
            thread: count / (count + 0.6 + 0.6 * self._thread_sizes[thread] / USUAL_THREAD)
            for thread, count in counts.items()
        }

    def only_before(self, id: int, thread: int) -> float:
        if id == thread or id in self.strength:
            return 0.0
        return self.strength.get(id - 1, 0.0)

    def near(self, id: int, thread: int) -> float:
        if thread not in self.whole:
            return 0.0
        best = 0.0
        start = bisect_left(self._ids, max(id - REACH_BEFORE, thread))
        for other in self._ids[start : bisect_left(self._ids, id + REACH_AFTER + 1)]:
            if self.thread_of[other] == thread:
                fade = FADE_BEFORE ** (id - other) if other <= id else FADE_AFTER ** (other - id)
                best = max(best, self.strength[other] * fade)
        return best


def match(db: sqlite3.Connection, words: Sequence[Word], scope: Scope, most: int, also: Sequence[int] = ()) -> Matches:
    """The `most` documents that hold the words best, those around them, and those named by `also`."""
    total = _count(db, scope)
    if not total:
        return Matches(0, [0] * len(words), [])
    narrows = bool(scope.kind) or 2 * total < (
        db.execute(_LAST_ID).fetchone()[0] or 0
    )  # else it costs more than it saves
    spreads = [_Spread(db, word, scope, total, narrows=narrows) for word in words]
    seeds = _seeds(spreads, total, most)
    for spread in spreads:
        spread.look_in(seeds)
    ids = {*_around(db, seeds), *also}
    where, values = scope.where()
    found = f"FROM documents WHERE id IN ({', '.join(map(str, ids))}) AND {where} ORDER BY id"
    rows = db.execute(f"SELECT id, thread, size, {FIELDS} {found}", values).fetchall()
    threads = {thread for _, thread, *_ in rows}
    leads = {thread: [float(thread in spread.asked) for spread in spreads] for thread in threads}
    wholes = {thread: [spread.whole.get(thread, 0.0) for spread in spreads] for thread in threads}
    candidates = [
        Candidate(
            id,
            thread,
            size,
            Document(*fields),
            own=[spread.strength.get(id, 0.0) for spread in spreads],
            before=[spread.only_before(id, thread) for spread in spreads],
            near=[spread.near(id, thread) for spread in spreads],
            lead=leads[thread],
            whole=wholes[thread],
        )
        for id, thread, size, *fields in rows
    ]
    return Matches(total, [spread.holders for spread in spreads], candidates)


def _count(db: sqlite3.Connection, scope: Scope) -> int:
    where, values = Scope(scope.projects, past=True).where()
    return int(db.execute(f"SELECT count(*) FROM documents WHERE {where}", values).fetchone()[0])


def _seeds(spreads: list[_Spread], total: int, most: int) -> Mapping[int, int]:
    """The thread of each of the most promising documents, best first."""
    by_document: dict[int, float] = defaultdict(float)
    by_thread: dict[int, float] = defaultdict(float)
    threads: dict[int, int] = {}
    for spread in spreads:
        weight = rarity(spread.holders, total)
        threads |= spread.thread_of
        for id, strength in spread.strength.items():
            by_document[id] += weight * strength
        for thread, share in spread.whole.items():
            by_thread[thread] += weight * share
    best = sorted(by_document, key=lambda id: (by_document[id] + by_thread[threads[id]], id), reverse=True)
    return {id: threads[id] for id in best[:most]}


def _around(db: sqlite3.Connection, seeds: Mapping[int, int]) -> set[int]:
    """The seeds with their neighbours, and of the best threads the request, the conclusion and the reply to it."""
    ids = set(seeds)
    for id, thread in seeds.items():
        ids.add(thread)
        ids.update(range(max(id - 1, thread), id + 4))
    best_threads = list(dict.fromkeys(seeds.values()))[:6]
    for thread in best_threads:
        end = "SELECT min(id) FROM documents WHERE id > ?1 AND thread != ?1"
        following = db.execute(end, (thread,)).fetchone()[0] or db.execute(_LAST_ID).fetchone()[0]
        ids.update(range(max(following - 8, thread), following + 1))
    return ids


def given_up(db: sqlite3.Connection) -> list[Document]:
    """The entries that have been closed, replaced or forgotten."""
    gone = "past NOT NULL AND past IN ('closed', 'replaced', 'forgotten')"
    return [Document(*row) for row in db.execute(f"SELECT {FIELDS} FROM documents WHERE {gone}")]
