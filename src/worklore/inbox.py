"""What waits for a person: a question, its evidence, and the Changes that each answer would apply."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from worklore import debug
from worklore.change import Change, from_stored, to_stored
from worklore.errors import Problem, WorkloreError
from worklore.plain import JsonObject
from worklore.store import Store
from worklore.store.writer import Transaction
from worklore.text import clean, digest, one_line

REJECT = "reject"
LAPSED = "lapsed"  # an item lapses when an entry that it `needs` changes
MEETINGS = "meeting input"
INTAKE = "intake"
DUPLICATES = "possible duplicates"
MEMORY = "memory"
GROUPS = (MEETINGS, INTAKE, DUPLICATES, MEMORY)
ASKING = ("state", "doubted_by", "doubted_in", "waits_for", "asked_before")  # the keys that asking someone sets
_OF_A_DECISION = ("answer", "by", "at")


class InboxFull(WorkloreError):
    """Today's allowance of unasked questions is used up."""


class Item(NamedTuple):
    """A view of one file, which keeps the keys that we do not know."""

    id: str
    data: dict[str, Any]

    @property
    def summary(self) -> str:
        return one_line(clean(str(self.data.get("summary", ""))))

    @property
    def group(self) -> str:
        default = INTAKE if self.data.get("type") in ("task", "dependency") else MEMORY
        if (self.data.get("group")) not in (GROUPS):
            return default
        return str(self.data["group"])

    @property
    def projects(self) -> list[str]:
        """Those whose text it may show."""
        named = [self.data.get("project"), *(self.data.get("projects") or ())]
        return list(dict.fromkeys(name for name in named if name and isinstance(name, str)))

    @property
    def is_owners(self) -> bool:
        """It may quote any project, without saying which."""
        return bool(self.data.get("owner_only")) or self.data.get("type") == "memory-cap"

    @property
    def answers(self) -> list[str]:
        """The first is what a plain approval gives."""
        return list(self.data["answers"])

    @property
    def decision(self) -> dict[str, str] | None:
        return self.data.get("decision")

    @property
    def changes_that_touched_it(self) -> set[object]:
        """By which it was raised, put to someone, or answered."""
        return {self.data.get("change"), self.data.get("doubted_in"), (self.decision or {}).get("change")}

    def changes(self, answer: str) -> list[Change]:
        if answer not in self.answers:
            raise WorkloreError(f"{self.id} has no answer {answer!r}. Use --as with one of: {', '.join(self.answers)}.")
        return [from_stored(change) for change in self.data["answers"][answer]]

    def as_json(self) -> JsonObject:
        shown = {key: self.data.get(key) for key in ("type", "created", "by", "evidence", "old", "new")}
        shown |= {key: self.data.get(key) for key in ("project", "label", "source", "confidence", "waits_for")}
        shown |= {"group": self.group, "state": self.data.get("state", "pending")}
        if self.decision:
            shown |= {"decision": self.decision}
        return {"id": self.id, "summary": self.summary, **shown, "answers": self.answers}


class Question(NamedTuple):
    """An item that is yet to be raised."""

    id: str
    type: str
    summary: str
    answers: dict[str, list[Change]]
    more: dict[str, object]


def id_for(*question: object) -> str:
    return "q" + digest(*question, size=9)


def open_file(id: str) -> str:
    return f"inbox/{id}.json"


def decided_file(id: str) -> str:
    return f"inbox/decided/{id}.json"


def _parse(id: str, data: bytes) -> Item:
    try:
        value = json.loads(data)
        decision = value.get("decision") or dict.fromkeys(_OF_A_DECISION, "")
        is_whole = all(isinstance(decision[key], str) for key in _OF_A_DECISION)
        if is_whole and value["answers"] and all(isinstance(changes, list) for changes in value["answers"].values()):
            return Item(id, value)
    except (ValueError, TypeError, KeyError, AttributeError):
        pass
    raise WorkloreError(f"The inbox item {id} is damaged. Restore its file from git, or delete it.")


def encode(data: Mapping[str, Any]) -> bytes:
    return json.dumps(data, indent=1, ensure_ascii=False).encode("utf-8", "replace") + b"\n"


def find(source: Store | Transaction, id: str) -> Item | None:
    """An item, whether it waits or was decided."""
    if not re.fullmatch(r"[\w-]{1,64}", id):
        return None
    data = source.read(decided_file(id)) or source.read(open_file(id))
    return None if data is None else _parse(id, data)


def waiting(store: Store) -> tuple[list[Item], list[Problem]]:
    items = []
    problems = []
    for name, file in store.walk("inbox", ".json"):
        if name == open_file(id := file.name.removesuffix(".json")):
            try:
                items.append(_parse(id, store.read(name) or b""))
            except WorkloreError as error:
                problems.append(Problem("", str(error), name))
    return sorted(items, key=lambda item: (GROUPS.index(item.group), str(item.data.get("created")), item.id)), problems


def everything(store: Store) -> list[Item]:
    """The items that wait, and those that were decided."""
    items = []
    for name, file in store.walk("inbox", ".json"):
        with debug.passed_over(WorkloreError, OSError):
            items.append(_parse(file.name.removesuffix(".json"), store.read(name) or b""))
    return items


def room(store: Store) -> int:
    """How many more unasked items the inbox takes now."""
    unasked = [item for item in waiting(store)[0] if not item.data.get("asked")]
    limits = store.config.limits
    today = sum(str(item.data.get("created")).startswith(store.today()) for item in unasked)
    return min(limits.inbox_items_per_day - today, limits.inbox_items - len(unasked))


def put(
    transaction: Transaction, id: str, type: str, summary: str, answers: Mapping[str, Sequence[Change]], **more: object
) -> None:
    transaction.write(open_file(id), encoded(transaction.store, type, summary, answers, **more))
    transaction.write(decided_file(id), None)  # one that lapsed can come up again


def encoded(store: Store, type: str, summary: str, answers: Mapping[str, Sequence[Change]], **more: object) -> bytes:
    item = {
        "type": type,
        "summary": summary,
        "created": store.now().isoformat(timespec="seconds"),
        **{key: value for key, value in more.items() if value},
        "answers": {answer: [to_stored(change) for change in changes] for answer, changes in answers.items()},
    }
    return encode(item)


def decide(
    transaction: Transaction, item: Item, answer: str, by: str, result: str | None = None, change: str | None = None
) -> None:
    """Undoing `change` puts the item back."""
    decision = {"answer": answer, "by": by, "at": transaction.store.now().isoformat(timespec="seconds")}
    decision |= {key: value for key, value in (("result", result), ("change", change)) if value}
    transaction.write(decided_file(item.id), encode({**item.data, "decision": decision}))
    transaction.write(open_file(item.id), None)
