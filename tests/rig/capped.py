"""The real program under a cap on its memory and processor time, and large input that costs the test little."""

import subprocess
from contextlib import suppress
from tempfile import TemporaryFile

from user import PROGRAM

MEGABYTE = 1_000_000
CPU_SECONDS = 60


def command(*args, megabytes=500):
    caps = f'ulimit -d {megabytes * 1000} && ulimit -t {CPU_SECONDS} && exec "$@"'
    return ["sh", "-c", caps, "sh", str(PROGRAM), *map(str, args)]


def run(*args, stdin=(), megabytes=500):
    """`stdin` is an iterable of bytes. Both outputs come back as `stdout`; `was_read` says if all input was taken."""
    with TemporaryFile() as output:
        program = command(*args, megabytes=megabytes)
        with subprocess.Popen(program, stdin=subprocess.PIPE, stdout=output, stderr=output) as child:
            was_read = False
            with suppress(BrokenPipeError), child.stdin:
                child.stdin.writelines(stdin)
                was_read = True
        output.seek(0)
        done = subprocess.CompletedProcess(program, child.returncode, output.read().decode())
    assert "Traceback" not in done.stdout, done.stdout
    done.was_read = was_read
    return done


def padded(start, end, size, filler=b" "):
    """Pieces that make up exactly `size` bytes."""
    whole, rest = divmod(size - len(start) - len(end), MEGABYTE)
    return [start, *[filler * MEGABYTE] * whole, filler * rest, end]


def write(path, pieces):
    with path.open("wb") as file:
        file.writelines(pieces)
    return path


def sparse(path, start, hole, end=b""):
    """A file with `hole` zero bytes in its middle, which take no room on disk."""
    with path.open("wb") as file:
        file.write(start)
        file.truncate(len(start) + hole)
        file.seek(len(start) + hole)
        file.write(end)
    return path
