"""Which of other machines' requests this workspace has acted on. A receipt is written together with what it is for."""

from collections.abc import Callable, Mapping, Sequence
from contextvars import ContextVar
from typing import NamedTuple

from worklore.apply.session import Session
from worklore.common import disk, state
from worklore.common.change import Outcome
from worklore.store import Store, journal

FILE = "receipts.json"
_REMEMBERED = 5000

Receipt = Mapping[str, str]  # why each refused change was refused, by its place in the request
Refusals = Callable[[Sequence[Outcome]], Receipt]


class _Request(NamedTuple):
    key: str
    refusals: Refusals


_running: ContextVar[_Request | None] = ContextVar("request", default=None)


def once(store: Store, key: str, act: Callable[[], Sequence[Outcome]], refusals: Refusals) -> Receipt:
    """Act, unless that was done under this key. `act` may change the workspace in one transaction."""
    with disk.locked(store.data / "receipts.lock"):
        journal.wait_until_whole(store.root, store.data)
        known = _load(store)
        if key in known:
            return known[key]
        token = _running.set(_Request(key, refusals))
        try:
            receipt = refusals(act())
        finally:
            _running.reset(token)
        if _load(store).get(key) != receipt:  # it changed nothing
            disk.replace(store.data / FILE, _with(store, key, receipt))
        return receipt


def note(session: Session, outcomes: Sequence[Outcome]) -> None:
    if (request := _running.get()) and session.transaction.changed():
        session.transaction.write_state(FILE, _with(session.store, request.key, request.refusals(outcomes)))


def _load(store: Store) -> dict[str, Receipt]:
    return state.load(store.data / FILE, dict[str, Receipt])


def _with(store: Store, key: str, receipt: Receipt) -> bytes:
    latest = [*_load(store).items(), (key, receipt)][-_REMEMBERED:]
    return state.to_bytes(store.data / FILE, dict(latest))
