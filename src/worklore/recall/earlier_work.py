"""How work stands, as it may be told: the episodes of `pulse/work.py`, after the policy."""

import os
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from worklore import access
from worklore.pulse import shared_plans, work
from worklore.recall.policy import Policy, Purpose
from worklore.recall.viewer import Viewer
from worklore.talks import archive
from worklore.talks.archive import Archive
from worklore.talks.episodes.episode import Episode
from worklore.talks.record import Conversation

if TYPE_CHECKING:
    from worklore.pulse.status import Pulse


def latest(viewer: Viewer, projects: Iterable[str | None], *, in_a_hook: bool = False) -> list[Episode]:
    """Newest first within each project. Whoever may not read conversations gets the plans that were shared."""
    store = viewer.store
    found: list[Episode] = []
    for project in projects:
        if not viewer.hears_talks:
            found += shared_plans.of_project(store, project)
        elif in_a_hook:
            found += work.quietly(store, project, in_a_hook=True)
        else:
            found += work.of_project(store, project)
    return Policy(viewer, Purpose.BRIEF).episodes(found)


def for_a_view(viewer: Viewer, project: str | None, *, in_a_hook: bool = False) -> list[Episode]:
    """Newest first. A view appears whatever state the archive is in, which `doctor` reports."""
    return Policy(viewer, Purpose.BRIEF).episodes(work.quietly(viewer.store, project, in_a_hook=in_a_hook))


def with_work(viewer: Viewer, pulses: "list[Pulse]") -> "list[Pulse]":
    """With what each project was last worked on. Conversations stay on their machine, so the board is without."""
    return [pulse._replace(lately=next(iter(for_a_view(viewer, pulse.name)), None)) for pulse in pulses]


def of_conversations(viewer: Viewer, talks: Archive, wanted: Sequence[Conversation], purpose: Purpose) -> list[Episode]:
    """Of any age and project. Newest first."""
    return Policy(viewer, purpose).episodes(work.of_conversations(viewer.store, talks, wanted))


def files_to_name(viewer: Viewer, episode: Episode) -> tuple[str, ...]:
    """Of those that it changed, not one that is outside its project, excluded, secret or of a private project inside."""
    from worklore.code.files import PathFilter

    place = viewer.place(episode.project) if episode.project else None
    if place is None:
        return ()
    sieve = PathFilter(place.root, access.exclusions(viewer.store, place.project))
    return tuple(path for path in episode.files if not (os.path.isabs(path) or sieve.reason(path)))


def to_resume(viewer: Viewer, id: str) -> list[Episode]:
    """Of a conversation that is stored here, or else its plan that another machine has shared."""
    store = viewer.store
    found = []
    if archive.exists(store):
        with archive.opened(store) as talks:
            if talk := talks.conversation(id):
                found = work.of_conversations(store, talks, [talk])
    if not found:
        shared = (each for project in viewer.projects(None) for each in shared_plans.of_project(store, project))
        found = [each for each in shared if each.talk == f"talk:{id}"]
    return Policy(viewer, Purpose.BRIEF).episodes(found)
