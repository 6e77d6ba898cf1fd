"""Where Claude Code keeps its files."""

from pathlib import Path

from worklore.hosts.places import folder


def home() -> Path:
    return folder("CLAUDE_CONFIG_DIR", ".claude")
