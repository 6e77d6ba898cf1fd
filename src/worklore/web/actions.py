"""What forms do. Each carries a digest of what its sender saw, and is refused if that has changed."""

from urllib.parse import quote

from starlette.responses import Response

from worklore import inbox
from worklore.apply import answers
from worklore.change import Change
from worklore.entry import Entry
from worklore.errors import UsageError
from worklore.notes import files
from worklore.text import digest, essence, one_line
from worklore.web.pages import is_barred, seen
from worklore.web.visit import Refusal, Visit


def _page_of(project: str | None) -> str:
    return f"/projects/{quote(project)}" if project else "/global"


def add(visit: Visit) -> Response:
    project = visit.form.get("project", "")
    outcome = visit.workspace.remember(visit.form.get("text", ""), visit.form.get("kind") or None, project)
    return visit.done(outcome, _page_of(project))


def change(visit: Visit) -> Response:
    id, action, entry = visit.named["id"], visit.form.get("action"), files.find(visit.viewer.store, visit.named["id"])
    if entry is None or not visit.viewer.sees(entry.project):
        successor = _successor(visit, id)
        raise Refusal(
            409, "This entry has been closed, replaced or edited since you saw it.", successor and successor.text
        )
    if digest(entry.text) != visit.form.get("seen"):
        raise Refusal(409, "This entry has been edited since you saw it.", entry.text)
    if action not in ("close", "confirm", "replace"):
        raise UsageError("Close, confirm or replace it.")
    text = visit.form.get("text", "") if action == "replace" else None
    op = (
        action if text is None else "edit" if essence(text) == essence(entry.text) else "add"
    )  # a correction is no new entry
    (outcome,) = visit.workspace.apply([Change(op, id, text, seen=entry.text)])
    said = f'{outcome.status.capitalize()} "{one_line(entry.text, 80)}".'
    return visit.done(outcome if outcome.status == "pending" or outcome.related else said, _page_of(entry.project))


def _successor(visit: Visit, id: str) -> Entry | None:
    """What has replaced an entry. A line without a marker gets another id when it is edited, but keeps its place."""
    project = visit.form.get("project")
    entries = files.load(visit.viewer.store, visit.viewer.projects(project) if project else []).entries
    found = (
        e
        for e in entries
        if e.meta.get("replaces") == id or (e.provisional and f"{e.path}:{e.line}" == visit.form.get("place"))
    )
    return next((entry for entry in found if visit.viewer.sees(entry.project)), None)


def propose(visit: Visit) -> Response:
    form, label = visit.form, visit.form.get("task")
    fields: dict[str, str] = {
        field: form[field]
        for field in ("title", "status", "owner", "priority", "due")
        if field in form and (label or form[field])
    }
    if label:
        task = visit.register.look_up(label)
        if task is None:
            raise Refusal(404, "There is no such task.")
        if seen(task.as_json()) != form.get("seen"):
            raise Refusal(409, "This task has changed since you saw it.", str(task))
        fields = {field: value for field, value in fields.items() if one_line(value) != one_line(task.get(field))}
    outcome = visit.workspace.propose(fields, label, None if label else form.get("project", ""))
    is_pending = outcome.status == "pending"
    return visit.done(
        "Proposed. It changes the register once it is approved." if is_pending else outcome,
        f"/inbox#{outcome.id}" if is_pending else "/tasks",
    )


def decide(visit: Visit) -> Response:
    store, given, name = visit.viewer.store, visit.form.get("answer", ""), visit.account.name
    item = inbox.find(store, visit.named["id"])
    if item is None or not visit.viewer.sees_item(item):
        raise Refusal(404, "There is no such item in the inbox.")
    if item.decision:
        raise Refusal(
            409, "This item has been settled since you saw it.", "{by} answered: {answer}".format_map(item.decision)
        )
    if visit.seen(item) != visit.form.get("seen"):
        raise Refusal(409, "This item has changed since you saw it.", "; ".join(visit.targets(item)) or item.summary)
    if given not in (*item.answers, inbox.REJECT, answers.ASK):
        raise UsageError(f"Answer with one of: {', '.join(item.answers)}.")
    if given not in (inbox.REJECT, answers.ASK) and is_barred(visit, item):
        raise Refusal(403, "This is your own proposal, so someone else has to approve it.")
    ids = [each.id for each in visit.waiting]
    following = ids[ids.index(item.id) + 1 :][:1] if item.id in ids else []
    (outcome,) = answers.answer(store, [item.id], given, name, name)
    return visit.done(
        f"{outcome.status.capitalize()}: {one_line(item.summary, 100)}",
        "/inbox" + "".join(f"#{quote(id)}" for id in following),
    )


def sign_out(visit: Visit) -> Response:
    if visit.session:
        visit.session.key = ""
    return visit.done("", "/")
