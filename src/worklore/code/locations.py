"""Where what we know of one folder's code is kept. Each worktree has its own."""

from pathlib import Path
from typing import NamedTuple

from worklore.store import Store
from worklore.store.folders import Place
from worklore.text import digest

Gone = dict[str, tuple[str, str]]  # by name: the day on which it was missed, and its file


class Locations(NamedTuple):
    database: Path
    map: Path
    glance: Path  # the map's first lines, for the brief
    gone: Path  # the files and symbols that the project once had

    @property
    def documents(self) -> Path:
        return self.database.with_suffix(".docs.db")

    @classmethod
    def of(cls, store: Store, place: Place) -> "Locations":
        name = f"code-{digest(place.root)}"
        database = store.cache / f"{name}.db"
        gone = store.data / "gone" / f"{digest(store.folders.path(place.project))}.json"
        return cls(database, database.with_suffix(".json"), database.with_suffix(".txt"), gone)


def glance(store: Store, place: Place, most: int) -> list[str]:
    """The most central files that still exist. A worktree that has no map yet borrows that of the project's folder."""
    for root in filter(None, (place.root, store.folders.path(place.project))):
        try:
            lines = Locations.of(store, place._replace(root=root)).glance.read_text("utf-8", "replace").splitlines()
        except OSError:
            continue
        return [line for line in lines if (place.root / line.rpartition(": ")[0]).exists()][:most]
    return []
