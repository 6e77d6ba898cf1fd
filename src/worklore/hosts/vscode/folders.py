"""Where VS Code keeps its files."""

from pathlib import Path

from worklore.hosts import editors


def home() -> Path:
    return editors.user_folder("Code")
