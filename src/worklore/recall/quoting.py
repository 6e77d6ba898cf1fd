"""Which words of a recollection are quoted, and whose they are."""

from collections.abc import Iterator
from typing import NamedTuple

from worklore.common.parts import SCRIPT, Author
from worklore.common.text import one_line
from worklore.index.documents import Document, Trait, entry_of, passage_key
from worklore.language import phrasing
from worklore.recall.pack import Offer, pack
from worklore.recall.passage import Passage, content, joined, overlap
from worklore.recall.recollections import Recollection
from worklore.recall.retrieve import Retrieved
from worklore.talks.episodes.episode import Episode, Quote
from worklore.talks.record import split_ref

LONGEST = 420  # bytes of one passage
FOR_WORK = 2  # passages of one episode
FOR_A_QUESTION = 4
FEWEST_WORDS = 3  # that tell, above which a report says something
ECHO = 0.5  # the share of a request's words at which it only says what is known
SUBJECT = 80  # bytes of an episode's subject
REPORT = 600  # bytes of what the agent reported on the same work


class Quotation(NamedTuple):
    source: str  # who said it, with its ref
    words: str
    marks: tuple[str, ...]
    ending: str  # what was said against it, or what became of it
    ending_ref: str


def source_of(document: Document) -> str:
    return f"{_speaker(document)} [{document.ref}]"


def _speaker(document: Document) -> str:
    if document.kind:
        return document.kind
    if not document.time:
        return "written down"
    if document.has(Trait.SUMMARY):
        return "a model's summary"
    if document.has(Trait.SUBAGENT):
        return "subagent reported"
    if document.has(Trait.FAILURE):
        return "this failed"
    if document.has(Trait.PLAN):
        return "agent planned"
    if document.has(Trait.COMMAND):
        return "agent ran"
    if document.speaker == "assistant":
        return "agent said"
    if document.speaker in (Author.PROGRAM, SCRIPT):
        return f"a {document.speaker} sent"
    return f"{one_line(document.speaker, 40)} said"


def best_passages(recollection: Recollection, retrieved: Retrieved) -> list[Passage]:
    if retrieved.intent.wants_an_answer and not recollection.is_the_same_work:
        return recollection.passages[:FOR_A_QUESTION]
    episode = recollection.episode
    if episode is None or recollection.recipe:
        return recollection.passages[:FOR_WORK]
    known = content(retrieved.intent.query.text) | content(one_line(episode.subject, SUBJECT))
    news = [each for each in recollection.passages[recollection.binding :] if not _only_echoes(each, episode, known)]
    report = _report(episode, retrieved) if recollection.is_the_same_work else []
    if report:
        news = [each for each in news if each.document.has(Trait.PERSON | Trait.EXPLAINS | Trait.SUMMARY)][:1]
    best = [*recollection.passages[: recollection.binding], *news][:FOR_WORK]
    return [*best, *(each for each in report if each not in best)] or recollection.passages[:1]


def _only_echoes(passage: Passage, episode: Episode, known: frozenset[str]) -> bool:
    """An earlier request is found for the words that it shares with this one, and those are no news.

    What led to no change, or gives another number, may state a fact.
    """
    document = passage.document
    if document.has(Trait.PASTED):
        return True
    if not document.has(Trait.PERSON) or document.has(Trait.CORRECTS | Trait.LASTING):
        return False
    words = content(passage.text)
    asks = bool(episode.files) or passage.text.endswith(("?", "？"))
    return asks and overlap(words, known) >= ECHO and not any(word.isdecimal() for word in words - known)


def _report(episode: Episode, retrieved: Retrieved) -> list[Passage]:
    """What the agent said at the end of the exchange that is most like the request, also where it has none of its words."""
    concluding = [
        each
        for each in retrieved.passages
        if each.document.has(Trait.CONCLUSION)
        and each.ref.partition("#")[0] == episode.talk
        and episode.first <= each.document.time <= episode.last
        and not (each.newer or each.document.has(Trait.NARRATION | Trait.CODE))
        and len(content(phrasing.without_routine(each.text))) > FEWEST_WORDS
    ]
    of_the_best = (Offer(each, each.text) for each in concluding if each.ref == concluding[0].ref)
    return [offer.item for offer in pack(of_the_best, REPORT).taken]


def quotations(recollection: Recollection, retrieved: Retrieved) -> Iterator[Quotation]:
    """A summary, then each turn once, in the order in which they were said."""
    turns: dict[tuple[str, bool], list[Passage]] = {}
    for passage in sorted(recollection.passages, key=lambda each: (not each.document.has(Trait.SUMMARY), each.place)):
        document = passage.document
        text = passage.text if document.has(Trait.PERSON | Trait.ENTRY) else phrasing.without_routine(passage.text)
        text = retrieved.intent.query.excerpt(text or passage.text, LONGEST)
        if document.kind:
            text = entry_of(document)._replace(text=text).told
        shortened = document._replace(text=one_line(text))
        turns.setdefault((passage.ref, document.has(Trait.SUMMARY)), []).append(passage._replace(document=shortened))
    for own in turns.values():
        document = own[0].document
        yield Quotation(source_of(document), joined(own), own[0].marks, document.ending, document.ending_ref)


def missing_conclusion(recollection: Recollection) -> Quote | None:
    """The episode's last word, if the passages lack one. A rule needs none, and an objection is one.

    A report on the same work is none if the agent changed more and reported again.
    """
    episode = recollection.episode
    if not (episode and episode.last_word) or episode.ending:
        return None
    concluding = Trait.CONCLUSION | Trait.LASTING | Trait.OBJECTS
    is_complete = any(each.document.has(concluding) or each.document.ending for each in recollection.passages)
    if recollection.is_the_same_work and _goes_on_after(recollection.passages, episode.last_word):
        return episode.last_word
    if is_complete:
        return None
    words = content(episode.last_word.text)
    quoted = content(" ".join(each.text for each in recollection.passages))
    return episode.last_word if len(words) > FEWEST_WORDS and overlap(words, quoted) < 0.7 else None


def key_of(conclusion: Quote) -> str:
    """By which a context remembers it, also from the brief."""
    return passage_key(conclusion.text)


def _goes_on_after(passages: list[Passage], last_word: Quote) -> bool:
    def turn(ref: str) -> list[int]:
        label = split_ref(ref)[1].partition("~")[0]  # what follows sets apart two machines' turns of one number
        return [int(number) for number in label.split(".") if number.isdecimal()]

    reports = [each.document for each in passages if each.document.has(Trait.CONCLUSION)]
    return bool(reports) and all(turn(each.ending_ref or each.ref) < turn(last_word.ref) for each in reports)
