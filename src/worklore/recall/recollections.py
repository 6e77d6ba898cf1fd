"""What memory holds that bears on a prompt: entries, documents, and earlier episodes with how they ended."""

import math
import re
from collections.abc import Collection, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from worklore.common import debug
from worklore.common.errors import WorkloreError
from worklore.index.documents import Scope, Trait, entry_of, passage_key
from worklore.language import phrasing
from worklore.notes import pairs
from worklore.recall import indexes, relevance, same_work, weights
from worklore.recall.passage import Passage, content, overlap
from worklore.recall.policy import Purpose
from worklore.recall.relevance import RelevanceSignals
from worklore.recall.retrieve import Cue, Retrieved, retrieve
from worklore.recall.viewer import Viewer
from worklore.talks import archive
from worklore.talks.archive import Archive
from worklore.talks.episodes.episode import Episode
from worklore.talks.record import split_ref

CONSIDERED = 16  # passages
MARGIN = 4.5  # how far below the best a passage may score
REPEATS = 0.7  # the share of its words at which a passage only says again what is there
BINDING = 5  # the best passages, among which one may bind the agent
FOR_WORK = 3  # recollections at most; a question may have as many as fit
MAY_BE_THE_SAME = 4  # the best recollections, among which the work that a request goes on with is looked for
BESIDE = 2  # other conversations
BRIEF = 12  # words that tell. Of a longer prompt, some are in any conversation by chance


class Recipient(NamedTuple):
    """Whom a reminder is for, and what they have already."""

    project: str | None
    whole_workspace: bool = False
    told: Collection[str] = ()
    conversations: Collection[str] = ()  # refs of those in the context: its own, and the one it was forked from
    compacted: str = ""  # what they said before this time is in the context no longer
    is_under_way: bool = False  # work has been asked for in this context


class Recollection(NamedTuple):
    """One line of a reminder."""

    passages: list[Passage]  # of one entry, document or episode, best first
    episode: Episode | None
    relevance_signals: RelevanceSignals
    is_close: bool  # to the best, and not beside the point
    binding: int  # so many of its first passages are rules or objections
    recipe: str = ""  # how it was done, if the prompt asks for the same chore
    is_the_same_work: bool = False  # the request goes on with its episode, or does it again


class Recalled(NamedTuple):
    retrieved: Retrieved
    recollections: list[Recollection]  # best first


def considered(viewer: Viewer, prompt: str, recipient: Recipient, deadline: float | None = None) -> Recalled:
    """All that may bear on a prompt."""
    cue = Cue(
        _own_words(prompt), _scope(viewer, recipient), most=2 * CONSIDERED, is_prompt=True, purpose=Purpose.REMINDER
    )
    retrieved = retrieve(viewer, cue, deadline)
    if retrieved.intent.asks_memory:
        recipient = recipient._replace(is_under_way=False)
    outside = [each for each in retrieved.passages if not _is_in_context(each, recipient)][: 4 * CONSIDERED]
    sources = {each.document.origin for each in outside if each.document.kind}  # an entry speaks for its turn
    is_asked_for = retrieved.intent.wants_an_answer
    wanted = (each for each in outside if not (each.ref in sources and each.document.has(Trait.PERSON)))
    informative = (
        each for each in wanted if _says_something(each, prompt) and (is_asked_for or not _is_a_command(each))
    )
    passages = list(_without_repeats(list(islice(informative, CONSIDERED))))
    episodes, chore = _from_the_archive(viewer, prompt, passages, outside)
    groups: dict[str, list[Passage]] = {}
    for passage in passages:
        episode = episodes.get(passage.ref)
        groups.setdefault(episode.ref if episode else passage.ref, []).append(passage)

    def weighed(group: list[Passage]) -> Recollection:
        episode = episodes.get(group[0].ref)
        found = relevance.of(retrieved, group, episode.subject if episode else "", is_under_way=recipient.is_under_way)
        best = (each for each in group if each in passages[:BINDING])
        binding = [each for each in best if relevance.is_binding(retrieved, each, is_under_way=recipient.is_under_way)]
        close = [each for each in group if each.score >= group[0].score - MARGIN and each not in binding]
        is_near_the_best = not passages or group[0].score >= passages[0].score - MARGIN
        is_close = is_near_the_best and not _is_beside_the_point(retrieved, recipient, group, episode)
        return Recollection([*binding, *close], episode, found, is_close, len(binding))

    chores = [weighed([chore[0]])._replace(recipe=chore[1], binding=1)] if chore else []
    return Recalled(retrieved, [*chores, *map(weighed, groups.values())])


def bearing_on(viewer: Viewer, prompt: str, recipient: Recipient, deadline: float | None = None) -> Recalled:
    """Those that are worth telling, with their episodes as they stand now. What binds the agent always is."""
    retrieved, found = considered(viewer, prompt, recipient, deadline)
    odds = relevance.odds(
        [each.relevance_signals for each in found if not each.recipe], has_meaning=retrieved.has_meaning
    )
    debug.note(f"{len(retrieved.weights)} words, {len(found)} things, meaning {retrieved.has_meaning}, odds {odds:.1f}")
    intent = retrieved.intent
    if odds <= 0:
        worth = [each._replace(passages=each.passages[: each.binding]) for each in found if each.binding]
    elif intent.asks_memory or intent.recalls or (intent.wants_an_answer and intent.length <= BRIEF):
        worth = [each for each in found if each.binding or each.is_close]
    else:
        worth = _for_a_request(viewer, retrieved, recipient, found)
    if not intent.wants_an_answer:
        worth = sorted(worth, key=lambda each: not each.binding)[:FOR_WORK]
    return Recalled(retrieved, _newer_of_pairs(viewer, _as_they_stand(viewer, worth)))


def _for_a_request(
    viewer: Viewer, retrieved: Retrieved, recipient: Recipient, found: list[Recollection]
) -> list[Recollection]:
    """Entries, documents, the work that it goes on with, and little else of conversations."""
    now = viewer.store.now()

    def odds(each: Recollection) -> float:
        if each.recipe or each.episode is None:
            return -math.inf
        signals = same_work.signals(retrieved, each.passages, each.episode, now, is_under_way=recipient.is_under_way)
        return weights.odds(same_work.TABLE, signals)

    likeliest = max(found[:MAY_BE_THE_SAME], key=odds)
    same = likeliest if odds(likeliest) > same_work.LIKELY else None
    intent = retrieved.intent
    # A rule is recognised only in English, and a question is answered by a fact as well.
    firm = Trait.PERSON if intent.is_foreign or intent.wants_an_answer else Trait.LASTING

    def is_worth_a_line(passage: Passage) -> bool:
        if intent.length > BRIEF:
            return passage.document.has(firm) and len(passage.held) > relevance.FEWEST_WORDS
        return same is None or passage.document.has(Trait.OBJECTS | Trait.LASTING)

    close = [each for each in found if each.is_close and each is not same]
    written = [each for each in close if each.passages[0].source != indexes.TALKS]
    said = [each for each in close if each not in written and any(map(is_worth_a_line, each.passages[:2]))]
    chosen = [same, *_overtaking(same, found, retrieved), *written, *said[:BESIDE]]
    return [each._replace(is_the_same_work=each is same) for each in found if each.binding or each in chosen]


def _overtaking(same: Recollection | None, found: list[Recollection], retrieved: Retrieved) -> list[Recollection]:
    """Those with a newer statement on something that was said in its conversation."""
    talk = same and same.episode and same.episode.talk
    newer = {each.newer for each in retrieved.passages if each.ref.partition("#")[0] == talk}
    return [each for each in found if any(passage.document in newer for passage in each.passages)]


def key_of(passage: Passage) -> str:
    """By which a context remembers it."""
    return passage.ref if passage.document.kind else passage_key(passage.text)


def was_told(passage: Passage, recipient: Recipient) -> bool:
    """The brief notes whole turns and entries. Of a task it notes the label."""
    labels = passage.text.split()[:3] if passage.document.path == "TASKS.md" else []
    return any(key in recipient.told for key in (key_of(passage), passage.ref, *labels))


def _own_words(prompt: str) -> str:
    """What the person typed comes before what they pasted, and of a very long prompt the start and the end count."""
    if len(prompt) > 2000:
        prompt = f"{prompt[:1400]}\n{prompt[-500:]}"
    if re.fullmatch(r"@\S+", prompt.strip()):
        return ""  # the request is in that file
    pieces = prompt.split("```")
    return re.sub(r"https?://\S+", " ", " ".join([*pieces[::2], *pieces[1::2]]))


def _scope(viewer: Viewer, recipient: Recipient) -> Scope:
    if recipient.whole_workspace:
        return Scope(viewer.projects(None))
    return Scope([recipient.project] if recipient.project else [], strict=True)


def _is_in_context(passage: Passage, recipient: Recipient) -> bool:
    document = passage.document
    if document.has(Trait.LOADED):
        return True
    if document.has(Trait.SUBAGENT):
        conversation = document.origin
    else:
        conversation = document.ref.partition("#")[0]
    said_here = conversation in recipient.conversations or document.origin.partition("#")[0] in recipient.conversations
    is_since_the_compaction = (document.time or "9") > recipient.compacted
    may_be_forgotten = document.kind and recipient.compacted  # an entry has no time of day
    return said_here and is_since_the_compaction and not may_be_forgotten


def _is_a_command(passage: Passage) -> bool:
    """One that worked. That it was run before is no news to whoever is to do some work."""
    return passage.document.has(Trait.COMMAND) and not passage.document.has(Trait.FAILURE)


def _is_beside_the_point(
    retrieved: Retrieved, recipient: Recipient, group: list[Passage], episode: Episode | None
) -> bool:
    """A question in the middle of work is about that work, and not about other conversations, unless it says so.

    Or one of them has all of its words.
    """
    if not retrieved.intent.wants_an_answer or relevance.is_a_stray_entry(retrieved, group[0]):
        return relevance.is_in_passing(retrieved, group, episode)
    is_about_this_work = recipient.is_under_way and not retrieved.intent.recalls
    return is_about_this_work and group[0].source == indexes.TALKS and not relevance.has_it_all(retrieved, group[0])


def _says_something(passage: Passage, prompt: str) -> bool:
    """Not "Noted.", which is found for the turn before it, nor "Committed as 84b5be2", nor the prompt over again."""
    document = passage.document
    if document.kind:
        return True
    words = content(document.text)
    if passage.source == indexes.TALKS:
        only_acknowledges = not passage.held and len(words) <= 1
        is_routine = not (document.has(Trait.PERSON) or phrasing.without_routine(document.text))
        if only_acknowledges or is_routine or document.has(Trait.CURT | Trait.NARRATION):
            return False
    return overlap(words, content(prompt)) <= 0.9


def _without_repeats(passages: list[Passage]) -> Iterator[Passage]:
    """Nor what a newer statement has replaced. What a person said or kept gives way only to their like."""
    said: list[frozenset[str]] = []
    refs = {each.ref for each in passages}
    firm = Trait.PERSON | Trait.ENTRY
    for passage in passages:
        newer = passage.newer
        gives_way = newer and newer.ref in refs and (newer.has(firm) or not passage.document.has(firm))
        words = content(passage.text)
        if not gives_way and all(overlap(words, earlier) < REPEATS for earlier in said):
            said.append(words)
            yield passage


def _from_the_archive(
    viewer: Viewer, prompt: str, passages: Sequence[Passage], found: Sequence[Passage]
) -> tuple[dict[str, Episode], tuple[Passage, str] | None]:
    """By the ref of a turn, its episode. And the latest request for the same chore, with how that was done."""
    asked = [
        each
        for each in found
        if each.held and each.document.has(Trait.PERSON) and phrasing.asks_for_the_same_chore(prompt, each.text)
    ]
    said = [each for each in (*passages, *asked) if each.source == indexes.TALKS]
    if said and archive.exists(viewer.store):
        with debug.passed_over(WorkloreError), archive.opened(viewer.store, patience=0.05, may_upgrade=False) as talks:
            stored = {id: talks.episodes.of(id) or [] for id in {split_ref(each.ref)[0] for each in said}}
            episodes = {
                each.ref: episode
                for each in said
                for episode in stored[split_ref(each.ref)[0]]
                if episode.first <= each.document.time
            }
            return episodes, _chore(talks, asked)
    return {}, None


def _chore(talks: Archive, asked: Sequence[Passage]) -> tuple[Passage, str] | None:
    for passage in sorted(asked, key=lambda each: each.document.time, reverse=True)[:3]:
        from worklore.talks import chores

        request = talks.find(passage.ref)
        if request and (recipe := chores.recipe(talks, request)):
            return passage, str(recipe)
    return None


def _as_they_stand(viewer: Viewer, recollections: list[Recollection]) -> list[Recollection]:
    """An episode may have been finished or reverted since. One that may not be told leaves its passages to stand alone."""
    ids = {split_ref(each.episode.talk)[0] for each in recollections if each.episode}
    now: dict[str, Episode] = {}
    if ids:
        from worklore.recall import earlier_work

        with debug.passed_over(WorkloreError), archive.opened(viewer.store, patience=0.05, may_upgrade=False) as talks:
            held = [talk for talk in map(talks.conversation, ids) if talk and talk.project]
            episodes = earlier_work.of_conversations(viewer, talks, held, Purpose.REMINDER)
            now = {each.ref: each for each in episodes}
            for each in recollections:
                if each.is_the_same_work and each.episode and (same := now.get(each.episode.ref)):
                    now[same.ref] = same._replace(files=earlier_work.files_to_name(viewer, same))
    return [each._replace(episode=each.episode and now.get(each.episode.ref)) for each in recollections]


def _newer_of_pairs(viewer: Viewer, recollections: list[Recollection]) -> list[Recollection]:
    """Of two entries that may contradict each other, the newer comes first."""
    entries = [entry_of(each.passages[0].document) for each in recollections if each.passages[0].document.kind]
    for pair in pairs.among(viewer.store, entries, pairs.noticed(viewer.store)) if len(entries) > 1 else ():
        refs = [each.passages[0].ref for each in recollections]
        older = refs.index(pair.older.id)
        newer = refs.index(pair.newer.id)
        if pair.relation != pairs.DISTINCT and older < newer:
            recollections.insert(older, recollections.pop(newer))
    return recollections
