"""Changing working memory."""

import re
from collections.abc import Mapping
from itertools import chain, count

from worklore import limits
from worklore.apply import gate
from worklore.apply.session import Session, transact
from worklore.change import GLOBAL, Add, Outcome
from worklore.errors import UsageError, WorkloreError
from worklore.notes import log, working
from worklore.notes.working import Item
from worklore.store import Store, blocks, marker
from worklore.text import essence

HEADING = "## Finished work"


def work(
    store: Store, action: str, id: str | None, given: Mapping[str, str | None], project: str | None, by: str
) -> Outcome:
    """`start`, `note` or `done`. `given` has `text` (a title, a step or an outcome), `next` and `blocker`."""
    longest = max(len(value or "") for value in (id, *given.values()))
    limits.WORK_NOTE.check(longest, "The text for working memory", "Store longer text as an entry.")

    def change(session: Session) -> list[Outcome]:
        said = {key: text for key, value in given.items() for text in working.texts(value and session.screen(value))}
        state = working.read(session.transaction)
        if action == "start":
            item = _started(state["tasks"], id, said, project)
        else:
            item = _find(state["tasks"], id, project, by)
        if action == "note" and not said:
            raise UsageError("Say what was done, what comes next or what blocks it.")
        _update(item, action, said, by, session.now.isoformat(timespec="seconds"))
        session.message = f"Keep working memory: {action}"
        _put_away(session, state)
        session.transaction.write(working.FILE, working.encode(state))
        return [Outcome({"start": "started", "note": "noted", "done": "finished"}[action], str(item.get("id")))]

    return transact(store, change)[0]


def _update(item: Item, action: str, said: Mapping[str, str], by: str, now: str) -> None:
    progress = working.texts(item.get("progress"))
    if action == "note" and "text" in said and progress[-1:] != [said["text"]]:
        item["progress"] = [*progress, said["text"]]
    if "blocker" in said:
        item["blockers"] = [*dict.fromkeys([*working.texts(item.get("blockers")), said["blocker"]])]
    if action == "done":
        item["status"] = "done"
    elif "blocker" in said:
        item["status"] = "blocked"
    else:
        item["status"] = "active"
    item["agent"] = by
    if "next" in said:
        item["next"] = said["next"]
    item["updated_at"] = now
    if action == "done" and "text" in said:
        item["outcome"] = said["text"]


def _started(items: list[Item], id: str | None, said: dict[str, str], project: str | None) -> Item:
    if "text" not in said:
        raise UsageError("Give the work a title.")
    title = said["text"]
    for item in items:
        if working.project_of(item) == project and essence(str(item.get("title"))) == essence(title):
            return item
    new = {"id": _free_id(items, "".join(working.texts(id)) or title.lower()), "status": "active", "title": title}
    if project:
        new["project"] = project
    items.append(new)
    return new


def _free_id(items: list[Item], wanted: str) -> str:
    words = re.findall(r"[^\W_]+", wanted)
    stem = "-".join(words[:4])[:40] or "work"
    taken = [item.get("id") for item in items]
    names = chain([stem], (f"{stem}-{number}" for number in count(2)))
    return next(name for name in names if name not in taken)


def _find(items: list[Item], id: str | None, project: str | None, by: str) -> Item:
    if id:
        for item in items:
            if str(item.get("id")) == id:
                return item
        raise WorkloreError(f"There is no open work {id!r}. Listing work shows the ids.")
    started = [item for item in items if working.PLAN not in item]
    own = [item for item in started if item.get("agent") == by and working.project_of(item) == project]
    if len(own) != 1:
        raise WorkloreError("Say which work, by its id. Listing work shows the ids.")
    return own[0]


def _put_away(session: Session, state: dict[str, list[Item]]) -> list[str]:
    """Move finished items to the daily log with every field, unless a log has them already."""
    done = []
    for item in filter(working.is_finished, state["tasks"]):
        title = working.text_of(item, "title")
        if _was_logged_by_hand(session.store, item):
            done.append(f"Finished work is in a log already: {title}")
            continue
        name = f"memory/{session.today}.md"
        logged = log.extended(session.transaction.read(name), session.today, HEADING, _as_logged(item))
        session.transaction.write(name, logged)
        irregular = "" if item["status"] == "done" else f" (its status was {item['status']!r})"
        done.append(f"Finished work goes to the daily log: {title}{irregular}")
    state["tasks"] = [item for item in state["tasks"] if not working.is_finished(item)]
    return done


def _was_logged_by_hand(store: Store, item: Item) -> bool:
    if "updated_at" in item:  # worklore has kept it
        return False
    values = [field.partition(": ")[2] for field in working.fields(item, "id", "status", "title")]
    wanted = [f"✅ {working.text_of(item, 'title')}", *values]
    return any(all(each in text for each in wanted) for text in log.texts(store))


def _as_logged(item: Item) -> list[str]:
    about = {"work": str(item.get("id")), "project": working.project_of(item)}
    mark = marker.render({key: value for key, value in about.items() if value})
    title = blocks.inline(working.text_of(item, "title"), limits.WORK_NOTE.most)
    details = (f"  - {blocks.inline(field, 10**6)}" for field in working.fields(item, "title"))
    return [f"- ✅ {title} {mark}", *details]


def hold(session: Session) -> list[str]:
    """Keep the file within its lines, parking the stalest open items as actions. Returns what was done."""
    data = session.transaction.read(working.FILE)
    most = session.store.config.limits.working_lines
    state = working.read(session.transaction)
    done = _put_away(session, state)
    if not done and len((data or b"").splitlines()) <= most:
        return []
    while state["tasks"] and working.encode(state).count(b"\n") > most:
        item = min(state["tasks"], key=lambda item: str(item.get("updated_at") or ""))
        title = working.text_of(item, "title") or "Work"
        project = working.project_of(item)
        if isinstance(item.get(working.PLAN), dict):  # its conversation still has it
            state["tasks"].remove(item)
            done.append(f"A plan that has gone stale leaves working memory: {title}")
            continue
        text = "\n- ".join([title, *working.fields(item, "title", "project", "id", "status", "agent", "updated_at")])
        writer = working.text_of(item, "agent") or "tidy"
        source = f"work:{item.get('id')}"
        quote = f"{item.get('status')}, last touched {item.get('updated_at') or 'at an unknown time'}"
        home = project if project in session.store.config.projects else GLOBAL
        gate.admit(session, Add(text, "action", home, by=writer, source=source, quote=quote))
        state["tasks"].remove(item)
        done.append(f"Open work is parked as an action: {title}")
    session.transaction.write(working.FILE, working.encode(state))
    session.message = "Keep working memory short"
    if not done and working.encode(state) != data:
        return [f"{working.FILE} is laid out in fewer lines."]
    return done
