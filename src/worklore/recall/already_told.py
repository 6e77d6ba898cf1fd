"""Which entries an agent's host has told it already, from its own memory or the project's CLAUDE.md or the like.

Leaving out a rule that was not told costs more than telling one twice. So an entry counts as told only if each of its
sentences is there with the same telling words in the same order.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from worklore.common.entry import Entry
from worklore.common.text import after, plural, word_set
from worklore.hosts import instructions
from worklore.language.sentences import clauses
from worklore.language.stemming import stem
from worklore.recall.viewer import Viewer
from worklore.store import marker
from worklore.store.folders import Place

MOST_OF_A_KIND = 300  # entries that are looked for; a brief has room for far fewer
FEWEST_WORDS = 3  # by which an entry can be recognised in another text
NOT = "not"
_NEGATIONS = word_set("not no never avoid instead rather")
_IDLE = word_set(
    "a an the any all every each our your we you i it is are be do does must should please always ever just make sure "
    "remember here directly straight important note of than that this project repo"
)
_ITEM = re.compile(r"\s*(?:[-*+>]|\d{1,3}[.)])\s+")
_FRONTED = re.compile(r"((?:before|after|when|if|in|for|on)\b[^,]*),(.*)")
_WORD = re.compile(r"[^\s,;:!()\"“”*`—]+")
Gist = tuple[str, ...]


class Instructed(NamedTuple):
    ids: frozenset[str] = frozenset()
    files: tuple[str, ...] = ()

    def remarks(self) -> list[str]:
        if not self.ids:
            return []
        return [f"Not repeated from {', '.join(self.files)}: {plural(len(self.ids), 'entry', 'entries')}."]


def among(viewer: Viewer, project: str | None, entries: Sequence[Entry]) -> Instructed:
    ids: set[str] = set()
    names = []
    if entries:
        for file in _loaded(viewer, project):
            said = _said_in(file.prose)
            if told := {entry.id for entry in _first_of_each_kind(entries) if _is_said(entry, said)}:
                ids |= told
                names.append(file.name)
        if own := among_notes(own_notes(viewer, project), entries):
            ids |= own
            names.append("your own memory")
    return Instructed(frozenset(ids), tuple(names))


def among_notes(notes: set[str], entries: Sequence[Entry]) -> set[str]:
    """The ids of those that `own_notes` say."""
    return {entry.id for entry in entries if notes and _bare(entry.text) in notes}


def own_notes(viewer: Viewer, project: str | None) -> set[str]:
    """What the host's own memory has at hand. It goes by the files as they are now, on this machine."""
    reader = viewer.agent or viewer.reading_as
    place = _place(viewer, project)
    if not (reader and place):
        return set()
    from worklore.notes.hosted import memories

    used = (each for each in memories.used_by(reader.casefold(), {place.project: place.root}) if each.projects)
    notes = [note for memory in used for note in memories.notes_in(viewer.store, memory) if note.is_at_hand]
    return {_bare(note.text) for note in notes}


def _bare(text: str) -> str:
    return "".join(text.split()).rstrip(".").casefold()


def still_says(prose: str, text: str) -> bool:
    """Whether a note or a file says what an entry did. Of a long entry, the opening counts: the rest explains it."""
    opening = _opening(text)
    if sum(map(len, opening)) < FEWEST_WORDS:
        return _bare(prose) == _bare(text)
    return _said_in(prose).issuperset(opening)


@lru_cache(maxsize=4000)
def _opening(text: str) -> tuple[Gist, ...]:
    """As many paragraphs as it takes to say something."""
    gists: list[Gist] = []
    for paragraph in _paragraphs(text):
        if sum(map(len, gists)) >= FEWEST_WORDS:
            break
        gists += _statements(paragraph)
    return tuple(gists)


@lru_cache(maxsize=1000)
def _said_in(prose: str) -> frozenset[Gist]:
    return frozenset(_statements(prose))


def _loaded(viewer: Viewer, project: str | None) -> list[instructions.InstructionFile]:
    reader = viewer.agent or viewer.reading_as
    place = _place(viewer, project)
    return instructions.loaded_by(reader, place.root) if reader and place else []


def _place(viewer: Viewer, project: str | None) -> Place | None:
    """An agent has loaded only the files of the folder that it runs in, and a guest's runs on another machine."""
    if not project or viewer.guest:
        return None
    place = viewer.here if viewer.agent else viewer.place(project)
    return place if place and place.project == project else None


def _first_of_each_kind(entries: Sequence[Entry]) -> Iterator[Entry]:
    seen: dict[str, int] = {}
    for entry in entries:
        seen[entry.kind] = seen.get(entry.kind, 0) + 1
        if seen[entry.kind] <= MOST_OF_A_KIND:
            yield entry


def _is_said(entry: Entry, said: frozenset[Gist]) -> bool:
    gists = _gists(entry.text)
    return bool(gists) and said.issuperset(gists)


def _statements(prose: str) -> Iterator[Gist]:
    """What stands under a heading such as "Never" is forbidden, though it does not say so itself."""
    is_forbidden = False
    for paragraph in _paragraphs(marker.unescape(prose.split("\n"))):
        gists = _gists(paragraph.lstrip("# "))
        if paragraph.startswith("#") or paragraph.rstrip("*_").endswith(":"):
            is_forbidden = gists == ((NOT,),)
            continue
        for gist in gists:
            if is_forbidden and NOT not in gist:
                yield (NOT, *gist)
            else:
                yield gist


def _paragraphs(text: str) -> Iterator[str]:
    """Each heading, list item and paragraph on one line. A line with a capital after a bare one starts a new one."""
    lines: list[str] = []
    for line in text.split("\n"):
        item = _ITEM.match(line)
        words = after(item, line).strip()
        goes_on = words and not item and words[0] != "#" and not line[0].isupper()
        if lines and (not goes_on or lines[0].startswith("#")):
            yield " ".join(lines)
            lines = []
        if words:
            lines.append(words)
    if lines:
        yield " ".join(lines)


@lru_cache(maxsize=4000)
def _gists(text: str) -> tuple[Gist, ...]:
    plain = re.sub(r"n['’]t\b", " not", " ".join(text.casefold().split()))
    return tuple(filter(None, map(_gist, clauses(plain.replace(" because ", "; because ")))))


def _gist(sentence: str) -> Gist:
    if fronted := _FRONTED.fullmatch(sentence):
        sentence = f"{fronted[2]} {fronted[1]}"
    words = (word.rstrip("./").strip("_'") for word in _WORD.findall(sentence))
    return tuple(_root(word) for word in words if word and word not in _IDLE)


@lru_cache(maxsize=10_000)
def _root(word: str) -> str:
    if word in _NEGATIONS:
        return NOT
    return stem(word) if word.isalpha() else word
