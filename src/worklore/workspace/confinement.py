"""An agent that works in a private project's folder writes only to that project."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from worklore import access
from worklore.notes import files, working
from worklore.recall.viewer import Viewer
from worklore.store import Store
from worklore.tasks.register import Register


class Aim(NamedTuple):
    """What a write names."""

    project: str | None = None  # empty is the global memory
    ids: tuple[str, ...] = ()  # of entries or of work
    task: str | None = None


def check(viewer: Viewer, aims: Iterable[Aim]) -> None:
    if viewer.folder and (private := access.private_at(viewer.store, viewer.folder)):
        access.check_kept_inside(viewer.store, private, (home for aim in aims for home in _homes(viewer.store, aim)))


def _homes(store: Store, aim: Aim) -> Iterator[str | None]:
    if aim.project is not None:
        yield aim.project
    for id in aim.ids:
        if entry := files.find(store, id):
            yield entry.project
        else:
            yield from (item.project for item in working.read(store) if item.id == id)
    if task := aim.task and Register.of(store).look_up(aim.task):
        yield task.project
