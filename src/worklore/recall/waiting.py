"""The inbox as it is shown. An item was written when it was raised, and its tasks may have changed since."""

from worklore import debug, inbox
from worklore.change import ChangeTask, target_of
from worklore.errors import WorkloreError
from worklore.inbox import Item
from worklore.store import Store
from worklore.tasks.register import Register
from worklore.tasks.showing import shown, summary_of_change


def as_they_are_now(store: Store, items: list[Item]) -> list[Item]:
    if not any(item.data.get("type") in ("task", "task-twins", "label-collision") for item in items):
        return items
    register = Register.of(store)
    return [_refreshed(item, register) for item in items]


def _refreshed(item: Item, register: Register) -> Item:
    with debug.passed_over(WorkloreError):
        return item._replace(data=item.data | _sides(item, register))
    return item


def _sides(item: Item, register: Register) -> dict[str, str]:
    twins = [register.tasks.get(str(id)) for id in item.data.get("needs", ())]
    if item.data.get("type") != "task":
        return {side: shown(task.fields) for side, task in zip(("old", "new"), twins, strict=False) if task}
    for change in item.changes("accept")[:1]:
        if isinstance(change, ChangeTask) and (task := register.tasks.get(change.id or "")):
            now = {field: task.get(field) for field in change.meta}
            doubt = f" ({item.data['doubt']})" if item.data.get("doubt") else ""
            return {"summary": summary_of_change(task, change) + doubt, "old": shown(now)}
    if "update" in item.answers:
        for change in item.changes("update")[:1]:
            if task := register.tasks.get(target_of(change) or ""):
                return {"old": shown(task.fields)}
    return {}


def answered(store: Store) -> list[Item]:
    """Newest first. Nobody has answered one that lapsed."""
    items = [item for item in inbox.everything(store) if item.decision and item.decision["answer"] != inbox.LAPSED]
    return sorted(items, key=lambda item: str((item.decision or {}).get("at")), reverse=True)
