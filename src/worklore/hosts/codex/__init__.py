"""Codex CLI."""

from pathlib import Path

from worklore.hosts import Traits
from worklore.hosts.places import folder

TRAITS = Traits("codex", "Codex", "codex", variables=("CODEX_HOME",))


def home() -> Path:
    return folder("CODEX_HOME", ".codex")
