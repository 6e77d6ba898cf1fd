"""What is typed into a search, as words for the full-text index."""

import re
from typing import NamedTuple

from worklore.common.text import clip, one_line
from worklore.language.small_words import LATIN, UNKNOWN, language_of, small_words
from worklore.language.stemming import beginning, stem, stems
from worklore.language.words import fold, is_unspaced, terms


def quoted(word: str, prefix: str = "") -> str:
    """A word or phrase for FTS5, in which nothing that a user types is syntax. A lone character of Chinese starts a pair."""
    if len(word) == 1 and is_unspaced(word):
        return f'"{prefix}{word}"*'
    return f'"{prefixed(" ".join(map(stem, word.split())), prefix)}"'


def prefixed(terms: str, prefix: str) -> str:
    """FTS5 also starts a term after an underscore."""
    return " ".join(prefix + term for term in terms.replace("_", " ").split()) if prefix else terms


class Query(NamedTuple):
    text: str
    words: list[str]  # each is one term, or a phrase of several
    identifiers: list[str]  # as typed
    language: str = UNKNOWN

    @classmethod
    def parse(cls, text: str) -> "Query":
        words = []
        identifiers = []
        spaced, paired = _by_script(text[:2000])
        for chunk in spaced.split():
            core = chunk.strip("\"'`.,;:!?()[]{}<>*")
            found = terms(core).split()
            if core.isascii() and re.search(
                r"[a-z][A-Z]|[A-Z]{2}[a-z]{2}|\w_|_\w|[A-Za-z]-?\d|\w\w(?:\.|::)\w\w|\d\.\d", core
            ):
                identifiers.append(core)
            if core.isascii() and len(found) > 1 and re.fullmatch(r"[A-Za-z]{0,5}(?:[-.:/]?\d+)+", core):
                found = [" ".join(found)]  # T-038 and 1.2.3 mean nothing in pieces
            pairs = {word[-1] for word in found if len(word) == 2 and is_unspaced(word[0])}
            words += [word for word in found if word not in pairs]
        language = language_of(words)
        keywords = [*(word for word in words if word not in small_words(language)), *paired]
        return cls(text, list(dict.fromkeys(keywords or words))[:64], identifiers, language)

    def match(self) -> str:
        """The FTS5 expression."""
        starts = filter(None, map(self.beginning_of, self.words))
        return " OR ".join([*map(quoted, self.words), *(f'"{start}"*' for start in starts)])

    def beginning_of(self, word: str) -> str:
        """Of its other forms, where the index has no stems for the query's language."""
        return fold(beginning(word, self.language)) if self.language in LATIN else ""

    def coverage(self, text: str) -> float:
        """The share of the query's words that a text holds."""
        held = stems(text)

        def is_held(word: str) -> bool:
            if (start := self.beginning_of(word)) and any(each.startswith(start) for each in held):
                return True
            return all(stem(part) in held for part in word.split())

        return sum(map(is_held, self.words)) / max(len(self.words), 1)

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


def _by_script(text: str) -> tuple[str, list[str]]:
    """A text without its Chinese, Japanese and Korean, and the telling words of that. If it has none, all of it counts."""
    if text.isascii() or max(text) < "\u3040":
        return text, []
    import unicodedata

    from worklore.language import unspaced

    text = unicodedata.normalize("NFKC", text)
    keywords = unspaced.keywords(text)
    rest = unspaced.without(text)
    return (rest, keywords) if keywords or terms(rest).strip() else (text, [])
