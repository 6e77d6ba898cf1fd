"""Splitting text into words: identifiers whole and in parts, and scripts that have no spaces as pairs of characters."""

import re
from collections.abc import Set
from functools import lru_cache
from itertools import groupby

NUMBERS = {
    word: number
    for words, numbers in (
        ("one two three four five six seven eight nine ten eleven twelve fifteen", [*range(1, 13), 15]),
        ("twenty thirty forty fifty sixty seventy eighty ninety hundred", range(20, 101, 10)),
    )
    for word, number in zip(words.split(), numbers, strict=True)
}
_TOKEN = re.compile(r"[^\x00-/:-@\[-^`{-\x7f]+")  # anything but ASCII spaces and punctuation other than _
_PART = r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])\d*|[A-Z]?[a-z]+\d*|\d+"
# Thai, Lao, Myanmar, Khmer, kana, Han and Hangul
_UNSPACED = ((0xE00, 0xEFF), (0x1000, 0x109F), (0x1780, 0x17FF), (0x3040, 0x30FF), (0x3400, 0x9FFF), (0xAC00, 0xD7AF))
# Letters that Unicode does not count as a plain letter with an accent, so that the tokenizer leaves them as they are.
_FOLDED = {"ł": "l", "ø": "o", "đ": "d", "ð": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th"}
_WITH_A_SIGN = r"(?i)(?<![A-Za-z0-9_])(?:([cf])#(?![A-Za-z0-9_])|c\+\+)"


def is_unspaced(character: str) -> bool:
    if ord(character) < _UNSPACED[0][0]:
        return False
    return any(low <= ord(character) <= high for low, high in _UNSPACED) or ord(character) >= 0x20000


@lru_cache(maxsize=200_000)
def expand(token: str) -> str:
    """A token's terms, with spaces between. An identifier of several parts comes whole first."""
    if not token.isascii():
        return " ".join(_foreign(token))
    if token.isalnum() and (len(token) == 1 or token[1:].islower() or token.isupper() or token.isdigit()):
        return token.lower()
    parts = re.findall(_PART, token)
    if len(parts) > 1:
        parts.insert(0, "".join(parts))
    return " ".join(parts).lower()


def _foreign(token: str) -> list[str]:
    import unicodedata

    def script(character: str) -> str | None:
        if unicodedata.category(character)[0] not in "LNM" and character != "_":
            return None
        return "unspaced" if is_unspaced(character) else "spaced"

    terms: list[str] = []
    for kind, characters in groupby(unicodedata.normalize("NFKC", token), script):
        run = "".join(characters)
        if kind == "unspaced":  # pairs, then the last character alone, so that each one starts a term
            terms += (run[at : at + 2] for at in range(len(run)))
        elif kind and run.isascii():
            terms.append(expand(run))
        elif kind:
            terms.append(spelled(run))
    return terms


def spelled(word: str) -> str:
    """Turkish İ would else become an i and a dot."""
    word = word.replace("İ", "i").casefold()
    for letter, plain in _FOLDED.items():  # on a long text, far quicker than `translate`
        word = word.replace(letter, plain)
    return word


@lru_cache(maxsize=50_000)
def fold(name: str) -> str:
    """A name without its case and accents."""
    if name.isascii():
        return name.lower()
    import unicodedata

    letters = unicodedata.normalize("NFKD", spelled(name))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def tokens(text: str) -> list[str]:
    """As they are written, but that C# and C++ are names of their own."""
    if "++" in text or ("#" in text and any(name in text for name in ("C#", "c#", "F#", "f#"))):
        text = re.sub(_WITH_A_SIGN, lambda found: f"{found[1].lower()}sharp " if found[1] else "cpp ", text)
    return _TOKEN.findall(text)


def terms(text: str) -> str:
    """Its words in lower case, with spaces between."""
    return " ".join(map(expand, tokens(text)))


def overlap(one: Set[str], other: Set[str]) -> float:
    """The share of all their words that both have."""
    return len(one & other) / (len(one | other) or 1)
