"""Where Codex keeps its files."""

from pathlib import Path

from worklore.hosts.places import folder


def home() -> Path:
    return folder("CODEX_HOME", ".codex")
