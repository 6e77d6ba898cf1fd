"""Taking an act back: its steps in the daily log, what it did to the inbox, and its settings."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from worklore import inbox
from worklore.apply import acts, tasks
from worklore.apply.acts import Act
from worklore.apply.session import Session, transact
from worklore.change import Change, ChangeTask, Outcome
from worklore.entry import fingerprint
from worklore.errors import WorkloreError
from worklore.inbox import Item
from worklore.notes import files, log, pairs
from worklore.settings import CONFIG
from worklore.store import Store
from worklore.text import digest, one_line

_SAID = 20  # steps that the answer names
_IDLE = "idle"


def undo(store: Store, change: str | None, by: str) -> Outcome:
    """With no change named, it is the writer's last act or nothing."""

    def work(session: Session) -> list[Outcome]:
        session.is_no_act = True
        known = acts.latest(store.data)
        act = _named(known, change) if change else _last(known, by)
        acts.save(session, [each._replace(is_undone=True) if each == act else each for each in known])
        if not act.changes:
            return [Outcome(_IDLE, act.what)]
        return [_take_back(session, act, Change(by=by, source="undo"), known)]

    outcome = transact(store, work)[0]
    if outcome.status == _IDLE:
        raise WorkloreError(
            f"Your last act, {outcome.id}, changed nothing, so nothing was undone. "
            "Run `worklore undo` again to take back the act before it."
        )
    return outcome


def _named(known: list[Act], change: str) -> Act:
    """Of an act that cannot be taken back whole, its logged steps can still be asked for."""
    whole = (act for act in known if act.is_covered and list(act.changes) == [change] and not act.is_undone)
    return next(whole, Act(change, "", change, "", [change]))


def _last(known: list[Act], by: str) -> Act:
    """Only of this machine. A name in the log may be a teammate's too, since everyone starts with the same."""
    act = next((each for each in reversed(known) if each.by == by and not each.is_undone), None)
    if act is None:
        raise WorkloreError(
            "You have no change left to undo on this machine. To take back another, name it from `worklore history`."
        )
    if not act.is_covered:
        raise WorkloreError(
            f"Your last act, {act.what}, cannot be undone, so nothing was changed. Reverse it with a command of its own, "
            "or name an earlier change from `worklore history`."
        )
    return act


def _standing(store: Store) -> Iterator[log.Record]:
    """The steps of the changes that have not been undone, newest first."""
    undone: set[str] = set()
    for record in log.read(store, "<!-- wl change="):
        if record.change not in undone:
            undone.add(record.meta.get("undoes", ""))
            yield record


def _take_back(session: Session, act: Act, by: Change, known: list[Act]) -> Outcome:
    records = _records(session.store, act.changes)
    items = [
        item for item in inbox.everything(session.store) if not item.changes_that_touched_it.isdisjoint(act.changes)
    ]
    if not (records or items or act.config_before):
        raise WorkloreError(f"There is no change {act.changes[-1]!r} to undo. `worklore history` lists the changes.")
    session.message = f"Undo {act.changes[-1]}"
    notes = [_reverse(session, record, by) for record in records]
    notes += filter(None, [_put_back(session, item, act) for item in items])
    if act.config_before:
        notes.append(_restore_config(session, act))
    if redone := {record.meta["undoes"] for record in records if "undoes" in record.meta}:
        acts.save(session, [each._replace(is_undone=False) if redone & {*each.changes} else each for each in known])
    more = [f"And {len(notes) - _SAID:,} more steps."] if len(notes) > _SAID else []
    return Outcome("undone", act.changes[-1], change=session.change, notes=(*notes[:_SAID], *more))


def _records(store: Store, changes: Sequence[str]) -> list[log.Record]:
    """Last first."""
    logged = [record for record in log.read(store, *changes) if record.change in changes]
    found = [record for record in _standing(store) if record.change in changes] if logged else []
    if logged and not found:
        raise WorkloreError(f"The change {changes[-1]} has been undone already. `worklore history` shows by which.")
    if any(record.op == "purged" for record in found):
        raise WorkloreError(f"The change {found[0].change} was a purge, which cannot be undone. Name another change.")
    return found


def _put_back(session: Session, item: Item, act: Act) -> str:
    transaction = session.transaction
    decision = item.decision
    if decision and decision.change not in act.changes and decision.answer != inbox.LAPSED:
        raise WorkloreError(
            f"{decision.by} has answered {item.id} since, so nothing was undone. Undo that answer first."
        )
    transaction.write(inbox.decided_file(item.id), None)
    if item.raised_in in act.changes:
        transaction.write(inbox.open_file(item.id), None)
        if decision:
            return ""
        return f"Withdrew {item.id} from the inbox."
    answered = item.stored_changes(decision.answer) if decision else []
    if not act.config_before and any(change.get("op") == "status" for change in answered):
        raise WorkloreError(f"{item.id} set a project's status elsewhere. Set it back with `worklore project set`.")
    if item.pair:
        pairs.reopen(transaction, *item.pair)
        session.outdated.add("critical")
    dropped = ("decision",) if decision else inbox.ASKING
    data = {key: value for key, value in item.stored.items() if key not in dropped}
    if not decision:
        data |= item.stored.get("asked_before") or {}
    transaction.write(inbox.open_file(item.id), inbox.encode(data))
    return f"{item.id} is back in the inbox."


def _restore_config(session: Session, act: Act) -> str:
    store = session.store
    if digest(session.transaction.read(CONFIG)) != act.config_after:
        raise WorkloreError(f"{CONFIG} has changed since, so nothing was undone. Use `worklore project set`.")
    session.flush()
    in_use = {entry.project for entry in files.load(store, None, session.transaction).entries}
    in_use |= {task.project for task in session.register.tasks.values()}
    registered = set(store.config.projects)
    session.transaction.write(CONFIG, (act.config_before or "").encode())
    session.assume_config()
    for name in sorted(registered.difference(store.config.projects).intersection(in_use)):
        raise WorkloreError(
            f"{name} has entries or tasks by now, so nothing was undone. Use `worklore project remove`."
        )
    session.outdated.add("all")
    return "The projects are set as before."


def _reverse_task(session: Session, record: log.Record, change: Change) -> str:
    session.approver = change.by
    change = ChangeTask(undoes=record.change).signed_like(change)
    if record.op == tasks.WITHDRAWN:
        return str(tasks.write(session, replace(change, meta=record.values("old"), known_as=record.id), as_given=True))
    task = session.register.find(record.id)
    if record.op != "added":
        before = record.values("old")
        was = {field: record.values("new").get(field, "") for field in before}
        return str(tasks.write(session, replace(change, id=record.id, meta=before, was=was), as_given=True))
    if dict(task.fields) != {field: value for field, value in record.values("new").items() if value}:
        raise WorkloreError(
            f"{task.label} has changed since {record.change}, so nothing was undone. "
            f"Undo the later change first, or run `worklore task set {task.label} status=cancelled`."
        )
    tasks.withdraw(session, task, change)
    return f"Took {task.label} out of the register."


def _reverse(session: Session, record: log.Record, change: Change) -> str:
    if record.meta.get("kind") == "task":
        return _reverse_task(session, record, change)
    found = session.look_up(record.id) or ("was" in record.meta and session.look_up(record.meta["was"])) or None
    former = record.former()
    more = {"undoes": record.change, "id": record.id, "was": record.meta.get("was")}
    sum_now = fingerprint(found[1]) if found else None
    if sum_now != record.meta.get("sum") or not (found or former):
        raise WorkloreError(
            f"{record.id} has changed since {record.change}, so nothing was undone. "
            f"See `worklore history {record.id}`, and undo the later change first or edit the entry."
        )
    if found and (record.op == "confirmed" or former is None or former.text != found[1].text):
        pairs.take_back(session.transaction, found[1], distinct=record.op == "confirmed")
    if former is None:
        assert found
        sheet, entry = found
        more |= {"next": sheet.follower(entry), "file": None if sheet.project else sheet.name}
        sheet.remove(entry)
        session.record("withdrawn", change, entry, before=entry, more=more)
        return f'Took out "{one_line(entry.text, 80)}".'
    former = former._replace(state="current", line=0)
    if found and "old-kind" not in record.meta:
        restored = found[0].put(found[1], former)
    else:
        if found:
            more |= {"old-kind": found[1].kind, "old-project": found[1].project or ""}
            more["file"] = None if found[0].project else found[0].name
            found[0].remove(found[1])
        restored = session.former_home(former, record.meta.get("file")).add(former, before=record.meta.get("next"))
    session.record("restored", change, restored, before=found[1] if found else None, more=more)
    return f'Restored "{one_line(former.told, 80)}".'
