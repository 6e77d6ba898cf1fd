"""Running the demo's commands at past times, apart from the user's own config, model and agents."""

import json
import os
import subprocess
import sys
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from worklore import clock
from worklore.errors import WorkloreError


class Stage:
    def __init__(self, workspace: Path, scratch: Path) -> None:
        self.workspace, self.scratch, self.code = workspace, scratch, workspace / "demo-code"
        self.days_ago, self._hour, self._end = 0, 0.0, clock.now(clock.zone(clock.machine_zone()))

    def at(self, hour: float) -> "Stage":
        self._hour = hour
        return self

    @property
    def now(self) -> datetime:
        """Never later than the real time."""
        midnight = self._end.replace(hour=0, minute=0, second=0, microsecond=0)
        return min(midnight + timedelta(days=-self.days_ago, hours=self._hour), self._end)

    def day(self, ahead: int) -> str:
        return clock.later(self.now.date().isoformat(), ahead)

    def _run(self, command: list[str], **more: str) -> str:
        kept = {key: value for key, value in os.environ.items() if not key.startswith(("WORKLORE_", "GIT_"))}
        person = {
            f"GIT_{role}_{key}": value
            for role in ("AUTHOR", "COMMITTER")
            for key, value in (("NAME", "Demo"), ("EMAIL", "demo@example.org"), ("DATE", self.now.isoformat()))
        }
        env = {
            **kept,
            **person,
            "GIT_CONFIG_GLOBAL": os.devnull,
            "XDG_CONFIG_HOME": str(self.scratch / "config"),
            "WORKLORE_NOW": self.now.isoformat(),
            **more,
        }
        done = subprocess.run(
            command,
            cwd=self.scratch,
            env=env,
            capture_output=True,
            encoding="utf-8",
            check=False,
            stdin=subprocess.DEVNULL,
        )
        if done.returncode:
            raise WorkloreError(
                f"The demo stopped at `{' '.join(command[-6:])}`: {done.stderr.strip()[-300:]} Delete its folder, and try again."
            )
        return done.stdout

    def run(self, *args: object, laptop: bool = False) -> Any:
        """One worklore command, on this machine or on a second one."""
        apart = {f"XDG_{kind}_HOME": str(self.scratch / kind) for kind in ("DATA", "CACHE") if laptop}
        workspace = self.scratch / "laptop" if laptop else self.workspace
        return json.loads(
            self._run(
                [sys.executable, "-P", "-m", "worklore", "--workspace", str(workspace), *map(str, args), "--json"],
                **apart,
            )
        )

    def git(self, folder: Path, *args: object) -> None:
        self._run(["git", "-C", str(folder), *map(str, args)])

    def write(self, path: Path, text: str) -> Path:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a", encoding="utf-8") as file:
            file.write(text)
        return path

    def commit(self, project: str, name: str, text: str, message: str) -> None:
        folder = self.code / project
        self.write(folder / name, text)
        for args in (["init", "-q"], ["add", "."], ["commit", "-qm", message]):
            self.git(folder, *args)

    def talk(self, host: str, project: str, *said: str) -> None:
        """A conversation as Claude Code or Codex records it. The user and the agent speak in turn."""
        session, time, folder = f"demo-{self.now:%j%H}-{project}", self.now.isoformat(), str(self.code / project)
        rows: list[dict[str, Any]] = [{"type": "session_meta", "payload": {"id": session, "cwd": folder}}] * (
            host == "codex"
        )
        for number, text in enumerate(said):
            role = ("user", "assistant")[number % 2]
            if host == "codex":
                rows.append(
                    {
                        "type": "event_msg",
                        "payload": {"type": ("user_message", "agent_message")[number % 2], "message": text},
                    }
                )
            else:
                rows.append(
                    {
                        "type": role,
                        "uuid": f"{session}-{number}",
                        "sessionId": session,
                        "cwd": folder,
                        "message": {"role": role, "content": text},
                    }
                )
        self.run(
            "capture",
            self.write(
                self.scratch / f"{session}.jsonl",
                "".join(json.dumps({**row, "timestamp": time}) + "\n" for row in rows),
            ),
        )

    def remember(self, project: str, kind: str, text: str, *options: str) -> None:
        self.run("remember", text, "--project", project, "--kind", kind, *options)

    def entry(self, words: str) -> str:
        return str(next(entry["id"] for entry in self.run("list")["entries"] if words in entry["text"]))

    def approve(self, words: str, *options: str) -> None:
        self.run(
            "approve",
            next(item["id"] for item in self.run("inbox")["items"] if words in item["summary"]),
            "--by",
            "person",
            *options,
        )
