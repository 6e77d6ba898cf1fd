"""The MCP server's thread that answers hooks, one at a time. `client.py` has the exchange."""

import errno
import marshal
import os
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import chdir, contextmanager, suppress
from functools import partial
from pathlib import Path

from worklore.common import debug, environment
from worklore.hook import client

REFRESH = 1  # seconds after which the vectors are brought up to date
PATIENCE = 1  # seconds for each message of a hook


@contextmanager
def answering_hooks() -> Iterator[None]:
    """Enter this before any other thread is started."""
    folder = Path(client.socket_folder())
    name = f"{client.installation()}{time.time_ns()}-{os.getpid()}"
    with debug.passed_over(OSError):
        if hasattr(socket, "AF_UNIX") and folder.parent.is_dir():
            threading.Thread(target=_serve, args=(_listen(folder, name), folder / name), daemon=True).start()
    try:
        yield
    finally:
        with debug.passed_over(OSError):
            _put_back(folder / name)
            (folder / name).unlink()
        with environment.own():
            pass  # by now, an answer that was under way has been noted


def _listen(folder: Path, name: str) -> socket.socket:
    folder.mkdir(mode=0o700, exist_ok=True)
    with chdir(folder):
        os.chmod(".", 0o700)
        for other in os.listdir():
            if _is_abandoned(other):
                Path(other).unlink(missing_ok=True)
        listener = socket.socket(socket.AF_UNIX)
        listener.bind(name)
        listener.listen()
    return listener


def _is_abandoned(name: str) -> bool:
    """By a server that was killed."""
    with socket.socket(socket.AF_UNIX) as line:
        line.setblocking(False)  # a server that is suspended, with its queue full, would never let go
        return line.connect_ex(name) not in (0, errno.EAGAIN)


def _serve(listener: socket.socket, path: Path) -> None:
    listener.settimeout(REFRESH)
    prepared = time.monotonic()
    while True:
        # After an error the hook does the work itself, and reports what goes wrong.
        with debug.passed_over(Exception), suppress(TimeoutError), listener.accept()[0] as line:
            _answer(line)
        if time.monotonic() - prepared >= REFRESH:
            with debug.passed_over(Exception):
                _prepare()
            prepared = time.monotonic()
        _put_back(path)


def _put_back(path: Path) -> None:
    """A socket that a hook has set aside, while this server was suspended or busy."""
    with debug.passed_over(OSError):
        path.with_name(client.ASIDE + path.name).rename(path)


def _prepare() -> None:
    """Load what the next one may need."""
    from worklore.agent import continuing, reminder, starting  # noqa: F401
    from worklore.index import meaning
    from worklore.recall import brief, earlier_work, likely_files  # noqa: F401

    meaning.in_memory.refresh()


def _answer(line: socket.socket) -> None:
    line.settimeout(PATIENCE)
    host, workspace, payload, variables, folder = marshal.loads(client.receive(line))
    with suppress(environment.InUse), environment.borrowed(variables, folder):
        client.send(line, client.TAKEN)
        from worklore.hook.answer import answer_in_a_server

        answer_in_a_server(host, workspace, payload, partial(_deliver, line))


def _deliver(line: socket.socket, reply: str) -> None:
    client.send(line, reply.encode())
    client.receive(line)
