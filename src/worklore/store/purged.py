"""Fingerprints of purged text, by which every clone recognises it without keeping it.

Whoever holds a fingerprint can test guesses against it, as a clone must test its own text. So a short text gets a
sieve that is too coarse to confirm a guess, and a salted, slow hash that each guess which passes has to pay for.
That does not save a PIN, so the fingerprint of what can be guessed stays on the machine that made it.
"""

import json
import os
import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from functools import lru_cache
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple, TypedDict

from worklore.common import clock, debug, disk, settings, state
from worklore.common.text import PURGED, digest
from worklore.store import UNFINISHED, Store, old_formats

FILE = "memory/purged.jsonl"
OWN_FILE = "purged.jsonl"  # in this machine's data: what is masked in one conversation only, or can be guessed
MASK = PURGED
UNMISTAKABLE = 8  # characters from which a string is also masked as part of a longer word
_FEW = 10  # letters below which a text can be guessed. A digit counts half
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
        "first": int,  # the size of its first word, if it is also masked inside longer words
        "sieve": str,
        "salt": str,
        "scrypt": str,
        # A purge that has no fingerprint to share. Other machines still clear what they made from the files
        "notice": str,
        # Who does not get it
        "local": bool,  # any other machine
        "private": bool,  # a token's mirror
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


class Joinable(NamedTuple):
    """A purged string whose first word may end a longer one, and whose last may start one."""

    words: int
    size: int
    first: int  # the size of its first word, or 0 if the fingerprint does not say
    known: SlowPrint


def words_of(text: str) -> list[str]:
    return [word.casefold() for word in re.findall(_WORD, text)]


def size_of(text: str) -> int:
    return sum(map(len, words_of(text)))


def can_be_guessed(text: str) -> bool:
    def worth(character: str) -> float:
        if character.isdigit():
            return 0.5
        return 2 if character >= "\u3040" else 1

    return sum(map(worth, "".join(words_of(text)))) < _FEW


def phrase_row(text: str) -> Fingerprint:
    """For the words of an entry. Those around a number are soon guessed, as in "the door PIN is 4417"."""
    words = words_of(text)
    row: Fingerprint = {"words": len(words), "sum": digest(*words)} if size_of(text) >= _LONG else _salted(words)
    has_a_code = any(word.isdigit() and len(word) >= 4 for word in words)
    if can_be_guessed(text) or (has_a_code and size_of(text) < 2 * _LONG):
        row["local"] = True
    return row


def string_row(text: str) -> Fingerprint:
    """For a string that may stand nowhere, not even in other entries or a person's own notes."""
    words = words_of(text)
    row: Fingerprint = {**_salted(words), "everywhere": True}
    if len(text) >= UNMISTAKABLE:
        row["first"] = len(words[0])
    return row


def notice_row(*, of_a_string: bool) -> Fingerprint:
    return {"notice": os.urandom(8).hex(), "everywhere": of_a_string}


def may_travel(line: str, *, to_a_token: bool = False) -> bool:
    with debug.passed_over(ValueError, TypeError, AttributeError):
        row = json.loads(line)
        return not (row.get("local") or old_formats.is_guessable(row, _FEW) or (to_a_token and row.get("private")))
    return False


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
    return disk.content(store.data / OWN_FILE) or b""


def lines(store: Store) -> list[bytes]:
    """Those of the workspace, and of this machine alone."""
    return [*(store.read(FILE) or b"").splitlines(), *own_data(store).splitlines()]


def for_mirrors(store: Store) -> list[str]:
    shared = (store.read(FILE) or b"").decode("utf-8", "replace").splitlines()
    return [line for line in shared if may_travel(line, to_a_token=True)]


def take_from_server(mirror: Path, shared: Iterable[str]) -> "Purged":
    """The next command or hook carries the new ones out. Returns all strings that were purged, there or here."""
    data = settings.folder_for("data", mirror)
    known = (disk.content(mirror / FILE) or b"").splitlines()
    after = list(dict.fromkeys([*known, *(line.encode("utf-8", "replace") for line in shared)]))
    if after != known:
        disk.replace(mirror / FILE, b"\n".join(after) + b"\n")
        state.save(data / UNFINISHED, {"purge": True})
    return Purged([*after, *(disk.content(data / OWN_FILE) or b"").splitlines()], only_strings=True)


class Purged:
    def __init__(self, lines: Iterable[bytes] = (), *, only_strings: bool = False) -> None:
        self.turns: dict[str, set[datetime | None]] = {}  # by ref: when each was said, if that is known
        self.talks: set[str] = set()
        self.has_strings = False
        self.has_untold_strings = False  # that were too short for a fingerprint to be shared
        self._echoes: dict[str, Purged] = {}  # by conversation: the words of a turn that was purged from it
        self._origins: dict[str, list[str]] = {}  # by fork: the conversations that it began as a copy of
        self._joinable: list[Joinable] = []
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
        elif "notice" in row:
            self.has_untold_strings |= bool(row.get("everywhere"))
        elif "turn" in row:
            self.turns.setdefault(row["turn"], set()).add(clock.parse(row.get("at")))
        elif "talk" in row:
            self.talks.add(row["talk"])
        elif "scrypt" in row and int(row["count"]) > 0:
            known = SlowPrint(str(row["sieve"]), str(row["salt"]), str(row["scrypt"]))
            count, size = int(row["count"]), int(row["size"])
            self._prints.setdefault(count, {}).setdefault(size, []).append(known)
            if "first" in row or (size >= UNMISTAKABLE and (count == 1 or row.get("everywhere"))):
                self._joinable.append(Joinable(count, size, int(row.get("first", 0)), known))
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

    @property
    def is_of_talks(self) -> bool:
        return bool(self.turns or self.talks)

    def pass_on(self, fork: str, origins: Iterable[str]) -> None:
        """What is masked in some conversations is masked in their fork too."""
        self._origins[fork] = list(origins)

    def scrub(self, text: str, ref: str = "") -> str:
        """Mask each purged phrase, whatever its case, markup and line breaks. `ref` says where the text stands."""
        spans = list(self.find(text))
        talk = ref.partition("#")[0]
        for each in (talk, *self._origins.get(talk, ())):
            if echoes := self._echoes.get(each):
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
        """A purged string inside longer words, as after `-p` or between `%22`."""
        ends = [0, *accumulate(map(len, words))]
        for string in self._joinable:
            count = string.words
            for at in range(len(words) - count + 1):
                if ends[at + count] - ends[at] <= string.size:
                    continue
                if any(_is_among(cut, [string.known]) for cut in _cuts(words[at : at + count], string)):
                    yield at, count


def _cuts(words: list[str], string: Joinable) -> Iterator[str]:
    """Each way to cut some words down to the size of a string."""
    if len(words) == 1:
        yield from (words[0][at : at + string.size] for at in range(len(words[0]) - string.size + 1))
        return
    head, *middle, tail = words
    outer = string.size - sum(map(len, middle))
    for first in [string.first] if string.first else range(1, outer):
        if first <= len(head) and 0 < outer - first <= len(tail):
            yield " ".join([head[-first:], *middle, tail[: outer - first]])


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
