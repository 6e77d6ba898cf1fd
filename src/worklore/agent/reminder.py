"""The reminder at a prompt: a line for each thing in memory that bears on it, and one of files to look at."""

import time
from collections.abc import Iterator
from typing import NamedTuple

from worklore.agent import frame
from worklore.agent.told import Addition
from worklore.common import settings
from worklore.common.parts import OURS
from worklore.common.text import annotated
from worklore.recall import forks, quoting, recollections, sent_lines
from worklore.recall.pack import Offer, cost, pack
from worklore.recall.recollections import Recipient, Recollection, was_told
from worklore.recall.retrieve import Retrieved
from worklore.recall.viewer import Viewer
from worklore.talks.episodes.episode import Episode
from worklore.talks.sent import SentLine

MOMENT = "reminder"
OPENING = frame.opening("From memory")
PATIENCE = 3  # seconds; hosts allow 10
CONCLUSION = 220
FILES = 180  # bytes
WHERE_TO_LOOK = "where to look"


class Reminder(NamedTuple):
    addition: Addition | None
    why: str  # it speaks, or does not
    is_behind: bool = False


def is_on(viewer: Viewer) -> bool:
    wanted = settings.user_setting("reminders", True)
    return bool(wanted and viewer.store.config.limits.reminder_tokens)


def remind(viewer: Viewer, prompt: str, recipient: Recipient, in_a_hook: bool = True) -> Reminder:
    """It is chosen as for a new context, and then loses what was told: the next best would only be noise."""
    if not is_on(viewer):
        return Reminder(None, "reminders are turned off")
    deadline = time.monotonic() + PATIENCE if in_a_hook else None
    retrieved, found = recollections.bearing_on(viewer, prompt, recipient, deadline)
    if not retrieved.intent.words:
        return Reminder(None, "the prompt names no subject")
    if not found:
        return Reminder(None, "nothing bears on the prompt closely enough", retrieved.is_behind)
    untold = [news for each in found if (news := _untold(each, retrieved, recipient)).passages]
    if not untold:
        return Reminder(None, "the brief or an earlier reminder has said what bears on it", retrieved.is_behind)
    room = 4 * viewer.store.config.limits.reminder_tokens - cost(OPENING)
    taken = pack((_fitted(each, retrieved, recipient, room) for each in untold), room).taken
    if not taken:
        return Reminder(None, "what bears on it does not fit into reminder_tokens", retrieved.is_behind)
    passages = [passage for offer in taken for passage in offer.item.passages]
    text = "\n".join([OPENING, *(offer.text for offer in taken)])
    refs = tuple(dict.fromkeys(each.ref for each in passages))
    lines = tuple(_described(offer, retrieved) for offer in taken)
    keys = tuple(key for offer in taken for key in _keys(offer.item))
    return Reminder(Addition(MOMENT, text, keys, refs, lines), "it bears on the prompt", retrieved.is_behind)


def _untold(recollection: Recollection, retrieved: Retrieved, recipient: Recipient) -> Recollection:
    passages = [each for each in quoting.best_passages(recollection, retrieved) if not was_told(each, recipient)]
    episode = recollection.episode
    if episode and _state_key(episode) in recipient.told:
        episode = episode._replace(files=(), left="")
    if episode and episode.last_word and quoting.key_of(episode.last_word) in recipient.told:
        episode = episode._replace(last_word=None)
    return recollection._replace(passages=passages, episode=episode)


def _keys(recollection: Recollection) -> Iterator[str]:
    """By which the context remembers what its line has said."""
    yield from map(recollections.key_of, recollection.passages)
    if recollection.episode and recollection.is_the_same_work:
        yield _state_key(recollection.episode)
    if not recollection.recipe and (conclusion := quoting.missing_conclusion(recollection)):
        yield quoting.key_of(conclusion)


def _state_key(episode: Episode) -> str:
    return f"state of {episode.ref}"


def _fitted(recollection: Recollection, retrieved: Retrieved, recipient: Recipient, room: int) -> Offer[Recollection]:
    """A line that would not fit even alone loses its files, and then its last passages."""
    text = line(recollection, retrieved, recipient.whole_workspace)
    episode = recollection.episode
    if cost(text) > room and episode and episode.files:
        return _fitted(recollection._replace(episode=episode._replace(files=())), retrieved, recipient, room)
    if cost(text) > room and len(recollection.passages) > 1:
        return _fitted(recollection._replace(passages=recollection.passages[:-1]), retrieved, recipient, room)
    return Offer(recollection, text)


def _described(offer: Offer[Recollection], retrieved: Retrieved) -> SentLine:
    quote = "\n".join(each.words for each in quoting.quotations(offer.item, retrieved))
    return sent_lines.quoting(offer.text, [each.document for each in offer.item.passages], quote)


def line(recollection: Recollection, retrieved: Retrieved, with_project: bool = False) -> str:
    """The day; the work and how it ended; the words that bear on the prompt; and the agent's conclusion."""
    document = recollection.passages[0].document
    episode = recollection.episode
    said = " ".join(_quotes(recollection, retrieved))
    pieces = [document.date, document.project if with_project else None]
    if episode and not recollection.recipe:
        subject = frame.escaped(episode.subject, quoting.SUBJECT)
        work = "This work" if subject.rstrip("…") in said else f'"{subject}"'
        if episode.verdict or (recollection.is_the_same_work and work != "This work"):
            pieces.append(f"{annotated(work, frame.escaped(episode.verdict))},")
    pieces.append(said)
    if episode and recollection.is_the_same_work:
        pieces += _state_of(episode)
    if recollection.recipe:
        pieces.append(f"How it was done: {frame.escaped(recollection.recipe, 700)}")
    elif episode and (conclusion := quoting.missing_conclusion(recollection)):
        label = "Summary" if episode.is_digested else "It ended"
        pieces.append(f"{label} [{conclusion.ref}]: {frame.escaped(conclusion.text, CONCLUSION)}")
    return " ".join(["-", *filter(None, pieces)])


def _state_of(episode: Episode) -> Iterator[str]:
    paths = (Offer(path, frame.escaped(path)) for path in episode.files)
    if files := pack(paths, FILES).taken:
        yield f"Changed: {', '.join(each.text for each in files)}."
    if episode.left and episode.left not in (episode.subject, episode.request):
        yield f"Left: {frame.escaped(episode.left, quoting.SUBJECT)}"


def _quotes(recollection: Recollection, retrieved: Retrieved) -> Iterator[str]:
    """Advice comes with its ending, which is then not quoted again."""
    endings: list[str] = []
    for each in quoting.quotations(recollection, retrieved):
        words = frame.escaped(each.words)
        if not any(words in ending for ending in endings):
            yield f"{frame.escaped(each.source)}: {annotated(words, frame.escaped('; '.join(each.marks)))}"
        ending = frame.escaped(each.ending)
        if ending and ending not in endings:
            endings.append(ending)
            yield f"— {ending} [{each.ending_ref}]"


def where_to_look(viewer: Viewer, prompt: str, recipient: Recipient) -> Addition | None:
    """Once in a context: after that the agent has its files."""
    if viewer.here is None or WHERE_TO_LOOK in recipient.told or not is_on(viewer):
        return None
    if recipient.is_under_way and not forks.have_touched_no_file(viewer.store, recipient.conversations):
        return None
    from worklore.recall import likely_files

    files = likely_files.for_request(viewer, viewer.here, prompt, recipient.conversations)
    return Addition(WHERE_TO_LOOK, line_of_files(files), (WHERE_TO_LOOK,)) if files else None


def line_of_files(files: list[str]) -> str:
    return f"{OURS} Files that may bear on this: {frame.escaped(', '.join(files))}"
