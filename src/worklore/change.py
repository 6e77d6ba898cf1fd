"""A Change is the only way to ask for a write to memory; an Outcome is the answer."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from worklore.errors import WorkloreError

GLOBAL = ""  # as a Change's project: belongs to no project
OPS = ("add", "edit", "close", "confirm", "forget", "merge", "move", "task", "status")


class Change(NamedTuple):
    """A field left as None keeps the target's value, or takes the default."""

    op: str
    id: str | None = None  # the target; for `add`, the entry that is replaced
    text: str | None = None  # for `close` and `forget`, the reason
    kind: str | None = None
    project: str | None = None
    meta: Mapping[str, str] = {}  # marker pairs to set, or a task's fields; an empty value removes one
    by: str = ""
    source: str = ""
    quote: str | None = None
    date: str | None = None
    seen: str | None = None  # the target's text when this was proposed; a different text refuses the change
    doubt: str | None = None  # why a person has to look at it first
    was: Mapping[str, str] = {}  # for `task`, the values that `meta` was proposed against
    confidence: str | None = None  # high, medium or low
    into: str | None = None  # for `merge`, what takes the target's place
    origin: str | None = None  # what an import knows it by, kept in the log
    known_as: str | None = None  # the id that a new entry or task has elsewhere too
    state: str | None = None  # an imported entry that is past goes straight to the log
    said: str | None = None  # when, as an ISO time, if it comes from a conversation

    def as_json(self) -> dict[str, Any]:
        return {key: value for key, value in self._asdict().items() if value is not None and value != {}}

    @classmethod
    def from_json(cls, data: object) -> "Change":
        if isinstance(data, dict):
            known = {key: value for key, value in data.items() if key in cls._fields and value is not None}
            meta, was = known.pop("meta", {}), known.pop("was", {})
            if (
                known.get("op") in OPS
                and isinstance(meta, dict)
                and isinstance(was, dict)
                and all(isinstance(value, str) for value in (*known.values(), *meta.values(), *was.values()))
            ):
                return cls(**known, meta=meta, was=was)
        raise WorkloreError("This is not a change that this version of worklore can apply. Reject it, or upgrade.")


class Related(NamedTuple):
    id: str
    text: str
    relation: str  # duplicate, conflict or similar


class Outcome(NamedTuple):
    status: str
    id: str
    path: str | None = None
    related: tuple[Related, ...] = ()
    change: str | None = None  # what `undo` takes
    notes: tuple[str, ...] = ()  # anything else that the writer should be told
    similar: tuple[Any, ...] = ()  # for a proposal, the closest tasks

    def as_json(self) -> dict[str, Any]:
        lists = {name: [item._asdict() for item in getattr(self, name)] for name in ("related", "similar")}
        return {**self._asdict(), **lists, "notes": list(self.notes)}

    def __str__(self) -> str:
        said = {
            "saved": f"Saved {self.id} in {self.path}.",
            "replaced": f"Saved {self.id} in {self.path}.",
            "duplicate": f"Already known as {self.id} in {self.path}.",
            "pending": f"Not applied yet: it waits for a person as inbox item {self.id}.",
        }.get(self.status, f"{self.status.capitalize()}: {self.id}.")
        verbs = {"conflict": "May contradict", "duplicate": "May repeat", "similar": "Related:"}
        related = [f"{verbs[other.relation]} [{other.id}] {other.text}" for other in self.related]
        if any(other.relation != "similar" for other in self.related):
            related.append("Close the entry that is outdated, or confirm the older if both hold.")
        related += (f"May repeat {task.label} {task.title} ({task.reason})" for task in self.similar if task.reason)
        return "\n".join([" ".join((said, *self.notes)), *related])
