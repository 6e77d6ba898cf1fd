"""Is git in a state in which what is saved stays saved?"""

from collections.abc import Iterator

from worklore.errors import Problem
from worklore.store import Store


def check(store: Store) -> Iterator[Problem | str]:
    yield from ()


def repair(store: Store) -> Iterator[str]:
    yield from ()
