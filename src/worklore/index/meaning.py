"""Which documents of an index are closest in meaning to a text. This needs the model, so a hook asks `lending`."""

import sqlite3
from typing import Any, NamedTuple

from worklore.index.documents import Scope
from worklore.index.vectors import Embedder

KEPT = 300
# Of the documents, the share that must have a vector. Those without one rank low, so with fewer, words alone do better.
COVERED = 0.9


class Neighbour(NamedTuple):
    id: int
    thread: int
    cosine: float


class Vectors(NamedTuple):
    """Those of one index within a scope."""

    places: list[tuple[int, int]]  # the id and thread of each row
    matrix: Any


def is_covered(db: sqlite3.Connection, scope: Scope, with_more: int = 0) -> bool:
    """Whether enough of a scope has vectors, or would have `with_more`."""
    where, values = scope.where()
    counts = "SELECT count(documents.sum), count(vectors.sum) FROM documents LEFT JOIN vectors USING (sum)"
    wanted, made = db.execute(f"{counts} WHERE {where}", values).fetchone()
    return bool(made + with_more >= COVERED * wanted)


def load(db: sqlite3.Connection, model: Embedder, scope: Scope) -> Vectors:
    """None at all while the scope is not covered."""
    if not is_covered(db, scope):
        return Vectors([], model.matrix([]))
    where, values = scope.where()
    rows = db.execute(f"SELECT id, thread, vector FROM documents JOIN vectors USING (sum) WHERE {where}", values)
    found = rows.fetchall()
    return Vectors([(id, thread) for id, thread, _ in found], model.matrix([vector for _, _, vector in found]))


def nearest(vectors: Vectors, vector: Any) -> list[Neighbour]:
    """Closest first."""
    if not vectors.places:
        return []
    cosines = vectors.matrix @ vector
    found = []
    for at in (-cosines).argsort()[:KEPT]:
        id, thread = vectors.places[at]
        found.append(Neighbour(id, thread, round(float(cosines[at]), 4)))
    return found
