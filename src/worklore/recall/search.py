"""One search over notes, code and conversations."""

from collections.abc import Iterable, Sequence

from worklore.entry import KINDS
from worklore.errors import UsageError, WorkloreError
from worklore.index import vectors
from worklore.index.documents import Hit, Scope
from worklore.index.terms import Query
from worklore.notes import pairs
from worklore.recall.viewer import Viewer
from worklore.text import one_line

SOURCES = ("notes", "code", "talks")
# What was written down on purpose goes before what merely matches as well.
_TRUST = {"notes": 1.0, "code": 0.85, "talks": 0.8}


class Results(list[Hit]):
    """The hits, with what was left out or could not be searched."""

    def __init__(self, hits: Iterable[Hit] = (), more: bool = False, notes: Sequence[str] = ()) -> None:
        super().__init__(hits)
        self.more, self.notes = more, list(notes)


def search(
    viewer: Viewer,
    text: str,
    project: str | None,
    source: str | None,
    limit: int,
    kind: str | None = None,
    tags: Sequence[str] = (),
    past: bool = False,
    rerank: bool = False,
) -> Results:
    if source not in (None, *SOURCES):
        raise UsageError(f"There is no source {source!r}. Use one of: {', '.join(SOURCES)}.")
    if kind not in (None, *KINDS):
        raise UsageError(f"There is no kind {kind!r}. Use one of: {', '.join(KINDS)}.")
    if limit < 1:
        raise UsageError("The limit must be 1 or more.")
    store, projects, query = viewer.store, viewer.projects(project), Query.parse(text)
    scope = Scope(projects if project or viewer.agent else None, kind, tags, past)
    of_records = bool(tags) and all(tag == "project" or tag.startswith(("project:", "file:")) for tag in tags)
    wanted = (
        [source] if source else SOURCES if text.strip() and not (kind or tags) else ["notes", *["code"] * of_records]
    )
    most = max(limit + 1, 20 * rerank)
    lists: list[list[Hit]] = []
    notes: list[str] = []
    if "notes" in wanted:
        from worklore.notes import search as in_notes

        lists.append(in_notes.search(store, query, scope, most))
        away = (
            place
            for place in map(viewer.place, filter(store.folders.in_repo, projects))
            if place and not place.root.is_dir()
        )
        notes += [f"The memory of {place.project} was not searched: {place.root} is missing." for place in away]
    if "code" in wanted and not kind and (of_records or not tags):
        from worklore.code import search as in_code

        for place in filter(None, map(viewer.place, projects)):
            if place.root.is_dir():
                lists.append(in_code.search(store, place, query, most, tags))
            else:
                notes.append(f"The code of {place.project} was not searched: {place.root} is missing.")
    if "talks" in wanted and not viewer.hears_talks:
        notes.append("Conversations were not searched: the owner has not shared them.")
    elif "talks" in wanted:
        from worklore.talks import search as in_talks

        try:
            lists.append(in_talks.search(store, query, scope, most))
        except WorkloreError as error:
            if source:
                raise
            notes.append(f"Conversations were not searched. {error}")
    if wanted != ["code"] and query.words:
        notes += filter(None, [vectors.absence_note()])
    hits = _merged(lists, query)
    if rerank:
        from worklore.recall.rerank import reranked

        hits, remarks = reranked(store, text, hits)
        notes += remarks
    return Results(_marked(viewer, _newer_first(viewer, hits)[:limit]), len(hits) > limit, notes)


def _newer_first(viewer: Viewer, hits: list[Hit]) -> list[Hit]:
    """Mark both entries of an open pair, and put the newer in front of the older, matching or not."""
    noted = viewer.store.read(pairs.FILE) or b""
    paired = [hit.entry for hit in hits if noted and hit.entry and pairs.key(hit.entry).encode() in noted]
    if not paired:
        return hits
    from worklore.notes import files

    entries = files.load(
        viewer.store, {entry.project or "" for entry in paired} & viewer.store.config.projects.keys()
    ).entries
    for older, newer, relation, _ in pairs.among(viewer.store, entries):
        refs, verb = [hit.ref for hit in hits], "contradict" if relation == "conflict" else "repeat"
        if relation == pairs.DISTINCT:
            continue
        if older.id in refs and newer.id not in refs[: refs.index(older.id)]:
            made = Hit(
                newer.id,
                "notes",
                newer.project,
                newer.path,
                newer.line,
                one_line(newer.text, 400),
                newer.date,
                newer.kind,
            )
            hits.insert(refs.index(older.id), hits.pop(refs.index(newer.id)) if newer.id in refs else made)
        marks = {newer.id: f"may {verb} the older {older.id}", older.id: f"the newer {newer.id} may {verb} this"}
        hits = [hit._replace(marks=(*hit.marks, marks[hit.ref])) if hit.ref in marks else hit for hit in hits]
    return hits


def _marked(viewer: Viewer, hits: list[Hit]) -> list[Hit]:
    entries = [hit.entry for hit in hits if hit.entry and viewer.store.folders.path(hit.project or "")]
    if not entries:
        return hits
    from worklore.recall.stale import stale

    marks = stale(viewer, entries)
    return [hit._replace(marks=(*hit.marks, marks[hit.ref])) if hit.ref in marks else hit for hit in hits]


def _merged(lists: list[list[Hit]], query: Query) -> list[Hit]:
    """Scores of different indexes cannot be compared, so hits compete on how much of the query they show."""
    if len(lists := [hits for hits in lists if hits]) == 1:
        return lists[0]
    ranked = []
    for hits in lists:
        worth = 0.0
        for rank, hit in reversed(list(enumerate(hits))):  # a hit is worth at least as much as those below it
            shown = f"{hit.text} {hit.path if hit.source == 'code' else hit.kind or ''}"
            covered = 1 if hit.source == "code" and hit.kind else query.coverage(shown)  # a record was asked for
            worth = max(worth, (0.2 + covered + query.names(shown)) * _TRUST[hit.source] / (1 + rank / 4))
            ranked.append((-worth, rank, hit))
    return [hit for _, _, hit in sorted(ranked, key=lambda row: row[:2])]
