"""Codex CLI."""

from worklore.hosts import Traits

TRAITS = Traits("codex", "Codex", "codex", variables=("CODEX_HOME",))
