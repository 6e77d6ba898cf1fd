"""Working memory, memory/qmd/current.json: what agents are in the middle of. Keys that we do not know are kept."""

import json
from typing import TYPE_CHECKING

from worklore.errors import WorkloreError
from worklore.plain import JsonObject
from worklore.secrets import redact
from worklore.store import Store
from worklore.text import clean, one_line, plain_name

if TYPE_CHECKING:
    from worklore.store.writer import Transaction

FILE = "memory/qmd/current.json"
PLAN = "plan"  # the key of an item that follows a conversation's plan
FINISHED = ("done", "completed", "complete", "finished", "closed", "cancelled")
Item = JsonObject  # people and other programs write these too, so any key may hold anything. `texts` reads one


def read(source: "Store | Transaction") -> JsonObject:
    try:
        state = json.loads((source.read(FILE) or b"").strip() or b"{}")
        if isinstance(items := state.setdefault("tasks", []), list) and all(isinstance(item, dict) for item in items):
            return dict(state)
        cause = "`tasks` is no list of objects"
    except (ValueError, AttributeError, RecursionError) as error:
        cause = str(error)
    raise WorkloreError(f"{FILE} cannot be read ({cause}), and was left alone. Correct it, or restore it from git.")


def encode(state: JsonObject) -> bytes:
    """A line for each key of an item, so that few lines hold much and a merge can tell them apart."""

    def keys(table: JsonObject, depth: int) -> str:
        return ",\n".join(
            f"{' ' * depth}{json.dumps(key, ensure_ascii=False)}: {value(key, depth, table)}" for key in table
        )

    def value(key: str, depth: int, table: JsonObject) -> str:
        if depth == 2 and key == "tasks" and table[key]:
            return "[\n" + ",\n".join(f"    {{{keys(item, 5)[5:]}}}" for item in table[key]) + "\n  ]"
        return json.dumps(table[key], ensure_ascii=False)

    return f"{{\n{keys(state, 2)}\n}}\n".encode("utf-8", "replace")


def is_finished(item: Item) -> bool:
    return plain_name(str(item.get("status"))) in FINISHED


def project_of(item: Item) -> str | None:
    if not item.get("project"):
        return None
    return str(item["project"])


def texts(value: object) -> list[str]:
    values = value if isinstance(value, list) else [value]
    plain = (
        each if isinstance(each, str) else json.dumps(each, ensure_ascii=False) for each in values if each is not None
    )
    return [text for each in plain if (text := one_line(redact(clean(each))))]


def text_of(item: Item, key: str) -> str:
    return "".join(texts(item.get(key)))


def fields(item: Item, *but: str) -> list[str]:
    return [f"{one_line(key)}: {text}" for key, value in item.items() if key not in but for text in texts(value)]


def describe(item: Item) -> str:
    known_as = ", ".join([text_of(item, "id"), *texts(item.get("agent"))])
    parts = [f"{one_line(text_of(item, 'title'), 120)} ({known_as})"]
    for label, key in (("blocked", "blockers"), ("last", "progress"), ("next", "next")):
        if said := texts(item.get(key)):
            parts.append(f"{label}: {one_line(said[-1], 120)}")
    return "; ".join(parts)
