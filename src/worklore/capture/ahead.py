"""Reading transcripts and searching them for secrets, ahead of the one process that stores them."""

import os
import signal
from collections import deque
from collections.abc import Iterable, Iterator
from typing import NamedTuple, TypeVar

from worklore import hosts
from worklore.errors import WorkloreError, explain
from worklore.hosts.reading import Position, Reading, Transcript
from worklore.recall import safe

T = TypeVar("T")
WORTH_PROCESSES = 100  # transcripts
MOST_PROCESSES = 4  # more would only wait for the storing
_AHEAD = 3  # readings for each process; it bounds the memory


class ReadingJob(NamedTuple):
    transcript: Transcript
    position: Position
    reading: Reading | None  # if no reader has to be asked


class ReadAhead(NamedTuple):
    reading: Reading
    searched: safe.Searched


def read(jobs: Iterable[tuple[T, ReadingJob]], count: int) -> Iterator[tuple[T, ReadAhead | str]]:
    """In their order, each with its reading or with why there is none."""
    processes = min((os.cpu_count() or 1) - 1, MOST_PROCESSES)
    if count < WORTH_PROCESSES or not processes:
        return ((tag, _read(job)) for tag, job in jobs)
    return _in_processes(jobs, processes)


def _in_processes(jobs: Iterable[tuple[T, ReadingJob]], processes: int) -> Iterator[tuple[T, ReadAhead | str]]:
    import multiprocessing
    from concurrent.futures import Future, ProcessPoolExecutor

    waiting: deque[tuple[T, ReadingJob, Future[ReadAhead | str] | None]] = deque()

    def oldest() -> tuple[T, ReadAhead | str]:
        tag, job, future = waiting.popleft()
        return tag, future.result() if future else _read(job)

    with ProcessPoolExecutor(processes, multiprocessing.get_context("spawn"), _follow_the_parent) as pool:
        for tag, job in jobs:
            is_parsed_here = (
                job.transcript.host == job.transcript.format
            )  # an export is one file, which we hold already
            waiting.append((tag, job, None if is_parsed_here else pool.submit(_read, job)))
            if len(waiting) > _AHEAD * processes:
                yield oldest()
        while waiting:
            yield oldest()


def _follow_the_parent() -> None:
    """Ctrl-C is for the parent to handle, and if it is killed we end too."""
    import multiprocessing
    import threading

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


def _read(job: ReadingJob) -> ReadAhead | str:
    try:
        reading = job.reading or hosts.reader_of(job.transcript).read(job.transcript, job.position)
    except WorkloreError as error:
        return str(error)
    except OSError as error:
        return explain(error)
    return ReadAhead(reading, safe.search(reading.parts))
