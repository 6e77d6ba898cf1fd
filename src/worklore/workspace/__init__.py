"""Every operation that a surface offers. The command line, the page and the MCP server call nothing beneath this."""

from worklore.workspace.api import Workspace

__all__ = ["Workspace"]
