"""OpenCode."""

from worklore.hosts import Traits

TRAITS = Traits(
    "opencode",
    "OpenCode",
    "opencode",
    variables=("XDG_CONFIG_HOME",),
    history_variables=("XDG_DATA_HOME", "OPENCODE_DB"),
)
