"""Commands that connect agents, and those that agents' hosts run."""

import json
import os
from pathlib import Path

import click

from worklore import hosts
from worklore.cli.common import command, emit, here, on_terminal, project_option, report, root, wants_json, workspace
from worklore.errors import WorkloreError
from worklore.hosts import connection
from worklore.store import Store

host_argument = click.argument("name", metavar="HOST", type=click.Choice(hosts.NAMES))
dry_run_option = click.option("--dry-run", is_flag=True, help="Show the changes without making them.")


def carry_out(plan: connection.Plan, dry_run: bool = False, ask: bool = False) -> dict[str, object]:
    """Show a plan, then follow it."""
    host = hosts.host(plan.host)
    lines = [*map(str, plan.changes)] or [f"{host.title}: nothing to change."]
    click.echo("\n".join(lines), err=wants_json())
    done = not dry_run and not (ask and plan.changes and not click.confirm("Make these changes?", default=True))
    if done:
        connection.carry_out(plan)
    if done and plan.changes:
        undo = f"Connected {host.title}; restart it. `worklore disconnect {host.name}` undoes this."
        click.echo(undo if plan.record else f"Disconnected {host.title}.", err=wants_json())
    return {"host": host.name, "done": done, "files": [str(change.file) for change in plan.changes]}


@command("connect claude")
@host_argument
@dry_run_option
@click.option("--yes", "-y", is_flag=True, help="Do not ask on a terminal.")
def connect(name: str, dry_run: bool, yes: bool) -> None:
    """Give an agent the brief, the tools and capture."""
    plan = connection.plan_connect(hosts.host(name), Store(root()).root)
    emit(carry_out(plan, dry_run, ask=on_terminal() and not yes), [])


@command("disconnect claude")
@host_argument
@dry_run_option
def disconnect(name: str, dry_run: bool) -> None:
    """Take worklore out of an agent's settings."""
    emit(carry_out(connection.plan_disconnect(hosts.host(name)), dry_run), [])


@command("capture talk.jsonl --project shop")
@click.argument("paths", metavar="[FILE]...", nargs=-1, type=click.Path(path_type=Path))
@project_option
def capture(paths: tuple[Path, ...], project: str | None) -> None:
    """Store conversations, and keep what matters in them."""
    from worklore.workspace import jobs

    done = jobs.capture(workspace().viewer(), paths, project)
    report(done)
    if done.errors:
        raise WorkloreError(" ".join(dict.fromkeys(done.errors)))


@command("mcp --agent reviewer")
@click.option("--agent", envvar="WORKLORE_AGENT", metavar="NAME", help="The name that its writes are recorded under.")
@click.option("--host", metavar="HOST", help="The host that starts it; the name, if the agent has none.")
def mcp(agent: str | None, host: str | None) -> None:
    """Serve the memo tools over stdio, for the project of the current folder."""
    from worklore.mcp import serve

    folder = os.environ.get("CLAUDE_PROJECT_DIR") if host == "claude" else None
    serve(root(), Path(folder) if folder else here(), agent or host)


@command("hook claude < payload.json")
@click.argument("name", metavar="HOST")
def hook(name: str) -> None:
    """Answer one event of an agent's host, given on stdin."""
    from worklore.hook import main

    main(name, str(root()))


@command("worker JOB", hidden=True)
@click.argument("job")
def worker(job: str) -> None:
    """Capture one transcript for a hook."""
    from worklore import health, settings
    from worklore.capture.worker import work

    given = json.loads(job)
    try:
        report(work(Store(root()), **{**given, "path": Path(given["path"])}))
    except Exception as error:  # nobody reads a worker's output, so this is how the failure comes to light
        health.record(settings.folder_for("data", root()), "capture", str(error) or repr(error))
        raise
