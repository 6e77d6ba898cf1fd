"""Opening a task."""

from worklore.notes import log
from worklore.recall.shown import Shown, history_lines
from worklore.recall.viewer import Viewer
from worklore.tasks.similar import Finder


def show_task(viewer: Viewer, label: str) -> Shown | None:
    register = viewer.register()
    if not (task := register.look_up(label)):
        return None
    others = [other for other in register.tasks.values() if other is not task]
    twins = [
        f"{each.label} {each.title}"
        for each in Finder(viewer.store, others, by_meaning=False).like(task.fields)
        if each.reason
    ]
    related = {
        "Waits for": [str(other) for other in register.needs(task) if other in others],
        "Holds up": [str(other) for other in others if other.get("depends") and task in register.needs(other)],
        "May repeat": twins,
    }
    records = viewer.story(log.story(viewer.store, task.id))
    lines = [
        *(f"{field}: {value}" for field, value in task.fields.items()),
        *(f"{name}: {'; '.join(found[:10])}" for name, found in related.items() if found),
    ]
    if records:
        lines += history_lines(records)
    else:
        lines.append("It was typed by hand.")
    return Shown(
        "task", "\n".join(lines), {"task": task.as_json(), "history": [record.as_json() for record in records]}
    )
