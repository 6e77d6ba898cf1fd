"""Commands for the task register."""

from collections.abc import Sequence
from pathlib import Path

import click

from worklore.cli.common import command, emit, person, project_option, report, workspace
from worklore.errors import WorkloreError
from worklore.tasks.task import STATUSES

set_option = click.option(
    "--set", "settings", multiple=True, metavar="FIELD=VALUE", help="title, status, owner, priority, due, depends, …"
)


def fields_of(settings: Sequence[str]) -> dict[str, str]:
    for setting in (setting for setting in settings if "=" not in setting):
        raise click.UsageError(f"--set takes FIELD=VALUE, not {setting!r}.")
    return {name.strip(): value for name, _, value in (setting.partition("=") for setting in settings)}


@command('task propose "Renew the domain" --set owner=ana --set due=2026-04-01')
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
    fields = fields_of(settings) | ({"title": title} if title is not None else {})
    if task and not (fields or project):
        raise click.UsageError("Say what to change, with --set FIELD=VALUE.")
    report(workspace().propose(fields, task, project, evidence, promote))


@command("task list --ready --owner ana", name="list")
@project_option
@click.option("--status", type=click.Choice(list(STATUSES)))
@click.option("--owner", metavar="NAME")
@click.option("--ready", is_flag=True, help="Only those to do that wait for no other.")
@click.option("--all", "past", is_flag=True, help="Also done, cancelled and duplicate ones.")
@click.option("--limit", type=click.IntRange(1), default=50, show_default=True)
@click.option("--offset", type=click.IntRange(0), default=0, metavar="N", help="Skip the first N.")
def list_tasks(
    project: str | None, status: str | None, owner: str | None, ready: bool, past: bool, limit: int, offset: int
) -> None:
    """List the open tasks, most urgent first."""
    tasks, problems = workspace().tasks(project, status, owner, ready, past)
    shown = tasks[offset : offset + limit]
    lines = [f"{task}{f' in {task.project}' if task.project else ''}" for task in shown]
    lines += [f"{offset + 1} to {offset + limit} of {len(tasks):,}; --offset {offset + limit} shows more."] * (
        offset + limit < len(tasks)
    )
    nothing = 'No tasks. Propose one with `worklore task propose "TITLE"`.'
    emit({"tasks": [task.as_json() for task in shown], "total": len(tasks)}, lines or [nothing], problems[:20])


@command("task show T-038")
@click.argument("label")
def show(label: str) -> None:
    """Show a task with what it waits for, its twins and its history."""
    from worklore.recall.show_task import show_task

    if not (shown := show_task(workspace().viewer(), label)):
        raise WorkloreError(f"There is no task {label!r}. `worklore task list --all` shows the labels.")
    report(shown)


@command("task import tasks.csv --by ana", name="import")
@click.argument("path", metavar="FILE", type=click.Path(path_type=Path))
@click.option("--by", metavar="NAME", help="Who approves the rows. Needed without a terminal.")
@click.option("--project", "-p", metavar="NAME", help="For rows that name none.")
def import_list(path: Path, by: str | None, project: str | None) -> None:
    """Take in Markdown tables, checkbox lists or CSV. Naming the workspace's own TASKS.md adopts it."""
    from worklore.exchange.tasks import import_tasks

    viewer = workspace().viewer()
    report(import_tasks(viewer.store, path, person(by), project and viewer.check(project)))


@command("task export tasks.csv")
@click.argument("path", metavar="[FILE]", required=False, type=click.Path(dir_okay=False, path_type=Path))
@click.option("--project", "-p", metavar="NAME", help="Default: all projects.")
def export(path: Path | None, project: str | None) -> None:
    """Write every task as CSV, by default to stdout."""
    from worklore.exchange.tasks import as_csv

    tasks = sorted(workspace().tasks(project or "", past=True)[0], key=lambda task: task.line)
    text = as_csv(tasks)
    if path:
        if (
            path.exists()
            and path.stat().st_size
            and not path.read_bytes().startswith(text.partition("\r")[0].encode("utf-8-sig"))
        ):
            raise WorkloreError(f"{path} exists, and is no earlier export. Name another file.")
        path.write_bytes(text.encode("utf-8-sig"))
    emit(
        {"tasks": [task.as_json() for task in tasks], "total": len(tasks)},
        [f"Wrote {len(tasks):,} to {path}." if path else text.rstrip()],
    )


@command("audit")
def audit() -> None:
    """List the changes to the register that no approval explains."""
    from worklore.recall.audit import audit

    report(audit(workspace().viewer().store))


task = click.Group(
    "task",
    [propose, list_tasks, show, import_list, export],
    help="Propose and read tasks.",
    epilog="Example: worklore task list",
)
