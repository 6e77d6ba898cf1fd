"""The turns that Codex's `/import` copied from another agent. Their calls and results are written out as text."""

import re

TURN_PREFIX = "external-import-turn-"
_WRITTEN_OUT = r"(?s)\[(external_agent_tool_(?:call|result))\b.*?(?:\[/\1\]|\Z)|<EXTERNAL SESSION IMPORTED>"


def without_calls(said: str) -> str:
    return re.sub(_WRITTEN_OUT, "", said).strip()
