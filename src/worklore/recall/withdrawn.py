"""What has been taken back, and its copies: the turn that gave an entry, and whoever said it again.

This only finds them. `policy` says what follows for each output.
"""

import sqlite3
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from worklore import debug
from worklore.entry import Entry
from worklore.errors import WorkloreError
from worklore.index import matching
from worklore.index.documents import Document
from worklore.notes import search as notes
from worklore.recall import shelves
from worklore.recall.passage import content, overlap
from worklore.recall.stops import WRONG, Stop
from worklore.recall.viewer import Viewer

ECHOES = 0.5  # the share of its words at which the agent says the same in the conversation that it came from
RESTATES = 0.8  # the same anywhere else, within one sentence
FEWEST_WORDS = 3  # of what can be recognised outside its own turn
LEFT = ("closed", "replaced", "forgotten")
FINISHED = "finished"
_WORK = ("action", "progress", "idea", "recurring")  # to close one of these is not to call it untrue


class Saying(NamedTuple):
    """Some words of a conversation, or of a note."""

    ref: str
    text: str
    project: str | None
    day: str = ""
    is_persons: bool = False


class Withdrawal(NamedTuple):
    ref: str  # of the entry, or of the turn that was marked as wrong
    how: str  # one of LEFT, FINISHED or WRONG
    text: str
    project: str | None
    origin: str  # the turn in which it was said, if there was one
    day: str  # on which it was taken back


class Withdrawn:
    """Of one project and of global memory. It reads them once, when it is first asked."""

    def __init__(self, viewer: Viewer, project: str | None, stopped: Mapping[str, Stop]) -> None:
        self._viewer = viewer
        self._store = viewer.store
        self._project = project
        self._stopped = stopped

    def copied_in(self, said: Saying) -> Iterator[Withdrawal]:
        talk = _talk_of(said.ref)
        near = [each for each in self._all if each.how != FINISHED or _talk_of(each.origin) == talk]
        words = content(said.text) if near else frozenset()
        for each in near:
            if self._is_copy(said, words, each) and not self._holds_again(words, each):
                yield each

    def _is_copy(self, said: Saying, words: frozenset[str], gone: Withdrawal) -> bool:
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
        is_an_answer = bool(gone.origin) and _talk_of(said.ref) == _talk_of(gone.origin) and not said.is_persons
        if is_an_answer and gone.how != WRONG:
            return not _gives_other_values(said.text, gone.text)
        return len(own) >= FEWEST_WORDS and _restates(said.text, gone.text)

    def _holds_again(self, words: frozenset[str], gone: Withdrawal) -> bool:
        """The words are as close to a current entry on the same matter: its successor, or itself after an undo."""
        if gone.how == WRONG:
            return False
        own = self._words_of(gone.text)
        for entry in self._current:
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

    @cached_property
    def _words(self) -> dict[str, frozenset[str]]:
        return {}

    @cached_property
    def _current(self) -> list[Entry]:
        from worklore.notes import files

        projects = self._store.config.projects.keys() & {self._project or ""}
        loaded = files.load(self._store, projects).entries
        return [each for each in loaded if each.state == "current"]

    @cached_property
    def _all(self) -> list[Withdrawal]:
        return [*map(_of_an_entry, self._departed()), *self._marked_wrong()]

    def _departed(self) -> list[Document]:
        """What leaves a file moves to the daily log, so the files that the index has not seen are read directly."""
        store = self._store
        (shelf,) = shelves.shelves(self._viewer, (shelves.NOTES,), [])
        own = shelves.memory_files(store, [*store.config.projects.keys() & {self._project or ""}]) - {"TASKS.md"}
        logs = {f"memory/{path.name}" for path in store.root.glob("memory/????-??-??.md")}
        lately = set(sorted(logs)[-1:])

        def look(db: sqlite3.Connection) -> tuple[list[Document], set[str]]:
            unseen = shelf.outdated(db, own | lately)
            return matching.given_up(db, self._project), unseen and shelf.outdated(db, own | logs)

        indexed: list[Document] = []
        unseen = own | logs
        with debug.passed_over(sqlite3.Error):
            indexed, unseen = shelf.as_it_is(look)
        found = [each for each in indexed if shelves.file_of(shelves.NOTES, each) not in unseen]
        for name in filter(self._tells_of_a_departure, unseen):
            read = (document for document, _ in notes.load(store, name))
            found += (each for each in read if each.past in LEFT and each.project in (None, self._project))
        return found

    def _tells_of_a_departure(self, name: str) -> bool:
        with debug.passed_over(OSError, WorkloreError):
            data = self._store.read(name) or b""
            return any(sign.encode() in data for sign in ("[x]", "[X]", "~~", *(f"op={op}" for op in LEFT)))
        return False

    def _marked_wrong(self) -> Iterator[Withdrawal]:
        """Each sentence of such a turn. They come from the archive, so a purge or a rewind takes them along."""
        refs = [ref for ref, stop in self._stopped.items() if stop.reason == WRONG]
        if not refs:
            return
        from worklore.talks import archive
        from worklore.talks.episodes.steps import sentences

        if not archive.exists(self._store):
            return
        with debug.passed_over(WorkloreError), archive.opened(self._store, patience=0.3, may_upgrade=False) as talks:
            for turn in filter(None, map(talks.find, refs)):
                talk = talks.conversation(turn.conversation)
                if talk and talk.project == self._project and turn.number and not turn.rewound:
                    day = self._stopped[turn.ref].day
                    yield from (
                        Withdrawal(turn.ref, WRONG, each, talk.project, turn.ref, day) for each in sentences(turn.text)
                    )


def _of_an_entry(entry: Document) -> Withdrawal:
    how = FINISHED if entry.past == "closed" and entry.kind in _WORK else entry.past or ""
    log = (entry.path or "").rpartition("/")[2].removesuffix(".md")
    day = log if log[:1].isdigit() else entry.date or ""
    return Withdrawal(entry.ref, how, entry.text, entry.project, entry.origin, day)


def _talk_of(ref: str) -> str:
    return ref.partition("#")[0]


def _gives_other_values(text: str, statement: str) -> bool:
    """As "on Fridays" does beside "on Tuesdays"."""
    from worklore.index.wording import wording

    given = wording(text).values
    stated = wording(statement).values
    return bool(given and stated) and given.isdisjoint(stated)


def _restates(text: str, statement: str) -> bool:
    """One sentence has nearly all of its words and all of its values, and does not say the opposite."""
    from worklore.index.wording import wording
    from worklore.talks.episodes.steps import sentences

    stated = wording(statement)
    return any(
        overlap(stated.about, each.about) >= RESTATES and stated.values <= each.values and stated.denies == each.denies
        for each in map(wording, [text, *sentences(text)] if len(sentences(statement)) > 1 else sentences(text))
    )
