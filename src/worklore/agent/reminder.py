"""The reminder at a prompt: a line for each thing in memory that bears on it, and nothing when nothing does."""

import time
from collections.abc import Iterator
from typing import NamedTuple

from worklore import settings
from worklore.agent import frame
from worklore.agent.told import Addition
from worklore.index.documents import Trait
from worklore.index.terms import Query
from worklore.recall import recollections
from worklore.recall.pack import Offer, cost, pack
from worklore.recall.passage import Passage, content, joined, overlap
from worklore.recall.recollections import Listener as Listener
from worklore.recall.recollections import Recollection, was_told
from worklore.recall.retrieve import Retrieved
from worklore.recall.viewer import Viewer
from worklore.talks import manner
from worklore.text import annotated

MOMENT = "reminder"
OPENING = frame.opening("From memory")
PATIENCE = 3  # seconds; hosts allow 10
LONGEST = 420  # bytes of one passage
SUBJECT = 80
CONCLUSION = 220
FOR_WORK = 2  # passages of one episode
FOR_A_QUESTION = 4


class Reminder(NamedTuple):
    addition: Addition | None
    why: str  # it speaks, or does not
    is_behind: bool = False


def is_on(viewer: Viewer) -> bool:
    wanted = settings.setting(settings.user_config(), "reminders", True, settings.user_config_path())
    return bool(wanted and viewer.store.config.limits.reminder_tokens)


def remind(viewer: Viewer, prompt: str, listener: Listener, in_a_hook: bool = True) -> Reminder:
    """It is chosen as for a new context, and then loses what was told: the next best would only be noise."""
    if not is_on(viewer):
        return Reminder(None, "reminders are turned off")
    deadline = time.monotonic() + PATIENCE if in_a_hook else None
    retrieved, found = recollections.bearing_on(viewer, prompt, listener, deadline)
    if not retrieved.asking.words:
        return Reminder(None, "the prompt names no subject")
    if not found:
        return Reminder(None, "nothing bears on the prompt closely enough", retrieved.is_behind)
    untold = (
        each._replace(passages=[passage for passage in quoted(each, retrieved) if not was_told(passage, listener)])
        for each in found
    )
    offers = (
        Offer(each, line(each, retrieved.asking.query, listener.whole_workspace)) for each in untold if each.passages
    )
    taken = pack(offers, 4 * viewer.store.config.limits.reminder_tokens - cost(OPENING)).taken
    if not taken:
        return Reminder(None, "the brief or an earlier reminder has said what bears on it", retrieved.is_behind)
    passages = [passage for offer in taken for passage in offer.item.passages]
    text = "\n".join([OPENING, *(offer.text for offer in taken)])
    refs = tuple(dict.fromkeys(each.ref for each in passages))
    addition = Addition(MOMENT, text, tuple(map(recollections.key_of, passages)), refs)
    return Reminder(addition, "it bears on the prompt", retrieved.is_behind)


def quoted(recollection: Recollection, retrieved: Retrieved) -> list[Passage]:
    return recollection.passages[: FOR_A_QUESTION if retrieved.asking.wants_an_answer else FOR_WORK]


def line(recollection: Recollection, query: Query, with_project: bool = False) -> str:
    """The day; the work and how it ended; the words that bear on the prompt; and the agent's conclusion."""
    document = recollection.passages[0].document
    episode = recollection.episode
    said = " ".join(_quotes(recollection.passages, query))
    pieces = [document.date, document.project if with_project else None]
    if episode and not recollection.recipe:
        subject = frame.inert(episode.subject, SUBJECT)
        work = "This work" if subject.rstrip("…") in said else f'"{subject}"'
        if episode.verdict:
            pieces.append(f"{annotated(work, frame.inert(episode.verdict))},")
    pieces.append(said)
    if recollection.recipe:
        pieces.append(f"How it was done: {frame.inert(recollection.recipe, 700)}")
    elif (
        episode
        and episode.last_word
        and not episode.ending
        and _lacks_a_conclusion(recollection, episode.last_word.text)
    ):
        label = "Summary" if episode.is_digested else "It ended"
        pieces.append(f"{label} [{episode.last_word.ref}]: {frame.inert(episode.last_word.text, CONCLUSION)}")
    return " ".join(["-", *filter(None, pieces)])


def _lacks_a_conclusion(recollection: Recollection, last_word: str) -> bool:
    """A rule needs none, and an agent's own conclusion or an objection to it is one."""
    is_complete = Trait.CONCLUSION | Trait.LASTING | Trait.OBJECTS
    if any(each.document.has(is_complete) or each.document.ending for each in recollection.passages):
        return False
    words = content(last_word)
    return len(words) > 3 and overlap(words, content(" ".join(each.text for each in recollection.passages))) < 0.7


def _quotes(passages: list[Passage], query: Query) -> Iterator[str]:
    """A summary, then each turn once in the order in which they were said, and advice with its ending."""
    turns: dict[tuple[str, bool], list[Passage]] = {}
    for passage in sorted(passages, key=lambda each: (not each.document.has(Trait.SUMMARY), each.place)):
        text = (
            passage.text if passage.document.has(Trait.PERSON | Trait.ENTRY) else manner.without_routine(passage.text)
        )
        quoted = passage.document._replace(text=frame.inert(query.excerpt(text or passage.text, LONGEST)))
        turns.setdefault((passage.ref, quoted.has(Trait.SUMMARY)), []).append(passage._replace(document=quoted))
    endings: dict[str, str] = {}
    for (ref, _), own in turns.items():
        document = own[0].document
        words = joined(own)
        if words not in endings.get(ref, ""):
            yield f"{frame.source(document)}: {annotated(words, frame.inert('; '.join(own[0].marks)))}"
        if document.ending and document.ending_ref not in endings:
            endings[document.ending_ref] = frame.inert(document.ending)
            yield f"— {endings[document.ending_ref]} [{document.ending_ref}]"
