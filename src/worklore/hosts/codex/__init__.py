"""Codex CLI."""

from pathlib import Path

from worklore.hosts import Traits
from worklore.hosts.places import folder
from worklore.hosts.shapes import Row, first_text, number, text
from worklore.hosts.tools import Result

TRAITS = Traits("codex", "Codex", "codex", variables=("CODEX_HOME",))


def home() -> Path:
    return folder("CODEX_HOME", ".codex")


def result_of(item: Row) -> Result:
    """How a call ended, from its item in a transcript."""
    status = text(item, "status")
    failed = status == "failed" or number(item, "exit_code") != 0
    output = first_text(item, "aggregated_output", "stderr", "stdout") or text(item, "error", "message")
    return Result(output, failed, refused=status == "declined")
