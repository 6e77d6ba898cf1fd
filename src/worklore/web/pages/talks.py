"""Conversations, and what agents are told."""

from starlette.responses import Response

from worklore.common.errors import UsageError, WorkloreError
from worklore.common.text import one_line
from worklore.hosts import NAMES as HOSTS
from worklore.recall.stops import WRONG
from worklore.web.forms import FormResult, Refusal
from worklore.web.pages import projects
from worklore.web.prose import SearchTerms
from worklore.web.visit import PageVisit
from worklore.workspace.agents_told import line_from

LISTED = 50


def listing(visit: PageVisit) -> Response:
    query = visit.query
    problem = found = None
    try:
        found = visit.conversations.listing(
            query.get("project") or None,
            query.get("since") or None,
            query.get("until") or None,
            slice(visit.offset, visit.offset + LISTED),
            query.get("host") or None,
        )
    except UsageError as error:
        problem = error
    return visit.page("talks", found=found, problem=problem, hosts=[*HOSTS, "meeting", "plain"], step=LISTED)


def conversation(visit: PageVisit) -> Response:
    return open_at(visit, visit.named["id"], visit.query.get("at", ""))


def open_at(visit: PageVisit, id: str, label: str) -> Response:
    try:
        page = visit.conversations.page(id, visit.number("page", 1), label)
    except WorkloreError as error:
        raise Refusal(404, str(error)) from None
    agents_told = visit.workspace.agents_told
    return visit.page(
        "talk",
        page=page,
        at=label,
        sought=SearchTerms.of(visit.query.get("q", ""), visit.query.get("near", "")),
        added=agents_told.added_to(page.talk),
        learned=agents_told.learned_from(page.talk),
    )


def told(visit: PageVisit) -> Response:
    name = projects.named(visit) or ""
    agents_told = visit.workspace.agents_told
    host = visit.query.get("host") or HOSTS[0]
    prompt = visit.query.get("prompt", "")
    return visit.page(
        "told",
        name=name,
        hosts=HOSTS,
        brief=agents_told.brief(name, host),
        latest=agents_told.latest(name),
        plans=agents_told.plans(name),
        tried=agents_told.try_prompt(name, host, prompt) if prompt.strip() else None,
        stopped=agents_told.stopped(name),
        suggestions=visit.workspace.suggestions.waiting(name),
    )


def stop(visit: PageVisit) -> FormResult:
    agents_told = visit.workspace.agents_told
    line = line_from(visit.form.get("line", ""))
    project = visit.form.get("project") or None
    reason = visit.form.get("reason", "")
    if reason == "allow":
        outcome = agents_told.unmark(line, project)
        said = "It waits in the inbox." if outcome.status == "pending" else "Agents can be told it again."
        return visit.done(said, visit.back("/"))
    outcome = agents_told.mark(line, project, reason, visit.form.get("conversation", ""))
    if outcome.status == "pending":
        said = "It reaches every agent, so forgetting it waits in the inbox."
    elif outcome.status != "stopped":
        said = "The entry is forgotten, so no agent is told it."
    elif reason == WRONG:
        said = "Marked as wrong. No agent on this machine is told it unasked any more."
    else:
        said = "It no longer comes up as a reminder."
    return visit.done(said, visit.back("/"), outcome.change)


def suggestion(visit: PageVisit) -> FormResult:
    id = visit.named["id"]
    text = next((one_line(each.text, 80) for each in visit.workspace.suggestions.waiting("") if each.id == id), id)
    if visit.form.get("action") == "keep":
        (outcome,) = visit.workspace.suggestions.settle(keep=[id])
        return visit.done(f"Kept as an entry: “{text}”", visit.back("/"), outcome.change)
    if visit.form.get("action") != "drop":
        raise Refusal(400, "Keep it or drop it.")
    (outcome,) = visit.workspace.suggestions.settle(drop=[id])
    return visit.done(f"Dropped: “{text}”", visit.back("/"), outcome.change)
