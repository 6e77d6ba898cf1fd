"""Bringing the indexes up to date."""

from collections import Counter
from typing import NamedTuple

from worklore.code import harvest as code
from worklore.code.index import NAMED, Harvest
from worklore.errors import WorkloreError
from worklore.index import entailment, vectors
from worklore.index.vectors import Progress
from worklore.notes import search as notes
from worklore.recall.viewer import Viewer
from worklore.talks import search as talks
from worklore.text import plural


class Harvested(NamedTuple):
    projects: list[Harvest]
    notes: list[str]

    def in_short(self) -> str:
        lines = []
        for harvest in self.projects:
            skipped = f"; {len(harvest.skipped):,} skipped (`worklore harvest` says why)" if harvest.skipped else ""
            lines.append(f"{plural(harvest.files, 'file')} indexed{skipped}.")
        return "\n".join([*lines, *self.notes])

    def __str__(self) -> str:
        lines = []
        for harvest in self.projects:
            lines.append(f"{harvest.project}: {plural(harvest.files, 'file')} indexed, {harvest.read:,} read just now.")
            for reason, count in Counter(harvest.skipped.values()).most_common():
                names = harvest.named().get(reason, [])
                listed = f": {', '.join(names)}" if names else ""
                if len(names) == NAMED:
                    listed += ", …"
                lines.append(f"  Skipped {count:,} ({reason}){listed}")
        return "\n".join([*lines, *self.notes]) or "Notes and conversations are indexed. No project has a folder here."


def harvest(viewer: Viewer, project: str | None, progress: Progress | None = None, fetch: bool = True) -> Harvested:
    """Bring every index up to date. With `fetch`, get the `semantic` extra's models first."""
    store = viewer.store
    done = Harvested([], [])
    if fetch:
        done.notes.extend(filter(None, (vectors.fetch(), entailment.fetch())))
    for place in filter(None, map(viewer.place, viewer.projects(project or (viewer.here and viewer.here.project)))):
        if place.root.is_dir():
            done.projects.append(code.harvest(store, place, progress))
        elif project:
            raise WorkloreError(f"{place.root} is missing. Run `worklore project set {project} --path DIR`.")
        else:
            done.notes.append(f"{place.project}: {place.root} is missing. See `worklore doctor`.")
    notes.update(store, progress)
    talks.update(store, progress)
    return done
