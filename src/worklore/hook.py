"""`worklore hook HOST`. It answers at once, leaves slow work to a detached worker, and never fails its host.

Most events need nothing done, so everything beyond the payload is imported only when one does.
"""

import json
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from worklore import disk, hosts, settings
from worklore.hosts.base import Event, Host
from worklore.text import digest

if TYPE_CHECKING:
    from worklore.recall.viewer import Viewer

CAP = 9800  # bytes; hosts cut injected text at 10,000 characters


def main(name: str, workspace: str | None) -> None:
    root = None
    try:
        payload = json.loads(sys.stdin.read().removeprefix("\ufeff") or "{}")
        host = hosts.host(name)
        event = host.event(payload) if isinstance(payload, dict) else None
        if event:
            root = settings.workspace_path(workspace)
            if reply := Hook(host, root, event, payload).answer():
                print(json.dumps(reply))
    except Exception as error:
        print(f"worklore: {error}", file=sys.stderr)
        if root and (root / settings.CONFIG).exists():
            with suppress(Exception):
                from worklore import health

                health.record(settings.folder_for("data", root), "hook", f"{name}: {error}")


class Hook:
    def __init__(self, host: Host, root: Path, event: Event, payload: dict[str, Any]) -> None:
        self.host, self.root, self.event, self.payload = host, root, event, payload
        self.data = settings.folder_for("data", root)
        self._file = self.data / "sessions" / f"{digest(host.name, event.session)}.json"

    def answer(self) -> dict[str, Any] | None:
        match self.event.name:
            case "start":
                context = self._brief()
                return self.host.reply(self.payload, context) if context else None
            case "prompt":
                from worklore.capture.requests import asks_to_save

                if asks_to_save(self.event.prompt) and self._hand_over():
                    disk.write_json(self._file, {"saving": True})
            case "stop" if not disk.read_json(self._file).get("saving"):
                pass
            case _:
                self._hand_over()
                self._file.unlink(missing_ok=True)
        return None

    def _viewer(self) -> "Viewer":
        from worklore.recall.viewer import Viewer
        from worklore.store import Store

        store = Store(self.root)
        return Viewer(store, self.host.name, store.folders.locate(Path(self.event.cwd)) if self.event.cwd else None)

    def _brief(self) -> str:
        from worklore import health
        from worklore.recall.brief import brief

        viewer, recent = self._viewer(), ""
        limits, path = viewer.store.config.limits, Path(self.event.transcript)
        if viewer.here and self.event.compacted and path.is_file():
            from worklore.recall.recent import recent_turns

            for transcript in self.host.named(path, self.event.session):
                recent = recent_turns(viewer.store, transcript, min(4 * limits.recent_turn_tokens, CAP // 2))
        budget = min(limits.brief_tokens, (CAP - len(recent.encode())) // 4)
        text = brief(viewer, viewer.here and viewer.here.project, budget, portfolio=False)
        if health.read(self.data, "hook").error:
            health.record(self.data, "hook")
        return f"{text}\n{recent}".strip()

    def _hand_over(self) -> bool:
        """Start a worker on the transcript, if this conversation is one that we keep."""
        viewer = self._viewer()
        if not self.event.transcript or not viewer.here or not viewer.store.project(viewer.here.project).capture:
            return False
        import subprocess

        job = {
            "host": self.host.name,
            "path": os.path.abspath(self.event.transcript),
            "session": self.event.session,
            "project": viewer.here.project,
            "trigger": self.event.name,
        }
        subprocess.Popen(
            [sys.executable, "-P", "-m", "worklore", "--workspace", str(self.root), "worker", json.dumps(job)],
            cwd=disk.private_folder(self.data),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
            creationflags=getattr(subprocess, "DETACHED_PROCESS", 0),
        )
        return True
