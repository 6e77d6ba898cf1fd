"""Which documents of an index are closest in meaning to a text. This needs the model, so a hook asks `lending`."""

import sqlite3
from typing import Any, NamedTuple

from worklore.index.documents import Scope
from worklore.index.vectors import Embedder

KEPT = 300


class Neighbour(NamedTuple):
    id: int
    thread: int
    cosine: float


class Vectors(NamedTuple):
    """Those of one index within a scope."""

    places: list[tuple[int, int]]  # the id and thread of each row
    matrix: Any


def load(db: sqlite3.Connection, model: Embedder, scope: Scope) -> Vectors:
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
