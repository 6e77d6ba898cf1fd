"""What agents are told, what was learned from a conversation, and stopping a reminder."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from worklore import hosts
from worklore.agent import told, trial
from worklore.capture.suggestions import Suggestion
from worklore.change import Outcome
from worklore.entry import Entry
from worklore.errors import UsageError, WorkloreError
from worklore.index.documents import passage_key
from worklore.index.passages import cut
from worklore.notes import files, log
from worklore.recall import earlier_work, stops
from worklore.recall import talks as reading
from worklore.recall.brief import brief
from worklore.recall.stops import USELESS, WRONG, Stop
from worklore.recall.viewer import Viewer
from worklore.talks import archive
from worklore.talks.episodes.episode import Episode
from worklore.talks.record import Conversation
from worklore.text import one_line

if TYPE_CHECKING:
    from worklore.workspace.api import Workspace

__all__ = ["HOSTS", "USELESS", "WRONG", "Telling"]

HOSTS = hosts.NAMES
_QUOTED = 400  # bytes
_OF_A_BRIEF = 60  # refs


class Quoted(NamedTuple):
    """What a ref says now."""

    ref: str
    text: str
    source: str  # an entry's kind, or a turn's speaker
    stop: Stop | None = None


class Added(NamedTuple):
    at: str
    moment: str
    tokens: int
    quoted: list[Quoted]

    @property
    def can_be_stopped(self) -> bool:
        return self.moment in told.REMINDERS


class Tried(NamedTuple):
    text: str  # empty if it is silent
    why: str
    quoted: list[Quoted]


class Learned(NamedTuple):
    entries: list[Entry]
    suggestions: list[Suggestion]


class Telling:
    def __init__(self, workspace: "Workspace") -> None:
        self._workspace = workspace
        self._viewer = workspace.viewer()
        self._store = self._viewer.store

    def _as_an_agent(self, project: str, host: str) -> Viewer:
        if not self._viewer.guest:
            hosts.traits(host)  # refuses what is no host
        return trial.as_an_agent(self._viewer, project, host)

    def brief(self, project: str, host: str) -> str:
        return brief(self._as_an_agent(project, host), project, portfolio=False).text

    def plans(self, project: str) -> list[Episode]:
        return [each for each in earlier_work.latest(self._viewer, [self._viewer.check(project)]) if each.open_course]

    def try_prompt(self, project: str, host: str, prompt: str) -> Tried:
        """As the first prompt of a conversation, after the brief."""
        addition, why = trial.of_a_prompt(self._as_an_agent(project, host), prompt)
        if addition is None:
            return Tried("", why, [])
        return Tried(addition.text, why, self._quoted(addition.refs, addition.keys))

    def added_to(self, talk: Conversation) -> list[Added]:
        rows = (row for row in told.since(self._store, (talk.first or "")[:8] + "01") if row.conversation == talk.id)
        return [Added(row.at, row.moment, row.tokens, self._quoted(row.refs[:_OF_A_BRIEF], row.keys)) for row in rows]

    def learned_from(self, talk: Conversation) -> Learned:
        start = f"{talk.ref}#"
        entries = self._workspace.entries(talk.project or "")[0]
        added = {record.id for record in log.read(self._store, start) if record.meta.get("from", "").startswith(start)}
        own = [entry for entry in entries if entry.id in added or entry.meta.get("from", "").startswith(start)]
        candidates = self._workspace.suggestions(talk.project) if talk.project else []
        return Learned(own, [each for each in candidates if each.ref.startswith(start)])

    def stopped(self, project: str) -> list[Quoted]:
        return self._quoted(list(stops.read(self._store.data)), project=self._viewer.check(project))

    def stop(self, ref: str, reason: str) -> Outcome:
        """An entry that is wrong is forgotten, on every machine. Anything else is noted here, for the policy."""
        if reason not in (WRONG, USELESS):
            raise UsageError(f"A reminder is stopped as {WRONG} or as {USELESS}.")
        self._check(ref)
        if reason == WRONG and not ref.startswith("talk:"):
            return self._workspace.forget(ref, "It was marked as wrong in a reminder")
        stops.put(self._store.data, ref, Stop(reason, self._workspace.signature, self._store.today()))
        return Outcome("stopped", ref)

    def allow(self, ref: str) -> Outcome:
        self._check(ref)
        stops.put(self._store.data, ref, None)
        return Outcome("allowed", ref)

    def _check(self, ref: str) -> None:
        if not self._quoted([ref]):
            raise WorkloreError("That entry or turn is no longer there, so it does not come up any more.")

    def _quoted(self, refs: Sequence[str], keys: Sequence[str] = (), project: str | None = None) -> list[Quoted]:
        """Without what is gone or hidden, or belongs to another project than the one given."""
        stopped = stops.read(self._store.data)
        found = []
        for ref in refs:
            where, quoted = self._turn(ref, keys) if ref.startswith("talk:") else self._entry(ref)
            if quoted and self._viewer.sees(where) and (project is None or where in (None, project)):
                found.append(quoted._replace(stop=stopped.get(ref)))
        return found

    def _entry(self, ref: str) -> tuple[str | None, Quoted | None]:
        entry = files.find(self._store, ref) if ref.isalnum() else None
        if entry is None:
            return None, None
        return entry.project, Quoted(ref, one_line(entry.told, _QUOTED), entry.kind)

    def _turn(self, ref: str, keys: Sequence[str]) -> tuple[str | None, Quoted | None]:
        if not (self._viewer.hears_talks and archive.exists(self._store)):
            return None, None
        with archive.opened(self._store) as talks:
            turn = talks.find(ref)
            talk = talks.conversation(turn.conversation) if turn else None
            if not (turn and talk) or turn.id in reading.hidden_parts(self._viewer, talks, talk):
                return None, None
        passages = [each.text for each in cut(turn.text) if passage_key(each.text) in keys] if keys else []
        return talk.project, Quoted(ref, one_line(" … ".join(passages) or turn.text, _QUOTED), turn.speaker)
