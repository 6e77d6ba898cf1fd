"""Claude Code's hooks."""

import os
from pathlib import Path

from worklore.hosts import borrowing
from worklore.hosts.claude import TRAITS
from worklore.hosts.claude.rows import input_tokens
from worklore.hosts.events import Fill, Origin
from worklore.hosts.hooking import Hooks
from worklore.shapes import Row, last_rows, number

_USUAL_WINDOW = 200_000


class ClaudeHooks(Hooks):
    name = TRAITS.name

    def is_own(self, payload: Row) -> bool:
        return not borrowing.borrower(payload)

    def has_own_memory(self, origin: Origin) -> bool:
        """Explore does not get it, and an agent of the person's own can be set not to."""
        return not origin.subagent or origin.role == "general-purpose"

    def fill(self, origin: Origin, payload: Row) -> Fill | None:
        used = _tokens_used(Path(origin.transcript))
        if not used:
            return None
        window = number(payload, "context_window", "context_window_size") or _USUAL_WINDOW
        compaction_window = min(_setting("CLAUDE_CODE_AUTO_COMPACT_WINDOW") or window, window)
        percent = _setting("CLAUDE_AUTOCOMPACT_PCT_OVERRIDE") or 100
        return Fill(used, window, compaction_window * percent // 100)


def _tokens_used(transcript: Path) -> int:
    for row in last_rows(transcript, b'"usage"'):
        if row.get("type") != "assistant" or row.get("isSidechain"):
            continue
        message = row.get("message")
        if used := input_tokens(message) + number(message, "usage", "output_tokens"):
            return used
    return 0


def _setting(variable: str) -> int:
    value = os.environ.get(variable, "")
    return int(value) if value.isdecimal() else 0


HOOKS = ClaudeHooks()
