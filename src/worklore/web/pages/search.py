"""Searching, and opening a ref."""

import re
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import quote, urlencode

from starlette.responses import RedirectResponse, Response

from worklore.errors import WorkloreError
from worklore.text import one_line
from worklore.web import prose
from worklore.web.forms import Refusal
from worklore.web.pages import talks, tasks
from worklore.web.visit import PageVisit
from worklore.workspace import outline

if TYPE_CHECKING:
    from worklore.index.documents import Hit

HITS = 30
_MARKS = {
    r"newer: (?P<ref>\S+)": "something newer was said",
    r"subagent of (?P<ref>\S+)": "from a subagent",
    r"may contradict the older (?P<ref>\w+)": "may contradict an older entry",
    r"may repeat the older (?P<ref>\w+)": "may repeat an older entry",
    r"the newer (?P<ref>\w+) may contradict this": "a newer entry may contradict it",
    r"the newer (?P<ref>\w+) may repeat this": "a newer entry may repeat it",
}


class ShownHit(NamedTuple):
    hit: "Hit"
    text: str
    address: str
    marks: dict[str, str]  # the ref behind each, if it has one


def search(visit: PageVisit) -> Response:
    query = visit.query
    text = query.get("q", "")
    results = None
    if text.strip():
        results = visit.workspace.search(
            text, query.get("project", ""), query.get("source") or None, HITS, past="all" in query
        )
    if visit.viewer.hears_talks:
        sources = ["notes", "code", "talks"]
    else:
        sources = ["notes", "code"]
    hits = [_shown(hit, text) for hit in results or ()]
    return visit.page("search", results=results, hits=hits, words=prose.Sought.of(text).words, sources=sources)


def _shown(hit: "Hit", query: str) -> ShownHit:
    is_source_code = hit.source == "code" and not (hit.path or "").endswith((".md", ".mdx"))
    text = hit.text if is_source_code else prose.plain(hit.told)
    if hit.source == "talks":
        id, _, label = hit.ref.removeprefix("talk:").partition("#")
        place = urlencode({"at": label, "q": query[:200], "near": one_line(text, 150)})
        address = f"/talks/{quote(id)}?{place}#passage"
    else:
        project = hit.project if hit.source == "code" else None
        address = "/show?" + urlencode({"ref": hit.ref, "project": project or ""})
    return ShownHit(hit, text or hit.path or "", address, dict(map(_in_words, hit.marks)))


def _in_words(mark: str) -> tuple[str, str]:
    for pattern, words in _MARKS.items():
        if found := re.fullmatch(pattern, mark):
            return words, found["ref"]
    return mark, ""


def show(visit: PageVisit) -> Response:
    """An entry, a task, a turn or a place in code. The library resolves a ref only within the workspace and the index."""
    ref = visit.query.get("ref", "")
    if ref.startswith("talk:"):
        id, _, label = ref.removeprefix("talk:").partition("#")
        return talks.open_at(visit, id.partition("@")[0], label)
    if len(visit.viewer.register().labelled(ref)) > 1:
        return RedirectResponse(f"/tasks?{urlencode({'q': ref, 'status': 'all'})}", 303)
    try:
        shown = visit.workspace.show(ref, visit.query.get("project", ""))
    except (WorkloreError, ValueError):
        raise Refusal(404, "Nothing has that ref, or no longer. Search for it.") from None
    if shown.type == "entry":
        return visit.page("entry", shown=shown, current=outline.find(visit.viewer, shown.details["entry"]["id"]))
    if shown.type == "task":
        return visit.page("task", shown=shown, choices={**tasks.CHOICES, "project": ["", *visit.viewer.projects(None)]})
    return visit.page("shown", ref=ref, shown=shown)
