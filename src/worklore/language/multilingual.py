"""Recognising the phrases of `phrases.py`, in whichever language they come."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache

from worklore.language.phrases import BY_LANGUAGE
from worklore.language.small_words import language_of
from worklore.language.stemming import stem
from worklore.language.words import is_unspaced, spelled, terms

AT_THE_END = "…"
LONGEST = 80  # characters of a message that says no more than "yes" or "go on"
_SCRIPTS = {"ja": r"[\u3040-\u30ff]", "ko": r"[\uac00-\ud7af]", "zh": r"[\u3400-\u9fff]"}
_HARD_TO_TELL_APART = (("es", "pt"), ("cs", "pl"), ("ru", "uk"))  # by a few small words
_ANYWHERE = ("ok", "okay")
_UNACCENTED = str.maketrans("áàâãäåąçčćďéèêěęğíìîıłňńóôõöřšśşťúùûůüýžźż", "aaaaaaacccdeeeeegiiiilnnoooorssstuuuuuyzzz")
_ALSO_WITHOUT_ACCENTS = ("save", "remember_that", "go_on", "where_we_left_off", "assent", "polite")


@cache
def of(field: str) -> tuple[str, ...]:
    """Those of all languages, longest first."""
    found = {phrase for each in BY_LANGUAGE.values() for phrase in getattr(each, field).split("|")}
    if field in _ALSO_WITHOUT_ACCENTS:
        found |= {phrase.translate(_UNACCENTED) for phrase in found if phrase < "\u0370" and not phrase.isascii()}
    return tuple(sorted(found, key=lambda phrase: (-len(phrase), phrase)))


def in_text(field: str, text: str) -> list[str]:
    """Those whose words all stand in it, so that a pattern has to be made of only these."""
    lower = text.lower().replace("’", "'")
    return [phrase for phrase in of(field) if all(map(lower.__contains__, words_of(phrase)))]


@cache
def words_of(phrase: str) -> list[str]:
    return phrase.strip(f"{AT_THE_END}，、").replace(",", "").split()


def _spaced(text: str) -> str:
    return " {} ".format(" ".join(re.split(r"[\s,.!;:…)¡。，、！]+", text.lower().replace("’", "'"))))


def _as_it_stands(phrase: str) -> str:
    """Chinese and Japanese put no space around a word."""
    return phrase if "\u3040" <= phrase[0] <= "\u9fff" else f" {phrase} "


def _says_only(text: str, wanted: Iterable[str], allowed: Iterable[str]) -> bool:
    if len(text) > LONGEST:
        return False
    whole = _spaced(text)
    meant = [phrase for phrase in wanted if phrase.partition(" ")[0] in whole]
    if not meant:
        return False
    fillers = [phrase for phrase in (*allowed, *_ANYWHERE) if phrase in whole]
    plain = _without(whole, fillers)  # "mach bitte weiter"
    is_said = any(_as_it_stands(phrase) in each for phrase in meant for each in (whole, plain))
    return is_said and not all(_without(each, [*meant, *fillers]).strip() for each in (whole, plain))


def _without(text: str, phrases: list[str]) -> str:
    for phrase in sorted(phrases, key=len, reverse=True):
        text = text.replace(_as_it_stands(phrase), " ")
    return text


@lru_cache(maxsize=256)  # each stage asks again
def assents(text: str) -> bool:
    """Only plainly: what a reservation means is for a model to say."""
    return _says_only(text, of("assent"), (*of("polite"), *of("go_on")))


@lru_cache(maxsize=256)
def asks_to_go_on(text: str) -> bool:
    return _says_only(text, of("go_on"), (*of("polite"), *of("assent")))


def names_earlier_work(text: str) -> bool:
    lower = text[:300].lower().replace("’", "'")
    return len(text) < 300 and any(phrase in lower for phrase in of("where_we_left_off"))


def is_question(text: str) -> bool:
    """Without a question mark. In a script without spaces, the word that asks can stand anywhere."""
    opening = _spaced(text[:LONGEST].lstrip("¿"))
    return any(
        phrase in opening if is_unspaced(phrase[0]) else opening.startswith(f" {phrase} ") for phrase in of("asks")
    )


def has(field: str, text: str) -> bool | None:
    """Whether a text holds one of the words that its own language lists. None if that is not known, or has no row."""
    language = language_of_text(text[:1000])
    if language not in BY_LANGUAGE:
        return None
    plain = _spaced(re.sub(r"[?？¿()\"-]", " ", text[:1000]))
    kin = next((each for each in _HARD_TO_TELL_APART if language in each), (language,))
    phrases = [phrase for each in kin for phrase in getattr(BY_LANGUAGE[each], field).split("|")]
    return any(phrase in plain if is_unspaced(phrase[0]) else f" {phrase} " in plain for phrase in phrases)


@lru_cache(maxsize=64)
def language_of_text(text: str) -> str:
    if max(text, default="") >= "\u3040":
        for language, script in _SCRIPTS.items():
            if re.search(script, text):
                return language
    return language_of(terms(text).split())


def is_frame(word: str) -> bool:
    """Of a script without spaces, a word is a pair of characters, so it has to be the whole."""
    return word in of("frame") if is_unspaced(word[0]) else word.startswith(_frames()) or stem(word) in _asking()


@cache
def _frames() -> tuple[str, ...]:
    return tuple(map(spelled, of("frame")))


@cache
def _asking() -> frozenset[str]:
    return frozenset(stem(spelled(word)) for word in of("asks"))
