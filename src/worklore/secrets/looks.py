"""What a value looks like: made by chance, made of words, or standing in for something else."""

import re

from worklore.text import word_set

Span = tuple[int, int]

_PIECE = r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+"
_UNSAYABLE = r"[^aeiouy]{5}|q[^ul]|^[^aeiouy]+$"
_UUID = r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"
_REFERENCE = (
    r"\$(?:[{(]|[A-Z_][A-Z0-9_]*\b|[a-z_]+\b|\d$)|[<{\[(]|%[\w(]\w*[%)]|%s|#\{|\\\$"  # a variable or a template
    r"|[a-z][a-z0-9+]*://"
)
_PATH = r"(?:~|\.{1,2})/|[A-Za-z]:\\|/[a-z._-]+(?:/|$)|/Users/|[\w./-]+\.(?:pem|key|json|txt|ya?ml|toml|env|p12|[jt]s|py|md)$"
_STAND_IN = r"(?i)^(?:your|my|some|the|insert|enter)[-_ ]|[-_ ]here$|x{4}|\*{3}|\.{3}|…|•|redacted|purged|placeholder"
_NO_VALUES = word_set(
    """true false null none nil undefined empty string str text required optional password passwd pass secret token
    value hidden unset flag option options argument parameter prompt with from that then when instead only"""
)


def is_random(value: str) -> bool:
    """Whether too little of it is words for a person to have made it up."""
    segments = re.findall(r"[A-Za-z0-9]+", value)
    size = sum(map(len, segments))
    if size < 8 or len(set(value)) < 5 or value.isdecimal():
        return False
    if len(segments) > 1 and all(map(_is_part_of_a_name, segments)):
        return False
    if _is_a_long_name(value):
        return False
    in_words = sum(len(piece) for piece in re.findall(_PIECE, value) if _is_word(piece))
    return in_words < 0.65 * size


def _is_a_long_name(value: str) -> bool:
    """Such as `ToolSearch20251119Param`."""
    words = re.findall(r"[A-Z][a-z]{3,}", value)
    return len(words) >= 3 and sum(map(len, words)) > 0.8 * sum(map(str.isalpha, value))


def _is_part_of_a_name(segment: str) -> bool:
    """Such as `utf8`, `v2`, `2026` or `Shop`."""
    if segment.isdecimal() or len(segment) <= 3:
        return True
    letters = segment.rstrip("0123456789")
    is_plain = letters.isalpha() and (letters.islower() or letters.isupper() or letters.istitle())
    return is_plain and (len(letters) <= 5 or _is_word(letters))


def _is_word(piece: str) -> bool:
    return 3 <= len(piece) <= 20 and piece.isalpha() and not re.search(_UNSAYABLE, piece.lower())


def is_mixed(value: str) -> bool:
    """Whether it has letters and digits."""
    return any(map(str.isdigit, value)) and any(map(str.isalpha, value))


def is_uuid(value: str) -> bool:
    return bool(re.fullmatch(_UUID, value))


def is_hexadecimal(value: str) -> bool:
    return bool(re.fullmatch(r"[0-9a-fA-F-]+", value))


def stands_in(value: str) -> bool:
    """Whether it is a variable, a path or a placeholder, which only says where a secret is or goes."""
    if value.lower() in _NO_VALUES or not any(map(str.isalnum, value)):
        return True
    return bool(re.match(_REFERENCE, value) or re.match(_PATH, value) or re.search(_STAND_IN, value))


def is_code(value: str) -> bool:
    """Such as `settings.db_password`, `read(file)` or `Optional[str]`."""
    found = re.match(r"[!&*@:]?([A-Za-z_]\w*(?:(?:\??\.|::|->)[A-Za-z_]\w*)*)([(\[<]|!?$)", value)
    if not found or is_random(found[1]):
        return False
    name, opening = found.groups()
    if re.search(r"[.:>]", name):
        return True
    return opening in ("(", "[", "<") and not re.search(r"\d[a-z]", name)


def is_distinctive(value: str) -> bool:
    """Whether it is unlikely to stand anywhere for something else."""
    if not 6 <= len(value) <= 500 or "\n" in value or not re.search(r"[A-Za-z0-9]{2}", value):
        return False
    if is_random(value):
        return True
    if re.fullmatch(r"[\w.-]+", value) and re.search(r"[_.-]", value):  # as hosts, databases and variables are named
        return len(value) >= 20 and not value.isupper()
    return is_mixed(value) or len(value) >= 12
