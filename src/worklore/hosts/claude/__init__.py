"""Claude Code."""

from worklore.hosts import Traits

TRAITS = Traits(
    "claude", "Claude Code", "claude", variables=("CLAUDE_CONFIG_DIR",), folder_variable="CLAUDE_PROJECT_DIR"
)
