"""`worklore` in a process of its own, forked from one that has done its loading, which is most of a server's start.

It gets the test's environment and folder. `tests/hook/` and `User.process` start the program as a host does.
"""

import json
import os
import pkgutil
import signal
import socket
import subprocess
import sys
import threading
import time
from functools import cache
from importlib import import_module
from tempfile import TemporaryFile

_LARGEST = 65_536  # bytes of a request
_lock = threading.Lock()


def start(*args, stdin, stdout, stderr):
    """The streams are descriptors. Returns the id of the process, for which `wait` has to be called."""
    request = {"args": list(map(str, args)), "env": dict(os.environ), "cwd": os.getcwd()}
    return _ask(request, [stdin, stdout, stderr])


def run(*args, stdin):
    """As `subprocess.run` would."""
    with TemporaryFile() as given, TemporaryFile() as out, TemporaryFile() as errors:
        os.pwrite(given.fileno(), stdin.encode(), 0)
        status = wait(start(*args, stdin=given.fileno(), stdout=out.fileno(), stderr=errors.fileno()))
        return subprocess.CompletedProcess(args, status, _written_to(out), _written_to(errors))


def _written_to(file):
    file.seek(0)
    return file.read().decode()


def wait(pid):
    """Returns its exit status."""
    deadline = time.monotonic() + 120
    while (status := _ask({"wait": pid})) is None:
        if time.monotonic() > deadline:
            os.kill(pid, signal.SIGKILL)
        time.sleep(0.002)
    return status


def _ask(request, streams=()):
    with _lock:
        line = _parent()
        socket.send_fds(line, [json.dumps(request).encode()], streams)
        return json.loads(line.recv(_LARGEST))


@cache
def _parent():
    """It ends when the tests' own process does."""
    ours, theirs = socket.socketpair()
    with theirs:
        parent = subprocess.Popen([sys.executable, "-P", __file__], stdin=theirs, cwd="/")
    threading.Thread(target=parent.wait, daemon=True).start()
    return ours


def _load():
    from worklore.web import render

    for name in render._templates.list_templates(["html"]):
        render._templates.get_template(name)
    for name in ("web.app", "cli.main", "cli.server", "hook.answer", "hosts.claude.hooks"):
        import_module(f"worklore.{name}")
    for package in map(import_module, ("worklore.agent", "worklore.recall", "worklore.workspace")):
        for module in pkgutil.iter_modules(package.__path__):
            import_module(f"{package.__name__}.{module.name}")


def _become(request, streams):
    from worklore.__main__ import main

    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    sys.stdin, sys.stdout, sys.stderr = (os.fdopen(number, mode) for number, mode in enumerate("rww"))
    os.environ.clear()
    os.environ.update(request["env"])
    time.tzset()
    os.chdir(request["cwd"])
    sys.argv = ["worklore", *request["args"]]
    main()


def _serve():
    line = socket.socket(fileno=os.dup(0))
    _load()
    while True:
        message, streams, _, _ = socket.recv_fds(line, _LARGEST, 3)
        if not message:
            return None
        request = json.loads(message)
        if "wait" in request:
            has_ended, status = os.waitpid(request["wait"], os.WNOHANG)
            answer = os.waitstatus_to_exitcode(status) if has_ended else None
        elif (answer := os.fork()) == 0:
            line.close()
            return _become(request, streams)
        for stream in streams:
            os.close(stream)
        line.send(json.dumps(answer).encode())


if __name__ == "__main__":
    _serve()
