"""The server's side of a delivery. It comes from another machine, so it is taken on its token's word and no further."""

import re
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from dataclasses import replace

from worklore.apply import apply, receipts
from worklore.apply.working_memory import KeepPlans
from worklore.capture import writing
from worklore.common import disk, state
from worklore.common.change import (
    Add,
    Change,
    ChangeTask,
    Close,
    Confirm,
    Edit,
    Forget,
    Outcome,
    from_stored,
    target_of,
)
from worklore.common.entry import Entry
from worklore.common.errors import ChangedMeanwhile, Unavailable, UsageError, WorkloreError, explain
from worklore.common.json_output import map_strings
from worklore.common.text import digest
from worklore.notes import files, working
from worklore.notes.working import Work
from worklore.pulse import shared_plans
from worklore.recall.viewer import Viewer
from worklore.services.team import NOT_NOW
from worklore.store.git import GitError
from worklore.store.secret_filter import SecretFilter
from worklore.tasks.task import FIELDS, Task
from worklore.team.deliveries import Acknowledgement, Delivery, new_id
from worklore.workspace.caller import Caller

ALREADY = "This had arrived already."
_PASSING = (Unavailable, ChangedMeanwhile, GitError, disk.Busy, state.Damaged, OSError)  # no fault of the request's
_MARKS = ("tags", "priority", "topic", "expires", "summary", "for")


def once(caller: Caller, id: str, call: Callable[[], str]) -> str:
    """Run a tool, unless this was done for the same id: the first answer may have been lost on its way."""
    if not id:
        return call()
    answers = [ALREADY]

    def act() -> list[Outcome]:
        answers.append(call())
        return []

    try:
        receipts.once(caller.viewer().store, _key(caller, id), act, lambda outcomes: {})
    except _PASSING as error:
        raise Unavailable(f"{NOT_NOW} {explain(error)}") from None
    return answers[-1]


def receive(caller: Caller, delivery: Delivery) -> Acknowledgement:
    viewer = caller.viewer()
    out_of_bounds: dict[str, str] = {}
    places: list[str] = []  # of the changes that go to the gate

    def act() -> list[Outcome]:
        changes = {}
        for place, row in enumerate(delivery.changes):
            try:
                change = _following_renames(viewer, from_stored(row), delivery.ids)
                changes[str(place)] = _as_the_senders(viewer, change, caller.writer)
            except _PASSING:
                raise
            except WorkloreError as error:
                out_of_bounds[str(place)] = str(error)
        fresh = writing.not_yet_written(viewer.store, list(changes.values()))
        places.extend(place for place, change in changes.items() if change in fresh)
        if not (fresh or delivery.plans):
            return []
        return apply(
            viewer.store, lambda: [*_plans(viewer, delivery, caller.writer), *fresh], person=False, each_alone=True
        )

    def refusals(outcomes: Sequence[Outcome]) -> receipts.Receipt:
        refused = (each for each in zip(places, outcomes, strict=True) if each[1].status == "refused")
        return out_of_bounds | {place: outcome.notes[0] for place, outcome in refused}

    receipt = receipts.once(viewer.store, _key(caller, delivery.id or new_id()), act, refusals)
    return Acknowledgement(list(receipt.values()), list(map(int, receipt)))


def project_named(caller: Caller, name: str, id: str) -> str:
    """Of a call that names one."""
    return _name_now(caller.viewer(), name, id)


def project_of_folder(caller: Caller, folder: str, id: str, *, must_be_one: bool) -> str | None:
    """Of a call that names none. A mirror's write `must_be_one`: if that is out of reach, it must not become global."""
    viewer = caller.viewer()
    name = _name_now(viewer, folder, id)
    visible = (own for own in viewer.projects(None) if own.casefold() == name.casefold())
    return next(visible, name if must_be_one else None)


def _name_now(viewer: Viewer, project: str, id: str | None) -> str:
    """A project may have been renamed while a write waited, and another may have taken its name."""
    config = viewer.store.config
    visible = [config.projects[name] for name in viewer.projects(None)]
    if id:
        for each in visible:
            if id in config.ids_of(each):
                return each.name
        raise WorkloreError("Its project is gone, or out of this token's reach.")
    if project in config.projects:
        return project
    return next((each.name for each in visible if project in each.former_names), project)


def _key(caller: Caller, id: str) -> str:
    return digest(caller.writer, id, size=20)


def _following_renames(viewer: Viewer, change: Change, ids: Mapping[str, str]) -> Change:
    if isinstance(change, Add | Edit) and (project := change.project):
        return replace(change, project=_name_now(viewer, project, ids.get(project)))
    if isinstance(change, ChangeTask) and (project := change.meta.get("project")):
        return replace(change, meta={**change.meta, "project": _name_now(viewer, project, ids.get(project))})
    return change


def _as_the_senders(viewer: Viewer, given: Change, sender: str) -> Change:
    change = _within_bounds(viewer, given)
    homes = _homes(viewer, change)
    for home in homes:
        viewer.check_writes_to(home)
    is_from_a_turn = re.fullmatch(r"talk:\w+#[\w.~-]+", change.source)
    said = change.said if all(homes) else None  # it would vouch for a global entry
    source = change.source if is_from_a_turn else "mcp"
    return replace(change, by=sender, source=source, said=said, origin=None)


def _within_bounds(viewer: Viewer, change: Change) -> Change:
    """Without what an agent with the same token could not ask for."""
    match change:
        case Add():
            return replace(change, meta=_only(change.meta, _MARKS), known_as=None, state=None)
        case Edit():
            return replace(change, meta=_only(change.meta, _MARKS))
        case Close() | Confirm() | Forget():
            return change
        case ChangeTask():
            meta = _only(change.meta, FIELDS)
            if meta.get("depends"):
                meta["depends"] = viewer.register().ids_of(meta["depends"])
            id = change.id and viewer.register().find(change.id).id  # a hidden task may have its label too
            return replace(change, id=id, meta=meta, promotes=None, known_as=None)
    raise UsageError(f"A delivery cannot {change.op} anything.")


def _only(meta: Mapping[str, str], keys: Container[str]) -> dict[str, str]:
    return {key: value for key, value in meta.items() if key in keys}


def _homes(viewer: Viewer, change: Change) -> list[str | None]:
    """The projects that a change would write to."""
    named = None
    if isinstance(change, ChangeTask):
        named = change.meta.get("project")
    elif isinstance(change, Add | Edit):
        named = change.project
    id = target_of(change)
    if not id:
        return [named or None]
    target: Task | Entry | None
    if isinstance(change, ChangeTask):
        target = viewer.register().find(id)
    else:
        target = files.find(viewer.store, id)
    if target is None or not viewer.sees_entries_of(target.project):
        raise WorkloreError(f"There is no entry {id!r}. It may have been replaced meanwhile.")
    if named is None:
        return [target.project]
    return [target.project, named or None]


def _plans(viewer: Viewer, delivery: Delivery, sender: str) -> Iterator[Change]:
    if not (plans := delivery.plans):
        return
    try:
        project = viewer.check(_name_now(viewer, plans.project, delivery.ids.get(plans.project)))
    except WorkloreError as error:
        raise UsageError(str(error)) from None

    def is_overtaken(item: Work) -> bool:
        episode = shared_plans.from_item(item) if item.project == project else None
        return episode is not None and (episode.talk in plans.talks or item.id in plans.ended)

    screen = SecretFilter(viewer.store)
    current = working.read(viewer.store)
    given = filter(None, (shared_plans.from_item(Work(map_strings(dict(item), screen))) for item in plans.items))
    fresh = [
        shared_plans.to_item(each._replace(host=sender), plan, project) for each in given if (plan := each.open_plan)
    ]
    ids = {item.id for item in fresh}
    kept = [item for item in current if not is_overtaken(item)]
    kept = [item for item in kept if not (item.id in ids and item.project == project)]
    if sorted(map(repr, [*kept, *fresh])) != sorted(map(repr, current)):
        yield KeepPlans(project, [*kept, *fresh])
