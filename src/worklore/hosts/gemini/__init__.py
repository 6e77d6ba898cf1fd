"""Gemini CLI."""

from worklore.hosts import Traits

TRAITS = Traits("gemini", "Gemini CLI", "gemini", variables=("GEMINI_CLI_HOME",))
