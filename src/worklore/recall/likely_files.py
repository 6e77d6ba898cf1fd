"""The files that a request will probably need, by what earlier episodes touched and by the index of the code.

A prompt hook asks this, so it takes both as they are and waits for neither.
"""

import math
import re
import sqlite3
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import closing
from functools import lru_cache, partial
from itertools import islice
from pathlib import PurePath
from typing import NamedTuple

from worklore import access
from worklore.code import index, paths
from worklore.code.documents import INSTRUCTION_FILES
from worklore.code.files import PathFilter
from worklore.code.locations import Locations
from worklore.code.signals import RoughMatch, RoughSignals, rough_match
from worklore.common import debug
from worklore.common.errors import WorkloreError
from worklore.common.text import word_set
from worklore.index import database
from worklore.index.query import Query
from worklore.language import phrasing
from worklore.language.stemming import stem
from worklore.language.words import terms
from worklore.recall import query_intent, stops, weights
from worklore.recall.policy import Policy, Purpose
from worklore.recall.viewer import Viewer
from worklore.recall.withdrawn import Utterance
from worklore.store import Store
from worklore.store.folders import Place
from worklore.talks import archive
from worklore.talks.episodes.episode import Footprint

TABLE = "where to look"  # of weights
MOST = 5  # files that are named
WORTH_A_LINE = 0.2  # the chance that the best file is opened
WORTH_A_PLACE = 0.08  # the same, for each further one
CONVERSATIONS = 80
CANDIDATES = 40  # of each search of the index
PATIENCE = 0.25  # seconds for the index
CHORE = 3  # words that tell, up to which "run ..." is a chore
SHARPNESS = 3  # an episode's vote is its likeness to this power
ABSTAINING = 0.02  # votes, so that one episode which is hardly alike does not have them all
BROAD = 20  # files, at which an episode says half as much of each
FADING = 0.95  # what an episode counts for as usual, against the next one
FADING_FAST = 0.6  # the same, as the latest
NO_MATCH = RoughMatch({}, 0)
# These say what to do, and nothing about where.
_SHIPPING = word_set("commit commits push pr prs pull request merge rebase branch git main changes review")
_ROUTINE = _SHIPPING | word_set("run create fix add update implement check work code file")
_OPENS_A_CHORE = word_set("run rerun print commit push pull merge rebase checkout stash restart install")


class FileSignals(NamedTuple):
    """What speaks for the agent's opening a file. The last four are the same for all files of a request."""

    changed: float  # how like the request the closest episode is that changed it; less if that touched many files
    read: float  # the same, of those that only read it
    vote: float  # its share of the episodes that are like the request
    latest: float  # one of the last episodes touched it
    usual: float  # its share of all recent episodes
    whole: float  # this and the next three are those of `CodeSignals`
    phrase: float
    named: float
    name: float
    is_test: float
    is_prose: float
    familiar: float  # how much of the request the project has words for
    length: float
    names_a_file: float  # the person has said where to look
    base: float = 1


class _Touched(NamedTuple):
    changed: float = 0
    read: float = 0
    vote: float = 0
    latest: float = 0
    usual: float = 0


def for_request(viewer: Viewer, place: Place, prompt: str, own: Collection[str]) -> list[str]:
    """The likeliest first. `own` are the refs of the conversations that are in the agent's context."""
    query = query_of(prompt)
    if query is None:
        return []
    episodes = footprints(viewer.store, place.project, CONVERSATIONS) if viewer.hears_talks else []
    hidden = _hidden_refs(viewer, place)
    earlier = [each for each in episodes if each.talk not in own and hidden.isdisjoint((each.ref, each.talk))]
    match = in_the_code(viewer.store, place, query, time.monotonic() + PATIENCE)
    ranked = chances(signals(query, earlier, match), partial(weights.odds, TABLE))
    return chosen(ranked, nameable(viewer.store, place, prompt, ranked))


def footprints(store: Store, project: str, conversations: int) -> list[Footprint]:
    """Newest first. Outcomes do not matter here, so it is spared `pulse.work`, which is slow to import."""
    if archive.exists(store):
        with debug.passed_over(WorkloreError), archive.opened(store, patience=0, may_upgrade=False) as talks:
            return talks.episodes.footprints(project, conversations)
    return []


def _hidden_refs(viewer: Viewer, place: Place) -> set[str]:
    """No word of an episode is told, so only a mark on its request or its conversation can hide it."""
    policy = Policy(viewer, Purpose.REMINDER)
    return {ref for ref in stops.read(viewer.store.data) if policy.verdict(Utterance(ref, "", place.project)).hides}


def query_of(prompt: str) -> Query | None:
    """None for assent, a chore, and whatever else names no subject."""
    if not phrasing.is_a_request(prompt):
        return None
    asked = query_intent.read(re.sub(r"https?://\S+", " ", prompt[:2000]), is_prompt=True)
    typed = [word.text for word in asked.words]
    words = [word for word in typed if word not in _ROUTINE]
    if not words:
        return None
    is_a_command = typed[0] in _OPENS_A_CHORE and len(words) <= CHORE
    only_ships = len(words) == 1 and not _SHIPPING.isdisjoint(typed)
    if is_a_command or only_ships:
        return None
    return asked.query._replace(words=words)


def in_the_code(store: Store, place: Place, query: Query, deadline: float = math.inf) -> RoughMatch:
    """A worktree that has no index yet borrows that of the project's folder."""
    for root in filter(None, dict.fromkeys([place.root, store.folders.path(place.project)])):
        path = Locations.of(store, place._replace(root=root)).database
        with debug.passed_over(sqlite3.Error), closing(database.as_it_is(path, index.SCHEMA, patience=0)) as db:
            db.set_progress_handler(lambda: time.monotonic() > deadline, 1000)
            return rough_match(db, query, CANDIDATES)
    return NO_MATCH


def signals(query: Query, earlier: Sequence[Footprint], match: RoughMatch) -> dict[str, FileSignals]:
    """Of each file that a word of the request leads to. `earlier` is newest first."""
    likeness, familiar = _likeness(query, earlier)
    touched = _touched(earlier, likeness)
    by_episodes = sorted((path for path in touched if touched[path].vote), key=lambda path: -sum(touched[path]))
    candidates = dict.fromkeys([*match.files, *by_episodes[:CANDIDATES]])
    of_the_request = (
        max(familiar, match.familiar),
        math.log(len(query.words)),
        any(is_named(path, query.text) for path in candidates),
    )
    found = {}
    for path in candidates:
        role = paths.role(path)
        in_code = match.files.get(path, RoughSignals())
        found[path] = FileSignals(*touched[path], *in_code, role == "test", role == "prose", *of_the_request)
    return found


def _likeness(query: Query, earlier: Sequence[Footprint]) -> tuple[list[float], float]:
    """How much of the request each episode is about, and how much of it any is. A rare word counts for more."""
    wanted = set(map(stem, query.words))
    beginnings = tuple(word[: max(len(word) - 2, 1)] for word in wanted)  # a stem may end in two letters of its own
    held = [_among(each.about, wanted, beginnings) for each in earlier]
    rarity = {word: math.log(1 + (len(held) + 1) / (1 + sum(word in words for words in held))) for word in wanted}
    total = sum(rarity.values())

    def share(words: set[str]) -> float:
        return sum(rarity[word] for word in words) / total

    return list(map(share, held)), share(set().union(*held))


def _among(text: str, wanted: set[str], beginnings: tuple[str, ...]) -> set[str]:
    """A plain search goes first, since it is slow to take the stem of every word."""
    lower = text.lower().replace("_", "")
    if text.isascii() and not any(word in lower for word in wanted):
        return set()
    likely = (word for word in _words_of(text) if word.startswith(beginnings) or not word.isascii())
    return wanted.intersection(map(stem, likely))


@lru_cache(maxsize=2000)  # a server looks at the same episodes for each request
def _words_of(text: str) -> frozenset[str]:
    return frozenset(terms(text).split())


def _touched(earlier: Sequence[Footprint], likeness: Sequence[float]) -> defaultdict[str, _Touched]:
    """Episodes that touched no file vote too: a request that is like them probably needs none."""
    with_files = [(each, like) for each, like in zip(earlier, likeness, strict=True) if each.changed or each.read]
    votes = sum(like**SHARPNESS for like in likeness) + ABSTAINING
    recency = [FADING**age for age in range(len(with_files))]
    all_recency = sum(recency)
    changed, read, vote, latest, usual = (defaultdict[str, float](float) for _ in _Touched._fields)
    for age, (episode, like) in enumerate(with_files):
        files = dict.fromkeys([*episode.changed, *episode.read])
        focused = like / (1 + len(files) / BROAD)
        its_vote = like**SHARPNESS / votes
        edited = set(episode.changed)
        for path in files:
            closest = changed if path in edited else read
            closest[path] = max(closest[path], focused)
            vote[path] += its_vote
            latest[path] = latest[path] or FADING_FAST**age
            usual[path] += recency[age] / all_recency
    found = {path: _Touched(changed[path], read[path], vote[path], latest[path], usual[path]) for path in vote}
    return defaultdict(_Touched, found)


def chances(files: Mapping[str, FileSignals], log_odds: Callable[[FileSignals], float]) -> dict[str, float]:
    """The likeliest first."""
    odds = {path: log_odds(each) for path, each in files.items()}
    return {path: 1 / (1 + math.exp(-odds[path])) for path in sorted(odds, key=lambda path: (-odds[path], path))}


def is_named(path: str, prompt: str) -> bool:
    name = path.rpartition("/")[2].lower()
    text = prompt.lower()
    return name in text and bool(re.search(rf"(?<![\w.-]){re.escape(name)}(?![\w-]|\.\w)", text))


def nameable(store: Store, place: Place, prompt: str, files: Collection[str]) -> Iterator[str]:
    """Those that are news to the agent, may be shown, and exist. The index and the record may be older than a setting."""
    sieve = PathFilter(place.root, access.exclusions(store, place.project))
    for path in files:
        pure = PurePath(path)
        is_inside = not pure.anchor and ".." not in pure.parts and path.isprintable()
        is_known = pure.name in INSTRUCTION_FILES or is_named(path, prompt)
        if is_inside and not is_known and not sieve.reason(path) and _is_a_plain_file(place, path):
            yield path


def _is_a_plain_file(place: Place, path: str) -> bool:
    with debug.passed_over(OSError):
        return (place.root / path).is_file() and not (place.root / path).is_symlink()
    return False


def chosen(ranked: Mapping[str, float], allowed: Iterator[str]) -> list[str]:
    """`allowed` is in the order of `ranked`."""
    best = list(islice(allowed, MOST))
    if not best or ranked[best[0]] < WORTH_A_LINE:
        return []
    return [path for path in best if ranked[path] >= WORTH_A_PLACE]
