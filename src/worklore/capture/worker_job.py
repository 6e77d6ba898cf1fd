"""Starting a worker: a process that a hook or a command does not wait for. `worker.py` has what it does."""

import json
import sys
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from worklore.common import disk, settings
from worklore.hosts import shells


class Trigger(StrEnum):
    TURN = "turn"  # the agent has answered. No model is called for this
    PROMPT = "prompt"  # the person asks to save something
    STOP = "stop"  # the agent has answered that, or its context is nearly full
    COMPACT = "compact"
    END = "end"
    INDEX = "index"  # a hook has found an index behind
    UPGRADE = "upgrade"  # a hook has found the archive as an earlier release left it
    TEAM = "team"  # a mirror is to be refreshed, or its writes sent
    PAST = "past"  # a model is to read earlier conversations


class WorkerJob(NamedTuple):
    trigger: Trigger
    host: str = ""
    path: str = ""
    session: str = ""
    project: str | None = None

    def start(self, root: Path) -> None:
        """The worker outlives this process."""
        import subprocess
        import threading

        worker = subprocess.Popen(
            [sys.executable, "-P", "-m", "worklore", "--workspace", str(root), "worker", json.dumps(self._asdict())],
            cwd=disk.private_folder(settings.folder_for("data", root)),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
            creationflags=shells.no_window_flags(),
        )
        threading.Thread(target=worker.wait, daemon=True).start()  # in a server it would else remain as a zombie
