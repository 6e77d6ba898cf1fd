"""Two more processes for a busy server, one for tools that read and one for those that write.

A Python process keeps only one core busy, and in it a write waits for the readers at each of its many system calls.
"""

import multiprocessing
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing.managers import BaseManager
from typing import NamedTuple

from worklore import debug
from worklore.errors import WorkloreError, explain
from worklore.mcp import tools
from worklore.processes import follow_the_parent
from worklore.workspace import Workspace

BUSY = 4  # calls at once. A server that never has as many stays one process
CUT_SHORT = (
    "The server's process for this call has ended. Search for what you wrote, and send it again if it is missing."
)


class _Answer(NamedTuple):
    text: str
    is_an_error: bool = False


class _Tools:
    """It lives in a helper, where each of the server's threads has a thread of its own."""

    def run(self, workspace: Workspace, name: str, arguments: tools.Arguments) -> _Answer:
        try:
            return _Answer(tools.run(workspace, name, arguments))
        except WorkloreError as error:
            return _Answer(str(error), is_an_error=True)
        except OSError as error:
            return _Answer(explain(error), is_an_error=True)


class _Manager(BaseManager):
    pass


_Manager.register("tools", _Tools)


class _Helper:
    def __init__(self) -> None:
        self.tools: _Tools | None = None  # once it runs, and until it has ended
        self._is_started = False

    def start(self) -> None:
        """In the background, and only once. If it fails or ends, the server does its work."""
        if not self._is_started:
            self._is_started = True
            threading.Thread(target=self._connect, daemon=True).start()

    def _connect(self) -> None:
        with debug.passed_over(OSError, EOFError):
            manager = _Manager(ctx=multiprocessing.get_context("spawn"))
            manager.start(_prepare)
            self.tools = manager.tools()  # type: ignore[attr-defined]


def _prepare() -> None:
    follow_the_parent()
    tools.check("memo_brief", {})  # which loads the library for that, before any call has to wait for it


class Helpers:
    def __init__(self) -> None:
        self._reader = _Helper()
        self._writer = _Helper()
        self._lock = threading.Lock()
        self._running = 0

    def run(self, workspace: Workspace, name: str, arguments: tools.Arguments) -> str:
        with self._counted():
            answer = self._from_a_helper(workspace, name, arguments)
            if answer is None:
                return tools.run(workspace, name, arguments)
        if answer.is_an_error:
            raise WorkloreError(answer.text)
        return answer.text

    @contextmanager
    def _counted(self) -> Iterator[None]:
        with self._lock:
            self._running += 1
            if self._running >= BUSY and (os.cpu_count() or 1) > 1:
                self._reader.start()
                self._writer.start()
        try:
            yield
        finally:
            with self._lock:
                self._running -= 1

    def _from_a_helper(self, workspace: Workspace, name: str, arguments: tools.Arguments) -> _Answer | None:
        writes = tools.writes(name, arguments)
        helper = self._writer if writes else self._reader
        there = helper.tools
        if there is None:
            return None
        try:
            return there.run(workspace, name, arguments)
        except (EOFError, OSError) as error:
            debug.note(f"a helper has ended: {error!r}")
            helper.tools = None
            return _Answer(CUT_SHORT, is_an_error=True) if writes else None
