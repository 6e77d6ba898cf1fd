"""The writers of one process, such as the server's, who wait for their turn and share a commit."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


class Turns:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._waiting: set[int] = set()
        self.put_off: dict[Path, bytes | None] = {}  # what writers saved, and left for a later one to commit

    @property
    def has_a_next(self) -> bool:
        return bool(self._waiting)

    @contextmanager
    def taken(self) -> Iterator[None]:
        """A thread wakes as soon as the lock is free, where one that polls the file lock can be overtaken for long."""
        self._waiting.add(threading.get_ident())
        with self._lock:
            self._waiting.discard(threading.get_ident())
            yield


_BY_FOLDER: dict[Path, Turns] = {}


def of(data: Path) -> Turns:
    return _BY_FOLDER.setdefault(data, Turns())
