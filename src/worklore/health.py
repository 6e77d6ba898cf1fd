"""Each background job's last outcome, so that a failure is never silent."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from worklore import clock, disk
from worklore.secrets import redact
from worklore.text import one_line


class Health(NamedTuple):
    at: str | None = None
    succeeded: str | None = None
    error: str | None = None
    failures: int = 0  # in a row


def read(data: Path, job: str) -> Health:
    stored = disk.read_json(data / "health" / f"{job}.json")
    return Health(**{key: value for key, value in stored.items() if key in Health._fields})


def record(data: Path, job: str, error: str | None = None) -> None:
    before, now = read(data, job), clock.now().isoformat(timespec="seconds")
    if error is None:
        after = Health(now, now)
    else:
        after = Health(now, before.succeeded, one_line(redact(error), 400), before.failures + 1)
    with suppress(OSError):  # the job's own error matters more than a failure to note it
        disk.write_json(data / "health" / f"{job}.json", after._asdict())
