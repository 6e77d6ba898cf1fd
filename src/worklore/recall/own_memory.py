"""What a host's own memory has told a context already. A prompt hook asks each time, and seldom has to look."""

from collections.abc import Container

from worklore.notes import hosted
from worklore.recall.viewer import Viewer


def told_by_own_memory(viewer: Viewer, project: str | None, told: Container[str]) -> list[str]:
    """Keys for a context: the ids of such entries, and one that saves looking again until more notes are taken in."""
    try:
        key = f"own memory {(viewer.store.data / hosted.SEEN).stat().st_mtime_ns}"
    except OSError:
        return []
    if key in told or not project:
        return []
    from worklore.recall import already_told

    notes = already_told.own_notes(viewer, project)
    if not notes:
        return [key]
    from worklore.notes import files

    return [key, *sorted(already_told.among_notes(notes, files.load(viewer.store, [project]).entries))]
