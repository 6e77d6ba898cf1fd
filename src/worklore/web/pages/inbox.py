"""The inbox, and the answers that were given."""

from starlette.responses import Response

from worklore.apply.answers import ASK, Reply
from worklore.common.errors import about
from worklore.common.text import digest
from worklore.inbox import REJECT, Decision, Item
from worklore.tasks.task import Task
from worklore.web.forms import FormResult, Refusal, edited_fields
from worklore.web.pages.tasks import CHOICES
from worklore.web.visit import PageVisit
from worklore.workspace.inbox import is_new_task

ITEMS = 25  # on a page
SUGGESTED = 1000  # tasks that a browser offers while someone types
CANDIDATES = 8
END = "end"
FIND = "find"  # the button that looks for a task to merge into


def waiting(visit: PageVisit) -> Response:
    items, problems = visit.waiting
    ids = [item.id for item in items]
    if visit.query.get("item") in ids:
        wanted = ids.index(visit.query["item"])
    else:
        wanted = visit.offset
    first = max(min(wanted, len(items) - 1), 0) // ITEMS * ITEMS
    shown = items[first : first + ITEMS]
    can_merge = any(map(is_new_task, shown))
    visit.query.pop("item", None)
    visit.address = visit.link(**{"from": first or None})
    return visit.page(
        "inbox",
        items=shown,
        first=first,
        step=ITEMS,
        problems=problems,
        tasks=visit.workspace.tasks.matching("")[0][:SUGGESTED] if can_merge else [],
        typed_for=lambda item: edited_fields(visit.form) if visit.is_refused(item.id) else {},
        candidates=lambda item: _candidates(visit, item),
        choices={**CHOICES, "project": ["", *visit.projects]},
        is_new_task=is_new_task,
        is_barred=lambda item: _is_barred(visit, item),
        seen=lambda item: _seen(visit, item),
    )


def answered(visit: PageVisit) -> Response:
    items = visit.inbox.answered()
    return visit.page("answered", items=items[visit.offset : visit.offset + ITEMS], total=len(items), step=ITEMS)


def _candidates(visit: PageVisit, item: Item) -> list[Task]:
    typed = visit.typed(item.id, "into", "")
    return visit.inbox.tasks_like(typed)[:CANDIDATES] if typed.strip() else []


def _is_barred(visit: PageVisit, item: Item) -> bool:
    is_own = item.by.casefold() == visit.account.name.casefold()
    return is_own and not visit.approves_their_own


def _seen(visit: PageVisit, item: Item) -> str:
    return digest(item.stored["answers"], item.corrected, [str(task) for task in visit.inbox.targets(item)])


def decide(visit: PageVisit) -> FormResult:
    inbox = visit.inbox
    item = inbox.find(visit.named["id"])
    if item is None:
        raise Refusal(404, "There is no such item in the inbox.")
    if item.decision:
        return _repeated(visit, item, item.decision)
    if _seen(visit, item) != visit.form.get("seen"):
        now = "; ".join(map(str, inbox.targets(item))) or item.summary
        raise Refusal(409, "This item has changed since you saw it.", now)
    answer = _answer(visit, item)
    verb = answer.partition(":")[0]
    if verb not in (REJECT, ASK) and _is_barred(visit, item):
        raise Refusal(403, "This is your own proposal, so someone else has to approve it.")
    ids = [each.id for each in visit.waiting.items]
    following = next(iter(ids[ids.index(item.id) + 1 :]), END) if item.id in ids else END
    corrections = {} if verb == REJECT or _is_barred(visit, item) else inbox.corrections(item, visit.form)
    (outcome,) = inbox.answer([item.id], Reply(answer, corrections=corrections))
    said = inbox.outcome_of(inbox.find(item.id) or item)
    return visit.done(said, visit.back("/inbox"), outcome.change, item.id if verb == ASK else following)


def _repeated(visit: PageVisit, item: Item, decision: Decision) -> FormResult:
    """The same answer again changes nothing, and is no error."""
    is_same = decision.answer.partition(":")[0] == visit.form.get("answer", "").partition(":")[0]
    if not (is_same and decision.by == visit.workspace.signature):
        now = f"{decision.by} answered: {decision.answer}"
        raise Refusal(409, "This item has been settled since you saw it.", now)
    return visit.done(visit.inbox.outcome_of(item), visit.back("/inbox"), decision.change or None)


def _answer(visit: PageVisit, item: Item) -> str:
    given = visit.form.get("answer", "")
    if given == ASK and "whom" in visit.form:
        if not visit.form["whom"].strip():
            raise Refusal(400, "Say whom it waits for.", field="whom")
        return f"{ASK}:{visit.form['whom']}"
    is_typed = visit.form.get("into", "").strip() or "merge" not in item.answers
    if is_new_task(item) and (given == FIND or (given == "merge" and is_typed)):
        return f"merge:{_typed_task(visit, item)}"
    if given in (*item.answers, REJECT, ASK) or (given.startswith("merge:") and is_new_task(item)):
        return given
    raise Refusal(400, f"Answer with one of: {', '.join(item.answers)}.")


def _typed_task(visit: PageVisit, item: Item) -> str:
    """Only a label merges at once. After words, or if there is a warning, the person is first shown the tasks."""
    typed = visit.form.get("into", "")
    with about("into"):
        found = visit.inbox.tasks_like(typed)
    if len(found) == 1 and found[0].label.casefold() == typed.split()[0].casefold():
        preview = visit.inbox.merge_preview(item, visit.form, found[0])
        if not (preview and preview.warnings):
            return found[0].id
        raise Refusal(400, "Nothing is merged yet. Read the warning below first.", field="into")
    if found:
        raise Refusal(400, "Choose the task below.", field="into")
    raise Refusal(400, "No task has these words. Try fewer.", field="into")
