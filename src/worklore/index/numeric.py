"""Loading numpy, which the `semantic` extra's models need."""

import os
import sys
import threading
from importlib import import_module
from pathlib import Path
from typing import Any

_THREADS = "OPENBLAS_NUM_THREADS"
_lock = threading.Lock()


def numpy() -> Any:
    """It starts a thread for each core, and their spinning costs more than all our sums. So we ask it for one.

    That holds for the whole process, so it is not done to a program that uses worklore as a library.
    """
    with _lock:
        if _THREADS in os.environ or not _is_own_process():
            return import_module("numpy")
        os.environ[_THREADS] = "1"
        try:
            return import_module("numpy")
        finally:
            del os.environ[_THREADS]  # a model's command must not inherit it


def _is_own_process() -> bool:
    program = Path(sys.argv[0])
    return program.stem == "worklore" or program.parts[-2:] == ("worklore", "__main__.py")
