"""Where OpenCode keeps its files."""

from pathlib import Path

from worklore.hosts.places import environment, folder


def database() -> Path:
    """OPENCODE_DB is a whole path, or a name in the usual folder."""
    return folder("XDG_DATA_HOME", ".local/share") / "opencode" / (environment().get("OPENCODE_DB") or "opencode.db")
