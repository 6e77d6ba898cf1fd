"""A person's answers to inbox items."""

from collections.abc import Mapping, Sequence

from worklore import inbox
from worklore.apply import gate, proposals, task_twins
from worklore.apply.session import Session, transact
from worklore.change import Change, Outcome
from worklore.errors import UsageError, WorkloreError
from worklore.notes import pairs
from worklore.secrets import redact
from worklore.store import Store
from worklore.text import clean, digest, one_line

ASK = "ask"  # leaves an item waiting, marked as needing someone's confirmation


def approver(by: str) -> str:
    if name := one_line(redact(clean(by)), 60):
        return name
    raise UsageError("Say who decides, with --by NAME.")


def answer(
    store: Store, ids: Sequence[str], given: str | None, by: str, user: str, edits: Mapping[str, str] | None = None
) -> list[Outcome]:
    """Settle items together. With no answer given, each gets its first."""
    name = approver(by)

    def work(session: Session) -> list[Outcome]:
        session.approver, session.user, session.asked = name, user, True
        return [settle(session, id, given, name, edits or {}) for id in dict.fromkeys(ids)]

    return transact(store, work)


def settle(session: Session, id: str, given: str | None, by: str, edits: Mapping[str, str]) -> Outcome:
    item = inbox.find(session.transaction, id)
    if item is None:
        raise WorkloreError(f"There is no inbox item {id!r}. `worklore inbox` lists those that wait.")
    chosen = given or item.answers[0]
    status = {inbox.REJECT: "rejected", ASK: "asked"}.get(chosen, "approved")
    if decision := item.decision:
        was = f"{decision['by']} answered {decision['answer']!r} on {decision['at'][:10]}"
        if decision["answer"] != chosen:
            raise WorkloreError(
                f"{id} is settled: {was}. `worklore undo {decision.get('change', 'CHANGE')}` puts it back."
            )
        return Outcome(status, id, notes=(f"Nothing was written: {was}.",))
    session.message = session.message or f"{status.capitalize()} {id}"
    if chosen == ASK:
        session.transaction.write(
            inbox.open_file(id),
            inbox.encode({**item.data, "state": "needs-confirmation", "doubted_by": by, "doubted_in": session.change}),
        )
        return Outcome(status, id, change=session.change, notes=("It waits, marked as needing confirmation.",))
    done = []
    for change in proposals.edited(session, _changes(session, item, chosen), edits):
        found = session.look_up(change.id or "") if item.data.get("each") else None
        if not item.data.get("each") or (found and found[1].text == change.seen):  # of a batch, what is still as it was
            # Two machines that approve one proposal make one task.
            is_new_task = change.op == "task" and not change.id
            done.append(
                gate.admit(session, change._replace(known_as="t" + digest(id, size=9)) if is_new_task else change)
            )
    if "pair" in item.data and not done:
        pairs.set_apart(session.transaction, *item.data["pair"])
        session.outdated.add("critical")
    if chosen == "accept" and item.data.get("type") == "task" and done and done[0].status == "added":
        task_twins.ask_about_late_twin(session, done[0].id, item.data.get("flagged", ()))
    if chosen == "relabel":
        task_twins.ask_about_dependents(session, item.data["flagged"][0], done[0].id)
    inbox.decide(session.transaction, item, chosen, by, done[0].id if done else None, session.change)
    return Outcome(status, id, done[0].path if done else None, change=session.change, notes=tuple(map(str, done)))


def _changes(session: Session, item: inbox.Item, chosen: str) -> list[Change]:
    if chosen == inbox.REJECT:
        return []
    verb, _, name = chosen.partition(":")
    accepted = item.changes("accept") if "accept" in item.answers else []
    is_new_task = bool(accepted) and accepted[0].op == "task" and not accepted[0].id
    if verb == "project" and name and accepted:  # accept it, into that project
        session.store.project(name)
        return [
            c._replace(meta={**c.meta, "project": name})
            if c.op == "task"
            else c._replace(project=name)
            if c.op == "add"
            else c
            for c in accepted
        ]
    if is_new_task and verb in proposals.WITH_TASK and (name or verb not in item.answers):
        if not name:
            raise UsageError(f"Say with which task: --as {verb}:LABEL.")
        return proposals.with_task(verb, session.register.find(name), accepted)
    return accepted if is_new_task and chosen == "keep-both" else item.changes(chosen)
