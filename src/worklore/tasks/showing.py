"""A task's values, and a change to them, as the inbox shows them."""

from collections.abc import Mapping

from worklore.change import ChangeTask
from worklore.tasks.task import Task
from worklore.text import one_line

_FIRST = ("title", "project", "owner", "due")


def shown(fields: Mapping[str, str]) -> str:
    """In one order, so that two sides can be compared line by line."""
    ordered = sorted(fields.items(), key=lambda pair: _FIRST.index(pair[0]) if pair[0] in _FIRST else len(_FIRST))
    return "\n".join(f"{field}: {value or '(none)'}" for field, value in ordered)


def summary_of_change(task: Task, change: ChangeTask) -> str:
    """From the values that the task has now."""
    steps = ", ".join(
        f"{field} {task.get(field) or '(none)'} → {value or '(none)'}" for field, value in change.meta.items()
    )
    moved = [field for field, was in change.was.items() if task.get(field) not in (was, change.meta.get(field))]
    since = f" (its {' and '.join(moved)} changed after this was proposed)" if moved else ""
    return f'Change {task.label} "{one_line(task.title, 80)}": {one_line(steps, 300)}{since}'
