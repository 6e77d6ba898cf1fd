"""How a host starts worklore."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from worklore import settings
from worklore.hosts.edits import ListItem


class Launch(NamedTuple):
    host: str
    command: list[str]  # all that comes before `hook` or `mcp`

    @classmethod
    def of(cls, host: str, workspace: Path | str) -> "Launch":
        """A workspace that is given as text is the address of a server."""
        where = ["--url", workspace] if isinstance(workspace, str) else ["--workspace", str(workspace)]
        folders = [
            f"{name}={os.environ[name]}" for kind in settings.XDG if os.environ.get(name := f"XDG_{kind.upper()}_HOME")
        ]
        return cls(host, [*_launcher(), *(part for pair in folders for part in ("--env", pair)), *where])

    def server(self) -> dict[str, Any]:
        return {"command": self.command[0], "args": [*self.command[1:], "mcp", "--host", self.host]}

    def hooks(self, file: Path, events: Iterable[str], **options: object) -> list[ListItem]:
        join = subprocess.list2cmdline if sys.platform == "win32" else shlex.join
        hook = {"type": "command", "command": join([*self.command, "hook", self.host]), **options}
        return [
            ListItem(file, ("hooks", event), {"hooks": [hook]}, rf'worklore.* hook {self.host}"') for event in events
        ]

    def shim(self, name: str) -> str:
        """A file from `shims/`. A script starts with the function that calls our hook."""
        folder = Path(__file__).with_name("shims")
        text = (folder / name).read_text("utf-8")
        caller = (
            (folder / "call.js")
            .read_text("utf-8")
            .replace('["COMMAND"]', json.dumps([*self.command, "hook", self.host]))
        )
        return f"{caller}\n{text}" if name.endswith(".js") else text


def _launcher() -> list[str]:
    """The program's name on PATH if that is this installation, since pipx and uv keep it across upgrades."""
    beside = shutil.which("worklore", path=os.path.dirname(sys.executable))
    if beside is None:
        return [sys.executable, "-P", "-m", "worklore"]
    on_path = shutil.which("worklore")
    return [os.path.abspath(on_path if on_path and os.path.samefile(on_path, beside) else beside)]
