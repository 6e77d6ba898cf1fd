"""Searching, and opening a ref."""

from typing import NamedTuple
from urllib.parse import quote, urlencode

from starlette.responses import RedirectResponse, Response

from worklore.common.errors import UsageError, WorkloreError
from worklore.common.text import one_line
from worklore.index.documents import Hit
from worklore.language import periods
from worklore.recall.shown import MORE
from worklore.web import prose
from worklore.web.forms import Refusal
from worklore.web.pages import talks, tasks
from worklore.web.visit import PageVisit

HITS = 30  # on a page
RANKED = 10 * HITS  # at once, since the order depends on how many are asked for, and pages must not overlap


class ShownHit(NamedTuple):
    hit: Hit
    text: str
    address: str


def search(visit: PageVisit) -> Response:
    query = visit.query
    text = query.get("q", "")
    since, until = (query.get(name, "").strip() for name in ("since", "until"))
    first = last = ""
    results = problem = None
    try:
        first, last = periods.span(since, until, visit.workspace.today())
        if text.strip() or first or last:
            results = visit.workspace.search(
                text,
                query.get("project", ""),
                query.get("source") or None,
                (visit.offset // RANKED + 1) * RANKED,
                past="all" in query,
                since=first,
                until=last,
            )
    except UsageError as error:
        problem = error
    if visit.conversations.are_shared:
        sources = ["notes", "code", "talks"]
    else:
        sources = ["notes", "code"]
    return visit.page(
        "search",
        results=results,
        hits=[_shown(hit, text) for hit in (results or [])[visit.offset : visit.offset + HITS]],
        step=HITS,
        problem=problem,
        first=first,
        last=last,
        words=prose.SearchTerms.of(text).words,
        sources=sources,
    )


def _shown(hit: Hit, query: str) -> ShownHit:
    is_source_code = hit.source == "code" and not (hit.path or "").endswith((".md", ".mdx"))
    if is_source_code:
        text = hit.text
    elif hit.source == "talks" and hit.kind == "user":
        text = prose.without_refs(hit.told)
    else:
        text = prose.plain(hit.told)
    if hit.source == "talks":
        id, _, label = hit.ref.removeprefix("talk:").partition("#")
        place = urlencode({"at": label, "q": query[:200], "near": one_line(text, 150)})
        address = f"/talks/{quote(id)}?{place}#passage"
    else:
        project = hit.project if hit.source == "code" else None
        address = "/show?" + urlencode({"ref": hit.ref, "project": project or ""}) + ("#passage" if project else "")
    return ShownHit(hit, text or hit.path or "", address)


def open_ref(visit: PageVisit) -> Response:
    """An entry, a task, a turn or a place in code. The library resolves a ref only within the workspace and the index."""
    ref = visit.query.get("ref", "")
    if ref.startswith("talk:"):
        id, _, label = ref.removeprefix("talk:").partition("#")
        return talks.open_at(visit, id.partition("@")[0], label)
    if len(visit.workspace.register.labelled(ref)) > 1:
        return RedirectResponse(f"/tasks?{urlencode({'q': ref, 'status': 'all'})}", 303)
    try:
        shown = visit.workspace.recall.show(ref, visit.query.get("project") or None)
    except (WorkloreError, ValueError):
        raise Refusal(404, "Nothing has that ref, or no longer. Search for it.") from None
    if shown.type == "entry":
        return visit.page("entry", shown=shown, current=visit.workspace.entries.find(shown.details["entry"]["id"]))
    if shown.type == "task":
        return visit.page("task", shown=shown, choices={**tasks.CHOICES, "project": ["", *visit.projects]})
    details = shown.details
    if shown.type == "lines":
        source = visit.workspace.indexing.source(details["project"] or "", details["path"], details["line"])
        return visit.page("source", title=shown.text.partition("\n")[0], source=source, **details)
    return visit.page("shown", ref=ref, shown=shown, more=MORE)
