"""OpenClaw's settings."""

import json
from collections.abc import Sequence
from pathlib import Path

from worklore.hosts import openclaw
from worklore.hosts.edits import Edit, Key, ListItem, OwnFile
from worklore.hosts.installing import FAILED_COMMANDS, FILE_READS, LASTING_REMINDERS, Installer
from worklore.hosts.launch import Launch
from worklore.hosts.openclaw import folders, includes
from worklore.hosts.places import Place, environment, naming

_DESCRIPTION = "Project memory. Written by `worklore connect`."
_PACKAGE = {
    "name": "worklore",
    "version": "1.0.0",
    "type": "module",
    "openclaw": {"extensions": ["./index.js"]},
    "description": _DESCRIPTION,
}
_MANIFEST = {
    "id": "worklore",
    "activation": {"onStartup": True},
    "contracts": {"agentToolResultMiddleware": ["openclaw"]},
    "configSchema": {"type": "object"},
    "description": _DESCRIPTION,
}
_ALLOWED = ("plugins", "allow")
_OLDER_SHIMS = {"22178a997184": (FILE_READS, FAILED_COMMANDS, LASTING_REMINDERS)}
_OLDER_MANIFESTS = {"fe0eaef55b4f": (FILE_READS, FAILED_COMMANDS)}


class OpenClawInstaller(Installer):
    after_connecting = "Restart its gateway."

    @property
    def home(self) -> Path:
        return folders.home()

    def places_of(self, files: Sequence[Path]) -> list[Place]:
        """A config may lie anywhere, so it goes with the plugin that was recorded last before it."""
        found: list[Place] = []
        home = None
        for file in files:
            if file.parent.name == "worklore-plugin":
                home = file.parents[1]
            elif home and file.name != "SKILL.md":
                found.append(_place(home, file))
        return found

    def edits(self, launch: Launch) -> list[Edit]:
        config = Path(environment().get("OPENCLAW_CONFIG_PATH") or self.home / "openclaw.json").expanduser().absolute()
        plugin = self.home / "worklore-plugin"
        entry = {"enabled": True, "hooks": {"allowConversationAccess": True}}
        return [
            OwnFile(plugin / "index.js", launch.shim("openclaw.js"), _OLDER_SHIMS),
            OwnFile(plugin / "package.json", json.dumps(_PACKAGE) + "\n"),
            OwnFile(plugin / "openclaw.plugin.json", json.dumps(_MANIFEST) + "\n", _OLDER_MANIFESTS),
            OwnFile(self.home / "skills" / "worklore" / "SKILL.md", launch.shim("SKILL.md")),
            ListItem(config, _ALLOWED, "worklore", '^"worklore"$', only_if_used=not includes.lists(config, _ALLOWED)),
            ListItem(config, ("plugins", "load", "paths"), str(plugin), 'worklore-plugin"$'),
            Key(config, ("plugins", "entries", "worklore"), entry),
            Key(config, ("mcp", "servers", "worklore"), launch.server()),
        ]


def _place(home: Path, config: Path) -> Place:
    place = naming("OPENCLAW_STATE_DIR", ".openclaw", home)
    if config == home / "openclaw.json":
        return place
    return {**place, "OPENCLAW_CONFIG_PATH": str(config)}


INSTALLER = OpenClawInstaller(openclaw.TRAITS)
