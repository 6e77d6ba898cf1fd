"""OpenCode."""

from pathlib import Path

from worklore.hosts import Traits
from worklore.hosts.places import folder

TRAITS = Traits("opencode", "OpenCode", "opencode", variables=("XDG_CONFIG_HOME",))


def database() -> Path:
    return folder("XDG_DATA_HOME", ".local/share") / "opencode" / "opencode.db"
