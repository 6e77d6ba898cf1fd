"""The public API: entries, tasks and recall, and the way to every other operation.

Each method imports what it needs, so that a command pays only for its own work.
"""

import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from worklore import debug, settings
from worklore.entry import split_tags
from worklore.errors import Problem, UsageError, WorkloreError, about
from worklore.plain import JsonObject
from worklore.recall.viewer import Viewer
from worklore.store import Store

if TYPE_CHECKING:
    from worklore.agent.handover import Handover
    from worklore.agent.reminder import Reminder
    from worklore.capture.suggestions import Suggestion
    from worklore.change import Change, ChangeTask, Outcome
    from worklore.code.bench import Bench
    from worklore.config import Project
    from worklore.index.vectors import Progress
    from worklore.notes.files import Loaded
    from worklore.notes.log import Record
    from worklore.recall.audit import Audit
    from worklore.recall.search import Results
    from worklore.recall.shown import Shown
    from worklore.recall.talks import Listing
    from worklore.recall.why import Why
    from worklore.tasks.similar import Similar
    from worklore.tasks.task import Task
    from worklore.tidy.run import Tidied
    from worklore.workspace.capturing import Capturing
    from worklore.workspace.costs import Usage
    from worklore.workspace.deciding import Inbox
    from worklore.workspace.exchanging import Exchanging
    from worklore.workspace.harvesting import Harvested
    from worklore.workspace.members import Tokens
    from worklore.workspace.portfolio import Portfolio
    from worklore.workspace.projects import Projects
    from worklore.workspace.scheduling import Scheduling
    from worklore.workspace.syncing import Syncing
    from worklore.workspace.telling import Telling


class Workspace:
    """One person's memory. Every call sees the files as they are now."""

    def __init__(
        self,
        root: Path,
        agent: str | None = None,
        folder: Path | None = None,
        via: str = "library",
        guest: bool = False,
        may_approve: bool = False,
        only: Sequence[str] = (),
    ) -> None:
        """`agent` is None for the owner. A `guest` holds a token, and that says whether they `may_approve`, and
        whether it is `only` for some projects.
        """
        self.root = root
        self.agent = agent
        self.folder = folder
        self.may_approve = may_approve
        self._via = via
        self._guest = guest
        self._only = tuple(only)

    @classmethod
    def open(cls, path: str | os.PathLike[str] | None = None) -> "Workspace":
        """Open a workspace as the person who owns it. With no path, the one that the command line would use."""
        workspace = cls(settings.workspace_path(path))
        workspace.viewer()
        return workspace

    def viewer(self) -> Viewer:
        store = open_store(self.root)
        here = store.folders.locate(self.folder) if self.folder else None
        return Viewer(store, self.agent, here, self.folder, self._guest, only=self._only)

    def inbox(self) -> "Inbox":
        from worklore.workspace.deciding import Inbox

        return Inbox(self)

    def portfolio(self) -> "Portfolio":
        from worklore.workspace.portfolio import Portfolio

        return Portfolio(self)

    def telling(self) -> "Telling":
        from worklore.workspace.telling import Telling

        return Telling(self)

    def projects(self) -> "Projects":
        from worklore.workspace.projects import Projects

        return Projects(self)

    def syncing(self) -> "Syncing":
        from worklore.workspace.syncing import Syncing

        return Syncing(self)

    def capturing(self) -> "Capturing":
        from worklore.workspace.capturing import Capturing

        return Capturing(self)

    def exchanging(self) -> "Exchanging":
        from worklore.workspace.exchanging import Exchanging

        return Exchanging(self)

    def scheduling(self) -> "Scheduling":
        from worklore.workspace.scheduling import Scheduling

        return Scheduling(self)

    def tokens(self) -> "Tokens":
        from worklore.workspace.members import Tokens

        return Tokens(self)

    def owners_store(self) -> Store:
        """For this package's operations that only the owner may use."""
        if self.agent is not None:
            raise WorkloreError("Only the owner of the workspace may do this.")
        return open_store(self.root)

    def exists(self) -> bool:
        return (self.root / settings.CONFIG).exists()

    def today(self) -> str:
        return self.viewer().store.today()

    def settings_of(self, project: str) -> "Project":
        viewer = self.viewer()
        return viewer.store.project(viewer.check(project))

    def project_meant(self, named: str | None) -> str | None:
        """The one that is named, or else that of the current folder."""
        viewer = self.viewer()
        if named:
            return viewer.check(named)
        return _or_here(viewer, None)

    def as_one_act(self, name: str, *, even_if_idle: bool, can_be_undone: bool) -> AbstractContextManager[None]:
        """All that is changed meanwhile is one act to `undo`."""
        from worklore.apply import acts

        return acts.as_one(self.root, self.writer, name, even_if_idle=even_if_idle, is_covered=can_be_undone)

    def harvest(
        self, project: str | None = None, progress: "Progress | None" = None, *, fetch: bool = True
    ) -> "Harvested":
        from worklore.workspace.harvesting import harvest

        return harvest(self.viewer(), project, progress, fetch)

    def bench(self, project: str | None, commits: int, progress: "Progress | None" = None) -> "Bench":
        """Measure code search on a project's own history."""
        from worklore.code.bench import bench

        return bench(self.owners_store(), self.viewer().code(project), commits, progress)

    def tidy(self, *, dry_run: bool = False) -> "Tidied":
        from worklore.tidy.run import tidy

        return tidy(self.owners_store(), self.writer, dry_run)

    def audit(self) -> "Audit":
        """The changes to the register that no approval explains."""
        from worklore.recall.audit import audit

        return audit(self.owners_store())

    def usage(self, days: int) -> "Usage":
        from worklore.workspace.costs import usage

        return usage(self.owners_store(), days)

    def show_task(self, label: str) -> "Shown":
        from worklore.recall.show_task import show_task

        shown = show_task(self.viewer(), label)
        if shown is None:
            raise WorkloreError(f"There is no task {label!r}. `worklore task list --all` shows the labels.")
        return shown

    def owner_meant(self, typed: str) -> str:
        """The whole name that the register has for a part of one; else the name as it was typed."""
        from worklore.tasks import owners

        return next(iter(owners.meant(typed, self.tasks("", past=True)[0])), typed)

    @property
    def writer(self) -> str:
        person = str(settings.user_config().get("name") or "person")
        if self.agent is None:
            return person
        if (self.agent) != (person):
            return self.agent
        return f"agent-{self.agent}"

    @property
    def signature(self) -> str:
        """The name under which this person approves: their own in the config, else git's."""
        from worklore.store import git

        if self.agent or settings.user_config().get("name") or not self.root.is_dir():
            return self.writer
        return (git.output(self.root, "config", "user.name") or "").strip() or self.writer

    def apply(self, changes: "Iterable[Change]") -> "list[Outcome]":
        """Make changes in one commit. A new entry that names no project goes to that of the current folder."""
        from worklore.apply import apply

        viewer = self.viewer()
        signed = [replace(_placed(viewer, change), by=self.writer, source=self._via) for change in changes]
        return apply(viewer.store, signed, person=self.agent is None)

    def remember(
        self,
        text: str,
        kind: str | None = None,
        project: str | None = None,
        *,
        priority: str | None = None,
        tags: Sequence[str] = (),
        topic: str | None = None,
        agent: str | None = None,
        expires: str | None = None,
        replaces: str | None = None,
    ) -> "Outcome":
        """Store an entry: by default a fact, or of the kind and project of the entry that it replaces."""
        from worklore.change import Add

        meta = {"priority": priority, "tags": ",".join(_tags(tags)), "topic": topic, "for": agent, "expires": expires}
        return self.apply([Add(text, kind, project, {k: v for k, v in meta.items() if v}, replaces=replaces)])[0]

    def edit(
        self,
        id: str,
        text: str | None = None,
        kind: str | None = None,
        project: str | None = None,
        meta: Mapping[str, str] | None = None,
    ) -> "Outcome":
        """Change an entry. An empty project makes it global, and an empty value in `meta` removes that key."""
        from worklore.change import Edit

        return self.apply([Edit(id, text, kind, project, meta or {})])[0]

    def close(self, id: str, reason: str | None = None) -> "Outcome":
        from worklore.change import Close

        return self.apply([Close(id, reason)])[0]

    def confirm(self, id: str) -> "Outcome":
        from worklore.change import Confirm

        return self.apply([Confirm(id)])[0]

    def forget(self, id: str, reason: str | None = None, *, purge: bool = False) -> "Outcome":
        """Take back an entry. With `purge` it is deleted for good, and `id` may be a turn or a conversation."""
        from worklore.change import Forget

        if id.startswith("talk:") and not purge:
            raise UsageError("What was said cannot be taken back, only deleted for good. Add --purge.")
        if not purge:
            return self.apply([Forget(id, reason)])[0]
        from worklore.apply.purge import purge as purge_ref

        return purge_ref(self.viewer().store, id.strip("[] "), self.writer)

    def purge_text(self, text: str) -> "Outcome":
        """Delete a string wherever it stands, for good."""
        from worklore.apply.purge import purge_text

        return purge_text(self.viewer().store, text, self.writer)

    def undo(self, change: str | None = None) -> "Outcome":
        from worklore.apply.undo import undo

        viewer = self.viewer()
        if self.agent is not None:
            self._check_may_undo(viewer, change)
        return undo(viewer.store, change, self.writer)

    def _check_may_undo(self, viewer: Viewer, change: str | None) -> None:
        """Someone with a token takes back their own changes, and an approver any answer, if they see all of it."""
        from worklore import inbox
        from worklore.notes import log

        store = viewer.store
        records = [record for record in log.read(store, change) if record.change == change] if change else []
        items = [item for item in inbox.everything(store) if change and change in item.changes_that_touched_it]
        is_own = all(self.writer == record.meta.get("by") for record in records)
        is_own = is_own and all(self.writer == item.by and not item.decision for item in items)
        is_an_answer = self.may_approve and any(item.raised_in != change or item.decision for item in items)
        sees_all = len(viewer.story(records)) == len(records)
        if not ((records or items) and (is_own or is_an_answer) and sees_all and viewer.items(items) == items):
            raise WorkloreError("This is no change of yours, so nothing was undone. Ask the owner.")

    def reopen(self, id: str) -> "Outcome":
        """Bring back an entry that was closed or forgotten."""
        from worklore.apply.reopening import reopen

        viewer = self.viewer()
        if self.agent and (entry := self.show(id, "").details.get("entry")):
            viewer.check_writes_to(entry["project"])
        return reopen(viewer.store, id, self.writer, self._via, person=self.agent is None)

    def settle_pair(self, older: str, newer: str, keep: str) -> "Outcome":
        """Of two entries that may contradict or repeat each other, keep the `older`, the `newer` or `both`."""
        from worklore.apply.reopening import keep_both
        from worklore.change import Merge

        viewer = self.viewer()
        if self.agent:
            for id in (older, newer):
                _check_entry(viewer, id)
        if keep == "both":
            return keep_both(viewer.store, older, newer, self.signature)
        if keep not in ("older", "newer"):
            raise UsageError("Keep the older, the newer or both.")
        gone, stays = (newer, older) if keep == "older" else (older, newer)
        return self.apply([Merge(gone, into=stays)])[0]

    def entries(
        self, project: str | None = None, kind: str | None = None, tags: Sequence[str] = (), past: bool = False
    ) -> "Loaded":
        """The entries of one project, or all entries, with the problems found in their files."""
        from worklore.notes import files, log

        viewer = self.viewer()
        wanted = {tag.casefold() for tag in _tags(tags)}
        project = _or_here(viewer, project)
        entries, problems = files.load(viewer.store, viewer.projects(project))
        if past:
            present = {id for entry in entries for id in (entry.id, entry.meta.get("was"))}
            entries += [entry for entry in log.departed(viewer.store) if entry.id not in present]
        return files.Loaded(
            [
                entry
                for entry in entries
                if (past or entry.state == "current")
                and project in (None, entry.project)
                and kind in (None, entry.kind)
                and wanted <= {tag.casefold() for tag in entry.tags}
            ],
            problems,
        )

    def history(self, id: str | None = None) -> list["Record"]:
        """The logged steps of one entry and those that it replaced, or of all entries. Oldest first."""
        from worklore.notes import files, log
        from worklore.tasks.register import Register

        store = self.viewer().store
        register = Register.of(store)
        if tasks := register.labelled(id or ""):
            return [record for task in tasks for record in log.story(store, task.id)]
        if id:
            records = log.story(store, id)
        else:
            records = list(log.read(store, "<!-- wl change="))[::-1]
        if id and not records and not files.find(store, id):
            raise WorkloreError(f"There is no entry {id!r}, now or in the log. `worklore list --all` shows the ids.")
        return records

    def propose(
        self,
        fields: Mapping[str, str],
        task: str | None = None,
        project: str | None = None,
        evidence: str | None = None,
        promote: str | None = None,
        confidence: str | None = None,
    ) -> "Outcome":
        """Propose a new task, a change to `task`, or that the action `promote` becomes a task."""
        from worklore.apply.proposals import propose_one

        viewer = self.viewer()
        change = replace(
            self._task_change(viewer, fields, task, project, promote), quote=evidence, confidence=confidence
        )
        return propose_one(viewer.store, change, asked=self.agent is None or self._via == "web")

    def decide_task(
        self,
        fields: Mapping[str, str],
        task: str | None = None,
        project: str | None = None,
        *,
        by: str | None = None,
        despite_twins: bool = False,
    ) -> "Outcome":
        """Add a task or change `task` in one step, as a person who may approve. The outcome's id is its label."""
        from worklore.apply import own_tasks

        if self.agent is not None and not self.may_approve:
            raise WorkloreError("Only a person changes the register. Propose it instead.")
        viewer = self.viewer()
        change = self._task_change(viewer, fields, task, project, None)
        return own_tasks.decide(viewer.store, change, by or self.signature, despite_twins=despite_twins)

    def _task_change(
        self, viewer: Viewer, fields: Mapping[str, str], task: str | None, project: str | None, promote: str | None
    ) -> "ChangeTask":
        from worklore.change import ChangeTask

        home = fields.get("project") or (project if task or promote else _or_here(viewer, project))
        meta = {**fields, **({"project": viewer.check(home)} if home else {})}
        if self.agent:  # labels are resolved among the tasks that it sees
            register = viewer.register()
            if fields.get("project") == "" or not (home or task or promote):
                viewer.check_writes_to(None)
            task = task and register.find(task).id
            if meta.get("depends"):
                with about("depends"):
                    meta["depends"] = register.ids_of(meta["depends"])
            _check_entry(viewer, promote)
        return ChangeTask(task, meta, by=self.writer, source=self._via, promotes=promote)

    def tasks(
        self,
        project: str | None = None,
        status: str | None = None,
        owner: str | None = None,
        ready: bool = False,
        past: bool = False,
        words: str = "",
    ) -> "tuple[list[Task], list[Problem]]":
        """Tasks, most urgent first, and the problems of the register. `owner` may be a part of a name."""
        from worklore.tasks.owners import holding, owned_by
        from worklore.tasks.register import Register

        viewer = self.viewer()
        register = Register.of(viewer.store)
        home = _or_here(viewer, project and viewer.check(project))
        found = [task for task in register.tasks.values() if viewer.sees(task.project) and home in (None, task.project)]
        with about("owner"):
            if owner:
                found = owned_by(owner, found)
        found = [
            task
            for task in (holding(words, found) if words else found)
            if (task.get("status") == status if status else past or task.is_open)
            if not ready or register.is_ready(task)
        ]
        return sorted(found, key=lambda task: (not task.is_open, task.urgency)), register.problems

    def similar_tasks(self, title: str, limit: int = 5) -> "list[Similar]":
        """The registered tasks that are closest to a title. Nothing is written."""
        from worklore.tasks.similar import Finder

        return Finder(self.viewer().store, self.tasks("", past=True)[0]).like({"title": title}, limit)

    def search(
        self,
        query: str = "",
        project: str | None = None,
        source: str | None = None,
        limit: int = 5,
        *,
        kind: str | None = None,
        tags: Sequence[str] = (),
        past: bool = False,
        rerank: bool = False,
        since: str | None = None,
        until: str | None = None,
        by: str | None = None,
    ) -> "Results":
        """A list of hits; `str(hit)` is what an agent sees. A project's results include what is global."""
        from worklore.recall.search import Filters, search

        viewer = self.viewer()
        filters = Filters(kind, _tags(tags), past, since, until, by)
        return search(viewer, query, _or_here(viewer, project), source, limit, filters, rerank)

    def talks(
        self,
        project: str | None = None,
        since: str | None = None,
        until: str | None = None,
        limit: int = 30,
        *,
        offset: int = 0,
        host: str | None = None,
    ) -> "Listing":
        """The stored conversations, newest first."""
        from worklore.recall.talks import listing

        viewer = self.viewer()
        return listing(viewer, _or_here(viewer, project), since, until, slice(offset, offset + limit), host)

    def show(self, ref: str, project: str | None = None, depth: int = 1) -> "Shown":
        from worklore.recall.show import show

        viewer = self.viewer()
        return show(viewer, ref.strip().removeprefix("[").removesuffix("]"), _or_here(viewer, project), depth)

    def work(
        self, action: str, id: str | None, text: str | None, project: str | None = None, **more: str | None
    ) -> "Outcome":
        """Start, note or finish a piece of work."""
        from worklore.apply.work import work

        viewer = self.viewer()
        home = viewer.check(project) if project else _or_here(viewer, project)
        if action == "start":
            viewer.check_writes_to(home)
        if self.agent and id and action != "start" and all(item.get("id") != id for item in self.open_work("")):
            raise WorkloreError(f"There is no open work {id!r}. Listing work shows the ids.")
        return work(viewer.store, action, id, {"text": text, **more}, home, self.writer)

    def open_work(self, project: str | None = None) -> list[JsonObject]:
        viewer = self.viewer()
        return viewer.work(viewer.projects(_or_here(viewer, project)))

    def map(self, project: str | None = None, budget: int = 1000) -> str:
        """A project's most central files and symbols, within a budget of tokens."""
        from worklore.code.harvest import code_map

        viewer = self.viewer()
        return "\n".join(code_map(viewer.store, viewer.code(project), 4 * budget)) or "No file here defines anything."

    def brief(self, project: str | None = None, budget: int | None = None, *, reader: str | None = None) -> str:
        """What an agent is told at its start. With `reader`, without the entries that are for other agents."""
        from worklore.recall.brief import brief

        viewer = self.viewer()._replace(reading_as=reader)
        return brief(viewer, _or_here(viewer, project), budget).text

    def resume(self, conversation: str | None = None, project: str | None = None) -> "Handover":
        """What it takes to go on with a conversation's work: by default the one that was last left unfinished."""
        from worklore.agent import handover

        viewer = self.viewer()
        return handover.find(viewer, _or_here(viewer, project), conversation)

    def why(self, path: str, project: str | None = None, limit: int = 10) -> "Why":
        """The entries and conversations behind a file."""
        from worklore.recall.why import why

        return why(self.viewer(), path, project or None, limit)

    def suggestions(self, project: str | None = None) -> "list[Suggestion]":
        """What the person said that is probably a standing rule, newest first."""
        from worklore.capture import suggestions

        viewer = self.viewer()
        projects = viewer.projects(_or_here(viewer, project)) if viewer.hears_talks else []
        return suggestions.waiting(viewer.store, projects)

    def settle_suggestions(self, keep: Sequence[str] = (), drop: Sequence[str] = ()) -> "list[Outcome]":
        """Keep some suggestions as entries, and drop others, which are not suggested again."""
        from worklore.capture import suggestions

        viewer = self.viewer()
        projects = viewer.projects(None) if viewer.hears_talks else []
        return suggestions.settle(viewer.store, projects, keep, drop, self.writer)

    def reminder(self, prompt: str, project: str | None = None, *, reader: str | None = None) -> "Reminder":
        """What an agent that has had its brief, and nothing else, would be told at a prompt."""
        from worklore.agent.reminder import Listener, remind
        from worklore.recall.brief import brief

        viewer = self.viewer()._replace(reading_as=reader)
        project = _or_here(viewer, project)
        told = brief(viewer, project, portfolio=False).keys
        return remind(viewer, prompt, Listener(project, told=told), in_a_hook=False)


def open_store(root: Path) -> Store:
    """With a rename or a purge finished, if one was cut short. If it cannot be yet, `doctor` says why."""
    store = Store(root)
    if store.owes_work:
        from worklore.apply.finishing import finish

        with debug.passed_over(WorkloreError, OSError):
            finish(store)
    return store


def _or_here(viewer: Viewer, project: str | None) -> str | None:
    """None means the current folder's project, if there is one; an empty name means all."""
    if project is None and viewer.here:
        return viewer.here.project
    return project or None


def _placed(viewer: Viewer, change: "Change") -> "Change":
    """In the current folder's project, if it is new and names none. Refuses what the viewer may not write to."""
    from worklore.change import Add, Edit, SetStatus, target_of

    target = target_of(change)
    if viewer.agent:
        _check_entry(viewer, target)
    if not isinstance(change, Add | Edit | SetStatus):
        return change
    if isinstance(change, Add) and change.project is None and not target and viewer.here:
        return replace(change, project=viewer.here.project)
    if change.project is not None or not target:
        viewer.check_writes_to(change.project)
    return change


def _check_entry(viewer: Viewer, id: str | None) -> None:
    from worklore.notes import files

    if id and (entry := files.find(viewer.store, id)) and not viewer.sees(entry.project):
        if viewer.guest and entry.project:
            raise WorkloreError(f"There is no entry {id!r}. List or search the entries for its current id.")
        viewer.check_writes_to(entry.project)


def _tags(tags: Sequence[str]) -> list[str]:
    return split_tags(tags if isinstance(tags, str) else ",".join(tags))
