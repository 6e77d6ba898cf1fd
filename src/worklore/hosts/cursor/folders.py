"""Where Cursor keeps its files."""

from pathlib import Path


def home() -> Path:
    return Path.home() / ".cursor"
