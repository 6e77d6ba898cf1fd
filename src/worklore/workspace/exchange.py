"""Bringing memory, meetings and tasks in from files, and writing them out."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from worklore import access
from worklore.capture import host_notes, meetings
from worklore.capture.report import Report
from worklore.common.errors import Problem, WorkloreError
from worklore.exchange import entry_files, obsidian, rules, task_lists, tasks, trackers
from worklore.language import days
from worklore.store.document import lines_of
from worklore.tasks.task import Task
from worklore.workspace.caller import OwnersComponent
from worklore.workspace.entries import Entries
from worklore.workspace.tasks import Tasks

_IMPORTERS = {
    "pi-memoir": entry_files.import_memoir,
    "jsonl": entry_files.import_jsonl,
}


class Exported(NamedTuple):
    entries: int
    private: list[str]  # the private projects among them
    problems: list[Problem]
    vault: obsidian.WrittenVault | None = None


class ImportExport(OwnersComponent):
    def import_memory(self, format: str, path: Path, project: str | None = None) -> entry_files.Imported:
        """The rows of `jsonl` name their own projects."""
        home = self._caller.project_meant(project) if project or format != "jsonl" else None
        if format == "claude-memory":
            return self._import_claudes(path, home)
        return _IMPORTERS[format](self._store, path, home, self._caller.writer)

    def _import_claudes(self, path: Path, project: str | None) -> entry_files.Imported:
        done = host_notes.import_folder(self._store, path, project, self._caller.writer)
        by_status = done.counts
        counts = {
            "saved": by_status["saved"] + by_status["replaced"] + by_status["queued"],
            "already known": done.known + by_status["duplicate"],
            "in place of an earlier version": by_status["replaced"],
            "closed": by_status["closed"],
        }
        return entry_files.Imported(Counter(counts), done.problems)

    def import_meeting(self, path: Path, project: str | None = None, date: str | None = None) -> Report:
        home = self._caller.project_meant(project)
        today = self._store.today()
        day = date and (days.written(date) or days.latest_in(date, today) or days.typed(date, today))
        return meetings.import_path(self._store, path, home, day, lines_of)

    def import_tasks(
        self,
        path: Path,
        approver: str,
        project: str | None = None,
        *,
        mapped: Sequence[str] = (),
        dates: days.Order | None = None,
        dry_run: bool = False,
    ) -> entry_files.Imported | tasks.Preview:
        """Each of `mapped` is COLUMN=FIELD."""
        home = self._caller.project_meant(project)
        options = task_lists.ImportOptions(trackers.parse_map(mapped), dates)
        return tasks.import_tasks(self._store, path, approver, home, options, dry_run=dry_run)

    def export_entries(self, format: str, path: Path, project: str | None = None, *, past: bool = False) -> Exported:
        entries, problems = Entries(self._caller).matching(project or "", past=past)
        private = sorted({entry.project or "" for entry in entries if not access.is_shared(self._store, entry.project)})
        if format == "jsonl":
            entry_files.export_jsonl(entries, private, path)
            return Exported(len(entries), private, problems)
        viewer = self._caller.viewer()
        places = {name: viewer.place(name) for name in viewer.projects(project)}
        return Exported(len(entries), private, problems, obsidian.export_obsidian(self._store, entries, places, path))

    def export_rules(self, project: str | None = None, path: Path | None = None) -> rules.ExportedRules:
        home = self._caller.project_meant(project)
        if not home:
            raise WorkloreError("Name a project with --project, or run this in a project's folder.")
        return rules.export_rules(self._caller.viewer(), home, path)

    def export_tasks(self, project: str | None = None, path: Path | None = None) -> tuple[list[Task], str]:
        """The tasks, and their CSV. It replaces no file but an earlier export."""
        found = sorted(Tasks(self._caller).matching(project or "", past=True)[0], key=lambda task: task.line)
        text = tasks.as_csv(found)
        if path:
            header = text.partition("\r")[0].encode("utf-8-sig")
            if path.exists() and path.stat().st_size and not path.read_bytes().startswith(header):
                raise WorkloreError(f"{path} exists, and is no earlier export. Name another file.")
            path.write_bytes(text.encode("utf-8-sig"))
        return found, text
