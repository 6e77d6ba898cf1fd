"""What this machine and Notion last agreed on. Without it, a sync cannot tell which side has changed."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from worklore import disk, state
from worklore.store import Store

FILE = "notion.json"


class _Shape(NamedTuple):
    source: str
    rows: Mapping[str, dict[str, Any]]
    links: Mapping[str, dict[str, Any]]
    projects: Mapping[str, str]


def load(store: Store) -> dict[str, Any]:
    path = store.data / FILE
    stored = state.load(path, dict[str, Any], precious=True)
    try:
        if stored:
            state.decode(stored, _Shape)
    except ValueError as error:
        raise state.Damaged(path, error) from None
    return stored


def save(store: Store, agreed: dict[str, Any]) -> None:
    disk.write_json(store.data / FILE, agreed)
