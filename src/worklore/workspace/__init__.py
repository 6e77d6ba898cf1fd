"""Every operation that a surface offers. The command line, the page and the MCP server call nothing beneath this."""

from worklore.workspace.api import Workspace, open_store

__all__ = ["Workspace", "open_store"]
