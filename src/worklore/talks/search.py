"""Finding a turn by what was said in and around it, by whom and when."""

import math
import re
import sqlite3
from collections.abc import Iterator
from pathlib import Path

from worklore import clock
from worklore.index import database, documents, vectors
from worklore.index.documents import Context, Document, Hit, Scope
from worklore.index.terms import STOP_WORDS, Query, terms
from worklore.store import Store
from worklore.talks import archive

PAGE = 100  # turns that are indexed together, so that a long conversation is not read again as it grows
NEIGHBOUR = 600  # characters of a neighbouring turn that count
WEIGHTS = (2.0, 4.0, 1.0, 0.4)  # the turn, its date in words, the turn before, the other neighbours
MEANING = (1.5, 0.6, 0.3)  # closeness in meaning of the turn, the one before and the one after
SPEAKER = 1.8  # for a turn by someone whom the question names
LENGTH = 0.15  # for each e-fold of length
QUESTION = 0.9  # for a turn that asks rather than tells


def index_path(store: Store) -> Path:
    return store.cache / "talks.db"


def refresh(store: Store, db: sqlite3.Connection) -> int:
    with archive.opened(store) as talks:
        conversations = talks.conversations()
    stamps = {
        f"{talk.id}:{first}": f"{talk.revision}:{talk.project}:{min(talk.turns, first + PAGE + 1)}"
        for talk in conversations.values()
        for first in range(1, talk.turns + 1, PAGE)
    }

    def load(key: str) -> Iterator[tuple[Document, Context]]:
        id, first = key.partition(":")[0], int(key.partition(":")[2])
        with archive.opened(store) as talks:
            turns = talks.between(id, first - 2, first + PAGE + 1)
        texts = {turn.number: turn.text for turn in turns}
        for turn in turns:
            if first <= turn.number < first + PAGE and turn.text:
                before = [texts.get(turn.number - step, "")[-NEIGHBOUR:] for step in (1, 2)]
                after = [texts.get(turn.number + step, "")[:NEIGHBOUR] for step in (1, 2)]
                document = Document(
                    turn.ref, turn.text, conversations[id].project, date=turn.time[:10], extra=turn.speaker
                )
                yield document, Context(clock.in_words(turn.time[:10]), before[0], " ".join([before[1], *after]))

    return documents.refresh(db, stamps, load)


def update(store: Store, progress: vectors.Progress | None = None) -> None:
    if archive.exists(store):
        documents.update(index_path(store), lambda db: refresh(store, db), progress)


def _less_speakers(db: sqlite3.Connection, query: Query, scope: Scope) -> Query:
    """The name of someone who does much of the talking finds the turns that address them, not their own."""
    counts, text = documents.extras(db, scope), query.text
    for speaker in counts.keys() - {"user", "assistant"}:
        if counts[speaker] * 4 >= sum(counts.values()) >= 20:
            text = re.sub(rf"(?i)\b{re.escape(speaker)}(?:['’]s)?\b", "", text)
    rest = Query.parse(text)
    return rest if set(rest.words) - STOP_WORDS else query


def search(store: Store, query: Query, scope: Scope, limit: int) -> list[Hit]:
    if not archive.exists(store):
        return []

    def work(db: sqlite3.Connection) -> dict[Document, float]:
        refresh(store, db)
        return documents.ranked(db, _less_speakers(db, query, scope), scope, WEIGHTS, limit * 3 + 200, MEANING)

    scores, asked = database.using(index_path(store), documents.SCHEMA, work), set(query.words)
    for turn in scores if query.words else ():
        named = turn.extra not in ("user", "assistant") and not asked.isdisjoint(terms(turn.extra).split())
        substance = 1 + LENGTH * math.log(min(max(len(turn.text), 20), 400) / 100)
        scores[turn] *= (SPEAKER if named else 1) * substance * (QUESTION if turn.text.endswith("?") else 1)
    return [
        Hit(turn.ref, "talks", turn.project, None, None, query.excerpt(turn.text, 400), turn.date, turn.extra)
        for turn in documents.best(scores, query, limit)
    ]
