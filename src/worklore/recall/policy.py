"""Whether a thing may be told, to this reader and for this purpose: show it, mark it or hide it. Every output asks here."""

from collections.abc import Iterable, Iterator
from enum import Enum, StrEnum, auto
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from worklore.entry import Entry
from worklore.index.documents import Document, Trait
from worklore.notes import pairs
from worklore.notes.search import entry_of
from worklore.recall import stops, withdrawn
from worklore.recall.viewer import Viewer
from worklore.recall.withdrawn import Saying, Withdrawn
from worklore.store import SHARED_FILES

if TYPE_CHECKING:
    from worklore.recall.veil import Veil
    from worklore.talks.episodes.episode import Episode, Quote


class Purpose(Enum):
    BRIEF = auto()  # what a context starts from: the brief, a subagent's rules, the team's news, a handover
    REMINDER = auto()  # at a prompt, a file, a command or a failure
    EXPORT = auto()  # a file that every agent reads
    SEARCH = auto()  # a search, and `why`
    RECORD = auto()  # what is stored, as it stands: `show`, `list`, the page and `search --all`


class Treatment(StrEnum):
    SHOW = "show"
    MARK = "mark"
    HIDE = "hide"


class Condition(Enum):
    """What can be the matter with a thing. A copy of what was withdrawn is in the condition of its original."""

    PRIVATE = auto()
    LEFT = auto()  # an entry that is closed, replaced, forgotten or archived
    EXPIRED = auto()
    UNCONFIRMED = auto()  # and the reader did not write it
    FOR_ANOTHER = auto()
    FOR_ONE = auto()  # for one agent alone, and the reader is no agent
    CONTRADICTED = auto()
    USELESS = auto()
    WRONG = auto()  # marked so, or a copy of that or of a forgotten entry
    OUTDATED = auto()  # a copy of an entry that is closed or replaced
    FINISHED = auto()  # a copy of a thing to do that has been closed


SHOW, MARK, HIDE = Treatment

# In the order of `Purpose`.
TREATMENTS = {
    Condition.PRIVATE:      (HIDE, HIDE, HIDE, HIDE, HIDE),
    Condition.LEFT:         (HIDE, HIDE, HIDE, HIDE, MARK),
    Condition.WRONG:        (HIDE, HIDE, HIDE, HIDE, MARK),
    Condition.OUTDATED:     (HIDE, HIDE, HIDE, MARK, MARK),
    Condition.EXPIRED:      (HIDE, HIDE, HIDE, MARK, MARK),
    Condition.UNCONFIRMED:  (HIDE, HIDE, HIDE, MARK, MARK),
    Condition.FOR_ANOTHER:  (HIDE, HIDE, HIDE, MARK, MARK),
    Condition.FOR_ONE:      (SHOW, SHOW, HIDE, MARK, MARK),
    Condition.CONTRADICTED: (MARK, MARK, MARK, MARK, MARK),
    Condition.USELESS:      (SHOW, HIDE, SHOW, SHOW, SHOW),
    Condition.FINISHED:     (SHOW, HIDE, SHOW, SHOW, SHOW),
}  # fmt: skip
_OF_A_COPY = {"forgotten": Condition.WRONG, stops.WRONG: Condition.WRONG, withdrawn.FINISHED: Condition.FINISHED}
WITHHELD = "(taken back since)"  # in the place of a step


class Flaw(NamedTuple):
    condition: Condition
    mark: str = ""


class Ruling(NamedTuple):
    treatment: Treatment
    marks: tuple[str, ...] = ()

    @property
    def hides(self) -> bool:
        return self.treatment is HIDE

    @property
    def mark(self) -> str:
        return "; ".join(self.marks)


def verdict(thing: "Entry | Document | Saying | Episode", reader: Viewer, purpose: Purpose) -> Ruling:
    """For one thing. Whoever asks about many keeps a `Policy`, which reads each file once."""
    return Policy(reader, purpose).verdict(thing)


class Policy:
    def __init__(self, reader: Viewer, purpose: Purpose) -> None:
        self._reader = reader
        self._store = reader.store
        self._purpose = purpose
        self._agent = None if purpose is Purpose.EXPORT else reader.agent or reader.reading_as
        self._withdrawn: dict[str | None, Withdrawn] = {}
        self._pair_marks: dict[str | None, dict[str, str]] = {}
        self._seen: dict[str | None, bool] = {}

    def verdict(self, thing: "Entry | Document | Saying | Episode") -> Ruling:
        marks = []
        for condition, mark in self._flaws(thing):
            treatment = TREATMENTS[condition][self._purpose.value - 1]
            if treatment is HIDE:
                return Ruling(HIDE)
            if treatment is MARK:
                marks.append(mark)
        return Ruling(MARK if marks else SHOW, tuple(dict.fromkeys(marks)))

    def entries(self, entries: Iterable[Entry]) -> list[Entry]:
        """Those that are not hidden."""
        return [each for each in entries if not self.verdict(each).hides]

    def marks(self, entries: Iterable[Entry]) -> dict[str, str]:
        """By id, of those that have one."""
        return {each.id: mark for each in entries if (mark := self.verdict(each).mark)}

    def episodes(self, episodes: Iterable["Episode"]) -> list["Episode"]:
        """Those that are not hidden, each without the words in it that are."""
        return [self._trimmed(each) for each in episodes if not self.verdict(each).hides]

    def _flaws(self, thing: "Entry | Document | Saying | Episode") -> Iterator[Flaw]:
        if isinstance(thing, Entry):
            return self._of_an_entry(thing)
        if isinstance(thing, Document):
            return self._of_a_passage(thing)
        if isinstance(thing, Saying):
            return self._of_a_saying(thing)
        return self._of_an_episode(thing)

    def _of_an_entry(self, entry: Entry) -> Iterator[Flaw]:
        if entry.project and not self._sees(entry.project):
            yield Flaw(Condition.PRIVATE)
        if entry.state != "current":
            if self._reader.agent and self._veil.over("", [entry.id]):
                yield Flaw(Condition.PRIVATE)
            yield Flaw(Condition.LEFT, entry.state)
        if entry.expired(self._today):
            yield Flaw(Condition.EXPIRED, f"expired {entry.meta['expires']}")
        if entry.is_unconfirmed and not (self._agent and entry.meta.get("by") == self._agent):
            yield Flaw(Condition.UNCONFIRMED, "unconfirmed")
        if (meant := entry.meta.get("for")) and meant.casefold() != (self._agent or "").casefold():
            yield Flaw(Condition.FOR_ANOTHER if self._agent else Condition.FOR_ONE, f"for {meant}")
        yield from self._of_a_ref(entry.id)
        if entry.state == "current":
            yield from self._of_its_source(entry)
            if mark := self._pair_mark(entry):
                yield Flaw(Condition.CONTRADICTED, mark)

    def _of_its_source(self, entry: Entry) -> Iterator[Flaw]:
        source = entry.meta.get("from", "")
        if source in self._stopped and self._stopped[source].reason == stops.WRONG:
            yield Flaw(Condition.WRONG, f"from {source}, which is marked as wrong")

    def _pair_mark(self, entry: Entry) -> str | None:
        if not (self._pairs and pairs.key(entry).encode() in self._pairs):
            return None
        if entry.project not in self._pair_marks:
            from worklore.notes import files

            projects = self._store.config.projects.keys() & {entry.project or ""}
            loaded = files.load(self._store, projects).entries
            holding = (each for each in loaded if not each.expired(self._today))
            self._pair_marks[entry.project] = pairs.marks(self._store, holding)
        return self._pair_marks[entry.project].get(entry.id)

    def _of_a_passage(self, document: Document) -> Iterator[Flaw]:
        """Advice is told only with its ending, so what hides the ending hides the advice."""
        is_of_a_log = (document.path or "").startswith("memory/") and document.path not in SHARED_FILES
        if is_of_a_log and self._reader.agent and self._veil.over_hit(document):
            yield Flaw(Condition.PRIVATE)
        if document.kind:
            yield from self._of_an_entry(entry_of(document))
        elif document.ref.startswith("talk:"):
            day = document.date or ""
            yield from self._of_a_saying(
                Saying(document.ref, document.text, document.project, day, document.has(Trait.PERSON))
            )
            if document.ending:
                yield from self._of_an_ending(Saying(document.ending_ref, document.ending, document.project, day, True))
        else:
            if document.project and not self._sees(document.project):
                yield Flaw(Condition.PRIVATE)
            if document.past:
                yield Flaw(Condition.LEFT, document.past)

    def _of_an_ending(self, ending: Saying) -> Iterator[Flaw]:
        return (Flaw(condition, f"its ending: {mark}") for condition, mark in self._of_a_saying(ending))

    def _of_a_saying(self, said: Saying) -> Iterator[Flaw]:
        if not self._sees(said.project):
            yield Flaw(Condition.PRIVATE)
        yield from self._of_a_ref(said.ref)
        if said.project not in self._withdrawn:
            self._withdrawn[said.project] = Withdrawn(self._reader, said.project, self._stopped)
        for gone in self._withdrawn[said.project].copied_in(said):
            if gone.ref != said.ref:
                how = "marked as wrong" if gone.how == stops.WRONG else gone.how
                yield Flaw(_OF_A_COPY.get(gone.how, Condition.OUTDATED), f"as in {gone.ref}, which is {how}")

    def _of_a_ref(self, ref: str) -> Iterator[Flaw]:
        if stop := self._stopped.get(ref):
            yield Flaw(Condition.WRONG if stop.reason == stops.WRONG else Condition.USELESS, "marked as wrong")

    def _of_an_episode(self, episode: "Episode") -> Iterator[Flaw]:
        """It goes by what it is about. Its other words are judged one by one."""
        yield from self._of_a_ref(episode.talk)
        yield from self._of_a_saying(self._said_in(episode, episode.ref, episode.subject))
        if episode.course:
            yield from self._of_a_saying(self._said_in(episode, "", episode.course.goal))

    def _said_in(self, episode: "Episode", ref: str, text: str, is_persons: bool = False) -> Saying:
        return Saying(ref, text, episode.project, episode.day, is_persons)

    def _trimmed(self, episode: "Episode") -> "Episode":
        def is_hidden(text: str, ref: str = episode.talk, is_persons: bool = False) -> bool:
            return bool(text) and self.verdict(self._said_in(episode, ref, text, is_persons)).hides

        def kept(text: str, ref: str = episode.talk) -> str:
            return "" if is_hidden(text, ref) else text

        def is_kept(quote: "Quote | None", is_persons: bool) -> bool:
            return not (quote and is_hidden(quote.text, quote.ref, is_persons))

        has_its_end = is_kept(episode.last_word, False) and is_kept(episode.ending, True)
        course = episode.course
        if course:
            steps = (step._replace(text=WITHHELD) if is_hidden(step.text, "") else step for step in course.steps)
            course = course._replace(steps=tuple(steps))
        return episode._replace(
            request=kept(episode.request, episode.ref),
            left=kept(episode.left, "" if course else episode.talk),
            question=kept(episode.question),
            objections=tuple(each for each in episode.objections if is_kept(each, True)),
            choices=tuple(filter(kept, episode.choices)),
            last_word=episode.last_word if has_its_end else None,
            ending=episode.ending if has_its_end else None,
            failure=episode.failure
            if episode.failure and not is_hidden(episode.failure.error, episode.failure.ref)
            else None,
            course=course,
        )

    def _sees(self, project: str | None) -> bool:
        if project not in self._seen:
            self._seen[project] = self._reader.sees(project)
        return self._seen[project]

    @cached_property
    def _today(self) -> str:
        return self._store.today()

    @cached_property
    def _stopped(self) -> dict[str, stops.Stop]:
        return stops.read(self._store.data)

    @cached_property
    def _pairs(self) -> bytes:
        return pairs.noted(self._store)

    @cached_property
    def _veil(self) -> "Veil":
        return self._reader.veil()
