"""What waits to go to the server, in order. Each has an id, so that the server acts on it once however often it comes."""

import os
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import NamedTuple

from worklore import disk, health, settings, state
from worklore.change import Change, to_stored, words_of
from worklore.errors import WorkloreError
from worklore.outgoing import Gate
from worklore.services import team
from worklore.services.http import ServiceError
from worklore.text import digest

ROUTE = "/team/deliveries"
HEALTH = "team"
_FILE = "deliveries.json"
_CHANGES_AT_ONCE = 20  # so that the longest entries still fit a request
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


class Acknowledgement(NamedTuple):
    refused: Sequence[str] = ()


class _Queue(NamedTuple):
    waiting: Sequence[Delivery] = ()
    plans_sent: Mapping[str, str] = {}  # by project: a digest of the last


def new_id() -> str:
    return os.urandom(12).hex()


def waiting(root: Path) -> Sequence[Delivery]:
    return _load(root).waiting


def add(root: Path, *more: Delivery) -> None:
    with _locked(root):
        queue = _load(root)
        _save(root, queue._replace(waiting=[*queue.waiting, *more]))


def add_changes(root: Path, changes: Sequence[Change]) -> None:
    gate = Gate.to_server(settings.server_of(root) or "")
    rows = [to_stored(change) for change in changes if not gate.withholds(words_of(change) or "")]
    batches = (rows[at : at + _CHANGES_AT_ONCE] for at in range(0, len(rows), _CHANGES_AT_ONCE))
    add(root, *(Delivery(new_id(), changes=batch) for batch in batches))


def add_plans(root: Path, plans: Plans, progress: Sequence[Change]) -> None:
    """Unless they are as they were last time."""
    mark = digest(state.encode(plans), [change.source for change in progress])
    with _locked(root):
        queue = _load(root)
        if queue.plans_sent.get(plans.project) != mark:
            delivery = Delivery(new_id(), [to_stored(change) for change in progress], plans)
            _save(root, _Queue([*queue.waiting, delivery], {**queue.plans_sent, plans.project: mark}))


def send_all(root: Path, url: str) -> list[str]:
    """Returns what the server refused. If it is away, that is raised, and the rest goes on waiting."""
    refused: list[str] = []
    data = settings.folder_for("data", root)
    with disk.locked(data / "sending.lock"):
        while queued := waiting(root):
            refused += _send(url, queued[0])
            with _locked(root):
                queue = _load(root)
                _save(root, queue._replace(waiting=[each for each in queue.waiting if each.id != queued[0].id]))
            health.record(data, HEALTH, f"The server refused: {refused[-1]}" if refused else None)
    return refused


def _send(url: str, delivery: Delivery) -> Sequence[str]:
    try:
        if delivery.tool:
            team.call(url, delivery.tool, dict(delivery.arguments), delivery.project, once=delivery.id)
            return ()
        return state.decode(team.post(url, ROUTE, state.encode(delivery)), Acknowledgement).refused
    except ServiceError as error:
        if error.status not in _FOR_GOOD:
            raise
        return [str(error)]
    except team.ToolRefused as error:
        return [str(error)]
    except ValueError:
        raise WorkloreError(f"{url} did not answer as a worklore server does. Check its address.") from None


def _locked(root: Path) -> AbstractContextManager[int]:
    return disk.locked(disk.private_folder(settings.folder_for("data", root)) / "deliveries.lock")


def _load(root: Path) -> _Queue:
    return state.load(settings.folder_for("data", root) / _FILE, _Queue, precious=True)


def _save(root: Path, queue: _Queue) -> None:
    state.save(settings.folder_for("data", root) / _FILE, queue)
