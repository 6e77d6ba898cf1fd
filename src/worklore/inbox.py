"""What waits for a person: a question, its evidence, and the Changes that each answer would apply."""

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from worklore.common import debug, state
from worklore.common.change import Change, from_stored, to_stored
from worklore.common.errors import Problem, WorkloreError
from worklore.common.json_output import JsonObject
from worklore.common.loose_json import listed, mapping
from worklore.common.text import clean, digest, one_line
from worklore.store import Store

if TYPE_CHECKING:
    from worklore.store.writer import Transaction

REJECT = "reject"
LAPSED = "lapsed"  # an item lapses when an entry that it `needs` changes, or no answer could write anything
PLAN = "plan"  # the type of an item that holds the steps of one
MEETINGS = "meeting input"
INTAKE = "intake"
DUPLICATES = "possible duplicates"
MEMORY = "memory"
GROUPS = (MEETINGS, INTAKE, DUPLICATES, MEMORY)
ASKING = ("state", "doubted_by", "doubted_in", "waits_for", "corrected", "asked_before")  # what asking someone sets
_LISTED = (  # as an item's file has them, or None
    "type", "created", "by", "evidence", "old", "new", "project", "label", "source", "confidence", "waits_for",
)  # fmt: skip
FULL = (
    "This needs a person's approval, and the inbox takes no more items for now. "
    "Store it as an entry of a project, or ask the person to do it themselves."
)


class InboxFull(WorkloreError):
    """Today's allowance of unasked questions is used up."""


class Decision(NamedTuple):
    answer: str
    by: str
    at: str
    result: str = ""  # the id or label of what the answer wrote
    change: str = ""  # undoing it puts the item back
    wrote: str = ""  # in words, with the values of that time

    @property
    def day(self) -> str:
        return self.at[:10]

    def as_stored(self) -> dict[str, str]:
        return {key: value for key, value in self._asdict().items() if value or key not in self._field_defaults}


class Item(NamedTuple):
    id: str
    type: str
    summary: str
    group: str
    created: str
    by: str
    decision: Decision | None
    # What a person is shown
    project: str
    projects: list[str]  # those whose text it may show
    is_owners: bool  # it may quote any project, without saying which
    old: str
    new: str
    evidence: str
    doubt: str
    # How it came to be
    raised_in: str  # a change
    was_asked_for: bool  # by a person, so it takes none of the day's allowance
    source: str
    imported: str  # the task of a tracker's export that it is about
    # What it is about
    needs: list[str]  # ids
    flagged: list[str]  # tasks that it may repeat
    pair: list[str]  # the keys of two entries that may contradict each other
    entries: list[str]  # to be confirmed, each as ID@DAY
    is_a_batch: bool  # each of its changes stands alone
    # Once it has been put to someone
    needs_confirmation: bool
    waits_for: str
    doubted_by: str
    doubted_in: str  # a change
    corrected: dict[str, str]  # by whoever put it to them; any answer starts from these values
    stored: JsonObject  # its file, which may have keys that this release does not know

    @property
    def answers(self) -> list[str]:
        """The first is what a plain approval gives."""
        return list(self.stored["answers"])

    @property
    def answer(self) -> str | None:
        """The one that was given."""
        return self.decision and self.decision.answer

    @property
    def changes_that_touched_it(self) -> set[str]:
        """By which it was raised, put to someone, or answered."""
        answered_in = self.decision.change if self.decision else ""
        return {self.raised_in, self.doubted_in, answered_in} - {""}

    def changes(self, answer: str) -> list[Change]:
        if answer not in self.answers:
            raise WorkloreError(f"{self.id} has no answer {answer!r}. Use --as with one of: {', '.join(self.answers)}.")
        return [from_stored(change) for change in self.stored["answers"][answer]]

    @property
    def proposal(self) -> Change | None:
        """The first change of accepting it, if that can be read."""
        with suppress(WorkloreError):
            return next(iter(self.changes("accept")), None)
        return None

    def stored_changes(self, answer: str | None = None) -> list[JsonObject]:
        """Of one answer or of all, unread, so that a change which is damaged or of a later release is among them."""
        chosen = (changes for name, changes in self.stored["answers"].items() if answer in (None, name))
        return [change for changes in chosen for change in changes if isinstance(change, dict)]


def as_listed(item: Item) -> JsonObject:
    """As `--json` prints it."""
    shown = {"id": item.id, "summary": item.summary, **{key: item.stored.get(key) for key in _LISTED}}
    shown |= {"group": item.group, "state": item.stored.get("state", "pending"), "answers": item.answers}
    if item.decision:
        shown["decision"] = item.stored["decision"]
    return shown


def item_of(id: str, stored: JsonObject) -> Item:
    """People edit these files too, so a value of the wrong type is taken as well as it can be."""

    def text(key: str) -> str:
        return str(stored.get(key) or "")

    def texts(key: str) -> list[str]:
        return [str(each) for each in listed(stored, key) if each]

    group = text("group")
    if group not in GROUPS:
        group = INTAKE if text("type") in ("task", "dependency") else MEMORY
    return Item(
        id,
        type=text("type"),
        summary=one_line(clean(text("summary"))),
        group=group,
        created=text("created"),
        by=text("by"),
        decision=_decision_of(stored["decision"]) if stored.get("decision") else None,
        project=text("project"),
        projects=list(dict.fromkeys(filter(None, [text("project"), *texts("projects")]))),
        is_owners=bool(stored.get("owner_only")) or text("type") == "memory-cap",
        old=text("old"),
        new=text("new"),
        evidence=text("evidence"),
        doubt=text("doubt"),
        raised_in=text("change"),
        was_asked_for=bool(stored.get("asked")),
        source=text("source"),
        imported=text("imported"),
        needs=texts("needs"),
        flagged=texts("flagged"),
        pair=texts("pair"),
        entries=texts("entries"),
        is_a_batch=bool(stored.get("each")),
        needs_confirmation="state" in stored,
        waits_for=text("waits_for"),
        doubted_by=text("doubted_by"),
        doubted_in=text("doubted_in"),
        corrected={name: str(value) for name, value in mapping(stored, "corrected").items()},
        stored=stored,
    )


def _decision_of(stored: JsonObject) -> Decision:
    optional = {key: str(stored.get(key) or "") for key in Decision._field_defaults}
    return state.decode({**stored, **optional}, Decision)


def id_for(*question: object) -> str:
    return "q" + digest(*question, size=9)


def open_file(id: str) -> str:
    return f"inbox/{id}.json"


def decided_file(id: str) -> str:
    return f"inbox/decided/{id}.json"


def _parse(id: str, data: bytes) -> Item:
    try:
        value = json.loads(data)
        if value["answers"] and all(isinstance(changes, list) for changes in value["answers"].values()):
            return item_of(id, value)
    except (ValueError, TypeError, KeyError, AttributeError):
        pass
    raise WorkloreError(f"The inbox item {id} is damaged. Restore its file from git, or delete it.")


def encode(data: JsonObject) -> bytes:
    return json.dumps(data, indent=1, ensure_ascii=False).encode("utf-8", "replace") + b"\n"


def find(source: "Store | Transaction", id: str) -> Item | None:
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
    return sorted(items, key=lambda item: (GROUPS.index(item.group), item.created, item.id)), problems


def everything(store: Store) -> list[Item]:
    """The items that wait, and those that were decided."""
    items = []
    for name, file in store.walk("inbox", ".json"):
        with debug.passed_over(WorkloreError, OSError):
            items.append(_parse(file.name.removesuffix(".json"), store.read(name) or b""))
    return items


def room(store: Store) -> int:
    """How many more unasked items the inbox takes now."""
    unasked = [item for item in waiting(store)[0] if not item.was_asked_for]
    limits = store.config.limits
    today = sum(item.created.startswith(store.today()) for item in unasked)
    return min(limits.inbox_items_per_day - today, limits.inbox_items - len(unasked))


def encoded(store: Store, type: str, summary: str, answers: Mapping[str, Sequence[Change]], **more: object) -> bytes:
    item = {
        "type": type,
        "summary": summary,
        "created": store.now().isoformat(timespec="seconds"),
        **{key: value for key, value in more.items() if value},
        "answers": {answer: [to_stored(change) for change in changes] for answer, changes in answers.items()},
    }
    return encode(item)
