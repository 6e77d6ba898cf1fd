"""Gemini CLI."""

from pathlib import Path

from worklore.hosts import Traits
from worklore.hosts.places import folder

TRAITS = Traits("gemini", "Gemini CLI", "gemini", variables=("GEMINI_CLI_HOME",))


def home() -> Path:
    return folder("GEMINI_CLI_HOME", "") / ".gemini"
