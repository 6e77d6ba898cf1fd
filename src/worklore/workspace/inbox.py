"""The inbox: what waits, what was answered, and answering. Suggested rules wait for a person too."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from worklore import inbox
from worklore.apply import answers, proposals, task_duplicates, task_plans
from worklore.apply.answers import Reply
from worklore.capture import suggestions
from worklore.capture.suggestions import Suggestion
from worklore.common.change import Add, Change, ChangeTask, Edit, Outcome
from worklore.common.errors import Problem, UsageError, WorkloreError, about
from worklore.common.text import one_line
from worklore.inbox import PLAN, REJECT, Item
from worklore.language import days
from worklore.recall import host_copies, inbox_items
from worklore.tasks import formatting, owners
from worklore.tasks.task import Task
from worklore.workspace.caller import Caller, Component
from worklore.workspace.tasks import with_owners_in_full

TASK_FIELDS = ("title", "project", "status", "owner", "priority", "due", "depends", "notes")
_ANSWERED = {REJECT: "Rejected", "accept": "Accepted", "project": "Accepted", "merge": "Merged", "update": "Updated"}


class WaitingItems(NamedTuple):
    items: list[Item]
    problems: list[Problem]


class MergePreview(NamedTuple):
    task: Task
    remarks: list[str]
    warnings: list[str]


class Inbox(Component):
    def __init__(self, caller: Caller) -> None:
        super().__init__(caller)
        self._register = self._viewer.register()

    def waiting(self) -> WaitingItems:
        store = self._store
        items, problems = inbox.waiting(store)
        shown = inbox_items.as_they_are_now(store, self._viewer.items(items))
        return WaitingItems(shown, [] if self._viewer.only else problems)  # a damaged item may be any project's

    def answered(self) -> list[Item]:
        """Newest first."""
        return self._viewer.items(inbox_items.answered(self._store))

    def find(self, id: str) -> Item | None:
        item = inbox.find(self._store, id)
        if item is None or not self._viewer.sees_item(item):
            return None
        if item.decision:
            return item
        return inbox_items.as_they_are_now(self._store, [item])[0]

    def answer(self, ids: Sequence[str], reply: Reply, by: str | None = None) -> list[Outcome]:
        caller = self._caller
        if caller.agent is not None and not caller.may_approve:
            raise WorkloreError("Only a person answers the inbox.")
        signature = caller.signature if by is None else by
        reply = reply._replace(
            edits=with_owners_in_full(self._viewer, reply.edits),
            corrections=with_owners_in_full(self._viewer, reply.corrections),
        )
        outcomes = answers.answer(self._store, ids, self._with_visible_ids(reply), signature, caller.writer)
        self._register = self._caller.viewer().register()
        return outcomes if self._viewer.guest else host_copies.named(self._store, outcomes)

    def _with_visible_ids(self, reply: Reply) -> Reply:
        """What someone with a token names is looked up among what they see."""
        if self._caller.agent is None:
            return reply
        corrections = dict(reply.corrections)
        verb, _, name = (reply.answer or "").partition(":")
        with about("project"):
            if corrections.get("project"):
                self._viewer.check(corrections["project"])
            if verb == "project" and name:
                self._viewer.check(name)
        if corrections.get("depends"):
            with about("depends"):
                corrections["depends"] = self._register.ids_of(corrections["depends"])
        answer = reply.answer
        if name and verb in proposals.WITH_TASK:
            answer = f"{verb}:{self._register.find(name).id}"
        return reply._replace(answer=answer, corrections=corrections)

    def targets(self, item: Item) -> list[Task]:
        """The tasks that an item's answers would change, as they are now."""
        ids = dict.fromkeys(change.get("id") for change in item.stored_changes() if change.get("op") == "task")
        return [self._register.tasks[id] for id in ids if id in self._register.tasks]

    def fields_of(self, item: Item) -> dict[str, str]:
        """What can be corrected before it is accepted, with the values that accepting would give."""
        change = proposal_of(item)
        if isinstance(change, ChangeTask):
            task = self._register.tasks.get(change.id or "")
            values = {"status": "todo", **(task.fields if task else {}), **change.meta, **item.corrected}
            return {field: values.get(field, "") for field in TASK_FIELDS}
        if isinstance(change, Add | Edit) and change.text:
            project = item.project if change.project is None else change.project
            given = (change.text, change.kind or "", project or "", change.meta.get("priority", ""))
            proposed = zip(proposals.ENTRY_FIELDS, given, strict=True)
            return {field: item.corrected.get(field, value) for field, value in proposed}
        return {}

    def steps_of(self, item: Item) -> list[dict[str, str]]:
        """What can be corrected of each step of a plan, with the values that accepting would give."""
        steps = []
        for number, step in enumerate(task_plans.steps_of(item), 1):
            task = self._register.tasks.get(step.id or "")
            values = {**(task.fields if task else {}), **step.meta, **item.corrected}
            editable = ("title", "owner", "due")
            steps.append({field: values.get(f"{number}.{field}", values.get(field, "")) for field in editable})
        return steps

    def corrections(self, item: Item, given: Mapping[str, str]) -> dict[str, str]:
        """Those of some values that differ from the proposal's."""
        proposed = self.fields_of(item)
        for number, step in enumerate(self.steps_of(item), 1):
            proposed[str(number)] = item.corrected.get(str(number), "")
            proposed |= {f"{number}.{field}": value for field, value in step.items()}
        return {
            field: given[field]
            for field in proposed
            if field in given and one_line(given[field]) != one_line(proposed[field])
        }

    def tasks_like(self, typed: str) -> list[Task]:
        """The task whose label is typed, or else those that have all of the words."""
        if not typed.strip():
            raise UsageError("Type a task's label, or some words of its title.")
        labelled = self._register.labelled(typed.split()[0])
        found = labelled or owners.holding(typed, self._register.tasks.values())
        return sorted((task for task in found if task.get("status") != "duplicate"), key=lambda task: not task.is_open)

    def merge_preview(self, item: Item, given: Mapping[str, str], into: Task | None = None) -> MergePreview | None:
        """What merging would do with some values, by default into the task that the item itself names."""
        proposal = proposal_of(item)
        if item.type in task_duplicates.TYPES:
            twins = [self._register.tasks[id] for id in item.needs if id in self._register.tasks]
            if len(twins) != 2:
                return None
            task, corrected = twins[0], {}
            other = {field: value for field, value in twins[1].fields.items() if field != "status"}
        elif isinstance(proposal, ChangeTask) and (found := into or self._register.tasks.get(answers.twin_of(item))):
            task, corrected = found, {**item.corrected, **self._normalised(self.corrections(item, given))}
            other = {"title": "", **proposal.meta, **corrected}
        else:
            return None
        taken = formatting.merged_values(task, other, corrected)
        return MergePreview(
            task, formatting.merge_remarks(task, other, taken), formatting.merge_warnings(task, other, taken)
        )

    def _normalised(self, typed: dict[str, str]) -> dict[str, str]:
        """A value that cannot be read stays as it is, and is refused with the answer."""
        with suppress(UsageError):
            typed = with_owners_in_full(self._viewer, typed)
        with suppress(UsageError):
            if typed.get("due"):
                typed = {**typed, "due": days.typed(typed["due"], self._store.today())}
        return typed

    def outcome_of(self, item: Item) -> str:
        """What the answer did at the time."""
        if not item.decision:
            subject = one_line(_subject_of(proposal_of(item)) or item.summary, 100)
            kept = ", with your corrections" if item.corrected else ""
            return f"It waits for {item.waits_for or 'confirmation'}{kept}: {subject}"
        if item.decision.wrote:
            return item.decision.wrote
        verb = item.decision.answer.partition(":")[0]
        said = _ANSWERED.get(verb) or verb.replace("-", " ").capitalize()
        return f"{said}: {one_line(item.summary, 140)}"


def proposal_of(item: Item) -> Change | None:
    """None for a plan, which has several."""
    return None if item.type == PLAN else item.proposal


def is_new_task(item: Item) -> bool:
    proposal = proposal_of(item)
    return isinstance(proposal, ChangeTask) and not proposal.id


def _subject_of(proposal: Change | None) -> str | None:
    if isinstance(proposal, ChangeTask):
        return proposal.meta.get("title")
    if not isinstance(proposal, Add | Edit):
        return None
    return proposal.text


class Suggestions(Component):
    def waiting(self, project: str | None = None) -> list[Suggestion]:
        """Newest first."""
        projects = self._viewer.projects(self._viewer.project_or_current(project)) if self._viewer.hears_talks else []
        return suggestions.waiting(self._store, projects)

    def settle(self, keep: Sequence[str] = (), drop: Sequence[str] = ()) -> list[Outcome]:
        """Keep some suggestions as entries, and drop others, which are not suggested again."""
        projects = self._viewer.projects(None) if self._viewer.hears_talks else []
        return suggestions.settle(self._store, projects, keep, drop, self._caller.writer)
