"""Claude Code."""

from pathlib import Path

from worklore.hosts import Traits
from worklore.hosts.places import folder

TRAITS = Traits(
    "claude", "Claude Code", "claude", variables=("CLAUDE_CONFIG_DIR",), folder_variable="CLAUDE_PROJECT_DIR"
)


def home() -> Path:
    return folder("CLAUDE_CONFIG_DIR", ".claude")
