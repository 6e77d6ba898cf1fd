"""The brief: what an agent should know before it starts, within a budget."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from worklore import health
from worklore.code.locations import glance
from worklore.entry import Entry
from worklore.errors import Problem, WorkloreError
from worklore.notes import files, pairs, working
from worklore.recall.stale import stale
from worklore.recall.viewer import Viewer
from worklore.text import clip, one_line, plural

TOOLS = (
    "Search memory with memo_search before you explore files or ask again; memo_show opens a [ref].\n"
    "Store what you settle with memo_store, and close or replace what has changed with memo_update."
)
LINE = 360  # bytes of one entry


class Group(NamedTuple):
    """Groups fill in step: an entry's turn comes at `start + position / pace`, so none crowds out the rest."""

    title: str
    start: float
    pace: float
    most: int = 1000


GROUPS = {
    "critical": Group("Critical", -100, 100),
    "work": Group("In the middle of", -0.2, 10),
    "rule": Group("Rules", 0, 5),
    "preference": Group("Preferences", 0, 5),
    "blocker": Group("Blockers", 0, 8),
    "action": Group("Next actions", 0.1, 5),
    "task": Group("Open tasks", 0.1, 5),
    "decision": Group("Recent decisions", 0.2, 4),
    "risk": Group("Risks", 1, 2, 10),
    "fact": Group("Facts", 0.8, 3),
    "progress": Group("Recent progress", 1, 2, 8),
    "recurring": Group("Recurring", 2, 1, 5),
    "metric": Group("Numbers to watch", 2, 1, 5),
    "idea": Group("Ideas", 3, 1, 3),
    "project": Group("Projects", -0.5, 40),
    "code": Group("Central files", 1.2, 3),
}


class Line(NamedTuple):
    group: str
    text: str


def brief(viewer: Viewer, project: str | None, budget: int | None = None, portfolio: bool = True) -> str:
    """With no project: what is global, and unless `portfolio` is off a line for each project."""
    store, today = viewer.store, viewer.store.today()
    projects = viewer.projects(project) if project or portfolio else []
    loaded = files.load(store, projects)
    entries = [
        entry
        for entry in loaded.entries
        if entry.state == "current"
        and not entry.expired(today)
        and (viewer.agent is None or entry.meta.get("for", viewer.agent).casefold() == viewer.agent.casefold())
    ]
    entries, marks = pairs.only_newer(store, entries)
    if not (project or portfolio or entries):
        return ""
    entries.sort(
        key=lambda entry: (entry.date or "", -entry.line if entry.kind == "action" else entry.line), reverse=True
    )
    entries.sort(
        key=lambda entry: ({"important": 0, "reference": 2}.get(entry.priority or "", 1), entry.project is None)
    )
    shown = [entry for entry in entries if entry.project in (None, project) or entry.priority == "critical"]
    marks |= stale(viewer, shown[:300])
    lines = [_line(entry, project, marks.get(entry.id)) for entry in shown]
    try:
        if project and (data := store.read("TASKS.md")):
            from worklore.tasks.register import Register

            tasks = [
                task
                for task in Register(store, data, project).tasks.values()
                if task.project == project and task.is_open
            ]
            lines += (
                Line("task", f"- {one_line(str(task), LINE)}") for task in sorted(tasks, key=lambda task: task.urgency)
            )
        lines += (Line("work", f"- {working.describe(item)}") for item in viewer.work(projects))
    except (WorkloreError, OSError) as error:
        loaded.problems.append(Problem("", str(error)))
    if not project:
        lines += _portfolio(projects, entries)
    head = [f"# Memory of {project or 'this workspace'}, {today}", TOOLS, *_warnings(viewer, len(loaded.problems))]
    if not lines:
        head.append("Nothing is stored yet.")
    if project and (place := viewer.place(project)):
        lines += (Line("code", f"- {one_line(text, 160)}") for text in glance(store, place, 5))
    return _fitted(head, lines, 4 * (store.config.limits.brief_tokens if budget is None else budget))


def _line(entry: Entry, project: str | None, mark: str | None) -> Line:
    text = entry.meta["summary"] if len(entry.text) > LINE and entry.meta.get("summary") else entry.text
    if text is not entry.text:
        from worklore.secrets import redact

        text = redact(text)
    dated = f"{entry.date} " if entry.date and entry.kind in ("blocker", "decision", "progress") else ""
    scope = f"{entry.project}: " if entry.project and not project else ""
    group = "critical" if entry.priority == "critical" else entry.kind
    return Line(group, f"- {dated}{scope}{one_line(text, LINE)}{f' ({mark})' if mark else ''} [{entry.id}]")


def _portfolio(projects: Sequence[str], entries: Sequence[Entry]) -> Iterator[Line]:
    own: dict[str | None, list[Entry]] = {}
    for entry in entries:
        own.setdefault(entry.project, []).append(entry)
    for name in sorted(
        projects, key=lambda name: max((e.date or "" for e in own.get(name, [])), default=""), reverse=True
    ):
        parts: list[str] = []
        for kind, label in (("blocker", "blocked"), ("action", "next"), ("decision", "decided"), ("fact", "fact")):
            found = [entry for entry in own.get(name, []) if entry.kind == kind]
            if found and (kind != "fact" or not parts):
                parts.append(f"{label}: {one_line(found[0].text, 90)}" + (f" (+{len(found) - 1})" if found[1:] else ""))
        yield Line("project", f"- {name}: {'; '.join(parts) or 'nothing open'}")


def _warnings(viewer: Viewer, problems: int) -> Iterator[str]:
    capture = health.read(viewer.store.data, "capture")
    if capture.error:
        since = f"last success {capture.succeeded[:10]}" if capture.succeeded else "no success yet"
        yield f"Warning: capture is failing ({since}), so talk may be missing. Ask the user to run `worklore doctor`."
    if problems:
        yield f"Warning: {plural(problems, 'problem')} in the memory files; `worklore doctor` lists them."


def _fitted(head: list[str], lines: list[Line], size: int) -> str:
    def cost(text: str) -> int:
        return len(text.encode()) + 1

    def left_out(counts: Counter[str]) -> str:
        listed = ", ".join(f"{counts[group]} {GROUPS[group].title.lower()}" for group in GROUPS if counts[group])
        return f"Left out: {listed}. Use memo_search or `worklore list`."

    total: Counter[str] = Counter()
    queue, critical = [], 0
    for line in lines:
        group, position = GROUPS[line.group], total[line.group]
        total[line.group] += 1
        critical += cost(line.text) * (line.group == "critical")
        crowding = line.group == "critical" and position and critical > size * 0.6
        if position < group.most:
            queue.append(
                (0.3 if crowding else group.start + position / group.pace, list(GROUPS).index(line.group), line)
            )
    if size < 600:
        head = [text for text in head if text != TOOLS] + ["Tools: memo_search first, then memo_store."]
    room = size - sum(map(cost, head)) - cost(left_out(total))
    chosen: dict[str, list[str]] = {}
    for _, _, line in sorted(queue, key=lambda row: row[:2]):
        needed = cost(line.text) + (0 if line.group in chosen else cost(f"## {GROUPS[line.group].title}"))
        if needed <= room:
            room -= needed
            total[line.group] -= 1
            chosen.setdefault(line.group, []).append(line.text)
    body = [text for group in GROUPS if group in chosen for text in (f"## {GROUPS[group].title}", *chosen[group])]
    return clip("\n".join([*head, *body, *([left_out(total)] if total.total() else [])]), size - 1)
