"""Small durable files and locks for per-machine state. Workspace files go through `store.writer` instead."""

import json
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from worklore.common.errors import WorkloreError
from worklore.common.json_output import JsonObject

INTERRUPTED = ".interrupted"  # ends the name of a draft whose file was edited by hand after a crash
PATIENCE = 120  # seconds that a lock is waited for


class Busy(WorkloreError):
    """Another process holds the lock."""


def read_json(path: Path) -> JsonObject:
    """The object in a file; empty when that is missing or damaged."""
    try:
        value = json.loads(path.read_bytes()) if path.is_file() else None
    except (OSError, ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def private_folder(path: Path) -> Path:
    if not path.is_dir():
        path.mkdir(parents=True, exist_ok=True, mode=0o700)
    return path


def create(path: Path, data: bytes, mode: int, *, is_durable: bool = True) -> None:
    """Write a file that must not exist yet, all the way to the disk."""
    fd = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0), mode)
    try:
        rest = memoryview(data)
        while rest:
            rest = rest[os.write(fd, rest) :]
        if is_durable:
            os.fsync(fd)
    finally:
        os.close(fd)


def replace(path: Path, data: bytes, *, is_durable: bool = True) -> None:
    """Write a whole file atomically, through a symlink if it is one, keeping its permissions.

    A hook does not wait for the disk: what it notes need not outlast a power cut.
    """
    path = Path(os.path.realpath(path))
    private_folder(path.parent)
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}.tmp")
    try:
        create(draft, data, 0o600, is_durable=is_durable)
        with suppress(FileNotFoundError):
            os.chmod(draft, path.stat().st_mode & 0o7777)
        os.replace(draft, path)
    except OSError:
        draft.unlink(missing_ok=True)
        raise


def sync_folder(path: Path) -> None:
    if sys.platform != "win32":
        fd = os.open(path, os.O_RDONLY)
        try:
            os.fsync(fd)
        finally:
            os.close(fd)


@contextmanager
def locked(path: Path, patience: float = PATIENCE) -> Iterator[int]:
    """Hold an exclusive lock, which the system frees if the holder dies. Yields its descriptor."""
    private_folder(path.parent)
    fd = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    try:
        deadline = time.monotonic() + patience
        pause = 0.002
        while not _try_lock(fd):
            if time.monotonic() >= deadline:
                raise Busy(f"Another worklore process has held {path} for {patience:.0f} s. Try again later.")
            time.sleep(pause)
            pause = min(pause * 1.5, 0.04)
        yield fd
    finally:
        os.close(fd)


def _try_lock(fd: int) -> bool:
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(fd, msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(fd, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    return True


def content(path: Path) -> bytes | None:
    """None if there is no such file."""
    try:
        return path.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return None
