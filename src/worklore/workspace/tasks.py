"""The task register, as one caller reads and changes it."""

from collections.abc import Mapping
from dataclasses import replace

from worklore.apply import task_requests
from worklore.apply.task_requests import ProposeTask
from worklore.common.change import ChangeTask, Outcome
from worklore.common.errors import Problem, WorkloreError, about
from worklore.recall.audit import Audit, audit
from worklore.recall.show import show_task
from worklore.recall.shown import Shown
from worklore.recall.viewer import Viewer
from worklore.tasks.owners import holding, in_full, owned_by
from worklore.tasks.register import Register
from worklore.tasks.task import Task, field_of
from worklore.workspace.caller import Component, check_entry


def with_owners_in_full(viewer: Viewer, typed: Mapping[str, str], label: str | None = None) -> dict[str, str]:
    """A person's values, with each owner as the register has them. `label` names the task that they are for."""
    values = dict(typed)
    if names := [name for name in values if field_of(name.rpartition(".")[2]) == "owner"]:
        register = viewer.register()
        own = register.look_up(label) if label else None
        for name in names:
            is_respelled = own is not None and own.get("owner").casefold() == values[name].casefold()
            with about(name):
                values[name] = values[name] if is_respelled else in_full(values[name], list(register.tasks.values()))
    return values


class Tasks(Component):
    def matching(
        self,
        project: str | None = None,
        status: str | None = None,
        owner: str | None = None,
        ready: bool = False,
        past: bool = False,
        words: str = "",
    ) -> tuple[list[Task], list[Problem]]:
        """Tasks, most urgent first, and the problems of the register. `owner` may be a part of a name."""
        register = Register.of(self._viewer.store)
        home = self._viewer.project_or_current(project and self._viewer.check(project))
        found = [
            task for task in register.tasks.values() if self._viewer.sees(task.project) and home in (None, task.project)
        ]
        with about("owner"):
            if owner:
                found = owned_by(owner, found)
        if words:
            found = holding(words, found)
        if status:
            found = [task for task in found if task.get("status") == status]
        elif not past:
            found = [task for task in found if task.is_open]
        if ready:
            found = [task for task in found if register.is_ready(task)]
        problems = [] if self._viewer.only else register.problems  # they may be in any project's rows
        return sorted(found, key=lambda task: (not task.is_open, task.urgency)), problems

    def show(self, label: str) -> Shown:
        if shown := show_task(self._viewer, label):
            return shown
        raise WorkloreError(f"There is no task {label!r}. `worklore task list --all` shows the labels.")

    def audit(self) -> Audit:
        return audit(self._caller.owners_store())

    def propose(
        self,
        fields: Mapping[str, str],
        task: str | None = None,
        project: str | None = None,
        evidence: str | None = None,
        promote: str | None = None,
        confidence: str | None = None,
    ) -> Outcome:
        """Propose a new task, a change to `task`, or that the action `promote` becomes a task."""
        change = replace(self._task_change(fields, task, project, promote), quote=evidence, confidence=confidence)
        is_wanted = self._caller.agent is None or self._caller.via == "web"
        return task_requests.propose(self._viewer.store, ProposeTask(change, self._viewer.sees, is_wanted))

    def decide(
        self,
        fields: Mapping[str, str],
        task: str | None = None,
        project: str | None = None,
        *,
        by: str | None = None,
        despite_twins: bool = False,
    ) -> Outcome:
        """Add a task or change `task` in one step, as a person who may approve. The outcome's id is its label."""
        if self._caller.agent is not None and not self._caller.may_approve:
            raise WorkloreError("Only a person changes the register. Propose it instead.")
        change = self._task_change(fields, task, project, None)
        approver = by or self._caller.signature
        proposal = ProposeTask(change, self._viewer.sees, approver=approver, despite_twins=despite_twins)
        return task_requests.propose(self._viewer.store, proposal)

    def _task_change(
        self, fields: Mapping[str, str], task: str | None, project: str | None, promote: str | None
    ) -> ChangeTask:
        home = fields.get("project") or project
        if not (fields.get("project") or task or promote):
            home = self._viewer.project_or_current(project)
        meta = dict(fields)
        if home:
            meta["project"] = self._viewer.check(home)
        if self._caller.agent is None or self._caller.via == "web":
            meta = with_owners_in_full(self._viewer, meta, task)
        if self._caller.agent:  # labels are resolved among the tasks that it sees
            register = self._viewer.register()
            if fields.get("project") == "" or not (home or task or promote):
                self._viewer.check_writes_to(None)
            task = task and register.find(task).id
            if meta.get("depends"):
                with about("depends"):
                    meta["depends"] = register.ids_of(meta["depends"])
            check_entry(self._viewer, promote)
        return ChangeTask(task, meta, by=self._caller.writer, source=self._caller.via, promotes=promote)
