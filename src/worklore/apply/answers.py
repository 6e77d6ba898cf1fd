"""A person's answers to inbox items."""

from collections.abc import Sequence

from worklore import inbox
from worklore.apply import gate
from worklore.apply.session import Session, transact
from worklore.change import Change, Outcome
from worklore.errors import UsageError, WorkloreError
from worklore.notes import pairs
from worklore.secrets import redact
from worklore.store import Store
from worklore.text import clean, one_line


def answer(store: Store, ids: Sequence[str], given: str | None, by: str, user: str) -> list[Outcome]:
    """Settle items together. With no answer given, each gets its first."""
    by = one_line(redact(clean(by)), 60)
    if not by:
        raise UsageError("Say who decides, with --by NAME.")

    def settle(session: Session, id: str) -> Outcome:
        item = inbox.find(session.transaction, id)
        if item is None:
            raise WorkloreError(f"There is no inbox item {id!r}. `worklore inbox` lists those that wait.")
        chosen = given or item.answers[0]
        status = "rejected" if chosen == inbox.REJECT else "approved"
        if decision := item.decision:
            was = f"{decision['by']} answered {decision['answer']!r} on {decision['at'][:10]}"
            if decision["answer"] != chosen:
                raise WorkloreError(f"{id} is settled: {was}. Change the entry itself instead.")
            return Outcome(status, id, notes=(f"Nothing was written: {was}.",))
        session.approver, session.user = by, user
        session.message = session.message or f"{status.capitalize()} {id}: {one_line(item.summary, 50)}"
        done = []
        for change in _changes(item, chosen):
            found = session.look_up(change.id or "") if item.data.get("each") else None
            if not item.data.get("each") or (
                found and found[1].text == change.seen
            ):  # of a batch, what is still as it was
                done.append(gate.admit(session, change))
        if "pair" in item.data and not done:
            pairs.set_apart(session.transaction, *item.data["pair"])
            session.outdated.add("critical")
        inbox.decide(session.transaction, item, chosen, by)
        made = session.change if done else None
        return Outcome(status, id, done[0].path if done else None, change=made, notes=tuple(map(str, done)))

    return transact(store, lambda session: [settle(session, id) for id in dict.fromkeys(ids)])


def _changes(item: inbox.Item, chosen: str) -> list[Change]:
    if chosen == inbox.REJECT:
        return []
    if chosen.startswith("project:") and "accept" in item.answers:  # accept a new entry, into that project
        project = chosen.removeprefix("project:")
        return [change._replace(project=project) if change.op == "add" else change for change in item.changes("accept")]
    return item.changes(chosen)
