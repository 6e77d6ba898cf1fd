"""A project's page, and what can be done to its entries."""

from urllib.parse import quote

from starlette.responses import Response

from worklore.common.change import Add, Close, Confirm, Edit, Outcome
from worklore.common.entry import SECTIONS, Entry
from worklore.common.errors import about
from worklore.common.text import digest, essence, one_line, plural
from worklore.web.forms import FormResult, Refusal
from worklore.web.visit import ROWS, PageVisit
from worklore.workspace.learning import Learning

_ORDER = "blocker question action decision risk fact preference rule progress idea recurring metric"
TITLES = {kind: SECTIONS.get(kind, "Rules") for kind in _ORDER.split()}
NEWEST = 15  # entries of a kind
STATUSES = ("auto", "green", "yellow", "red", "paused", "done")


def named(visit: PageVisit) -> str | None:
    """None on the page of what is global."""
    name = visit.named.get("name")
    if name and name not in visit.projects:
        raise Refusal(404, f"There is no project {name!r}.")
    return name


def page_of(project: str | None) -> str:
    if not project:
        return "/global"
    return f"/projects/{quote(project)}"


def project(visit: PageVisit) -> Response:
    name = named(visit)
    found = visit.workspace.projects.outline(name)
    only = visit.query.get("kind")
    most = ROWS if only else NEWEST
    with_notes = {note.kind for note in found.notes}
    by_kind = {
        kind: [entry for entry in found.entries if entry.kind == kind] for kind in TITLES if only in (None, kind)
    }
    return visit.page(
        "project",
        name=name,
        pulse=name and visit.workspace.portfolio.pulse_of(name),
        settings=name and found.settings,
        outline=found,
        learning=Learning(visit.workspace, name) if name and not only else None,
        sections={kind: own for kind, own in by_kind.items() if own or kind in with_notes},
        disputed={entry.id: pair.relation for pair in found.pairs for entry in (pair.older, pair.newer)},
        titles=TITLES,
        statuses=STATUSES,
        tasks=[task for task in visit.workspace.tasks.matching(name or "")[0] if task.project == name],
        most=most,
        today=visit.workspace.today(),
        marks=visit.workspace.entries.marks([each for own in by_kind.values() for each in own[visit.offset :][:most]]),
    )


def closed(visit: PageVisit) -> Response:
    name = named(visit)
    entries = visit.workspace.projects.closed(name)
    return visit.page("closed", name=name, entries=entries[visit.offset : visit.offset + ROWS], total=len(entries))


def add(visit: PageVisit) -> FormResult:
    project = visit.form.get("project", "")
    text = visit.form.get("text", "")
    with about("text"):
        outcome = visit.workspace.remember(text, visit.form.get("kind") or None, project)
    stored = visit.workspace.entries.find(outcome.id)  # what was typed may hold a secret
    verb = "It is there already:" if outcome.status == "duplicate" else "Saved"
    said = f"{verb} “{one_line(stored.text, 80)}”." if stored else "Saved."
    return visit.done(_in_words(outcome, said), page_of(project), outcome.change)


def change(visit: PageVisit) -> FormResult:
    action = visit.form.get("action")
    if action == "reopen":
        outcome = visit.workspace.entries.reopen(visit.named["id"])
        entry = visit.workspace.entries.find(outcome.id)
        said = f"Reopened “{one_line(entry.text if entry else outcome.id, 80)}”."
        return visit.done(said, visit.back(page_of(entry and entry.project)), outcome.change)
    entry = _as_seen(visit)
    if action not in ("close", "confirm", "replace"):
        raise Refusal(400, "Close, confirm, replace or reopen it.")
    if action == "replace":
        text = visit.form.get("text", "")
        is_a_correction = essence(text) == essence(entry.text)
        reworded: Edit | Add
        if is_a_correction:
            reworded = Edit(entry.id, text, seen=entry.text)
        else:
            reworded = Add(text, replaces=entry.id, seen=entry.text)
        with about("text"):
            (outcome,) = visit.workspace.apply([reworded])
    else:
        settling = Close if action == "close" else Confirm
        (outcome,) = visit.workspace.apply([settling(entry.id, seen=entry.text)])
    said = _in_words(outcome, f"{outcome.status.capitalize()} “{one_line(entry.text, 80)}”.")
    back = visit.back("")
    if not back.startswith(page_of(entry.project)):
        back = page_of(entry.project)
    return visit.done(said, back, outcome.change)


def close_ticked(visit: PageVisit) -> FormResult:
    """In one change, so all or none, and one undo."""
    seen = {name.removeprefix("tick "): value for name, value in visit.form.items() if name.startswith("tick ")}
    if not seen:
        raise Refusal(400, "Tick the entries to close first.")
    current = {entry.id: entry for entry in visit.workspace.entries.matching(visit.form.get("project", "")).entries}
    if any(id not in current or digest(current[id].text) != seen[id] for id in seen):
        raise Refusal(409, "One of them has changed since you saw it, so none was closed. Check them, and try again.")
    outcomes = visit.workspace.apply([Close(id, seen=current[id].text) for id in seen])
    waiting = sum(outcome.status == "pending" for outcome in outcomes)
    said = f"Closed {plural(len(outcomes) - waiting, 'entry', 'entries')}."
    if waiting:
        said += f" Closing {waiting} more would reach every agent, so that waits in the inbox."
    change = next(filter(None, (outcome.change for outcome in outcomes)), None)
    return visit.done(said, visit.back(page_of(visit.form.get("project"))), change)


def correct_outcome(visit: PageVisit) -> FormResult:
    name = named(visit) or ""
    episode = Learning(visit.workspace, name).correct(visit.form.get("ref", ""), visit.form.get("outcome", ""))
    how = "is now marked as" if episode.is_corrected else "goes by its record again:"
    return visit.done(f"“{one_line(episode.subject, 80)}” {how} {episode.outcome}.", visit.back(page_of(name)))


def settle_lesson(visit: PageVisit) -> FormResult:
    name = named(visit) or ""
    learning = Learning(visit.workspace, name)
    key = visit.form.get("key", "")
    text = one_line(learning.lesson(key).statement, 80)
    back = visit.back(page_of(name))
    if visit.form.get("action") == "keep":
        outcome = learning.keep(key)
        said = "It is there already" if outcome.status == "duplicate" else "Kept as an entry"
        return visit.done(_in_words(outcome, f"{said}: “{text}”"), back, outcome.change)
    if visit.form.get("action") != "stop":
        raise Refusal(400, "Keep it or stop it.")
    learning.stop(key)
    return visit.done(f"Stopped: “{text}” You can allow it again under “What agents are told”.", back)


def _in_words(outcome: Outcome, said: str) -> str:
    if outcome.status == "pending":
        return "It would reach every agent, so it waits in the inbox."
    verbs = {"conflict": "contradict", "duplicate": "repeat"}
    doubts = [f"It may {verbs[each.relation]} “{each.text}”." for each in outcome.related if each.relation in verbs]
    remarks = [note for note in outcome.notes if not note.startswith(("It replaces", "Added the heading"))]
    return " ".join([said, *doubts, *remarks])


def _as_seen(visit: PageVisit) -> Entry:
    form = visit.form
    entry = visit.workspace.entries.find(visit.named["id"])
    if entry is None:
        now = visit.workspace.projects.successor(
            visit.named["id"], form.get("project"), form.get("place", ""), form.get("was", "")
        )
        raise Refusal(
            409, "This entry has been closed, replaced or edited since you saw it.", now.text if now else None
        )
    if digest(entry.text) != form.get("seen"):
        raise Refusal(409, "This entry has been edited since you saw it.", entry.text, "text")
    return entry


def settle_pair(visit: PageVisit) -> FormResult:
    older = visit.workspace.entries.find(visit.form.get("older", ""))
    newer = visit.workspace.entries.find(visit.form.get("newer", ""))
    if not (older and newer) or digest(older.text, newer.text) != visit.form.get("seen"):
        raise Refusal(409, "One of the two has changed since you saw it.")
    keep = visit.form.get("keep", "")
    outcome = visit.workspace.entries.settle_pair(older.id, newer.id, keep)
    kept = {"older": f"Kept “{one_line(older.text, 80)}”.", "newer": f"Kept “{one_line(newer.text, 80)}”."}
    return visit.done(
        _in_words(outcome, kept.get(keep, "Kept both.")), visit.back(page_of(older.project)), outcome.change
    )


def set_status(visit: PageVisit) -> FormResult:
    name = named(visit) or ""
    form = visit.form
    until = form.get("until", "") if form.get("status") == "paused" else ""
    outcome = visit.workspace.portfolio.set_status(name, form.get("status", ""), until, form.get("reason", ""))
    return visit.done(" ".join(outcome.notes), page_of(name), outcome.change)
