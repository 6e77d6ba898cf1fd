"""What in the task register no approval explains, and how well the duplicate check does."""

from collections import Counter
from typing import Any, NamedTuple

from worklore import inbox
from worklore.notes import log
from worklore.store import Store
from worklore.tasks.register import Register
from worklore.tasks.task import FIELDS


class HandEdit(NamedTuple):
    label: str
    change: str  # added, removed or changed
    field: str | None = None
    approved: str | None = None
    found: str | None = None

    def __str__(self) -> str:
        values = f': {self.field} "{self.approved}" → "{self.found}"' if self.field else ""
        return f"{self.label} was {self.change} by hand{values}"


class Audit(NamedTuple):
    unexplained: list[HandEdit]
    flags: dict[str, int]

    def as_json(self) -> dict[str, Any]:
        return {"unexplained": [edit._asdict() for edit in self.unexplained], "duplicate_flags": self.flags}

    def __str__(self) -> str:
        more = [f"… and {len(self.unexplained) - 50} more; --json lists them all."] * (len(self.unexplained) > 50)
        edits = [*map(str, self.unexplained[:50]), *more] or ["An approval explains every value in the register."]
        flags = "Duplicate flags that people decided on: {confirmed} confirmed, {overruled} overruled; they added {added} more."
        return "\n".join([*edits, flags.format(**self.flags)])


def audit(store: Store) -> Audit:
    """Replays the log. A hand edit that a later approval built on shows in that approval's old value."""
    approved: dict[str, dict[str, str]] = {}
    edits = []
    for record in reversed([record for record in log.read(store, " kind=task") if record.meta.get("kind") == "task"]):
        new, old = record.values("new"), record.values("old")
        if record.id not in approved and record.op == "changed":
            edits.append(HandEdit(record.meta.get("label", record.id), "added"))
        known = approved.setdefault(record.id, dict(old))
        edits += (
            HandEdit(known.get("label", ""), "changed", f, known.get(f, ""), was)
            for f, was in old.items()
            if was != known.get(f, "")
        )
        known |= new
    tasks = Register.of(store).tasks
    edits += (HandEdit(fields.get("label", id), "removed") for id, fields in approved.items() if id not in tasks)
    for task in tasks.values():
        known = approved.get(task.id, {})
        changed = (
            HandEdit(task.label, "changed", f, known.get(f, ""), task.get(f))
            for f in FIELDS
            if known.get(f, "") != task.get(f)
        )
        edits += changed if known else [HandEdit(task.label, "added")]
    flags = Counter(confirmed=0, overruled=0, added=0)
    for item in inbox.everything(store):
        if item.decision and item.data.get("type") in ("task", "task-twins"):
            answer, was_flagged = item.decision["answer"].partition(":")[0], bool(item.data.get("flagged"))
            is_twin = answer in ("merge", "update", "duplicate") or (
                answer == "accept" and "status: duplicate" in item.data.get("new", "")
            )
            if is_twin or (was_flagged and (answer != inbox.REJECT or item.data["type"] == "task-twins")):
                flags["overruled" if not is_twin else "confirmed" if was_flagged else "added"] += 1
    return Audit(edits, dict(flags))
