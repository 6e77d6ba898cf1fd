"""OpenCode."""

from pathlib import Path

from worklore.hosts import Traits
from worklore.hosts.shapes import folder

TRAITS = Traits("opencode", "OpenCode", "opencode")


def database() -> Path:
    return folder("XDG_DATA_HOME", ".local/share") / "opencode" / "opencode.db"
