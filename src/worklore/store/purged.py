"""Fingerprints of purged text, by which every clone recognises it without keeping it.

Whoever holds a fingerprint can test guesses against it, as a clone must test its own text. So a short text gets a
sieve that is too coarse to confirm a guess, and a salted, slow hash that each guess which passes has to pay for.
"""

import json
import os
import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple, TypedDict

from worklore import clock, debug
from worklore.store import Store
from worklore.text import PURGED, digest

FILE = "memory/purged.jsonl"
OWN_FILE = "purged.jsonl"  # in this machine's data: words that are masked in one conversation only
MASK = PURGED
UNMISTAKABLE = 8  # letters and digits from which a string is also masked as part of a longer word
_LONG = 32  # letters and digits from which a text is past guessing
# Scripts without spaces are matched character by character.
_WORD = r"[\u3040-\u30ff\u3400-\u9fff]|[^\W_\u3040-\u30ff\u3400-\u9fff]+"

# A line of the file. It has the keys of one of the groups.
Fingerprint = TypedDict(
    "Fingerprint",
    {
        # A turn, or a whole conversation
        "turn": str,
        "at": str,  # when that was said, since another machine may have given its ref to another turn
        "talk": str,
        # A long phrase
        "words": int,
        "sum": str,
        # A short one
        "count": int,
        "size": int,
        "sieve": str,
        "salt": str,
        "scrypt": str,
        # Where a phrase is masked, if not in entries alone
        "everywhere": bool,
        "in": list[str],  # conversations
    },
    total=False,
)
Span = tuple[int, int]


class SlowPrint(NamedTuple):
    sieve: str
    salt: str
    slow: str


def words_of(text: str) -> list[str]:
    return [word.casefold() for word in re.findall(_WORD, text)]


def size_of(text: str) -> int:
    return sum(map(len, words_of(text)))


def phrase_row(text: str) -> Fingerprint:
    """For the words of an entry. The row of a long one is understood by every release."""
    words = words_of(text)
    if size_of(text) >= _LONG:
        return {"words": len(words), "sum": digest(*words)}
    return _salted(words)


def string_row(text: str) -> Fingerprint:
    """For a string that may stand nowhere, not even in other entries or a person's own notes."""
    return {**_salted(words_of(text)), "everywhere": True}


def _salted(words: list[str]) -> Fingerprint:
    phrase = " ".join(words)
    size = sum(map(len, words))
    salt = os.urandom(8).hex()
    sieve = digest(phrase, size=3 if size < 20 else 8)
    return {"count": len(words), "size": size, "sieve": sieve, "salt": salt, "scrypt": _slow(phrase, salt)}


@lru_cache(maxsize=4096)
def _slow(phrase: str, salt: str) -> str:
    import hashlib

    data = phrase.encode("utf-8", "replace")
    return hashlib.scrypt(data, salt=salt.encode("utf-8", "replace"), n=2**14, r=8, p=1, dklen=12).hex()


def encode(rows: Iterable[Fingerprint]) -> bytes:
    return "".join(dict.fromkeys(json.dumps(row) + "\n" for row in rows)).encode()


def extended(data: bytes | None, rows: Iterable[Fingerprint]) -> bytes:
    known = data or b""
    if known and not known.endswith(b"\n"):
        known += b"\n"
    return known + b"".join(line for line in encode(rows).splitlines(keepends=True) if line not in known)


def own_data(store: Store) -> bytes:
    try:
        return (store.data / OWN_FILE).read_bytes()
    except FileNotFoundError:
        return b""


def lines(store: Store) -> list[bytes]:
    """Those of the workspace, and of this machine alone."""
    return [*(store.read(FILE) or b"").splitlines(), *own_data(store).splitlines()]


class Purged:
    def __init__(self, lines: Iterable[bytes] = (), *, only_strings: bool = False) -> None:
        self.turns: dict[str, set[datetime | None]] = {}  # by ref: when each was said, if that is known
        self.talks: set[str] = set()
        self.has_strings = False
        self._echoes: dict[str, Purged] = {}  # by conversation: the words of a turn that was purged from it
        self._sums: dict[int, set[str]] = {}  # by the number of words
        self._prints: dict[int, dict[int, list[SlowPrint]]] = {}  # by the number of words, and their size
        for line in lines:
            with debug.passed_over(ValueError, TypeError, KeyError, AttributeError):
                row = json.loads(line)
                if row.get("everywhere") or not only_strings:
                    self._take(row)

    def _take(self, row: Fingerprint) -> None:
        if "in" in row:
            for talk in row.pop("in"):
                self._echoes.setdefault(talk, Purged())._take(row)
        elif "turn" in row:
            self.turns.setdefault(row["turn"], set()).add(clock.parse(row.get("at")))
        elif "talk" in row:
            self.talks.add(row["talk"])
        elif "scrypt" in row and int(row["count"]) > 0:
            known = SlowPrint(str(row["sieve"]), str(row["salt"]), str(row["scrypt"]))
            self._prints.setdefault(int(row["count"]), {}).setdefault(int(row["size"]), []).append(known)
            self.has_strings |= bool(row.get("everywhere"))
        elif int(row["words"]) > 0:
            self._sums.setdefault(int(row["words"]), set()).add(row["sum"])

    @classmethod
    def of(cls, store: Store, *, only_strings: bool = False) -> "Purged":
        return cls(lines(store), only_strings=only_strings)

    def covers(self, ref: str, time: str = "") -> bool:
        """Whether a turn was purged, alone or with its conversation. Its `time` tells it from another with that ref."""
        if ref.partition("#")[0] in self.talks:
            return True
        if ref not in self.turns:
            return False
        said = clock.parse(time)
        return said is None or not self.turns[ref].isdisjoint([said, None])

    def scrub(self, text: str, ref: str = "") -> str:
        """Mask each purged phrase, whatever its case, markup and line breaks. `ref` says where the text stands."""
        spans = list(self.find(text))
        if echoes := self._echoes.get(ref.partition("#")[0]):
            spans += echoes.find(text)
        return masked(text, spans)

    def has_an_echo(self, text: str) -> bool:
        return any(echoes.scrub(text) != text for echoes in self._echoes.values())

    def find(self, text: str) -> Iterator[Span]:
        if not (self._sums or self._prints):
            return
        found = list(re.finditer(_WORD, text))
        words = [word[0].casefold() for word in found]
        for at, count in (*self._long_phrases(words), *self._short_phrases(words), *self._joined(words)):
            yield found[at].start(), found[at + count - 1].end()

    def _long_phrases(self, words: list[str]) -> Iterator[tuple[int, int]]:
        for count, sums in self._sums.items():
            for at in range(len(words) - count + 1):
                if digest(*words[at : at + count]) in sums:
                    yield at, count

    def _short_phrases(self, words: list[str]) -> Iterator[tuple[int, int]]:
        ends = [0, *accumulate(map(len, words))]
        for count, by_size in self._prints.items():
            for at in range(len(words) - count + 1):
                prints = by_size.get(ends[at + count] - ends[at])
                if prints and _is_among(" ".join(words[at : at + count]), prints):
                    yield at, count

    def _joined(self, words: list[str]) -> Iterator[tuple[int, int]]:
        """A purged word that starts or ends a longer one, as after `-p` or `%20`."""
        for size, prints in self._prints.get(1, {}).items():
            if size < UNMISTAKABLE:
                continue
            for at, word in enumerate(words):
                if len(word) > size and (_is_among(word[:size], prints) or _is_among(word[-size:], prints)):
                    yield at, 1


def _is_among(phrase: str, prints: list[SlowPrint]) -> bool:
    quick = digest(phrase)
    return any(quick.startswith(each.sieve) and _slow(phrase, each.salt) == each.slow for each in prints)


def masked(text: str, spans: Iterable[Span]) -> str:
    pieces = []
    done = 0
    for start, end in sorted(spans):
        is_a_mask = text[start - 1 : end + 1] == MASK
        if is_a_mask:
            continue
        if start >= done:
            pieces += [text[done:start], MASK]
        done = max(done, end)
    return "".join([*pieces, text[done:]])
