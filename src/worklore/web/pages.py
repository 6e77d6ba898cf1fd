"""The pages that only read."""

import re
from typing import Any
from urllib.parse import urlencode

from starlette.responses import Response

from worklore import clock, inbox, pulse, settings
from worklore.entry import SECTIONS
from worklore.errors import WorkloreError
from worklore.model import ledger
from worklore.notes import files, overview, reviews
from worklore.pulse.activity import DAYS, Activity
from worklore.recall.search import SOURCES
from worklore.review.today import today
from worklore.schedule import overdue
from worklore.store.accounts import OWNER
from worklore.tasks.task import STATUSES
from worklore.text import digest
from worklore.web.visit import PAGE, Refusal, Visit

_ORDER = (
    "blocker",
    "action",
    "decision",
    "risk",
    "fact",
    "preference",
    "rule",
    "progress",
    "idea",
    "recurring",
    "metric",
)
TITLES = {kind: SECTIONS.get(kind, "Rules") for kind in _ORDER}


def home(visit: Visit) -> Response:
    now, activity = today(visit.viewer, overdue.why), Activity(visit.viewer.store)
    sections: dict[str, list[tuple[list[str], str, dict[str, str]]]] = {}
    for line in now.body:
        if line.startswith("### "):
            sections[line[4:]] = []
        elif sections and (claim := re.fullmatch(r"- (?:\*\*.*\*\*: )?(.*?)(?: \[([^\[\]]*)\])?", line)):
            names = overview.projects_of(line)
            refs = {ref: _address(ref, names) for ref in (claim[2] or "").split(", ") if ref}
            [*sections.values()][-1].append((names, claim[1], refs))
    shown = now.pulses[visit.offset : visit.offset + PAGE]
    return visit.page(
        "home",
        today=now,
        pulses=shown,
        sections=sections,
        days={each.name: activity.by_day(each.name) for each in shown},
    )


def _address(ref: str, projects: list[str]) -> str:
    """The page behind a citation. A commit and a command have none."""
    if re.fullmatch(r"q[0-9a-f]{9}", ref):
        return f"/inbox#{ref}"
    has_page = not re.fullmatch(r"[0-9a-f]{7,}|register|pulse|doctor|review check|work list", ref)
    return f"/show?{urlencode({'ref': ref, 'project': ''.join(projects[:1])})}" * has_page


def project(visit: Visit) -> Response:
    name, store = visit.named.get("name"), visit.viewer.store
    if name and not (name in store.config.projects and visit.viewer.sees(name)):
        raise Refusal(404, f"There is no project {name!r}.")
    loaded = files.load(store, [name] if name else [])
    current = sorted(
        (e for e in loaded.entries if e.project == name and e.state == "current"),
        key=lambda e: (e.date or "", e.line),
        reverse=True,
    )
    only = visit.query.get("kind")
    sections = {
        kind: own
        for kind in TITLES
        if only in (None, kind) and (own := [entry for entry in current if entry.kind == kind])
    }
    tasks = [task for task in visit.workspace.tasks(name or "")[0] if task.project == name]
    values: dict[str, Any] = {
        "name": name,
        "pulse": name and pulse.take(store, [name])[0],
        "sections": sections,
        "titles": TITLES,
        "tasks": tasks,
    }
    return visit.page("project", **values, problems=loaded.problems, most=PAGE if only else 15, today=store.today())


def show(visit: Visit) -> Response:
    """An entry, a task, a turn or a place in code. The library resolves a ref only within the workspace and the index."""
    ref = visit.query.get("ref", "")
    if len(visit.register.labelled(ref)) > 1:
        return visit.done(f"{ref} labels several tasks.", f"/tasks?{urlencode({'q': ref, 'status': 'all'})}")
    try:
        shown = visit.workspace.show(ref, visit.query.get("project", ""))
    except (WorkloreError, ValueError):
        raise Refusal(404, "Nothing has that ref, or no longer. Search for it.") from None
    template = shown.type if shown.type in ("entry", "task") else "shown"
    return visit.page(template, ref=ref, shown=shown, titles=TITLES, statuses=STATUSES, seen=seen)


def seen(task: dict[str, Any]) -> str:
    return digest(*task.values())


def decisions(visit: Visit) -> Response:
    problems = inbox.waiting(visit.viewer.store)[1]
    return visit.page(
        "inbox", items=visit.waiting[:PAGE], problems=problems, is_barred=lambda item: is_barred(visit, item)
    )


def is_barred(visit: Visit, item: inbox.Item) -> bool:
    """Nobody approves their own proposal, unless the owner allows it."""
    is_own = str(item.data.get("by", "")).casefold() == visit.account.name.casefold()
    return is_own and visit.account.role != OWNER and not settings.server_option("self_approval")


def tasks(visit: Visit) -> Response:
    project, status, owner, text = (visit.query.get(key, "") for key in ("project", "status", "owner", "q"))
    chosen = status if status in STATUSES else None
    found, problems = visit.workspace.tasks(project, chosen, owner, ready=status == "ready", past=status == "all")
    found = [task for task in found if text.casefold() in f"{task.label} {task.title}".casefold()]
    values: dict[str, Any] = {
        "tasks": found[visit.offset : visit.offset + PAGE],
        "total": len(found),
        "problems": problems,
        "statuses": STATUSES,
    }
    return visit.page("tasks", **values, today=visit.viewer.store.today())


def search(visit: Visit) -> Response:
    text, source, project = (visit.query.get(key, "") for key in ("q", "source", "project"))
    results = (
        visit.workspace.search(text, project, source or None, 30, past="all" in visit.query) if text.strip() else None
    )
    return visit.page(
        "search", results=results, sources=[each for each in SOURCES if each != "talks" or visit.viewer.hears_talks]
    )


def runs(visit: Visit) -> Response:
    store, sees = visit.viewer.store, visit.viewer.sees
    found = [
        each._replace(rows=[row for row in each.rows if sees(row.name)])
        for each in reviews.latest(store, visit.offset + 30)[visit.offset :]
    ]
    if visit.account.role != OWNER:  # these can name a private project, or a program of the owner's
        found = [
            each._replace(reason="", executor="rules" if each.executor == "rules" else "a model") for each in found
        ]
    return visit.page("reviews", reviews=found, total=len(reviews.names(store)), states=reviews.STATES)


def usage(visit: Visit) -> Response:
    store = visit.viewer.store
    rows, days = ledger.summary(store, DAYS), [clock.later(store.today(), back) for back in range(1 - DAYS, 1)]
    calls = {day: sum(row.calls for row in rows if row.day == day) for day in days}
    avoided = {day: sum(sum(row.avoided.values()) for row in rows if row.day == day) for day in days}
    jobs: dict[str, dict[str, Any]] = {}
    for row in rows:
        job = jobs.setdefault(row.job, {"calls": 0, "failed": 0, "tokens": 0, "avoided": 0, "reasons": {}})
        counts = {
            "calls": row.calls,
            "failed": row.failed,
            "tokens": row.input_tokens + row.output_tokens,
            "avoided": sum(row.avoided.values()),
        }
        job |= {key: job[key] + count for key, count in counts.items()} | {"reasons": job["reasons"] | row.avoided}
    return visit.page(
        "usage", calls=calls, avoided=avoided, jobs=jobs, most=max(calls[day] + avoided[day] for day in days)
    )
