"""Rebuilding the generated blocks that a change has outdated, in the same transaction."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from worklore import inbox
from worklore.errors import WorkloreError
from worklore.notes import hot, log
from worklore.text import plural

if TYPE_CHECKING:
    from worklore.apply.session import Session


def follow(session: "Session", records: Sequence[log.Record]) -> list[str]:
    """Returns remarks for the writer. A view that cannot be written never costs the change itself."""
    notes = []
    if gone := {name for r in records if r.op in (*log.LEFT, "edited") for name in (r.id, r.meta.get("was"))}:
        for item in inbox.waiting(session.store)[0]:
            if gone.intersection(item.data.get("needs", ())) and session.transaction.read(f"inbox/{item.id}.json"):
                inbox.decide(session.transaction, item, inbox.LAPSED, "worklore")
    try:
        if session.outdated & {"critical", "all"} and (left_out := hot.rebuild(session.transaction).left_out):
            notes.append(f"MEMORY.md is full, and leaves out {plural(left_out, 'critical entry', 'critical entries')}.")
    except (WorkloreError, OSError) as error:
        notes.append(f"A generated view was not rebuilt: {error}")
    return notes
