"""Secrets that older rules let through."""

from collections.abc import Iterator

from worklore.errors import Problem
from worklore.store import Store


def check(store: Store) -> Iterator[Problem | str]:
    yield from ()
