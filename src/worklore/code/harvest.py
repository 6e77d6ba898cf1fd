"""Bringing a project's code index and its map wholly up to date."""

import os
import sqlite3
from contextlib import suppress

from worklore import disk
from worklore.code import central, documents, index
from worklore.code.locations import Locations
from worklore.index import database
from worklore.index.vectors import Progress
from worklore.store import Store
from worklore.store.folders import Place
from worklore.text import digest


def harvest(store: Store, place: Place, progress: Progress | None = None) -> index.Harvest:
    def work(db: sqlite3.Connection) -> index.Harvest:
        done = index.refresh(store, place, db, progress)
        _central(store, place, db)
        return done

    for file in store.cache.glob("code-*.json"):
        if not os.path.isdir(disk.read_json(file).get("root", "")):  # a worktree that was removed
            database.discard(file.with_suffix(".db"))
            database.discard(file.with_suffix(".docs.db"))
            for ending in (".txt", ".json"):
                file.with_suffix(ending).unlink(missing_ok=True)
    done = index.using(store, place, work, fresh=False)
    documents.update(store, place, progress, fresh=False)
    return done


def code_map(store: Store, place: Place, size: int) -> list[str]:
    return central.fitted(index.using(store, place, lambda db: _central(store, place, db)), size)


def _central(store: Store, place: Place, db: sqlite3.Connection) -> list[central.Central]:
    """Worked out again only when a file has changed. The brief reads the first few."""
    state, where = digest(*db.execute("SELECT key, stamp FROM sources")), Locations.of(store, place)
    kept = disk.read_json(where.map)
    if kept.get("state") == state and where.glance.exists():
        return [central.Central(*row) for row in kept["files"]]
    files = central.central(db, place.root.name)
    with suppress(OSError):
        disk.write_json(where.map, {"root": str(place.root), "state": state, "files": [(p, s[:99]) for p, s in files]})
        disk.replace(where.glance, "".join(f"{path}: {', '.join(names[:3])}\n" for path, names in files[:12]).encode())
    return [central.Central(path, names[:99]) for path, names in files]
