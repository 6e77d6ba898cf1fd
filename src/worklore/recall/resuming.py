"""The work that a context may take over."""

from collections.abc import Iterable

from worklore.pulse import shared_plans, work
from worklore.recall.policy import Policy, Purpose
from worklore.recall.viewer import Viewer
from worklore.talks import archive
from worklore.talks.episodes.episode import Episode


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


def of_conversation(viewer: Viewer, id: str) -> list[Episode]:
    """Of one that is stored here, or else its plan that another machine has shared."""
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
