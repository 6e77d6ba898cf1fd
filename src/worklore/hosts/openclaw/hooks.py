"""The events that our plugin for OpenClaw passes on."""

import os
from pathlib import Path

from worklore.hosts.events import Origin
from worklore.hosts.hooking import Hooks
from worklore.hosts.openclaw import DATABASE, TRAITS
from worklore.hosts.openclaw.folders import home
from worklore.hosts.openclaw.groups import is_a_group
from worklore.shapes import Row, text


class OpenClawHooks(Hooks):
    name = TRAITS.name
    can_go_on = False

    def origin(self, payload: Row) -> Origin:
        agent = Path(text(payload, "agent") or "main").name
        origin = super().origin(payload)
        if workdir := text(payload, "tool_input", "workdir"):
            origin = origin._replace(cwd=os.path.join(origin.cwd, os.path.expanduser(workdir)))
        database = home() / "agents" / agent / DATABASE
        in_a_group = is_a_group(text(payload, "session_key"), origin.session, database)
        return origin._replace(transcript=str(database), in_a_group=in_a_group)

    def is_from_a_person(self, payload: Row) -> bool:
        if text(payload, "trigger") not in ("", "user", "manual"):
            return False
        if ":subagent:" in text(payload, "session_key"):
            return False
        return super().is_from_a_person(payload)


HOOKS = OpenClawHooks()
