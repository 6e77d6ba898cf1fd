"""A long stretch of a source file, for a person to read."""

from typing import NamedTuple

from worklore.recall import show_code
from worklore.recall.shown import MORE
from worklore.recall.viewer import Viewer

__all__ = ["MORE", "SourceLines", "source"]

ABOVE = 100  # lines before the one that was asked for
LINES = 1000


class SourceLines(NamedTuple):
    lines: dict[int, str]  # by number
    total: int


def source(viewer: Viewer, project: str, path: str, line: int) -> SourceLines:
    lines = show_code.lines_of(viewer.store, viewer.code(project), path)
    first = max(line - ABOVE, 1)
    return SourceLines(dict(enumerate(lines[first - 1 : first - 1 + LINES], first)), len(lines))
