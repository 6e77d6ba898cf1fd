"""What the benchmarks share: a throwaway home folder, and the installed program."""

import json
import os
import resource
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

PROGRAM = Path(sys.executable).with_name("worklore")


@contextmanager
def new_home() -> Iterator[Path]:
    """Point this process and its children at an empty home with a workspace. Only the model cache is shared."""
    kept = {
        key: value
        for key, value in os.environ.items()
        if key.startswith(("HF_", "SSL_", "REQUESTS_CA")) or key == "PATH"
    }
    kept.setdefault("HF_HOME", str(Path.home() / ".cache/huggingface"))
    with tempfile.TemporaryDirectory() as home:
        os.environ.clear()
        os.environ.update(kept, HOME=home, LANG="C.UTF-8", TZ="UTC")
        os.chdir(home)
        worklore("init")
        yield Path(home)


def worklore(*args: object) -> str:
    return subprocess.run([PROGRAM, *map(str, args)], check=True, capture_output=True, text=True).stdout


def children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def rows(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text("utf-8").split("\n") if line]
