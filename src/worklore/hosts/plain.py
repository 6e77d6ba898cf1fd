"""Plain JSON Lines: `role` and `text`, and optionally `id`, `time` and `speaker`."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from worklore.hosts.base import Row, Turn, text
from worklore.hosts.lines import LinesReader, Unknown
from worklore.text import digest


class Plain(LinesReader):
    name = "plain"

    def session(self, rows: Iterator[Row], path: Path) -> tuple[str, str | None] | None:
        first = next((row for row in rows if text(row, "role") and "text" in row), None)
        return (digest(path.name, sorted(first.items()), size=24), None) if first else None

    def turns(self, row: Row, state: dict[str, Any]) -> Iterable[Turn]:
        role = text(row, "role").lower()
        role = {"human": "user", "agent": "assistant", "model": "assistant", "ai": "assistant"}.get(role, role)
        if role in ("system", "developer", "tool"):
            return []
        if role not in ("user", "assistant") or not isinstance(row.get("text"), str):
            raise Unknown(f"role {role or 'missing'}" if "text" in row else "row without text")
        label = "_".join(str(row.get("id", "")).replace("#", "_").split())[:80] if row.get("id") is not None else ""
        return [
            Turn(
                role,
                row["text"],
                label or f"@{state['offset']}",
                str(row.get("time") or ""),
                text(row, "speaker"),
                label,
            )
        ]
