"""An entry: one thing worth remembering, as it stands in a file."""

import os
from collections.abc import Mapping
from typing import NamedTuple

from worklore.plain import JsonObject

# Each kind, and the heading that worklore writes for it.
SECTIONS = {
    "progress": "Progress",
    "action": "Active Tasks",
    "blocker": "Blockers",
    "idea": "Ideas",
    "recurring": "Recurring Ops",
    "metric": "Monitor",
    "preference": "Preferences",
    "decision": "Decisions",
    "question": "Open questions",
    "risk": "Risks",
    "fact": "Facts",
}
KINDS = (*SECTIONS, "rule")
PRIORITIES = ("critical", "important", "reference")
UNCONFIRMED = "unconfirmed"  # marks a global entry that no person has seen, and that only its writer is briefed on


class Entry(NamedTuple):
    id: str
    kind: str
    project: str | None
    text: str
    date: str | None
    meta: Mapping[str, str]  # the marker's pairs, known to us or not
    path: str = ""
    line: int = 0
    raw: tuple[str, ...] = ()  # its lines as they stand in the file
    state: str = "current"  # or closed, replaced, forgotten
    heading: str = ""

    @property
    def priority(self) -> str | None:
        return self.meta.get("priority")

    @property
    def tags(self) -> list[str]:
        return split_tags(self.meta.get("tags", ""))

    @property
    def is_row(self) -> bool:
        return bool(self.raw) and self.raw[0].lstrip().startswith("|")

    @property
    def provisional(self) -> bool:
        return self.meta.get("id") != self.id

    @property
    def reaches_every_agent(self) -> bool:
        """A project's critical entry does too, through MEMORY.md and the brief of the whole workspace."""
        return self.priority == "critical" or (self.project is None and self.kind in ("rule", "preference"))

    @property
    def is_unconfirmed(self) -> bool:
        return self.project is None and UNCONFIRMED in self.meta

    def expired(self, today: str) -> bool:
        return (self.meta.get("expires") or today) < today

    def holds(self, today: str) -> bool:
        """Whoever reads it. What a reader is told of those that hold is for `recall.policy` to say."""
        return self.state == "current" and not self.expired(today)

    def as_json(self) -> JsonObject:
        fields = ("id", "kind", "project", "text", "date", "path", "line", "state")
        marked = ("by", "from", "priority", "topic", "for", "verified", "expires")
        return {**{f: getattr(self, f) for f in fields}, "tags": self.tags, **{k: self.meta.get(k) for k in marked}}


def split_tags(tags: str) -> list[str]:
    return list(dict.fromkeys(tag.strip() for tag in tags.split(",") if tag.strip()))


def new_id() -> str:
    """Eight random characters. The first is a letter, so that an id is never taken for a number."""
    alphabet = "abcdefghijklmnopqrstuvwxyz0123456789"
    number = int.from_bytes(os.urandom(12))
    return alphabet[number % 26] + "".join(alphabet[number // 26 // 36**place % 36] for place in range(7))
