"""The forms of a word, by the Snowball stemmers."""

from functools import lru_cache
from itertools import takewhile

import Stemmer

from worklore.language.small_words import ENGLISH, LATIN, UNKNOWN, language_of, small_words
from worklore.language.words import expand, fold, is_unspaced, terms, tokens

VERSION: str = Stemmer.version()  # an index of other stems is rebuilt
SHORTEST_BEGINNING = 4
LONGEST_ENDING = 4  # of a word whose language is not known
SHORT_ENDING = 2
_BY_SCRIPT = (("\u0370", "en"), ("\u0400", "el"), ("\u0530", "ru"), ("\u0600", ""), ("\u0700", "ar"))  # each ends there
_STEMMED_AS = {"sk": "cs", "uk": "ru", "bg": "ru"}


def _snowball(word: str, language: str) -> str:
    """A stemmer may not be shared between threads, and costs next to nothing to make."""
    return str(Stemmer.Stemmer(_STEMMED_AS.get(language, language), 0).stemWord(word))


@lru_cache(maxsize=100_000)
def stem(word: str, language: str = UNKNOWN) -> str:
    """Of a word in lower case. Its script decides, and Latin letters count as English unless a language is given."""
    by_script = next((each for end, each in _BY_SCRIPT if word < end), "")
    if by_script != ENGLISH:
        return _snowball(word, by_script) if by_script else word
    if language in LATIN:
        word = _snowball(word, language)
    return _snowball(fold(word), ENGLISH)


def beginning(word: str, language: str) -> str:
    """What the other forms of a word start with, for a text that is not English. Empty if that would fit too much."""
    if len(word) < SHORTEST_BEGINNING or not word.isalpha() or is_unspaced(word[0]):
        return ""
    if word >= "\u0370":
        size = len(stem(word))
    else:
        by_any = min(_in_common(word, each) for each in LATIN)
        size = max(by_any, len(word) - LONGEST_ENDING)
        if language in LATIN:  # its stemmer may miss a short ending, and a few words may show the wrong language
            size = min(_in_common(word, language), max(by_any, len(word) - SHORT_ENDING))
    return word[: max(size, SHORTEST_BEGINNING)]


def _in_common(word: str, language: str) -> int:
    pairs = zip(fold(word), fold(_snowball(word, language)), strict=False)
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], pairs))


def stems(text: str) -> set[str]:
    """Of all its words, each as the index has it."""
    return set(index_terms(text).split())


@lru_cache(maxsize=2000)
def content(text: str) -> frozenset[str]:
    """The stems that say what a text is about."""
    words = terms(text).split()
    language = language_of(words)
    small = small_words(language)
    return frozenset(stem(word, language) for word in words if word not in small)


def index_terms(text: str) -> str:
    """They do not depend on a guess at the language: a query looks for the `beginning` of a foreign word."""
    return " ".join(map(_stems_of_a_token, tokens(text)))


@lru_cache(maxsize=200_000)
def _stems_of_a_token(token: str) -> str:
    return " ".join(map(stem, expand(token).split()))
