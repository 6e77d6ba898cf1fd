"""Taking a change back, from its records in the daily log."""

from worklore.apply import tasks
from worklore.apply.session import Session, fingerprint, transact
from worklore.change import Change, Outcome
from worklore.entry import Entry
from worklore.errors import WorkloreError
from worklore.notes import log
from worklore.notes.sheet import Sheet
from worklore.store import SHARED_FILES, Store
from worklore.text import one_line


def undo(store: Store, change: str | None, by: str) -> Outcome:
    def work(session: Session) -> list[Outcome]:
        records = _records(store, change, by)
        session.message = f"Undo {records[0].change}"
        notes = [_reverse(session, record, Change("edit", by=by, source="undo")) for record in records]
        return [Outcome("undone", records[0].change, change=session.change, notes=tuple(notes))]

    return transact(store, work)[0]


def _records(store: Store, change: str | None, by: str) -> list[log.Record]:
    """The steps of a change, last first. With none named, of the writer's last one that still stands."""
    found: list[log.Record] = []
    undone: set[str] = set()
    for record in log.read(store, "<!-- wl change="):
        if found and record.change != found[0].change:
            break
        stands, is_own = record.change not in undone, by == record.meta.get("by") or by == record.meta.get("user")
        if record.change == change and not stands:
            raise WorkloreError(f"The change {change} has been undone already. `worklore history` shows by which.")
        if found or record.change == change or (not change and stands and is_own and "undoes" not in record.meta):
            found.append(record)
        if stands and "undoes" in record.meta:
            undone.add(record.meta["undoes"])
    if not found:
        what = f"There is no change {change!r}" if change else "You have no change left to undo"
        raise WorkloreError(f"{what}. `worklore history` lists the changes.")
    if any(record.op == "purged" for record in found):
        raise WorkloreError(f"The change {found[0].change} was a purge, which cannot be undone. Name another change.")
    return found


def _reverse(session: Session, record: log.Record, change: Change) -> str:
    if record.meta.get("kind") == "task":  # no row is ever taken out
        session.approver = change.by
        fields = {"status": "cancelled"} if record.op == "added" else record.values("old")
        was = {field: record.values("new").get(field, "") for field in fields}
        return str(
            tasks.write(
                session,
                change._replace(op="task", id=record.id, meta=fields, was=was, into=record.change),
                as_given=True,
            )
        )
    found = session.look_up(record.id) or ("was" in record.meta and session.look_up(record.meta["was"])) or None
    former, more = record.former(), {"undoes": record.change, "id": record.id, "was": record.meta.get("was")}
    if (fingerprint(found[1]) if found else None) != record.meta.get("sum") or not (found or former):
        raise WorkloreError(
            f"{record.id} has changed since {record.change}, so nothing was undone. "
            f"See `worklore history {record.id}`, and undo the later change first or edit the entry."
        )
    if former is None:
        assert found
        sheet, entry = found
        more |= {"next": sheet.follower(entry), "file": None if sheet.project else sheet.name}
        sheet.remove(entry)
        session.record("withdrawn", change, entry, before=entry.raw, more=more)
        return f'Took out "{one_line(entry.text, 80)}".'
    former = former._replace(state="current", line=0)
    if found and "old-kind" not in record.meta:
        restored = found[0].put(found[1], former)
    else:
        if found:
            more |= {"old-kind": found[1].kind, "old-project": found[1].project or ""}
            found[0].remove(found[1])
        restored = _home(session, record, former).add(former, before=record.meta.get("next"))
    session.record("restored", change, restored, before=found[1].raw if found else (), more=more)
    return f'Restored "{one_line(former.text, 80)}".'


def _home(session: Session, record: log.Record, entry: Entry) -> Sheet:
    if entry.project:
        session.store.project(entry.project)
    name = record.meta.get("file")
    return session.sheet(name) if name in SHARED_FILES else session.home(entry.kind, entry.project)
