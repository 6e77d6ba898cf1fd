"""What `show` answers with."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from worklore.plain import JsonObject

SIZE = 8000  # bytes in one answer


class Shown(NamedTuple):
    type: str
    text: str
    details: Mapping[str, Any] = {}

    def as_json(self) -> JsonObject:
        return {"type": self.type, "text": self.text, **self.details}

    def __str__(self) -> str:
        return self.text
