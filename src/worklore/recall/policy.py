"""Whether a thing may be told, to this reader and for this purpose: show it, mark it or hide it. Every output asks here."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import Enum, StrEnum, auto
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from worklore import access
from worklore.common.entry import Entry
from worklore.common.text import essence
from worklore.index.documents import Document, Trait, entry_of
from worklore.notes import pairs
from worklore.recall import sent_lines, stops, withdrawn
from worklore.recall.viewer import Viewer
from worklore.recall.withdrawn import Utterance, Withdrawn
from worklore.store import SHARED_FILES

if TYPE_CHECKING:
    from worklore.recall.gone_private import GonePrivate
    from worklore.talks.episodes.episode import Episode, Quote
    from worklore.talks.lessons.lesson import Lesson, PastFailure

    Thing = Entry | Document | Utterance | Episode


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
    CONTRADICTED = auto()  # perhaps, by the other entry of an open pair
    REPEATED = auto()  # the same
    STALE = auto()  # it names code that is gone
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
    Condition.REPEATED:     (MARK, MARK, SHOW, MARK, MARK),
    Condition.STALE:        (MARK, MARK, SHOW, MARK, MARK),
    Condition.USELESS:      (SHOW, HIDE, SHOW, SHOW, SHOW),
    Condition.FINISHED:     (SHOW, HIDE, SHOW, SHOW, SHOW),
}  # fmt: skip
_OF_A_COPY = {"forgotten": Condition.WRONG, stops.WRONG: Condition.WRONG, withdrawn.FINISHED: Condition.FINISHED}
WITHHELD = "(taken back since)"  # in the place of a step
CHECKED_AGAINST_CODE = 300  # entries at once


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


def verdict(thing: "Thing", reader: Viewer, purpose: Purpose) -> Ruling:
    """For one thing. Whoever asks about many keeps a `Policy`, which reads each file once."""
    return Policy(reader, purpose).verdict(thing)


class Policy:
    def __init__(self, reader: Viewer, purpose: Purpose) -> None:
        self._reader = reader
        self._store = reader.store
        self._purpose = purpose
        self._agent = None if purpose is Purpose.EXPORT else reader.agent or reader.reading_as
        self._paired: dict[str | None, dict[str, Flaw]] = {}
        self._looked_at: set[str | None] = set()  # projects, for contradictions made by hand
        self._rows = b""
        self._seen: dict[str | None, bool] = {}

    def verdict(self, thing: "Thing") -> Ruling:
        return self._ruling(self._flaws(thing))

    def hides(self, passage: Document) -> bool:
        """An open pair only marks, so this is spared the files that say which there are."""
        return self._ruling(self._of_a_passage(passage, self._of_its_own)).hides

    def marks_of(self, passage: Document) -> tuple[str, ...]:
        return self.verdict(passage).marks

    def entries(self, entries: Iterable[Entry]) -> list[Entry]:
        """Those that are not hidden."""
        return [each for each in entries if not self._ruling(self._of_its_own(each)).hides]

    def marks(self, entries: Sequence[Entry]) -> dict[str, str]:
        """By id, of those that have one. Only this looks at the code, so give it what is about to be told."""
        gone = self.stale(entries)
        marks = {each.id: (*self.verdict(each).marks, *gone.get(each.id, ())) for each in entries}
        return {id: "; ".join(own) for id, own in marks.items() if own}

    def stale(self, entries: Sequence[Entry]) -> dict[str, tuple[str, ...]]:
        from worklore.recall.stale import stale

        gone = stale(self._reader, entries[:CHECKED_AGAINST_CODE])
        return {id: self._ruling([Flaw(Condition.STALE, mark)]).marks for id, mark in gone.items()}

    def episodes(self, episodes: Iterable["Episode"]) -> list["Episode"]:
        """Those that are not hidden, each without the words in it that are."""
        return [self._trimmed(each) for each in episodes if not self.verdict(each).hides]

    def lessons(self, lessons: Iterable["Lesson"]) -> list["Lesson"]:
        """Those that are not hidden."""
        return [each for each in lessons if not self._ruling(self._of_a_lesson(each)).hides]

    def setbacks(self, setbacks: Iterable["PastFailure"], project: str) -> list["PastFailure"]:
        """Those that are not hidden, each without the agent's words on it if they are."""

        def trimmed(each: "PastFailure") -> "PastFailure":
            said = Utterance(each.ref.partition("#")[0], each.said, project, each.time[:10])
            return each._replace(said="") if each.said and self.verdict(said).hides else each

        def is_told(each: "PastFailure") -> bool:
            flaws = [*self._of_a_ref(each.ref), *self._of_a_stopped_lesson(project, [each.key, each.ref])]
            return not self._ruling(flaws).hides

        return [trimmed(each) for each in setbacks if is_told(each)]

    def lines(self, text: str, project: str | None) -> str:
        """Without the lines that are marked by their words. Empty if that leaves only headings."""
        stopped = stops.stopped_lines(self._stopped, project)
        if not stopped:
            return text
        lines = text.split("\n")
        kept = [line for line in lines if essence(line) not in stopped]
        return "" if kept != lines and all(map(sent_lines.is_frame, kept)) else "\n".join(kept)

    def _ruling(self, flaws: Iterable[Flaw]) -> Ruling:
        marks = []
        for condition, mark in flaws:
            treatment = TREATMENTS[condition][self._purpose.value - 1]
            if treatment is HIDE:
                return Ruling(HIDE)
            if treatment is MARK:
                marks.append(mark)
        return Ruling(MARK if marks else SHOW, tuple(dict.fromkeys(marks)))

    def _flaws(self, thing: "Thing") -> Iterator[Flaw]:
        if isinstance(thing, Entry):
            return self._of_an_entry(thing)
        if isinstance(thing, Document):
            return self._of_a_passage(thing, self._of_an_entry)
        if isinstance(thing, Utterance):
            return self._of_an_utterance(thing)
        return self._of_an_episode(thing)

    def _of_an_entry(self, entry: Entry) -> Iterator[Flaw]:
        yield from self._of_its_own(entry)
        rows = self._pairs(entry.project) if entry.state == "current" else b""
        is_paired = rows and pairs.key(entry).encode() in rows
        if is_paired and (flaw := self._open_pairs(entry.project).get(entry.id)):
            yield flaw

    def _of_its_own(self, entry: Entry) -> Iterator[Flaw]:
        is_kept_from_a_guest = self._reader.guest and self._reader.is_kept_from(entry.told)
        if is_kept_from_a_guest or (entry.project and not self._sees(entry.project)):
            yield Flaw(Condition.PRIVATE)
        if entry.state != "current":
            if self._reader.agent and self._gone_private.project_of("", [entry.id]):
                yield Flaw(Condition.PRIVATE)
            yield Flaw(Condition.LEFT, entry.state)
        if entry.expired(self._today):
            yield Flaw(Condition.EXPIRED, f"expired {entry.meta['expires']}")
        if entry.is_unconfirmed and not (self._agent and entry.meta.get("by") == self._agent):
            yield Flaw(Condition.UNCONFIRMED, "unconfirmed")
        if (meant := entry.meta.get("for")) and meant.casefold() != (self._agent or "").casefold():
            yield Flaw(Condition.FOR_ANOTHER if self._agent else Condition.FOR_ONE, f"for {meant}")
        yield from self._of_a_ref(entry.id)
        source = entry.meta.get("from", "")
        if source in self._stopped and self._stopped[source].reason == stops.WRONG:
            yield Flaw(Condition.WRONG, f"from {source}, which is marked as wrong")

    def _pairs(self, project: str | None) -> bytes:
        """The rows of all pairs. New ones are looked for in an output's first project. A reminder leaves that to a worker."""
        if project not in self._looked_at:
            is_first = project is None or not any(self._looked_at)
            if self._purpose is not Purpose.REMINDER and is_first:
                from worklore.notes import conflict_scan

                conflict_scan.look(self._store, project)
            self._looked_at.add(project)
            self._rows = self._noted + pairs.noticed(self._store)
        return self._rows

    def _open_pairs(self, project: str | None) -> dict[str, Flaw]:
        """By id. An entry is not marked for one that is hidden."""
        from worklore.notes import files

        if project not in self._paired:
            loaded = files.load(self._store, self._store.config.projects.keys() & {project or ""}).entries
            told = self.entries(loaded)
            noticed = pairs.noticed(self._store)
            conflicts = (pair for pair in pairs.among(self._store, told, noticed) if pair.relation == "conflict")
            disputed = {each.id for pair in conflicts for each in (pair.older, pair.newer)}
            self._paired[project] = {
                id: Flaw(Condition.CONTRADICTED if id in disputed else Condition.REPEATED, mark)
                for id, mark in pairs.marks(self._store, told, noticed).items()
            }
        return self._paired[project]

    def _of_a_passage(self, document: Document, of_an_entry: Callable[[Entry], Iterator[Flaw]]) -> Iterator[Flaw]:
        """Advice is told only with its ending, so what hides the ending hides the advice."""
        is_of_a_log = (document.path or "").startswith("memory/") and document.path not in SHARED_FILES
        if is_of_a_log and self._reader.agent and self._gone_private.project_of_hit(document):
            yield Flaw(Condition.PRIVATE)
        if document.kind:
            yield from of_an_entry(entry_of(document))
        elif document.ref.startswith("talk:"):
            day = document.date or ""
            yield from self._of_an_utterance(
                Utterance(document.ref, document.text, document.project, day, document.has(Trait.PERSON))
            )
            if document.ending:
                yield from self._of_an_ending(
                    Utterance(document.ending_ref, document.ending, document.project, day, True)
                )
        else:
            if (document.project and not self._sees(document.project)) or self._reader.is_kept_from(document.text):
                yield Flaw(Condition.PRIVATE)
            if document.past:
                yield Flaw(Condition.LEFT, document.past)
            if self._stopped:
                yield from self._of_a_ref(sent_lines.key_of(document))

    def _of_an_ending(self, ending: Utterance) -> Iterator[Flaw]:
        return (Flaw(condition, f"its ending: {mark}") for condition, mark in self._of_an_utterance(ending))

    def _of_an_utterance(self, said: Utterance) -> Iterator[Flaw]:
        if not self._sees(said.project) or self._reader.is_kept_from(said.text):
            yield Flaw(Condition.PRIVATE)
        yield from self._of_a_ref(said.ref)
        for gone in self._withdrawn.copied_in(said):
            if gone.ref != said.ref:
                how = "marked as wrong" if gone.how == stops.WRONG else gone.how
                yield Flaw(_OF_A_COPY.get(gone.how, Condition.OUTDATED), f"as in {gone.ref}, which is {how}")

    def _of_a_ref(self, ref: str) -> Iterator[Flaw]:
        if (stop := self._stopped.get(ref)) and stop.reason != stops.FORGOTTEN:
            yield Flaw(Condition.WRONG if stop.reason == stops.WRONG else Condition.USELESS, "marked as wrong")

    def _of_a_stopped_lesson(self, project: str, known_by: Iterable[str]) -> Iterator[Flaw]:
        """For whatever reason it was stopped, no brief has it either."""
        from worklore.talks.lessons.lesson import stop_key

        if self._stopped and any(stop_key(project, each) in self._stopped for each in known_by):
            yield Flaw(Condition.WRONG, "stopped")

    def _of_a_lesson(self, lesson: "Lesson") -> Iterator[Flaw]:
        """It quotes another occurrence as they add up, so what holds for any of them holds for the lesson."""
        from worklore.talks.lessons.lesson import Cause

        is_said = lesson.cause is Cause.SAID
        text = lesson.statement
        refs = (each.ref for each in lesson.occurrences)
        yield from self._of_a_stopped_lesson(lesson.project, [lesson.key, *lesson.keys, *refs])
        for each in lesson.occurrences:
            yield from self._of_an_utterance(Utterance(each.ref, text, lesson.project, each.time[:10], is_said))

    def _of_an_episode(self, episode: "Episode") -> Iterator[Flaw]:
        """It goes by what it is about. An open plan is too dear to lose for some words that its request shares."""
        if episode.project is None and self._reader.agent:
            named = access.private_named_in(self._store, repr(episode))
            if named and not self._sees(named):
                yield Flaw(Condition.PRIVATE)
        yield from self._of_a_ref(episode.talk)
        yield from self._of_a_ref(episode.ref)
        yield from self._of_a_ref(episode.stop_key)
        yield from self._of_an_utterance(_said_in(episode, "" if episode.open_plan else episode.ref, episode.subject))
        if episode.plan:
            yield from self._of_a_ref(episode.plan.ref)
            yield from self._of_an_utterance(_said_in(episode, "", episode.plan.goal))

    def _trimmed(self, episode: "Episode") -> "Episode":
        def is_told(text: str, ref: str = episode.talk, *, is_persons: bool = False) -> bool:
            return not (text and self.verdict(_said_in(episode, ref, text, is_persons)).hides)

        def told(text: str, ref: str = episode.talk) -> str:
            return text if is_told(text, ref) else ""

        said = episode.last_word
        ending = episode.ending
        has_its_ending = not ending or is_told(ending.text, ending.ref, is_persons=True)
        if not (has_its_ending and (not said or is_told(said.text, said.ref))):
            said = ending = None
        failure = episode.failure
        if failure and not is_told(failure.error, failure.ref):
            failure = None
        plan = episode.plan
        if plan:
            steps = (step if is_told(step.text, "") else step._replace(text=WITHHELD) for step in plan.steps)
            plan = plan._replace(steps=tuple(steps))
        return episode._replace(
            request=told(episode.request, episode.ref),
            left=told(episode.left, "" if plan else episode.talk),
            question=told(episode.question),
            objections=tuple(each for each in episode.objections if is_told(each.text, each.ref, is_persons=True)),
            choices=tuple(filter(is_told, episode.choices)),
            last_word=said,
            ending=ending,
            failure=failure,
            plan=plan,
            since=tuple(filter(self._may_be_told, episode.since)),
        )

    def _may_be_told(self, quote: "Quote") -> bool:
        from worklore.notes import files
        from worklore.tasks.register import Register

        if entry := files.find(self._store, quote.ref):
            return not self.verdict(entry).hides
        return any(self._sees(task.project) for task in Register.of(self._store).labelled(quote.ref))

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
    def _withdrawn(self) -> Withdrawn:
        return Withdrawn(self._reader, self._stopped)

    @cached_property
    def _noted(self) -> bytes:
        return pairs.stored_rows(self._store)

    @cached_property
    def _gone_private(self) -> "GonePrivate":
        return self._reader.gone_private()


def _said_in(episode: "Episode", ref: str, text: str, is_persons: bool = False) -> Utterance:
    """Without a ref, only words that restate what was withdrawn count as a copy of it."""
    return Utterance(ref, text, episode.project, episode.day, is_persons)
