"""Turning text and questions into search terms: identifiers whole and split, and scripts that have no spaces."""

import re
from functools import lru_cache
from typing import NamedTuple

from worklore.text import clip, one_line, word_set

_TOKEN = re.compile(r"[^\x00-/:-@\[-^`{-\x7f]+")  # anything but ASCII spaces and punctuation other than _
_PART = r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])\d*|[A-Z]?[a-z]+\d*|\d+"
# Thai, Lao, Myanmar, Khmer, kana, Han and Hangul
_UNSPACED = ((0xE00, 0xEFF), (0x1000, 0x109F), (0x1780, 0x17FF), (0x3040, 0x30FF), (0x3400, 0x9FFF), (0xAC00, 0xD7AF))
# Letters that Unicode does not count as a plain letter with an accent, so that the tokenizer leaves them as they are.
_FOLDED = str.maketrans({"ł": "l", "ø": "o", "đ": "d", "ð": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th"})
STOP_WORDS = word_set("""a about after again all also am an and any are as at be been before being between both but by can could did do
    does doing during each for from had has have having he her here hers him his how i if in into is it its just me
    might more most my of on once only or other our ours over s she should so some such t than that the their them then
    there these they this those through to too under until us very was we were what when where which while who whom
    whose why will with would you your""")


def _unspaced(character: str) -> bool:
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
    from itertools import groupby

    def script(character: str) -> str | None:
        if unicodedata.category(character)[0] not in "LNM" and character != "_":
            return None
        return "unspaced" if _unspaced(character) else "spaced"

    terms: list[str] = []
    for kind, characters in groupby(unicodedata.normalize("NFKC", token), script):
        run = "".join(characters)
        if kind == "unspaced":  # pairs, then the last character alone, so that each one starts a term
            terms += (run[at : at + 2] for at in range(len(run)))
        elif kind and run.isascii():
            terms.append(expand(run))
        elif kind:
            terms.append(run.casefold().translate(_FOLDED))
    return terms


@lru_cache(maxsize=1000)
def fold(name: str) -> str:
    """A name without its case and accents."""
    if name.isascii():
        return name.lower()
    import unicodedata

    letters = unicodedata.normalize("NFKD", name.casefold().translate(_FOLDED))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def terms(text: str) -> str:
    return " ".join(map(expand, _TOKEN.findall(text)))


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    """A rough stem, for marking matches outside the index."""
    for ending in ("ations", "ation", "ators", "ator", "ings", "ing", "ies", "ers", "er", "ed", "es", "s", "e", "y"):
        if word.endswith(ending) and len(word) - len(ending) >= 3 and not word.endswith("ss"):
            word = word[: -len(ending)]
            break
    if len(word) > 3 and word[-1] == word[-2]:
        return word[:-1]
    return word


def stems(text: str) -> set[str]:
    return set(map(stem, terms(text).split()))


def quoted(word: str) -> str:
    """A term for FTS5, in which nothing that a user types is syntax. A lone character of Chinese starts a pair."""
    starts_a_pair = len(word) == 1 and _unspaced(word)
    return f'"{word}"*' if starts_a_pair else f'"{word}"'


class Query(NamedTuple):
    text: str
    words: list[str]  # each is one term, or a phrase of several
    identifiers: list[str]  # as typed

    @classmethod
    def parse(cls, text: str) -> "Query":
        words = []
        identifiers = []
        for chunk in text[:2000].split():
            core = chunk.strip("\"'`.,;:!?()[]{}<>*")
            found = terms(core).split()
            if core.isascii() and re.search(
                r"[a-z][A-Z]|[A-Z]{2}[a-z]{2}|\w_|_\w|[A-Za-z]-?\d|\w\w(?:\.|::)\w\w|\d\.\d", core
            ):
                identifiers.append(core)
            if core.isascii() and len(found) > 1 and re.fullmatch(r"[A-Za-z]{0,5}(?:[-.:/]?\d+)+", core):
                found = [" ".join(found)]  # T-038 and 1.2.3 mean nothing in pieces
            pairs = {word[-1] for word in found if len(word) == 2 and _unspaced(word[0])}
            words += [word for word in found if word not in pairs]
        telling = [word for word in words if word not in STOP_WORDS]
        return cls(text, list(dict.fromkeys(telling or words))[:64], identifiers)

    def match(self) -> str:
        """The FTS5 expression."""
        return " OR ".join(map(quoted, self.words))

    def coverage(self, text: str) -> float:
        """The share of the query's words that a text holds."""
        held = stems(text)
        return sum(all(stem(part) in held for part in word.split()) for word in self.words) / max(len(self.words), 1)

    def names(self, text: str) -> int:
        """How many of the query's identifiers a text holds exactly."""
        edged = (rf"(?<![A-Za-z0-9_]){re.escape(name)}(?![A-Za-z0-9_]|[.-]\d)" for name in self.identifiers)
        return sum(bool(re.search(pattern, text, re.IGNORECASE)) for pattern in edged)

    def excerpt(self, text: str, size: int) -> str:
        """The stretch of at most `size` bytes that holds the most of the query."""
        text = one_line(text)
        if len(text.encode("utf-8", "replace")) <= size:
            return text
        width = size * len(text) // len(text.encode("utf-8", "replace"))
        starts = range(0, len(text) - width // 3, width // 3)
        best = max(starts, key=lambda at: (self.names(part := text[at : at + width - 20]), self.coverage(part)))
        space = text.rfind(" ", max(0, best - 12), best)
        start = space + 1 if space >= 0 else best
        lead = "…" if best else ""
        return clip(lead + text[start:], size)
