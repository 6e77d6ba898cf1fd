"""Cursor: its editor and its command-line agent."""

from worklore.hosts import Traits, editors

TRAITS = Traits(
    "cursor",
    "Cursor",
    "cursor",
    history_variables=(editors.VARIABLE,),
    folder_variable="WORKSPACE_FOLDER_PATHS",
    starts_server_at_home=True,
)
