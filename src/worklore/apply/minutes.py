"""Applying what came of a meeting, so that a second import adds nothing, and corrects its project or its dates."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from worklore import inbox
from worklore.apply import gate, proposals
from worklore.apply.applying import apply
from worklore.apply.session import Operation, Session
from worklore.common.change import Add, Change, ChangeTask, Edit, Outcome, target_of
from worklore.common.errors import Unavailable, WorkloreError
from worklore.common.text import essence, one_line, plural
from worklore.inbox import Item
from worklore.notes import log
from worklore.store import Store, old_formats
from worklore.tasks import titles
from worklore.tasks.same_goal import same_goals

Proposal = Add | ChangeTask
SHORT_TITLE = 8  # words


@dataclass(frozen=True)
class TakeMinutes(Operation):
    """Each outcome's status is `proposed`, `entry`, `moved`, `later` or `remark`."""

    conversation: str
    project: str | None
    changes: Sequence[Proposal]  # each has an `origin`
    is_wanted: bool  # by a person, so it takes none of the inbox's allowance
    same_goals: dict[str, set[str]] = field(default_factory=dict)

    def run(self, session: Session) -> list[Outcome]:
        session.asked = self.is_wanted
        return _MeetingImport(session, self).all()


@dataclass(frozen=True)
class ImproveProposal(Operation):
    """Put another in the place of one that still waits."""

    item: str
    better: ChangeTask

    def run(self, session: Session) -> list[Outcome]:
        item = inbox.find(session.transaction, self.item)
        if item is None or item.decision:
            return []
        session.lapse(item, self.better.by)
        return [proposals.propose(session, self.better)]


class MeetingCounts(NamedTuple):
    proposed: int
    entries: int
    had_room: bool
    notes: list[str]


def take(store: Store, minutes: TakeMinutes) -> MeetingCounts:
    same, remarks = same_goals(store, [change.meta for change in minutes.changes if isinstance(change, ChangeTask)])
    outcomes = apply(store, [replace(minutes, same_goals=same)], person=False, meeting=True)
    counts = Counter(outcome.status for outcome in outcomes)
    notes = [note for outcome in outcomes for note in outcome.notes]
    if counts["moved"]:
        notes.append(f"Brought {plural(counts['moved'], 'earlier item')} in line with this import.")
    return MeetingCounts(counts["proposed"], counts["entry"], not counts["later"], [*notes, *remarks])


def without_twins(store: Store, talk: str, changes: Sequence[Change]) -> list[Change]:
    """A model's changes, less the tasks that the rules have proposed from this meeting. Those it can only improve."""
    by_rules = [
        (item, task)
        for item in inbox.everything(store)
        if item.answer != inbox.LAPSED and isinstance(task := _accepted(item), ChangeTask) and task.origin
    ]
    sources = {task.source for _, task in by_rules if f"({talk}#" in (task.quote or "")}
    own = [(item, task) for item, task in by_rules if task.source in sources]
    others = []
    improved = {}
    for change in changes:
        fits = [(_likeness(task, change), at) for at, (_, task) in enumerate(own)]
        likeness, at = max(fits, default=(0, 0))
        if not (likeness and isinstance(change, ChangeTask)):
            others.append(change)
            continue
        item, task = own[at]
        if not item.decision and (better := _improved(task, change)) != task:
            improved[item.id] = ImproveProposal(item.id, better)
    if improved:
        apply(store, list(improved.values()), person=False, meeting=True)
    return others


def _likeness(by_rules: ChangeTask, by_model: Change) -> int:
    """The words that two titles share, if they mean one task: by the titles, or by resting on the same sentence."""
    if not isinstance(by_model, ChangeTask) or by_model.id:
        return 0
    one, other = (titles.parsed(each.meta["title"]) for each in (by_rules, by_model))
    fewer, more = sorted((titles.words_in(each.meta.get("owner", "")) for each in (by_rules, by_model)), key=len)
    has_its_sentence = bool(by_model.quote) and essence(by_model.quote or "") in essence(by_rules.quote or "")
    is_alike = fewer <= more and titles.are_the_same(by_rules.meta["title"], by_model.meta["title"])
    if is_alike or (has_its_sentence and (one.rest & other.rest or one.verb == other.verb)):
        return len(one.words & other.words) + 1
    return 0


def _improved(by_rules: ChangeTask, by_model: ChangeTask) -> ChangeTask:
    fields = dict(by_rules.meta)
    fields |= {name: by_model.meta[name] for name in ("owner", "due") if name in by_model.meta and not fields.get(name)}
    if len(by_model.meta["title"].split()) <= SHORT_TITLE < len(fields["title"].split()):
        fields["title"] = by_model.meta["title"]
    return replace(by_rules, meta=fields)


def _accepted(item: Item) -> Proposal | None:
    first = item.proposal
    return first if isinstance(first, Proposal) else None


class _MeetingImport:
    def __init__(self, session: Session, minutes: TakeMinutes) -> None:
        self._session = session
        self._minutes = minutes
        self._outcomes: list[Outcome] = []
        items = (item for item in inbox.everything(session.store) if item.group in (inbox.MEETINGS, inbox.DUPLICATES))
        live = [item for item in items if item.answer != inbox.LAPSED]
        self._raised = [(item, change) for item in live if (change := _accepted(item))]
        self._by_origin = {change.origin: (item, change) for item, change in self._raised}
        self._logged = {
            record.meta.get("origin"): record.id for record in log.read(session.store, " kind=decision", " kind=risk")
        }

    def all(self) -> list[Outcome]:
        for change in self._minutes.changes:
            try:
                self._one(change)
            except inbox.InboxFull:
                self._note("later")
            except Unavailable:
                raise
            except WorkloreError as error:
                text = change.text if isinstance(change, Add) else change.meta.get("title", "")
                self._note("remark", f'"{one_line(text, 60)}" was left out. {error}')
        self._move_the_models()
        return self._outcomes

    def _note(self, status: str, *notes: str) -> None:
        self._outcomes.append(Outcome(status, self._minutes.conversation, notes=notes))

    def _one(self, change: Proposal) -> None:
        by_title = (
            each for each in self._raised if old_formats.is_same_proposal(each[1], change, self._minutes.source)
        )
        item, earlier = self._by_origin.get(change.origin) or next(by_title, (None, None))
        if item and earlier and item.decision:
            self._note_if_elsewhere(item)
        elif item and earlier and self._is_outdated(earlier, change):
            self._raise_anew(item, change)
        elif not item and not self._is_known_entry(change):
            outcome = self._admit(change)
            if outcome.status in ("pending", "saved") and proposals.BEFORE not in outcome.notes:
                self._note("proposed" if isinstance(change, ChangeTask) else "entry")

    def _is_outdated(self, earlier: Proposal, change: Proposal) -> bool:
        """A date that was given once is kept."""
        if isinstance(change, Add):
            return not isinstance(earlier, Add) or earlier.project != change.project
        given = {name: change.meta[name] for name in ("project", "due") if change.meta[name]}
        return any(earlier.meta.get(name) != value for name, value in given.items())

    def _raise_anew(self, item: Item, change: Proposal) -> None:
        earlier = _accepted(item)
        if earlier and isinstance(change, ChangeTask) and earlier.meta.get("due") and not change.meta.get("due"):
            change = replace(earlier, meta={**earlier.meta, "project": change.meta["project"]})
        self._session.lapse(item, change.by)
        self._admit(change)
        self._note("moved")

    def _admit(self, change: Proposal) -> Outcome:
        if isinstance(change, ChangeTask):
            return proposals.propose(
                self._session, change, self._minutes.same_goals.get(change.meta.get("title", ""), set())
            )
        return gate.admit(self._session, change)

    def _is_known_entry(self, change: Proposal) -> bool:
        """One that still stands follows the meeting to its project. One whose adding was undone is not known."""
        id = self._logged.get(change.origin)
        if id is None or not isinstance(change, Add):
            return False
        found = self._session.look_up(id)
        if found is None:
            last = log.last_step(self._session.store, id)
            return last is None or last.op != "withdrawn"
        if change.project and found[1].project != change.project:
            gate.admit(self._session, Edit(id, project=change.project, by=change.by, source=change.source))
            self._note("moved")
        return True

    def _note_if_elsewhere(self, item: Item) -> None:
        project = self._minutes.project
        for task in self._session.register.labelled(item.decision.result if item.decision else ""):
            if project and task.project != project:
                self._note(
                    "remark",
                    f"{task.label} was approved already. `worklore task set {task.label} project={project}` moves it.",
                )

    def _move_the_models(self) -> None:
        """What a model took from the meeting, and what still waits."""
        project = self._minutes.project
        if project:
            for item, change in self._raised:
                is_the_models = change.source.startswith(f"talk:{self._minutes.conversation}#") and not change.origin
                if item.decision or not is_the_models or target_of(change) or item.project == project:
                    continue
                if isinstance(change, ChangeTask):
                    self._raise_anew(item, replace(change, meta={**change.meta, "project": project or ""}))
                else:
                    self._raise_anew(item, replace(change, project=project, doubt="it was said in a meeting"))
