"""The one deletion. An entry, a turn, a conversation or a string leaves the workspace and all that this machine keeps.

The workspace changes in one transaction, which also adds fingerprints of what went. By those, this machine and every
clone then clear what they keep outside it, and never take the text in again.
"""

from collections.abc import Callable, Container, Iterator, Sequence

from worklore import disk, state
from worklore.apply import owed
from worklore.apply.owed import Owed
from worklore.apply.purge import files, machine, targets, unreached
from worklore.apply.purge.erasure import Erasure
from worklore.apply.purge.targets import Target
from worklore.apply.session import Session, transact
from worklore.change import Change, Outcome
from worklore.notes import log
from worklore.store import Store, purged
from worklore.text import digest

_FOLLOWED = "purges-followed.json"


def purge(store: Store, ref: str, by: str) -> Outcome:
    """Purge an entry, a proposal, a turn or a conversation."""
    find = targets.talk if ref.startswith("talk:") else targets.entry
    return _carry_out(store, lambda session: find(session, ref), by)


def purge_text(store: Store, text: str, by: str) -> Outcome:
    target = targets.string(store, text)
    return _carry_out(store, lambda session: target, by)


def purge_secrets(store: Store, values: Sequence[str], by: str) -> Outcome:
    """Purge some values wherever they stand, and mask whatever else today's rules take for a secret."""
    target = targets.secrets(values)
    return _carry_out(store, lambda session: target, by)


def _carry_out(store: Store, find: Callable[[Session], Target], by: str) -> Outcome:
    found: list[Target] = []

    def work(session: Session) -> list[Outcome]:
        found[:] = [target := find(session)]
        _keep_fingerprints(session, target)
        notes = files.clear(session, Erasure.of(target))
        session.message = f"Purge {target.name}"
        for entry in target.entries:
            session.record("purged", Change(by=by), entry._replace(text="", raw=()))
        owed.add(session, purge=True)
        return [Outcome("purged", target.name, notes=(*target.notes, *notes))]

    follow(store)
    with disk.locked(store.data / "purge.lock"):
        outcome = transact(store, work)[0]
        target = found[0]
        cleared = machine.clear(store, Erasure.of(target))
        state.save(store.data / _FOLLOWED, _followed(store) | _keys(purged.encode(target.all_rows).splitlines()))
        owed.settle(store, Owed(purge=True))
    return outcome._replace(notes=(*outcome.notes, *cleared.notes(), *unreached.notes(store, target, cleared)))


def _keep_fingerprints(session: Session, target: Target) -> None:
    transaction = session.transaction
    if target.rows:
        transaction.write(purged.FILE, purged.extended(transaction.read(purged.FILE), target.rows))
    if target.own_rows:
        transaction.write_state(purged.OWN_FILE, purged.extended(purged.own_data(session.store), target.own_rows))


def follow(store: Store, known_there: Container[bytes] | None = None) -> None:
    """Carry out the purges that this machine has not: those of other clones, and one that was cut short.

    After a merge, `known_there` has the fingerprints of the other side. What it wrote may hold the words of any other.
    """
    if known_there is not None:
        for id in list(_brought_back(store)):
            purge(store, id, "sync")
    lines = purged.lines(store)
    if not lines:
        return
    with disk.locked(store.data / "purge.lock"):
        followed = _followed(store)
        new = [line for line in lines if digest(line) not in followed]
        unknown_there = [] if known_there is None else [line for line in lines if line not in known_there]
        if new:
            machine.clear(store, Erasure(new, _purged_ids(store)))
        if new or unknown_there:
            _follow_in_files(store, Erasure([*new, *unknown_there], frozenset()))
            state.save(store.data / _FOLLOWED, followed | _keys(new))


def _follow_in_files(store: Store, erasure: Erasure) -> None:
    """This clone may have written the words before it heard of the purge."""

    def work(session: Session) -> list[Outcome]:
        files.clear(session, erasure)
        session.message = "Carry a purge through"
        return []

    transact(store, work)


def _followed(store: Store) -> dict[str, bool]:
    return state.load(store.data / _FOLLOWED, dict[str, bool])


def _keys(lines: list[bytes]) -> dict[str, bool]:
    return {digest(line): True for line in lines}


def _purged_ids(store: Store) -> frozenset[str]:
    return frozenset(record.id for record in log.read(store, " op=purged") if record.op == "purged")


def _brought_back(store: Store) -> Iterator[str]:
    """Purged entries of which a merge has brought a record back."""
    for id in _purged_ids(store):
        if any(record.id == id and record.op != "purged" for record in log.read(store, id)):
            yield id
