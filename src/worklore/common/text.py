"""Measuring, shortening and comparing text."""

import re
import sys
from collections.abc import Sequence, Sized
from importlib import import_module

try:  # Python's own, since hashlib takes longer to load OpenSSL than a hook takes for all of its hashing
    sha256 = import_module("_sha2" if sys.version_info >= (3, 12) else "_sha256").sha256
except ImportError:
    from hashlib import sha256

PURGED = "[purged]"  # stands where text was deleted for good


def tokens(text: str) -> int:
    """Estimate tokens as UTF-8 bytes over four, rounded up."""
    return -(-len(text.encode("utf-8", "replace")) // 4)


def one_line(text: str, limit: int | None = None) -> str:
    line = " ".join(text.split())
    return line if limit is None else clip(line, limit)


def clip(text: str, limit: int) -> str:
    """Cut to `limit` UTF-8 bytes, at a word where there is one, and show that something was cut."""
    data = text.encode("utf-8", "replace")
    if len(data) <= limit:
        return text
    head = data[: max(0, limit - 3)].decode("utf-8", "ignore")
    space = head.rfind(" ")
    if space > len(head) * 0.7:
        head = head[:space]
    return head.rstrip() + "…"


def before(found: re.Match[str] | None, text: str) -> str:
    """What stands before a match. Without one, all of the text."""
    return text[: found.start()] if found else text


def after(found: re.Match[str] | None, text: str) -> str:
    """What stands after a match. Without one, all of the text."""
    return text[found.end() :] if found else text


def clean(text: str) -> str:
    """Use LF line ends, and drop what a terminal or a file format would act on."""
    if text.isprintable():
        return text.strip()
    text = text.encode("utf-8", "replace").decode().replace("\r\n", "\n").replace("\r", "\n")
    if "\x1b" in text:
        text = re.sub(r"\x1b\[[0-9;]*[A-Za-z]", "", text)
    text = re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", " ", text).replace("\ufeff", "")
    return "\n".join(line.rstrip() for line in text.split("\n")).strip()


def essence(text: str) -> str:
    """What is left of a text apart from case, markup, spacing and final punctuation."""
    if not text.isascii():
        import unicodedata

        text = unicodedata.normalize("NFC", text)
    text = " ".join(text.casefold().split())
    if any(mark in text for mark in "*_`"):
        for _ in range(2):
            text = re.sub(r"(?<![\w*])(\*{1,3}|_{1,3})(?=\S)(.{1,500}?)(?<=\S)\1(?![\w*])", r"\2", text)
        text = text.replace("`", "")
    return text.rstrip(" .!?;:,。！？；：…") or text


def digest(*parts: object, size: int = 12) -> str:
    return hex_sum("\0".join(map(str, parts)).encode("utf-8", "replace"))[:size]


def hex_sum(data: bytes) -> str:
    return str(sha256(data).hexdigest())


def plural(count: int, one: str, many: str = "") -> str:
    if count == 1:
        return f"1 {one}"
    return f"{count:,} {many or one + 's'}"


def annotated(text: str, remark: str | None) -> str:
    """With a remark in brackets, if there is one."""
    return f"{text} ({remark})" if remark else text


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def plain_name(text: str) -> str:
    """A heading or a value without its case, emoji and punctuation."""
    if not text.isascii():
        import unicodedata

        text = unicodedata.normalize("NFKC", text)
    return " ".join(re.sub(r"[\W_]+", " ", text.casefold()).split())


def some_of(names: Sequence[str], most: int) -> str:
    """Such as "a, b and 3 more"."""
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def left_to_json(items: Sized, shown: int) -> list[str]:
    """The line that ends a list which was cut for a person, or no line."""
    if len(items) <= shown:
        return []
    return [f"… and {len(items) - shown:,} more; --json lists them all."]
