"""What waits to go to the server, in order. Each has an id, so that the server acts on it once however often it comes."""

import json
import os
import time
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import NamedTuple

from worklore.access.outgoing import OutgoingFilter
from worklore.common import disk, health, settings, state
from worklore.common.change import Change, to_stored, words_of
from worklore.common.errors import WorkloreError
from worklore.common.text import digest, plural
from worklore.services import team
from worklore.services.http import ServiceError
from worklore.team import mirror

ROUTE = "/team/deliveries"
HEALTH = "team"
_FILE = "deliveries.json"
_CHANGES_AT_ONCE = 20  # so that the longest entries still fit a request
_FOR_THE_LOCK = 10  # seconds that a worker waits for another
_FOR_GOOD = (400, 403, 413, 422)  # statuses after which another try would fare no better


class Plans(NamedTuple):
    """The open plans of some conversations. They take the place of what the server has from those."""

    project: str = ""
    talks: Sequence[str] = ()
    items: Sequence[Mapping[str, object]] = ()
    ended: Sequence[str] = ()  # ids, which may be those of plans that another conversation began


class Delivery(NamedTuple):
    """Changes from a conversation, plans, or an agent's call of a tool."""

    id: str
    changes: Sequence[Mapping[str, object]] = ()
    plans: Plans | None = None
    tool: str = ""
    arguments: Mapping[str, object] = {}
    project: str = ""  # that the call was made in
    ids: Mapping[str, str] = {}  # of the projects, by the names that they had when it was queued

    @property
    def words(self) -> str:
        """What a person needs in order to write it again."""
        plans = self.plans.items if self.plans else ()
        call = [{"tool": self.tool, "project": self.project, **self.arguments}] if self.tool else []
        return json.dumps([*call, *self.changes, *plans], ensure_ascii=False)[1:-1]


class RefusedDelivery(NamedTuple):
    """It is kept until the person has it sent again or dropped."""

    delivery: Delivery
    reason: str


class Acknowledgement(NamedTuple):
    refused: Sequence[str] = ()  # reasons
    places: Sequence[int] = ()  # of the changes that they are for


class _Queue(NamedTuple):
    waiting: Sequence[Delivery] = ()
    plans_sent: Mapping[str, str] = {}  # by project: a digest of the last
    refused: Sequence[RefusedDelivery] = ()


def new_id() -> str:
    return os.urandom(12).hex()


def waiting(root: Path) -> Sequence[Delivery]:
    return _load(root).waiting


def refused(root: Path) -> Sequence[RefusedDelivery]:
    return _load(root).refused


def notices(root: Path) -> list[str]:
    """For an agent to pass on. They quote nothing, since a write may be about another project."""
    if not (kept := refused(root)):
        return []
    writes = plural(len(kept), "earlier write")
    return [f"The team's server refused {writes} from this machine. The user can see why with `worklore doctor`."]


def settle_refused(root: Path, *, retry: bool) -> int:
    """Queue them again, or drop them. Returns how many there were."""
    with _locked(root):
        queue = _load(root)
        again = [each.delivery._replace(id=new_id()) for each in queue.refused if retry]
        _save(root, queue._replace(waiting=[*queue.waiting, *again], refused=[]))
    return len(queue.refused)


def add(root: Path, *more: Delivery) -> None:
    ids = mirror.project_ids(root)
    more = tuple(each._replace(ids=_named_in(each, ids)) for each in more)
    with _locked(root):
        queue = _load(root)
        _save(root, queue._replace(waiting=[*queue.waiting, *more]))


def _named_in(delivery: Delivery, ids: Mapping[str, str]) -> dict[str, str]:
    words = delivery.words
    return {name: id for name, id in ids.items() if f'"project": {json.dumps(name, ensure_ascii=False)}' in words}


def add_changes(root: Path, changes: Sequence[Change]) -> None:
    outgoing = OutgoingFilter.to_server(settings.server_of(root) or "")
    rows = [to_stored(change) for change in changes if not outgoing.withholds(words_of(change) or "")]
    batches = (rows[at : at + _CHANGES_AT_ONCE] for at in range(0, len(rows), _CHANGES_AT_ONCE))
    add(root, *(Delivery(new_id(), changes=batch) for batch in batches))


def add_plans(root: Path, plans: Plans, progress: Sequence[Change]) -> None:
    """Unless they are as they were last time."""
    mark = digest(state.encode(plans), [change.source for change in progress])
    with _locked(root):
        queue = _load(root)
        if queue.plans_sent.get(plans.project) != mark:
            delivery = Delivery(
                new_id(), [to_stored(change) for change in progress], plans, ids=mirror.project_ids(root)
            )
            sent = {**queue.plans_sent, plans.project: mark}
            _save(root, queue._replace(waiting=[*queue.waiting, delivery], plans_sent=sent))


def send_all(root: Path, url: str, seconds: float | None = None) -> None:
    """What the server cannot take for now is raised, and goes on waiting. So does what is left after `seconds`."""
    if not waiting(root):
        return
    data = settings.folder_for("data", root)
    deadline = time.monotonic() + (seconds or 0)
    sending = disk.locked(data / "sending.lock", patience=seconds or _FOR_THE_LOCK)  # whoever holds it sends ours too
    with sending, health.watched(data, HEALTH):
        while queued := waiting(root):
            left = seconds and max(deadline - time.monotonic(), 0.01)
            refusals = _send(url, queued[0], left)
            with _locked(root):
                queue = _load(root)
                rest = [each for each in queue.waiting if each.id != queued[0].id]
                _save(root, queue._replace(waiting=rest, refused=[*queue.refused, *refusals]))


def call(url: str, delivery: Delivery, seconds: float | None) -> str:
    """Send an agent's call of a tool. Returns the tool's answer."""
    project_id = delivery.ids.get(str(delivery.arguments.get("project", delivery.project)), "")
    once = team.IdempotencyKey(delivery.id, project_id)
    return team.call(url, delivery.tool, dict(delivery.arguments), delivery.project, once, seconds)


def _send(url: str, delivery: Delivery, seconds: float | None) -> list[RefusedDelivery]:
    try:
        if delivery.tool:
            call(url, delivery, seconds)
            return []
        answer = state.decode(team.post(url, ROUTE, state.encode(delivery), seconds), Acknowledgement)
        if answer.refused and not answer.places:  # an older server does not say which
            return [RefusedDelivery(delivery, " ".join(answer.refused))]
        return [
            RefusedDelivery(delivery._replace(changes=[delivery.changes[place]], plans=None), reason)
            for place, reason in zip(answer.places, answer.refused, strict=True)
        ]
    except ServiceError as error:
        if error.status not in _FOR_GOOD:
            raise
        return [RefusedDelivery(delivery, str(error))]
    except team.ToolRefused as error:
        return [RefusedDelivery(delivery, str(error))]
    except (ValueError, IndexError):
        raise WorkloreError(f"{url} did not answer as a worklore server does. Check its address.") from None


def _locked(root: Path) -> AbstractContextManager[int]:
    return disk.locked(settings.folder_for("data", root) / "deliveries.lock")


def _load(root: Path) -> _Queue:
    return state.load(settings.folder_for("data", root) / _FILE, _Queue, precious=True)


def _save(root: Path, queue: _Queue) -> None:
    state.save(settings.folder_for("data", root) / _FILE, queue)
