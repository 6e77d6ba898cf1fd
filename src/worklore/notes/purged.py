"""Fingerprints of purged text, by which capture recognises it without keeping it."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress

from worklore.store import Store
from worklore.text import PURGED, digest

FILE = "memory/purged.jsonl"
MASK = PURGED
# Scripts without spaces are matched character by character.
_WORD = r"[\u3040-\u30ff\u3400-\u9fff]|[^\W_\u3040-\u30ff\u3400-\u9fff]+"


class Purged:
    def __init__(self, data: bytes = b"") -> None:
        self.turns: set[str] = set()
        self._sums: dict[int, set[str]] = {}
        for line in data.splitlines():
            with suppress(ValueError, TypeError, KeyError):
                row = json.loads(line)
                if "turn" in row:
                    self.turns.add(row["turn"])
                elif int(row["words"]) > 0:
                    self._sums.setdefault(int(row["words"]), set()).add(row["sum"])

    @classmethod
    def of(cls, store: Store) -> "Purged":
        return cls(store.read(FILE) or b"")

    @staticmethod
    def lines(texts: Iterable[str], turns: Iterable[str]) -> bytes:
        phrases = [words for text in texts if (words := re.findall(_WORD, text.casefold()))]
        rows = [*({"words": len(words), "sum": digest(*words)} for words in phrases), *({"turn": ref} for ref in turns)]
        return "".join(dict.fromkeys(json.dumps(row) + "\n" for row in rows)).encode()

    def scrub(self, text: str) -> str:
        """Mask each purged phrase, whatever its case, markup and line breaks."""
        if not self._sums:
            return text
        found = list(re.finditer(_WORD, text))
        words = [word[0].casefold() for word in found]
        spans = sorted(
            (found[at].start(), found[at + size - 1].end())
            for size, sums in self._sums.items()
            for at in range(len(words) - size + 1)
            if digest(*words[at : at + size]) in sums
        )
        pieces, done = [], 0
        for start, end in spans:
            if start >= done:
                pieces += [text[done:start], MASK]
            done = max(done, end)
        return "".join([*pieces, text[done:]])
