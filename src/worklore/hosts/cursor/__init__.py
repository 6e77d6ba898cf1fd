"""Cursor: its editor and its command-line agent."""

from pathlib import Path

from worklore.hosts import Traits, editors

TRAITS = Traits(
    "cursor",
    "Cursor",
    "cursor",
    history_variables=(editors.VARIABLE,),
    folder_variable="WORKSPACE_FOLDER_PATHS",
)


def home() -> Path:
    return Path.home() / ".cursor"
