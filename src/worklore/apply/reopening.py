"""Bringing back an entry that was closed, and settling two entries that may contradict each other."""

from worklore import inbox
from worklore.apply.session import Session, transact
from worklore.change import Change, Merge, Outcome
from worklore.entry import Entry, new_id
from worklore.errors import WorkloreError
from worklore.notes import log, pairs
from worklore.store import Store
from worklore.text import one_line

REOPENABLE = ("closed", "forgotten")


def reopen(store: Store, id: str, by: str, source: str, *, person: bool) -> Outcome:
    def work(session: Session) -> list[Outcome]:
        change = Change(by=by, source=source)
        found = session.look_up(id)
        if found and found[1].state == "current":
            return [Outcome("unchanged", id, found[1].path, notes=("It is open already.",))]
        closed = found[1] if found else _departed(store, id)
        if closed.reaches_every_agent and not person:
            raise WorkloreError("It would reach every agent, so only the owner can reopen it.")
        entry = closed._replace(state="current", line=0, date=closed.date or session.today)
        if found:  # it was ticked or struck out by hand
            found[0].remove(closed)
            own_id = new_id() if closed.provisional else closed.id
            entry = entry._replace(id=own_id, raw=(), meta={**closed.meta, "id": own_id})
        entry = session.home(entry.kind, entry.project).add(entry)
        moved = {"old-kind": closed.kind, "old-project": closed.project or ""} if found else {}
        session.record("restored", change, entry, before=closed.raw if found else (), more=moved)
        return [Outcome("reopened", entry.id, entry.path, change=session.change)]

    return transact(store, work, person=person)[0]


def _departed(store: Store, id: str) -> Entry:
    last = log.last_of(log.read(store, id), id)
    entry = last.former() if last and last.op in REOPENABLE else None
    if entry is None:
        raise WorkloreError(f"There is no closed entry {id!r}. `worklore list --all` shows them.")
    if entry.project:
        store.project(entry.project)
    return entry


def keep_both(store: Store, older: str, newer: str, by: str) -> Outcome:
    """The question goes through the inbox, so that the answer is listed and can be undone like any other."""

    def work(session: Session) -> list[Outcome]:
        pair = pairs.Pair(session.find(older)[1], session.find(newer)[1], pairs.DISTINCT)
        keys = [pairs.key(pair.older), pairs.key(pair.newer)]
        item = inbox.find(session.transaction, inbox.id_for(*pair.question)) or _question(session, pair, keys)
        pairs.set_apart(session.transaction, *keys)
        inbox.decide(session.transaction, item, "keep-both", by, change=session.change)
        session.user = by
        session.outdated.add("critical")
        session.message = f"Keep both {older} and {newer}"
        return [Outcome("approved", item.id, change=session.change)]

    return transact(store, work)[0]


def _question(session: Session, pair: pairs.Pair, keys: list[str]) -> inbox.Item:
    id = inbox.id_for(*pair.question)
    answers = {
        name: [Merge(gone.id, into=stays.id, by="tidy", seen=gone.text)]
        for name, gone, stays in (("keep-newer", pair.older, pair.newer), ("keep-older", pair.newer, pair.older))
    }
    summary = f'"{one_line(pair.newer.text, 200)}" may contradict the older "{one_line(pair.older.text, 200)}"'
    about = {"project": pair.older.project, "old": pair.older.text, "new": pair.newer.text, "pair": keys}
    inbox.put(
        session.transaction,
        id,
        "conflict",
        summary,
        {**answers, "keep-both": []},
        **about,
        needs=[pair.older.id, pair.newer.id],
    )
    item = inbox.find(session.transaction, id)
    assert item
    return item
