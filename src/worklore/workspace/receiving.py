"""The server's side of a delivery. It comes from another machine, so it is taken on its token's word and no further."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from worklore import disk, settings, state
from worklore.apply.session import Session, transact
from worklore.capture import writing
from worklore.capture.report import Report
from worklore.change import Change, Outcome
from worklore.errors import UsageError, WorkloreError
from worklore.notes import files, working
from worklore.notes.working import Item
from worklore.pulse import shared_plans
from worklore.recall.viewer import Viewer
from worklore.tasks.task import FIELDS
from worklore.team.deliveries import ROUTE as ROUTE
from worklore.team.deliveries import Delivery as Delivery
from worklore.team.deliveries import Plans, Receipt
from worklore.text import digest

if TYPE_CHECKING:
    from worklore.workspace.api import Workspace

ALREADY = "This had arrived already."
_REMEMBERED = 5000  # ids
_OPS = ("add", "edit", "close", "confirm", "forget", "task")
_MARKS = ("tags", "priority", "topic", "expires", "summary", "for")


def once(root: Path, sender: str, id: str, act: Callable[[], str]) -> str:
    """Act, unless this was done for the same id: the first answer may have been lost on its way."""
    if not id:
        return act()
    data = settings.folder_for("data", root)
    key = digest(sender, id, size=20)
    with disk.locked(data / "received.lock"):
        received = state.load(data / "received.json", dict[str, bool])
        if key in received:
            return ALREADY
        answer = act()
        state.save(data / "received.json", dict.fromkeys([*received, key][-_REMEMBERED:], True))
        return answer


def receive(workspace: "Workspace", delivery: Delivery) -> Receipt:
    report = Report()

    def act() -> str:
        viewer = workspace.viewer()
        changes = []
        for row in delivery.changes:
            try:
                changes.append(_as_the_senders(viewer, Change.from_json(row), workspace.writer))
            except WorkloreError as error:
                report.notes.append(str(error))
        if delivery.plans:
            _keep_plans(viewer, delivery.plans, workspace.writer)
        writing.write(viewer.store, changes, report)
        return ""

    once(workspace.root, workspace.writer, delivery.id, act)
    return Receipt(report.notes)


def _as_the_senders(viewer: Viewer, given: Change, sender: str) -> Change:
    if given.op not in _OPS:
        raise UsageError(f"A delivery cannot {given.op} anything.")
    is_a_task = given.op == "task"
    meta = {key: value for key, value in given.meta.items() if key in (FIELDS if is_a_task else _MARKS)}
    homes = _homes(viewer, given)
    for home in homes:
        viewer.check_writes_to(home)
    if meta.get("depends"):
        meta["depends"] = viewer.register().ids_of(meta["depends"])
    return Change(
        given.op,
        given.id,
        given.text,
        given.kind,
        given.project,
        meta,
        by=sender,
        source=given.source if re.fullmatch(r"talk:\w+#[\w.~-]+", given.source) else "mcp",
        quote=given.quote,
        date=given.date,
        seen=given.seen,
        doubt=given.doubt,
        was=given.was,
        confidence=given.confidence,
        said=given.said if all(homes) else None,  # it would vouch for a global entry
    )


def _homes(viewer: Viewer, change: Change) -> list[str | None]:
    """The projects that a change would write to."""
    named = change.meta.get("project") if change.op == "task" else change.project
    if not change.id:
        return [named or None]
    target = viewer.register().find(change.id) if change.op == "task" else files.find(viewer.store, change.id)
    if target is None or not (target.project is None or viewer.sees(target.project)):
        raise WorkloreError(f"There is no entry {change.id!r}. It may have been replaced meanwhile.")
    return [target.project, *([] if named is None else [named or None])]


def _keep_plans(viewer: Viewer, plans: Plans, sender: str) -> None:
    try:
        project = viewer.check(plans.project)
    except WorkloreError as error:
        raise UsageError(str(error)) from None

    def is_overtaken(item: Item) -> bool:
        standing = shared_plans.from_item(item) if working.project_of(item) == project else None
        return standing is not None and (standing.ref in plans.talks or item.get("id") in plans.ended)

    def change(session: Session) -> list[Outcome]:
        current = working.read(session.transaction)
        given = filter(None, (shared_plans.from_item(_screened(session, dict(item))) for item in plans.items))
        fresh = [
            shared_plans.to_item(each._replace(host=sender), course, project)
            for each in given
            if (course := each.open_course)
        ]
        ids = {item["id"] for item in fresh}
        kept = [item for item in current["tasks"] if not is_overtaken(item)]
        kept = [item for item in kept if not (item.get("id") in ids and working.project_of(item) == project)]
        if sorted(map(repr, [*kept, *fresh])) != sorted(map(repr, current["tasks"])):
            session.transaction.write(working.FILE, working.encode({**current, "tasks": [*kept, *fresh]}))
        session.message = f"Follow the plans of {project}"
        return []

    transact(viewer.store, change, person=False)


def _screened(session: Session, item: Item) -> Item:
    def screened(value: object) -> object:
        if isinstance(value, dict):
            return {key: screened(each) for key, each in value.items()}
        if isinstance(value, list):
            return [screened(each) for each in value]
        return session.screen(value) if isinstance(value, str) else value

    return {key: screened(value) for key, value in item.items()}
