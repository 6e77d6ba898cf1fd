"""The reminder at a prompt: what memory holds that bears on it, and nothing when nothing does."""

import math
import re
import time
from collections.abc import Collection, Iterator
from typing import NamedTuple

from worklore import debug, settings
from worklore.agent import frame
from worklore.agent.told import Addition
from worklore.index.documents import Scope, Trait, passage_key
from worklore.notes import pairs
from worklore.notes.search import entry_of
from worklore.recall import shelves
from worklore.recall.pack import Offer, cost, pack
from worklore.recall.passage import Passage, content, joined, overlap
from worklore.recall.policy import Purpose
from worklore.recall.retrieve import Cue, Retrieved, retrieve
from worklore.recall.viewer import Viewer
from worklore.talks import manner

MOMENT = "reminder"
OPENING = frame.opening("From memory")
PATIENCE = 3  # seconds; hosts allow 10
CONSIDERED = 40
JUDGED = 5  # passages on which it is decided whether to speak
MARGIN = 4.5  # how far below the best a passage may score
ROUTINE = 3  # words, up to which a request is a chore such as "commit and push"
RULE_SHARE = 0.2
OBJECTION_SHARE = 0.6
SHORT_RULE = 12  # words that tell
REPEATS = 0.7  # the share of its words at which a passage only says again what is there
LONGEST = 420  # bytes of one entry or note


class Listener(NamedTuple):
    """Whom a reminder is for, and what they have already."""

    project: str | None
    whole_workspace: bool = False
    told: Collection[str] = ()
    conversations: Collection[
        str
    ] = ()  # refs of those that are in the context: its own, and the one it was forked from
    compacted: str = ""  # what they said before this time is in the context no longer
    is_under_way: bool = False  # this is not the conversation's first prompt


class Reminder(NamedTuple):
    addition: Addition | None
    why: str  # it speaks, or does not
    is_behind: bool = False


class Grounds(NamedTuple):
    """That memory knows something about a prompt."""

    words: float  # how many of the prompt's words one passage holds
    share: float  # how much of the prompt is in and around it
    familiar: float
    length: float  # a long prompt shares a few words with anything
    looks_back: float
    is_entry: float
    closeness: float


# Log-odds, fitted on real histories. It speaks above zero.
BY_WORDS = Grounds(words=1.7, share=1.5, familiar=3.4, length=-1.4, looks_back=2.5, is_entry=1.0, closeness=0)
WITH_MEANING = Grounds(words=1.3, share=0.5, familiar=2.8, length=-1.4, looks_back=2.4, is_entry=0.7, closeness=8.5)
DOUBT_BY_WORDS = 4.9
DOUBT_WITH_MEANING = 7.0


class Bearing(NamedTuple):
    """That one passage is about the work in hand."""

    words: float  # how many of the prompt's words it holds
    own_share: float  # how much of the passage those are
    lead: float  # how much of the prompt is in the request that led to it
    only_reports: float


# Log-odds, fitted on model-labelled reminders of a real history.
BEARING = Bearing(words=0.6, own_share=0.5, lead=1.3, only_reports=-0.4)
DOUBT_UNDER_WAY = 1.95


def is_on(viewer: Viewer) -> bool:
    wanted = settings.setting(settings.user_config(), "reminders", True, settings.user_config_path())
    return bool(wanted and viewer.store.config.limits.reminder_tokens)


def remind(viewer: Viewer, prompt: str, listener: Listener, in_a_hook: bool = True) -> Reminder:
    if not is_on(viewer):
        return Reminder(None, "reminders are turned off")
    cue = Cue(_own_words(prompt), _scope(viewer, listener), is_prompt=True, purpose=Purpose.REMINDER)
    deadline = time.monotonic() + PATIENCE if in_a_hook else None
    retrieved = retrieve(viewer, cue, deadline)
    if not retrieved.asking.words:
        return Reminder(None, "the prompt names no subject")
    passages = list(_quotable(retrieved, listener))
    odds = _odds(retrieved, passages[:JUDGED]) if passages else -math.inf
    debug.note(f"{len(retrieved.weights)} words, {len(passages)} passages, meaning {retrieved.has_meaning}")
    if odds <= 0:
        passages = [each for each in passages[:JUDGED] if _is_a_rule_on(retrieved, each) or _objects(retrieved, each)]
    elif listener.is_under_way and not retrieved.asking.looks_back:
        passages = [
            each for each in _near_the_best(passages) if _is_worth_interrupting_for(each) or _objects(retrieved, each)
        ]
    if not passages:
        return Reminder(None, f"nothing bears on the prompt closely enough (odds {odds:.1f})", retrieved.is_behind)
    addition = _addition(viewer, retrieved, passages, listener)
    if addition:
        why = f"odds {odds:.1f}"
    else:
        why = "the brief or an earlier reminder has said what bears on it"
    return Reminder(addition, why, retrieved.is_behind)


def _own_words(prompt: str) -> str:
    """What the person typed comes before what they pasted, and of a very long prompt the start and the end count."""
    if len(prompt) > 2000:
        prompt = f"{prompt[:1400]}\n{prompt[-500:]}"
    pieces = prompt.split("```")
    return re.sub(r"https?://\S+", " ", " ".join([*pieces[::2], *pieces[1::2]]))


def _scope(viewer: Viewer, listener: Listener) -> Scope:
    if listener.whole_workspace:
        return Scope(viewer.projects(None))
    return Scope([listener.project] if listener.project else [], strict=True)


def _quotable(retrieved: Retrieved, listener: Listener) -> Iterator[Passage]:
    """Without what says nothing, and what the agent has in its context anyway."""
    best = [each for each in retrieved.passages if not _is_in_context(each, listener)][: CONSIDERED * 2]
    query = retrieved.asking.query
    prompt = content(query.text)
    is_routine = len(retrieved.weights) <= ROUTINE and not (retrieved.asking.is_question or query.identifiers)
    for passage in best:
        document = passage.document
        if document.has(Trait.CURT) or _only_acknowledges(passage):
            continue
        if is_routine and _only_reports(passage):
            continue
        only_repeats_the_prompt = not document.kind and overlap(content(document.text), prompt) > 0.9
        if not only_repeats_the_prompt:
            yield passage


def _only_reports(passage: Passage) -> bool:
    """That a chore was done before is no news to whoever is to do it again. How it was wanted, or went wrong, is."""
    has_a_lesson = passage.document.has(Trait.CORRECTS | Trait.EXPLAINS)
    return passage.source == shelves.TALKS and not (_is_a_statement(passage) or has_a_lesson)


def _is_a_statement(passage: Passage) -> bool:
    return passage.document.has(Trait.PERSON) and manner.states(passage.text)


def _is_worth_interrupting_for(passage: Passage) -> bool:
    """In the middle of work a prompt leans on its context ("fix them"), so a shared word or two proves little."""
    if passage.source != shelves.TALKS or passage.document.has(Trait.LASTING) or _is_a_statement(passage):
        return True
    bearing = Bearing(
        words=min(len(passage.held), 5),
        own_share=len(passage.held) / max(len(content(passage.text)), 1),
        lead=passage.signals.lead,
        only_reports=_only_reports(passage),
    )
    return sum(value * weight for value, weight in zip(bearing, BEARING, strict=True)) > DOUBT_UNDER_WAY


def _is_in_context(passage: Passage, listener: Listener) -> bool:
    document = passage.document
    if document.has(Trait.LOADED):
        return True
    if document.has(Trait.SUBAGENT):
        conversation = document.origin
    else:
        conversation = document.ref.partition("#")[0]
    said_here = conversation in listener.conversations or document.origin.partition("#")[0] in listener.conversations
    is_since_the_compaction = (document.time or "9") > listener.compacted
    may_be_forgotten = document.kind and listener.compacted  # an entry has no time of day
    return said_here and is_since_the_compaction and not may_be_forgotten


def _only_acknowledges(passage: Passage) -> bool:
    """Such as "Noted.", which is found for the words of the turn before it."""
    return passage.source == shelves.TALKS and not passage.held and len(content(passage.text)) <= 1


def evidence(retrieved: Retrieved, best: list[Passage]) -> Grounds:
    query = retrieved.asking.query
    return Grounds(
        words=min(max(len(each.held) + query.names(each.text) for each in best), 4),
        share=max((each.signals.near + each.signals.whole) / 2 for each in best),
        familiar=retrieved.familiar,
        length=math.log(len(retrieved.weights)),
        looks_back=retrieved.asking.looks_back,
        is_entry=any(each.document.has(Trait.ENTRY) for each in best[:2]),
        closeness=max(each.signals.meaning for each in best),
    )


def _odds(retrieved: Retrieved, best: list[Passage]) -> float:
    weights = WITH_MEANING if retrieved.has_meaning else BY_WORDS
    doubt = DOUBT_WITH_MEANING if retrieved.has_meaning else DOUBT_BY_WORDS
    return sum(value * weight for value, weight in zip(evidence(retrieved, best), weights, strict=True)) - doubt


def _is_a_rule_on(retrieved: Retrieved, passage: Passage) -> bool:
    """A standing rule is worth telling on less evidence: one word will do, if that is much of what the prompt says."""
    document = passage.document
    is_a_rule = document.has(Trait.LASTING) or document.kind in ("rule", "preference", "decision")
    share = sum(retrieved.weights[at] for at in passage.held)
    return is_a_rule and share >= RULE_SHARE and len(content(passage.text)) <= SHORT_RULE


def _objects(retrieved: Retrieved, passage: Passage) -> bool:
    """The person turned down what the prompt is about. They need not have used its words."""
    is_on_it = (
        passage.signals.lead >= OBJECTION_SHARE or sum(retrieved.weights[at] for at in passage.held) >= OBJECTION_SHARE
    )
    return passage.document.has(Trait.OBJECTS) and is_on_it and len(retrieved.weights) > 1


def _key(passage: Passage) -> str:
    if passage.document.kind:
        return passage.ref
    return passage_key(passage.text)


def _near_the_best(passages: list[Passage]) -> list[Passage]:
    return [each for each in passages[:CONSIDERED] if each.score >= passages[0].score - MARGIN]


def _worth_saying(passages: list[Passage]) -> Iterator[Passage]:
    """Those near the best, without repeats and without what a newer statement has replaced."""
    said: list[frozenset[str]] = []
    refs = {each.ref for each in passages}
    for passage in _near_the_best(passages):
        if _gives_way(passage, refs):
            continue
        words = content(passage.text)
        if all(overlap(words, earlier) < REPEATS for earlier in said):
            said.append(words)
            yield passage


def _gives_way(passage: Passage, refs: set[str]) -> bool:
    """What a person said or kept gives way only to their like. Otherwise both are told, the newer first."""
    firm = Trait.PERSON | Trait.ENTRY
    newer = passage.newer
    return newer is not None and newer.ref in refs and (newer.has(firm) or not passage.document.has(firm))


def _addition(viewer: Viewer, retrieved: Retrieved, passages: list[Passage], listener: Listener) -> Addition | None:
    """It is packed as for a new context, and then loses what was told: the next best would only be noise."""
    query = retrieved.asking.query
    offers = []
    endings: dict[str, str] = {}
    for passage in _newer_of_pairs(viewer, list(_worth_saying(passages))):
        if passage.text in endings.get(passage.ref, ""):
            continue
        endings[passage.document.ending_ref] = passage.document.ending
        text = frame.inert(query.excerpt(passage.text, LONGEST))
        heading = frame.heading(passage.document, listener.whole_workspace)
        quoted = passage._replace(document=passage.document._replace(text=text))
        offers.append(Offer(quoted, f"{text} …", f"{heading}{_ending(passage)}"))
    size = 4 * viewer.store.config.limits.reminder_tokens - cost(OPENING)
    lines = []
    taken = []
    for group in pack(offers, size).by_heading().values():
        if new := [offer.item for offer in group if not _was_told(offer.item, listener)]:
            lines.append(f"{frame.heading(new[0].document, listener.whole_workspace)} {joined(new)}{_ending(new[0])}")
            taken += new
    if not lines:
        return None
    refs = tuple(dict.fromkeys(each.ref for each in taken))
    return Addition(MOMENT, "\n".join([OPENING, *lines]), tuple(map(_key, taken)), refs)


def _ending(passage: Passage) -> str:
    document = passage.document
    return f" — {frame.inert(document.ending)} [{document.ending_ref}]" if document.ending else ""


def _was_told(passage: Passage, listener: Listener) -> bool:
    """The brief notes whole turns and entries. Of a task it notes the label."""
    is_told_task = passage.document.path == "TASKS.md" and any(
        word in listener.told for word in passage.text.split()[:3]
    )
    return _key(passage) in listener.told or passage.ref in listener.told or is_told_task


def _newer_of_pairs(viewer: Viewer, passages: list[Passage]) -> list[Passage]:
    """Of two entries that may contradict each other, the newer comes first."""
    entries = [entry_of(each.document) for each in passages if each.document.kind]
    if len(entries) > 1:
        for pair in pairs.among(viewer.store, entries):
            refs = [each.ref for each in passages]
            older = refs.index(pair.older.id)
            newer = refs.index(pair.newer.id)
            if pair.relation != pairs.DISTINCT and older < newer:
                passages.insert(older, passages.pop(newer))
    return passages
