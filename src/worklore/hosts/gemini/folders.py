"""Where Gemini CLI keeps its files."""

from pathlib import Path

from worklore.hosts.places import folder


def home() -> Path:
    return folder("GEMINI_CLI_HOME", "") / ".gemini"
