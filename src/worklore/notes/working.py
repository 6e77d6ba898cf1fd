"""Working memory, memory/qmd/current.json: what agents are in the middle of. Keys that we do not know are kept."""

import json
from typing import TYPE_CHECKING, Any

from worklore.errors import WorkloreError
from worklore.secrets import redact
from worklore.store import Store
from worklore.text import clean, one_line, plain_name

if TYPE_CHECKING:
    from worklore.store.writer import Transaction

FILE = "memory/qmd/current.json"
PLAN = "plan"  # the key of an item that follows a conversation's plan
FINISHED = ("done", "completed", "complete", "finished", "closed", "cancelled")
Item = dict[str, Any]


def read(source: "Store | Transaction") -> dict[str, Any]:
    try:
        state = json.loads((source.read(FILE) or b"").strip() or b"{}")
        if isinstance(items := state.setdefault("tasks", []), list) and all(isinstance(item, dict) for item in items):
            return dict(state)
        cause = "`tasks` is no list of objects"
    except (ValueError, AttributeError, RecursionError) as error:
        cause = str(error)
    raise WorkloreError(f"{FILE} cannot be read ({cause}), and was left alone. Correct it, or restore it from git.")


def encode(state: dict[str, Any]) -> bytes:
    """A line for each key of an item, so that few lines hold much and a merge can tell them apart."""

    def keys(table: dict[str, Any], depth: int) -> str:
        return ",\n".join(
            f"{' ' * depth}{json.dumps(key, ensure_ascii=False)}: {value(key, depth, table)}" for key in table
        )

    def value(key: str, depth: int, table: dict[str, Any]) -> str:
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


def fields(item: Item, *but: str) -> list[str]:
    return [f"{one_line(key)}: {text}" for key, value in item.items() if key not in but for text in texts(value)]


def describe(item: Item) -> str:
    latest = {"blocked": item.get("blockers"), "last": item.get("progress"), "next": item.get("next")}
    parts = [f"{label}: {one_line(texts(value)[-1], 120)}" for label, value in latest.items() if texts(value)]
    who = "".join(f", {agent}" for agent in texts(item.get("agent")))
    return "; ".join(
        [f"{one_line(''.join(texts(item.get('title'))), 120)} ({''.join(texts(item.get('id')))}{who})", *parts]
    )
