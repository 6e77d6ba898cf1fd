"""Whether a page's text can be taken as it is: it has nothing to clean, and no secret to mask.

Searching a large page for secrets takes longer than reading it. So the sum of one that was found plain is noted in the
cache, and again after a write that added only plain lines. Any other change gives it another sum.
"""

from collections.abc import Sequence
from pathlib import Path

from worklore import __version__
from worklore.common import debug, disk
from worklore.common.text import clean, digest, hex_sum
from worklore.secrets import RULES, redact
from worklore.store import Store

LARGE = 10_000  # bytes


def are_plain(lines: Sequence[str]) -> bool:
    text = "\n".join(lines)
    is_surely_clean = "".join(lines).isprintable() and " \n" not in text
    return (is_surely_clean or clean(text) == text.strip()) and redact(text) == text


def is_known(store: Store, name: str, data: bytes) -> bool:
    if len(data) < LARGE:
        return False
    try:
        return _note_of(store, name).read_bytes() == _sum(data)
    except OSError:
        return False


def note(store: Store, name: str, data: bytes) -> None:
    if len(data) >= LARGE:
        with debug.passed_over(OSError):
            disk.replace(_note_of(store, name), _sum(data))


def _note_of(store: Store, name: str) -> Path:
    return store.cache / "plain" / digest(name)


def _sum(data: bytes) -> bytes:
    return f"{__version__} {RULES} {hex_sum(data)}".encode()
