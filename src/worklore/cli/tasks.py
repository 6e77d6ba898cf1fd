"""Commands for the task register."""

from collections.abc import Sequence
from datetime import date
from pathlib import Path

import click

from worklore.cli.common import UndoMode, by_option, command, emit, person, project_option, report, workspace
from worklore.cli.exchange import imported_json
from worklore.common import clock
from worklore.common.change import Outcome
from worklore.common.json_output import as_json
from worklore.exchange.tasks import Preview
from worklore.language.days import Order
from worklore.tasks.task import STATUSES, Task

set_option = click.option(
    "--set", "settings", multiple=True, metavar="FIELD=VALUE", help="title, status, owner, priority, due, depends, …"
)


def fields_of(settings: Sequence[str]) -> dict[str, str]:
    for setting in (setting for setting in settings if "=" not in setting):
        raise click.UsageError(f"Give FIELD=VALUE, not {setting!r}.")
    return {name.strip(): value for name, _, value in (setting.partition("=") for setting in settings)}


@command('task propose "Renew the domain" --set owner=ana --set due=2026-04-01', act=UndoMode.ALWAYS)
@click.argument("title", required=False)
@click.option("--task", metavar="LABEL", help="Change this task instead.")
@set_option
@project_option
@click.option("--evidence", metavar="TEXT", help="Why, or who said so.")
@click.option("--promote", metavar="ID", help="Make a task of this action, which it then replaces.")
def propose(
    title: str | None,
    task: str | None,
    settings: tuple[str, ...],
    project: str | None,
    evidence: str | None,
    promote: str | None,
) -> None:
    """Propose a new task, or a change to one. It waits in the inbox."""
    fields = fields_of(settings)
    if title is not None:
        fields["title"] = title
    if task and not (fields or project):
        raise click.UsageError("Say what to change, with --set FIELD=VALUE.")
    report(workspace().tasks.propose(fields, task, project, evidence, promote))


@command('task add "Renew the domain" --owner ana --due "next tuesday"', act=UndoMode.ALWAYS)
@click.argument("title")
@click.option("--owner", metavar="NAME", help="A part of a name that the register has is enough.")
@click.option("--due", metavar="DAY", help="Such as 2026-04-01, 3 April, friday or next tuesday.")
@click.option("--priority", metavar="PRIORITY", help="P0 to P4, or critical, high, medium or low.")
@set_option
@project_option
@click.option("--anyway", is_flag=True, help="Add it even if it may repeat another.")
@by_option
def add(
    title: str, settings: tuple[str, ...], project: str | None, anyway: bool, by: str | None, **options: str | None
) -> None:
    """Add a task of your own. One that may repeat another waits in the inbox."""
    given = {field: value for field, value in options.items() if value}
    fields = {**given, **fields_of(settings), "title": title}
    _decided(workspace().tasks.decide(fields, None, project, by=person(by), despite_twins=anyway))


@command('task set T-038 owner=ben due="next tuesday"', name="set", act=UndoMode.ALWAYS)
@click.argument("label")
@click.argument("settings", metavar="FIELD=VALUE...", nargs=-1, required=True)
@by_option
def set_fields(label: str, settings: tuple[str, ...], by: str | None) -> None:
    """Change a task. An empty value clears a field."""
    _decided(workspace().tasks.decide(fields_of(settings), label, by=person(by)))


@command("task done T-038", act=UndoMode.ALWAYS)
@click.argument("label")
@by_option
def done(label: str, by: str | None) -> None:
    """Mark a task as done."""
    _decided(workspace().tasks.decide({"status": "done"}, label, by=person(by)))


def _decided(outcome: Outcome) -> None:
    if outcome.status == "pending":
        step = f"`worklore approve {outcome.id}` adds it all the same; with `--as merge` it joins the other."
        emit({**as_json(outcome), "label": None}, [outcome, step])
        return
    task = workspace().register.find(outcome.id)
    said = f"{outcome.status.capitalize()}: {_in_its_project(task)}."
    if task.is_open and task.due and clock.parse(task.due):
        said += f" That is a {date.fromisoformat(task.due):%A}."
    emit({**as_json(outcome), "label": task.label, "task": as_json(task)}, [" ".join((said, *outcome.notes))])


def _in_its_project(task: Task) -> str:
    if not task.project:
        return str(task)
    return f"{task} in {task.project}"


@command("task list --ready --owner ana", name="list")
@project_option
@click.option("--status", type=click.Choice(list(STATUSES)))
@click.option("--owner", metavar="NAME", help="A part of the name is enough.")
@click.option("--ready", is_flag=True, help="Only those to do that wait for no other.")
@click.option("--all", "past", is_flag=True, help="Also done, cancelled and duplicate ones.")
@click.option("--limit", type=click.IntRange(1), default=50, show_default=True)
@click.option("--offset", type=click.IntRange(0), default=0, metavar="N", help="Skip the first N.")
def list_tasks(
    project: str | None, status: str | None, owner: str | None, ready: bool, past: bool, limit: int, offset: int
) -> None:
    """List the open tasks, most urgent first."""
    tasks, problems = workspace().tasks.matching(project, status, owner, ready, past)
    shown = tasks[offset : offset + limit]
    lines = list(map(_in_its_project, shown))
    end = offset + limit
    if end < len(tasks):
        lines.append(f"{offset + 1} to {end} of {len(tasks):,}; --offset {end} shows more.")
    nothing = 'No tasks. Add one with `worklore task add "TITLE"`.'
    emit({"tasks": [as_json(task) for task in shown], "total": len(tasks)}, lines or [nothing], problems[:20])


@command("task show T-038")
@click.argument("label")
def show(label: str) -> None:
    """Show a task with what it waits for, its twins and its history."""
    shown = workspace().tasks.show(label)
    emit({"type": shown.type, "text": shown.text, **shown.details}, [shown])


@command("task import tasks.csv --by ana", name="import", act=UndoMode.ALWAYS)
@click.argument("path", metavar="FILE", type=click.Path(path_type=Path))
@click.option("--by", metavar="NAME", help="Who approves the rows. Needed without a terminal.")
@click.option("--project", "-p", metavar="NAME", help="Default: the project of the current folder.")
@click.option("--dry-run", is_flag=True, help="Show how each column is read, and write nothing.")
@click.option("--map", "mapped", multiple=True, metavar="COLUMN=FIELD", help="Read a column so; `skip` leaves it out.")
@click.option("--dates", type=click.Choice([each.value for each in Order]), help="How to read 01/02/2026.")
def import_list(
    path: Path, by: str | None, project: str | None, dry_run: bool, mapped: tuple[str, ...], dates: str | None
) -> None:
    """Take in a tracker's export, CSV, Markdown tables or checkbox lists.

    It knows Jira, Linear, Asana, Trello, Todoist, GitHub and Notion. Naming the workspace's own TASKS.md adopts it.
    """
    approver = (by or workspace().signature) if dry_run else person(by)
    order = Order(dates) if dates else None
    done = workspace().exchange.import_tasks(path, approver, project, mapped=mapped, dates=order, dry_run=dry_run)
    if not isinstance(done, Preview):
        emit(imported_json(done), [done])
        return
    read = {
        "dry_run": True,
        "tracker": done.listed.tracker,
        "columns": [as_json(column) for column in done.listed.columns],
        "tasks": [row.fields for row in done.listed.rows],
    }
    emit(imported_json(done.done) | read, [done])


@command("task export tasks.csv")
@click.argument("path", metavar="[FILE]", required=False, type=click.Path(dir_okay=False, path_type=Path))
@click.option("--project", "-p", metavar="NAME", help="Default: all projects.")
def export(path: Path | None, project: str | None) -> None:
    """Write every task as CSV, by default to stdout."""
    tasks, text = workspace().exchange.export_tasks(project, path)
    said = f"Wrote {len(tasks):,} to {path}." if path else text.rstrip()
    emit({"tasks": [as_json(task) for task in tasks], "total": len(tasks)}, [said])


@command("audit", name="audit")
def run_audit() -> None:
    """List the changes to the register that no approval explains."""
    report(workspace().tasks.audit())


task = click.Group(
    "task",
    [add, set_fields, done, propose, list_tasks, show, import_list, export],
    help="Add, propose and read tasks.",
    epilog="Example: worklore task list",
)
