"""What a prompt or a query asks: the words that tell, and what its form says about the answer that it wants."""

import re
from collections.abc import Collection
from typing import NamedTuple

from worklore.common.clock import MONTHS
from worklore.common.text import word_set
from worklore.index.matching import Word
from worklore.index.query import Query
from worklore.language import multilingual, phrasing, small_words
from worklore.language.small_words import STOP_WORDS, UNKNOWN
from worklore.language.stemming import beginning, stem
from worklore.language.words import is_unspaced, terms

MOST_WORDS = 32
PLAIN_QUESTION = 160  # characters; a longer one may name the past only in passing
# These belong to the asking, not to the matter: "what did I tell you about ..., again?"
_FRAME = word_set(
    """aren couldn didn doesn don haven isn shouldn wasn weren won wouldn dont didnt doesnt isnt cant im ve ll re d m
    want wanted tell told say said asked again end ended up get got decide decided reason remember remind point way
    thing things stuff called now right currently finally really actually please pls go going ahead went back one
    let lets need sure not out off kept keep much many lot bit little pretty use using used still yet
    something anything everything moment"""
)
# In a prompt these only urge the agent on. In a search they are meant.
_URGING = word_set(
    """ok okay yes yeah yep no nope thanks thank cheers great good nice cool fine perfect continue proceed try retry
    looks sounds hi hey hello well new add quick current days next done carry like make think know"""
)
_PAST = word_set("did didn didnt was wasn were had went told said decided chose earlier yesterday remind again")
_US = word_set("we our")
_PRESENT = r"\b(?:now|currently|moment|status|leave off|left off|end up|in the end|finally|still|latest|these days)\b"
_ASKS_FOR_WORK = (
    r"(?i)\b(?:can|could|would|shall|should) (?:you|we)\b(?! (?:please )?(?:remind me|recall|tell me wh))|\blet'?s\b"
)
_OPENS_A_QUESTION = word_set("what why how where which when who whats did does is are was were remind")


class QueryIntent(NamedTuple):
    query: Query
    words: list[Word]
    is_question: bool
    wants_an_answer: bool  # it is a question, and no request for work in the form of one
    looks_back: bool  # it asks what happened, or how we do things
    recalls: bool  # it asks what happened at another time, and not what the agent has just done
    asks_memory: bool  # it says so outright, and so does not lean on the work in hand
    wants_latest: bool
    about_me: bool  # "what did I say ..."
    speakers: frozenset[str]  # whom it names
    is_foreign: bool  # it is surely not in English

    @property
    def length(self) -> float:
        """In words that tell. A script without spaces is searched by overlapping pairs, of which a word has about two."""
        pairs = sum(is_unspaced(word.text[0]) and " " not in word.text for word in self.words)
        return len(self.words) - pairs / 2

    @property
    def stems(self) -> set[str]:
        return {stem(part) for word in self.words for part in word.text.split()}


def read(text: str, speakers: Collection[str] = (), *, is_prompt: bool = False) -> QueryIntent:
    """The names of `speakers` are no search words: they would find the turns that address them, not their own."""
    query = Query.parse(text)
    typed = terms(text[:2000]).split()
    named = frozenset(name for name in speakers if set(terms(name).split()) & set(typed))
    not_telling = _FRAME | STOP_WORDS | {part for name in named for part in terms(name).split()}
    if is_prompt:
        not_telling |= _URGING
    is_foreign = small_words.is_foreign(typed) or (query.language == UNKNOWN and _has_a_foreign_letter(text))
    keywords = [
        word for word in query.words if not (word in not_telling or (is_foreign and multilingual.is_frame(word)))
    ]
    if is_prompt and phrasing.only_urges(text):
        keywords = []
    if not (keywords or is_prompt):
        keywords = query.words  # whoever searches for "point" or "Ana" means it
    names_a_date = not set(MONTHS).isdisjoint(keywords) or bool(re.search(r"\b(?:19|20)\d\d\b", text))
    opens_a_question = multilingual.is_question(text) if is_foreign else bool(typed) and typed[0] in _OPENS_A_QUESTION
    is_question = "?" in text or "？" in text or opens_a_question
    wants_an_answer = is_question and len(text) < 400 and not re.search(_ASKS_FOR_WORK, text)
    names_the_past = wants_an_answer and phrasing.ASKS_MEMORY.is_in(text)
    asks_memory = names_the_past and len(text) < PLAIN_QUESTION
    is_chinese = is_foreign and multilingual.language_of_text(text) == "zh"
    may_be_foreign = is_foreign or (query.language == UNKNOWN and not is_prompt)

    def searched(word: str) -> Word:
        is_date = names_a_date and (word in MONTHS or word[0].isdigit())
        start = beginning(word, query.language) if may_be_foreign else ""
        return Word(word, is_date, start, may_be_no_word=is_chinese and is_unspaced(word[0]))

    def has(field: str, *, in_english: bool) -> bool:
        return bool(multilingual.has(field, text)) if is_foreign else in_english

    return QueryIntent(
        query,
        [searched(word) for word in keywords[:MOST_WORDS]],
        is_question,
        wants_an_answer=wants_an_answer,
        looks_back=asks_memory or (is_question and has("looks_back", in_english=not (_PAST | _US).isdisjoint(typed))),
        recalls=wants_an_answer and has("looks_back", in_english=names_the_past or phrasing.RECALLS.is_in(text)),
        asks_memory=asks_memory,
        wants_latest=has("now", in_english=bool(re.search(_PRESENT, text[:2000].lower()))),
        about_me=is_question and has("about_me", in_english=not {"i", "my"}.isdisjoint(typed)),
        speakers=named,
        is_foreign=is_foreign and small_words.is_surely_foreign(typed),
    )


def _has_a_foreign_letter(text: str) -> bool:
    return not text.isascii() and any(each.isalpha() and not each.isascii() for each in text[:2000])
