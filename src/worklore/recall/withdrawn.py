"""What has been taken back, and its copies: the turn that gave an entry, and whoever said it again.

This only finds them. `policy` says what follows for each output.
"""

import sqlite3
from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import product
from typing import TYPE_CHECKING, NamedTuple

from worklore.common import debug
from worklore.common.entry import Entry
from worklore.common.errors import WorkloreError
from worklore.common.parts import Author
from worklore.index import matching
from worklore.index.documents import Document
from worklore.language.small_words import STOP_WORDS
from worklore.language.words import terms
from worklore.notes import search as notes
from worklore.recall import indexes
from worklore.recall.passage import content, overlap
from worklore.recall.stops import FORGOTTEN, WRONG, Stop
from worklore.recall.viewer import Viewer
from worklore.store import Store

if TYPE_CHECKING:
    from worklore.talks.record import Recorded

ECHOES = 0.5  # the share of its words at which the agent says the same in the conversation that it came from
MAY_ECHO = 0.4  # the share of their beginnings below which a text is not looked at more closely
RESTATES = 0.8  # of its words, anywhere else, within one sentence
MAKES_UP = 1 / 3  # of that sentence's words, since a long one holds a few by chance
FEWEST_WORDS = 3  # of what can be recognised outside its own turn
LEFT = ("closed", "replaced", "forgotten")
FINISHED = "finished"
_WORK = ("action", "progress", "idea", "recurring")  # to close one of these is not to call it untrue


class Utterance(NamedTuple):
    """Some words of a conversation, or of a note."""

    ref: str
    text: str
    project: str | None
    day: str = ""
    is_persons: bool = False

    @classmethod
    def of(cls, part: "Recorded", project: str | None) -> "Utterance":
        return cls(part.ref, part.text, project, part.day, part.is_by(Author.PERSON))


class Withdrawal(NamedTuple):
    ref: str  # of the entry, or of the turn that was marked as wrong
    how: str  # one of LEFT, FINISHED or WRONG
    text: str
    project: str | None
    origin: str  # the turn in which it was said, if there was one
    day: str  # on which it was taken back
    is_incidental: bool = False  # a report of work, or one sentence of an agent's turn: all around it shares its words
    beginnings: frozenset[str] = frozenset()


class Withdrawn:
    """All that a reader may know of. It is read once, when it is first asked for."""

    def __init__(self, viewer: Viewer, stopped: Mapping[str, Stop]) -> None:
        self._viewer = viewer
        self._store = viewer.store
        self._stopped = stopped
        self._words: dict[str, frozenset[str]] = {}
        self._near: dict[tuple[str | None, str], list[Withdrawal]] = {}
        self._entries: dict[str | None, list[Entry]] = {}

    def copied_in(self, said: Utterance) -> Iterator[Withdrawal]:
        near = self._within_reach(said.project, _talk_of(said.ref))
        beginnings = _beginnings(said.text) if near else frozenset()
        likely = [each for each in near if each.origin == said.ref or overlap(each.beginnings, beginnings) >= MAY_ECHO]
        words = _content_of(said.text) if likely else frozenset()
        for each in likely:
            if self._is_copy(said, words, each) and not self._holds_again(words, each):
                yield each

    def _within_reach(self, project: str | None, talk: str) -> list[Withdrawal]:
        """What came from this conversation, and what was untrue in its project. One with no project may be about any."""

        def reaches(gone: Withdrawal) -> bool:
            if talk and _talk_of(gone.origin) == talk:
                return True
            return gone.how != FINISHED and (project is None or gone.project in (None, project))

        if (project, talk) not in self._near:
            self._near[project, talk] = list(filter(reaches, self._all))
        return self._near[project, talk]

    def _is_copy(self, said: Utterance, words: frozenset[str], gone: Withdrawal) -> bool:
        is_its_turn = bool(said.ref) and said.ref == gone.origin
        if is_its_turn and said.is_persons:
            return True
        own = self._words_of(gone.text)
        if overlap(own, words) < ECHOES:
            return is_its_turn and overlap(words, own) >= RESTATES  # a piece of it, such as a subject
        if is_its_turn:
            return True
        if said.is_persons and said.day > gone.day:
            return False  # the person has said it anew
        if len(own & words) < min(len(own), 2):
            return False
        if not (said.is_persons or gone.is_incidental) and _may_answer(said.ref, gone.origin):
            return not _gives_other_values(said.text, gone.text)
        return len(own) >= FEWEST_WORDS and _restates(said.text, gone.text)

    def _holds_again(self, words: frozenset[str], gone: Withdrawal) -> bool:
        """The words are as close to a current entry on the same matter: its successor, or itself after an undo."""
        if gone.how == WRONG:
            return False
        own = self._words_of(gone.text)
        for entry in self._current(gone.project):
            other = self._words_of(entry.text)
            is_same_matter = entry.meta.get("replaces") == gone.ref or overlap(own, other) >= ECHOES
            if is_same_matter and overlap(other, words) >= max(overlap(own, words), ECHOES):
                return True
            if other == own:
                return True
        return False

    def _words_of(self, text: str) -> frozenset[str]:
        if text not in self._words:
            self._words[text] = content(text)
        return self._words[text]

    def _current(self, project: str | None) -> list[Entry]:
        from worklore.notes import files

        if project not in self._entries:
            loaded = files.load(self._store, self._store.config.projects.keys() & {project or ""}).entries
            self._entries[project] = [each for each in loaded if each.state == "current"]
        return self._entries[project]

    @cached_property
    def _all(self) -> list[Withdrawal]:
        departed = self._store.once_an_event(_departed)
        found = [*map(_of_an_entry, departed), *self._marked_wrong(), *self._told_in_error()]
        seen = set(filter(self._viewer.sees_entries_of, {each.project for each in found}))
        return [each._replace(beginnings=_beginnings(each.text)) for each in found if each.project in seen]

    def _marked_wrong(self) -> Iterator[Withdrawal]:
        """Each sentence of such a turn. They come from the archive, so a purge or a rewind takes them along."""
        refs = [ref for ref, stop in self._stopped.items() if stop.reason == WRONG and ref.startswith("talk:")]
        if not refs:
            return
        from worklore.talks import archive
        from worklore.talks.episodes.steps import prose_sentences

        if not archive.exists(self._store):
            return
        with debug.passed_over(WorkloreError), archive.opened(self._store, patience=0.3, may_upgrade=False) as talks:
            for turn in filter(None, map(talks.find, refs)):
                talk = talks.conversation(turn.conversation)
                if talk and turn.number and not turn.rewound:
                    day = self._stopped[turn.ref].day
                    whole = Withdrawal(turn.ref, WRONG, "", talk.project, turn.ref, day, not turn.is_by(Author.PERSON))
                    yield from (whole._replace(text=each) for each in prose_sentences(turn.text))

    def _told_in_error(self) -> Iterator[Withdrawal]:
        """What a wrong line stated. An agent that was told it repeats it in its own words, as if in answer to it."""
        for stop in set(self._stopped.values()):
            if stop.line and stop.line.quote and stop.reason in (WRONG, FORGOTTEN):
                from worklore.talks.episodes.steps import prose_sentences

                origins = [f"talk:{id}#0" for id in stop.heard_in] or [""]
                for text, origin in product(prose_sentences(stop.line.quote), origins):
                    if len(self._words_of(text)) >= FEWEST_WORDS:
                        yield Withdrawal(
                            "a line that agents were told", stop.reason, text, stop.project, origin, stop.day
                        )


def _departed(store: Store) -> list[Document]:
    """What leaves a file moves to the daily log, so the files that the index has not seen are read directly."""
    index = indexes.of_notes(store)
    own = indexes.memory_files(store, list(store.config.projects)) - {"TASKS.md"}
    logs = {f"memory/{path.name}" for path in store.root.glob("memory/????-??-??.md")}
    lately = set(sorted(logs)[-1:])

    def look(db: sqlite3.Connection) -> tuple[list[Document], set[str]]:
        unseen = index.outdated(db, own | lately)
        return matching.given_up(db), unseen and index.outdated(db, own | logs)

    indexed: list[Document] = []
    unseen = own | logs
    with debug.passed_over(sqlite3.Error):
        indexed, unseen = index.as_it_is(look)
    found = [each for each in indexed if indexes.file_of(indexes.NOTES, each) not in unseen]
    for name in unseen:
        if _tells_of_a_departure(store, name):
            found += (document for document, _ in notes.load(store, name) if document.past in LEFT)
    return found


def _tells_of_a_departure(store: Store, name: str) -> bool:
    with debug.passed_over(OSError, WorkloreError):
        data = store.read(name) or b""
        return any(sign.encode() in data for sign in ("[x]", "[X]", "~~", *(f"op={op}" for op in LEFT)))
    return False


def _of_an_entry(entry: Document) -> Withdrawal:
    how = FINISHED if entry.past == "closed" and entry.kind in _WORK else entry.past or ""
    log = (entry.path or "").rpartition("/")[2].removesuffix(".md")
    day = log if log[:1].isdigit() else entry.date or ""
    return Withdrawal(entry.ref, how, entry.text, entry.project, entry.origin, day, entry.kind == "progress")


def _beginnings(text: str) -> frozenset[str]:
    """Of its words. They are far quicker to get than stems, and a hook has hundreds of passages to judge."""
    return frozenset(word[:3] for word in terms(text[:20_000]).split() if word not in STOP_WORDS)


def _content_of(text: str) -> frozenset[str]:
    """Also of a whole turn, of which `content` reads only the start."""
    return frozenset().union(*(content(text[at : at + 1000]) for at in range(0, min(len(text), 20_000), 900)))


def _talk_of(ref: str) -> str:
    return ref.partition("#")[0]


def _may_answer(ref: str, origin: str) -> bool:
    """A turn of the same conversation, from the one that the origin replied to on. A command is evidence, and no echo."""
    talk, _, label = ref.partition("#")
    if not origin or talk != _talk_of(origin):
        return False
    first = origin.partition("#")[2].partition(".")[0]
    if not (label and first.isdecimal()):
        return True
    return label.isdecimal() and int(label) >= int(first) - 1


def _gives_other_values(text: str, statement: str) -> bool:
    """As "on Fridays" does beside "on Tuesdays"."""
    from worklore.language.wording import wording

    given = wording(text).values
    stated = wording(statement).values
    return bool(given and stated) and given.isdisjoint(stated)


def _restates(text: str, statement: str) -> bool:
    """One sentence has nearly all of its words and all of its values, and does not say the opposite."""
    from worklore.language.wording import wording
    from worklore.talks.episodes.steps import prose_sentences

    stated = wording(statement)
    pieces = [text, *prose_sentences(text)] if len(prose_sentences(statement)) > 1 else prose_sentences(text)
    for each in map(wording, pieces):
        has_its_words = overlap(stated.about, each.about) >= RESTATES and overlap(each.about, stated.about) >= MAKES_UP
        if has_its_words and stated.values <= each.values and stated.denies == each.denies:
            return True
    return False
