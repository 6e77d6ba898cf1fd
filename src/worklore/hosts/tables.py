"""Transcripts that a host keeps in its own SQLite file, which we only read."""

from pathlib import Path
from typing import Any

from worklore.errors import WorkloreError


def has_tables(path: Path, *names: str) -> bool:
    with path.open("rb") as file:
        is_sqlite = file.read(16) == b"SQLite format 3\0"
    return is_sqlite and {*names} <= {name for (name,) in select(path, "SELECT name FROM sqlite_master")}


def select(path: Path, query: str, *values: object, patience: float = 5) -> list[Any]:
    import sqlite3
    from contextlib import closing

    try:
        with closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True, timeout=patience)) as db:
            return db.execute(query, values).fetchall()
    except sqlite3.Error as error:
        raise WorkloreError(
            f"{path} cannot be read: {error}. Try again, or upgrade worklore if the host is newer."
        ) from None
