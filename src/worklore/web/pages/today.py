"""Today, the reviews behind it, and what models and reminders cost."""

import re
from typing import NamedTuple
from urllib.parse import urlencode

from starlette.responses import Response

from worklore.notes.overview import projects_of
from worklore.web import wording
from worklore.web.forms import FormResult, Notice, Refusal
from worklore.web.visit import ROWS, PageVisit
from worklore.workspace.portfolio import STATES

SOURCES = 5  # links after a line
REVIEWS = 30  # on a page
_WITHOUT_A_PAGE = r"[0-9a-f]{7,}|register|pulse|doctor|review check|work list|plan-\w+"  # commits and commands


class CitedSource(NamedTuple):
    name: str
    address: str


class ShownClaim(NamedTuple):
    projects: list[str]
    text: str
    refs: list[CitedSource]


def home(visit: PageVisit) -> Response:
    portfolio = visit.workspace.portfolio
    now = portfolio.today()
    sections: dict[str, list[ShownClaim]] = {}
    claims: list[ShownClaim] = []
    for line in now.body:
        if line.startswith("### "):
            claims = sections[line[4:]] = []
        elif found := re.fullmatch(r"- (?:\*\*.*\*\*: )?(.*)", line):
            names = projects_of(line)
            cited = list(filter(visit.can_open, now.view.refs.get(line, []) if now.view else []))
            refs = [CitedSource(_name(ref), address) for ref in cited[:SOURCES] if (address := _address(ref, names))]
            claims.append(ShownClaim(names, wording.line_of_view(found[1]), refs))
    shown = now.pulses[visit.offset : visit.offset + ROWS]
    days = portfolio.activity([each.name for each in shown])
    return visit.page("home", today=now, pulses=shown, sections=sections, days=days)


def _name(ref: str) -> str:
    if ref.startswith("talk:"):
        return "conversation"
    if re.fullmatch(r"q[0-9a-f]{9}", ref):
        return "answer"
    return "details" if ref.isalnum() else ref


def _address(ref: str, projects: list[str]) -> str:
    if re.fullmatch(r"q[0-9a-f]{9}", ref):
        return f"/inbox?item={ref}#{ref}"
    if re.fullmatch(_WITHOUT_A_PAGE, ref):
        return ""
    return f"/show?{urlencode({'ref': ref, 'project': ''.join(projects[:1])})}"


def reviews(visit: PageVisit) -> Response:
    return visit.page("reviews", runs=visit.workspace.portfolio.runs(visit.offset, REVIEWS), states=STATES)


def review(visit: PageVisit) -> FormResult:
    reviews = visit.workspace.reviews
    back = visit.back("/reviews")
    match visit.form.get("action"):
        case "run":
            result = reviews.run()
            return FormResult(Notice(str(result), tone="" if result.status == "completed" else result.status), back)
        case "cancel":
            reviews.cancel()
            return visit.done("Cancelled the prepared review. The view is as it was.", back)
        case "confirm":
            project = visit.form.get("project", "")
            gaps = reviews.confirm(project, visit.form.get("note") or None)
            return visit.done(f"Confirmed for {project}: {'; '.join(gaps)}.", back)
    raise Refusal(400, "Run a review, cancel one, or confirm a gap.")


def usage(visit: PageVisit) -> Response:
    found = visit.workspace.spending.costs(visit.query.get("month", "")[:7])
    calls = {day: total.calls for day, total in found.by_day.items()}
    avoided = {day: total.avoided.total() for day, total in found.by_day.items()}
    most = max(calls[day] + avoided[day] for day in calls)
    return visit.page("usage", costs=found, calls=calls, avoided=avoided, most=most)
