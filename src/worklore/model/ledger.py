"""The usage ledger: a row for each model call, and for each call that was avoided."""

import json
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from datetime import timedelta
from typing import Any, NamedTuple

from worklore import disk
from worklore.store import Store


def add(store: Store, job: str, **facts: object) -> None:
    row = {"at": store.now().isoformat(timespec="seconds"), "job": job, **facts}
    with (disk.private_folder(store.data / "usage") / f"{store.today()[:7]}.jsonl").open("a", encoding="utf-8") as file:
        file.write(json.dumps(row) + "\n")


def _rows(store: Store, since: str) -> Iterator[dict[str, Any]]:
    for path in sorted(store.data.glob("usage/*.jsonl")):
        for line in path.read_bytes().splitlines() if path.stem >= since[:7] else ():
            with suppress(ValueError, KeyError, TypeError):
                if since <= (row := json.loads(line))["at"][:10] <= store.today():
                    yield row


def spent_today(store: Store) -> int:
    return sum(sum(row.get("tokens", ())) for row in _rows(store, store.today()))


class Day(NamedTuple):
    day: str
    job: str
    calls: int
    failed: int
    input_tokens: int
    output_tokens: int
    estimated: bool  # for at least one call, the provider gave no count
    avoided: dict[str, int]  # by reason


def summary(store: Store, days: int) -> list[Day]:
    groups: dict[tuple[str, str], list[dict[str, Any]]] = {}
    for row in _rows(store, (store.now() - timedelta(days=days - 1)).date().isoformat()):
        groups.setdefault((row["at"][:10], row["job"]), []).append(row)
    result = []
    for (day, job), rows in sorted(groups.items()):
        calls = [row for row in rows if "tokens" in row]
        sent, received = (sum(row["tokens"][way] for row in calls) for way in (0, 1))
        failed, estimated = sum(row["failed"] for row in calls), any(row["estimated"] for row in calls)
        avoided = Counter(row["avoided"] for row in rows if "avoided" in row)
        result.append(Day(day, job, len(calls), failed, sent, received, estimated, dict(avoided)))
    return result
