"""Handing a hook's event to a running MCP server, which has loaded all that the answer needs.

    hook                                        server
    its arguments, environment and payload  ─►
                                            ◄─  TAKEN
                                            ◄─  the reply
    RECEIVED                                ─►  notes what the agent was told

Either side may hang up before RECEIVED. Then the server has noted nothing, and the hook does the work itself.
A server that does not take an event in time may be suspended, so its socket is set aside until it puts that back.
Loading is most of a hook's time, so this imports only what the interpreter has built in.
"""

import _socket
import marshal
import os
import sys

import worklore

TAKEN = b"taken"
RECEIVED = b"received"
LARGEST_PAYLOAD = 1_000_000  # bytes
UNTIL_TAKEN = 0.15  # seconds
UNTIL_ANSWERED = 1
ASIDE = "aside-"  # before the name of a socket that no hook is to wait for
_LENGTH = 4  # bytes before each message


def socket_folder() -> str:
    """In `settings.home("data")`, which is too slow to import. Windows has no such sockets."""
    data = os.environ.get("XDG_DATA_HOME", "")
    if not os.path.isabs(data):
        data = os.path.expanduser("~/Library/Application Support" if sys.platform == "darwin" else "~/.local/share")
    return os.path.join(data, "worklore", "sockets")


def installation() -> str:
    """What a socket's name starts with. It changes with an upgrade, so that a server left from before is not asked."""
    status = os.stat(worklore.__file__)
    return f"{worklore.__version__}-{status.st_ino:x}-{status.st_mtime_ns:x}-"


def ask_a_server(host: str, workspace: str | None, payload: bytes) -> str | None:
    """What to print, or None if no server has answered."""
    if len(payload) > LARGEST_PAYLOAD or not hasattr(_socket, "AF_UNIX"):
        return None
    try:
        line, name = _connect()
        try:
            _hand_over(line, name, marshal.dumps((host, workspace, payload, dict(os.environ), os.getcwd())))
            line.settimeout(UNTIL_ANSWERED)
            reply = receive(line)
            send(line, RECEIVED)
        finally:
            line.close()
    except OSError:
        return None
    return reply.decode()


def _hand_over(line: _socket.socket, name: str, event: bytes) -> None:
    try:
        send(line, event)
        receive(line)
    except TimeoutError:
        os.rename(os.path.join(socket_folder(), name), os.path.join(socket_folder(), ASIDE + name))
        raise


def _connect() -> tuple[_socket.socket, str]:
    """To the newest server that is still there, with the name of its socket."""
    here = os.getcwd()
    os.chdir(socket_folder())  # a socket's whole path may have only about 100 bytes
    try:
        ours = installation()
        for name in sorted((name for name in os.listdir() if name.startswith(ours)), reverse=True):
            line = _socket.socket(_socket.AF_UNIX)
            line.settimeout(UNTIL_TAKEN)
            if line.connect_ex(name) == 0:
                return line, name
            line.close()
        raise ConnectionRefusedError("no server is running")
    finally:
        os.chdir(here)


def send(line: _socket.socket, message: bytes) -> None:
    line.sendall(len(message).to_bytes(_LENGTH) + message)


def receive(line: _socket.socket) -> bytes:
    return _exactly(line, int.from_bytes(_exactly(line, _LENGTH)))


def _exactly(line: _socket.socket, size: int) -> bytes:
    received = b""
    while len(received) < size:
        more = line.recv(size - len(received))
        if not more:
            raise ConnectionResetError("the other side has hung up")
        received += more
    return received
