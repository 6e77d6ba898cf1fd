"""The words that say nothing of a text's subject, and the language that they show it to be in."""

import os
from collections import Counter
from collections.abc import Sequence
from functools import cache

from worklore.language.words import is_unspaced, spelled
from worklore.text import word_set

STOP_WORDS = word_set("""a about after again all also am an and any are as at be been before being between both but by can could did do
    does doing during each for from had has have having he her here hers him his how i if in into is it its just me
    might more most my of on once only or other our ours over s she should so some such t than that the their them then
    there these they this those through to too under until us very was we were what when where which while who whom
    whose why will with would you your""")
ENGLISH = "en"
UNKNOWN = ""
LATIN = ("de", "fr", "es", "it", "pt", "nl", "pl", "cs", "sk", "sv", "da", "no", "fi", "hu", "ro", "tr")
OTHERS = ("ru", "uk", "bg", "el", "ko")  # in scripts that English does not use
_ONLY_ENGLISH = word_set(
    "the and that this with what which when where why how you your our should would could does did are were from not it"
)
_ENGLISH_IF_ONE_IN = 12  # words
_FOREIGN_IF_ONE_IN = 5


@cache
def _lists() -> dict[str, list[str]]:
    """Those of stopwordsiso. Importing it takes a hook five times as long as reading its file."""
    import json
    from importlib.machinery import PathFinder

    spec = PathFinder.find_spec("stopwordsiso")
    assert spec
    assert spec.origin
    with open(os.path.join(os.path.dirname(spec.origin), "stopwords-iso.json"), "rb") as file:
        lists: dict[str, list[str]] = json.load(file)
    return lists


@cache
def listed(language: str) -> frozenset[str]:
    """In the spelling of `words.terms`."""
    return frozenset(map(spelled, _lists()[language]))


def is_plainly_english(words: Sequence[str]) -> bool:
    """It needs no list, so English costs a hook nothing."""
    plain = sum(word in _ONLY_ENGLISH for word in words)
    foreign = sum(not word.isascii() for word in words)
    return plain > foreign and plain * _ENGLISH_IF_ONE_IN >= len(words)


def language_of(words: Sequence[str]) -> str:
    """Of the words in scripts with spaces. A few words often show none."""
    if is_plainly_english(words):
        return ENGLISH
    spaced = {word for word in words[:200] if word.isalpha() and not is_unspaced(word[0])}
    foreign = [word for word in spaced if not word.isascii()]
    if len(spaced) < 3 and not foreign:
        return UNKNOWN
    is_latin = all(word < "\u0370" for word in foreign)
    counts = Counter({language: len(spaced & listed(language)) for language in (LATIN if is_latin else OTHERS)})
    language, count = counts.most_common(1)[0]
    if not is_latin:
        return language if count else UNKNOWN
    english = len(spaced & STOP_WORDS)
    if count > english and count + bool(foreign) >= 2 and count * _FOREIGN_IF_ONE_IN >= len(spaced):
        return language
    return ENGLISH if english and not foreign else UNKNOWN


def is_foreign(words: Sequence[str]) -> bool:
    """By its small words, or by letters that English does not have in a fifth of its words."""
    language = language_of(words)
    if language != UNKNOWN:
        return language != ENGLISH
    return sum(not word.isascii() for word in words) * _FOREIGN_IF_ONE_IN >= max(len(words), 1)


@cache
def small_words(language: str) -> frozenset[str]:
    """The English ones too, since any text may quote some English."""
    return STOP_WORDS if language in (ENGLISH, UNKNOWN) else STOP_WORDS | listed(language)
