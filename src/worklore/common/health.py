"""Each background job's last outcome, so that a failure is never silent."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from worklore.common import clock, debug, state
from worklore.common.errors import WorkloreError
from worklore.common.text import one_line
from worklore.secrets import redact


class Health(NamedTuple):
    at: str | None = None
    succeeded: str | None = None
    error: str | None = None
    failures: int = 0  # in a row


def read(data: Path, job: str) -> Health:
    return state.load(_path(data, job), Health)


def record(data: Path, job: str, error: str | None = None) -> None:
    now = clock.now().isoformat(timespec="seconds")
    if error is None:
        after = Health(now, now)
    else:
        before = read(data, job)
        after = Health(now, before.succeeded, one_line(redact(error), 400), before.failures + 1)
    with debug.passed_over(OSError):  # the job's own error matters more than a failure to note it
        state.save(_path(data, job), after)


@contextmanager
def watched(data: Path, job: str) -> Iterator[None]:
    """Record how a run ends."""
    try:
        yield
    except WorkloreError as error:
        record(data, job, str(error))
        raise
    record(data, job)


def _path(data: Path, job: str) -> Path:
    return data / "health" / f"{job}.json"
