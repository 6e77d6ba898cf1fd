"""The weekly report: what was done, decided and left open in each project."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from worklore import access, clock, pulse
from worklore.errors import WorkloreError
from worklore.notes import files
from worklore.plain import JsonObject
from worklore.pulse.activity import Activity
from worklore.review import rules
from worklore.review.sources import Evidence
from worklore.store import Store
from worklore.text import one_line, plural

DAYS = 7
LISTED = 4
_TITLES = {
    "done": "Done",
    "decided": "Decided",
    "commits": "Commits",
    "open": "Open",
    "next": "Next",
    "gaps": "Not known",
}


class Week(NamedTuple):
    first: str
    last: str
    projects: list[dict[str, Any]]

    def as_json(self) -> JsonObject:
        return {**self._asdict(), "text": str(self)}

    def __str__(self) -> str:
        lines = [f"The week from {self.first} to {self.last}"]
        for project in self.projects:
            said = [f"- {title}: {_listed(project[key])}" for key, title in _TITLES.items() if project[key]]
            lines += ["", f"{project['name']} ({project['status']})", *(said or ["- Nothing happened."])]
        return "\n".join(lines if self.projects else [*lines, "No projects."])


def _listed(texts: list[str]) -> str:
    listed = "; ".join(one_line(text, 120) for text in texts[:LISTED])
    if len(texts) > LISTED:
        listed += f" (and {plural(len(texts) - LISTED, 'other')})"
    return listed


def week(store: Store, names: list[str]) -> Week:
    first = clock.later(store.today(), 1 - DAYS)
    activity = Activity(store)
    projects = []
    recent = [
        e for e in files.load(store, names).entries if e.state == "current" and first <= (e.date or "") <= store.today()
    ]
    for each in pulse.take(store, names):
        progress, decided = (
            [e.text for e in recent if (e.project, e.kind) == (each.name, kind)] for kind in ("progress", "decision")
        )
        commits = []
        gaps = []
        try:
            commits = [
                Evidence(each.name, "commit", commit.subject, commit.id) for commit in activity.commits(each.name, DAYS)
            ]
        except WorkloreError as error:
            gaps.append(str(error))
        projects.append(
            {
                "name": each.name,
                "status": each.label,
                "done": list(dict.fromkeys([*progress, *_finished(activity, each.name, first)])),
                "decided": decided,
                "commits": [commit.text for commit in sorted(commits, key=rules.is_chore)],
                "open": [cause.text for cause in each.causes],
                "next": each.next if each.is_active else [],
                "gaps": gaps,
            }
        )
    return Week(first, store.today(), projects)


def _finished(activity: Activity, project: str, first: str) -> Iterator[str]:
    seen = set()
    for record in (record for record in activity.records[project] if record.date >= first):
        former = record.former()
        status = record.values("new").get("status")
        if (
            record.id not in seen
            and record.op == "closed"
            and former
            and former.kind in ("action", "blocker")
            and record.text != "It became a task"
        ):
            if former.kind == "blocker":
                yield f"Unblocked: {former.text}"
            else:
                yield former.text
        elif record.id not in seen and status == "done" and record.op == "changed":
            yield f"{record.meta.get('label')} {_title(activity.store, record.id, project)}".rstrip()
        if status or record.meta.get("kind") != "task":
            seen.add(record.id)


def _title(store: Store, id: str, project: str) -> str:
    """None is given of a task that has moved to a private project since."""
    from worklore.tasks.register import Register

    task = Register.of(store).tasks.get(id)
    if task and access.agent_sees(store, task.project, inside=project):
        return task.title
    return ""
