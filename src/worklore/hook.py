"""`worklore hook HOST`. It answers at once, leaves slow work to a detached worker, and never fails its host.

Most events need nothing done, so everything beyond the payload is imported only when one does.
"""

import json
import os
import sys
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from worklore import disk, hosts, settings
from worklore.hosts.base import Event, Host
from worklore.text import digest

if TYPE_CHECKING:
    from worklore.recall.viewer import Viewer

CAP = 9800  # bytes; hosts cut injected text at 10,000 characters
EARLY = 0.8  # of the size at which a host compacts


def main(name: str, workspace: str | None) -> None:
    root = None
    try:
        payload = json.loads(sys.stdin.read().removeprefix("\ufeff") or "{}")
        host = hosts.host(name)
        event = host.event(payload) if isinstance(payload, dict) else None
        if event and (url := os.environ.get(settings.URL)):
            _from_afar(host, url, event, payload)
        elif event and not os.environ.get(settings.MODEL_RUN):
            root = settings.workspace_path(workspace)
            if reply := Hook(host, root, event, payload).answer():
                print(json.dumps(reply))
    except Exception as error:
        print(f"worklore: {error}", file=sys.stderr)
        if root and (root / settings.CONFIG).exists():
            with suppress(Exception):
                from worklore import health

                health.record(settings.folder_for("data", root), "hook", f"{name}: {error}")


def _from_afar(host: Host, url: str, event: Event, payload: dict[str, Any]) -> None:
    """With a server in place of a workspace, a hook only fetches the brief. The conversation stays on this machine."""
    is_first = event.name == "prompt" and not host.fill(event, payload)
    if is_first if host.briefs_on_prompt else event.name == "start":
        from worklore.services import team

        folder = None if host.whole_workspace or not event.cwd else Path(event.cwd)
        print(json.dumps(host.reply(payload, team.call(url, "memo_brief", {}, folder))))


class Hook:
    def __init__(self, host: Host, root: Path, event: Event, payload: dict[str, Any]) -> None:
        self.host, self.root, self.event, self.payload = host, root, event, payload
        self.data = settings.folder_for("data", root)
        self._file = self.data / "sessions" / f"{digest(host.name, event.session)}.json"
        self._state = disk.read_json(self._file)  # what we have done in this conversation, and still owe it

    def answer(self) -> dict[str, Any] | None:
        before = dict(self._state)
        context = getattr(self, f"_on_{self.event.name}")()
        self._state = {key: value for key, value in self._state.items() if value}
        if not self._state:
            self._file.unlink(missing_ok=True)
        elif self._state != before and self._kept:
            disk.write_json(self._file, self._state)
        return self.host.reply(self.payload, context) if context else None

    def _on_start(self) -> str:
        self._state["briefed"] = None
        if self.event.compacted:
            self._state["full"] = False
        return "" if self.host.briefs_on_prompt else self._brief(self.event.compacted)

    def _on_prompt(self) -> str:
        from worklore.capture.questions import for_the_agent
        from worklore.capture.requests import asks_to_save

        parts = []
        if self.host.briefs_on_prompt:
            mark, briefed = "after " + self.host.last_compaction(self.event), self._state.get("briefed")
            if mark != briefed and (self._kept or not self.host.fill(self.event, self.payload)):
                parts.append(self._brief(compacted=mark != "after "))
                self._state["briefed"] = mark
        if asks_to_save(self.event.prompt) and self._hand_over():
            self._state |= {"saving": True, "ask": False}
            parts.append(for_the_agent(asked_by_user=True))
        elif self._state.pop("ask", False):
            parts.append(for_the_agent(asked_by_user=False))
        return "\n\n".join(filter(None, parts))

    def _on_stop(self) -> str:
        fill, saving, full = self.host.fill(self.event, self.payload), self._state.pop("saving", False), False
        if fill and fill.used > min(fill.window, fill.compacts_at) / 20:
            share = self._viewer.store.config.limits.capture_at_percent / 100
            full = fill.used >= min(fill.window * share, fill.compacts_at * EARLY)
        has_filled = full and not self._state.get("full")
        if fill:
            self._state["full"] = full
        if not (saving or has_filled) or not self._hand_over() or saving:
            return ""
        place = self._viewer.here
        if settings.model_for("capture") and not (place and self._viewer.store.project(place.project).private):
            return ""
        from worklore.capture.questions import for_the_agent

        self._state["saving" if self.host.can_go_on else "ask"] = True
        return for_the_agent(asked_by_user=False) if self.host.can_go_on else ""

    def _on_compact(self) -> str:
        self._hand_over()
        self._state["ask"] = False
        return ""

    def _on_end(self) -> str:
        self._hand_over()
        self._state |= {"saving": False, "briefed": None}  # a resumed conversation is still as full as it was
        return ""

    def _on_command(self) -> str:
        from worklore.workspace import Workspace, memo

        return memo.run(Workspace(self.root, folder=Path(self.event.cwd), via=self.host.name), self.event.prompt)

    @cached_property
    def _kept(self) -> bool:
        """Whether this conversation is one that we store."""
        place = self._viewer.here
        return self.host.whole_workspace or bool(place and self._viewer.store.project(place.project).capture)

    @cached_property
    def _viewer(self) -> "Viewer":
        from worklore.recall.viewer import Viewer
        from worklore.store import Store

        store = Store(self.root)
        in_a_folder = self.event.cwd and not self.host.whole_workspace
        return Viewer(store, self.host.name, store.folders.locate(Path(self.event.cwd)) if in_a_folder else None)

    def _brief(self, compacted: bool) -> str:
        from worklore import health
        from worklore.recall.brief import brief

        viewer, recent = self._viewer, ""
        limits, path = viewer.store.config.limits, Path(self.event.transcript)
        if compacted and (viewer.here or self.host.whole_workspace) and path.is_file():
            from worklore.recall.recent import recent_turns

            for transcript in self.host.named(path, self.event.session):
                recent = recent_turns(viewer.store, transcript, min(4 * limits.recent_turn_tokens, CAP // 2))
        budget = min(limits.brief_tokens, (CAP - len(recent.encode())) // 4)
        text = brief(viewer, viewer.here and viewer.here.project, budget, portfolio=self.host.whole_workspace)
        if health.read(self.data, "hook").error:
            health.record(self.data, "hook")
        return f"{text}\n{recent}".strip()

    def _hand_over(self) -> bool:
        """Start a worker on the transcript, if this conversation is one that we keep."""
        if not self.event.transcript or not self._kept:
            return False
        import subprocess

        job = {
            "host": self.host.name,
            "path": os.path.abspath(self.event.transcript),
            "session": self.event.session,
            "project": self._viewer.here and self._viewer.here.project,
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
