"""Commands that connect agents, and those that agents' hosts run."""

import json
import os
import sys
from contextlib import nullcontext
from pathlib import Path

import click

from worklore import hosts
from worklore.cli.common import (
    UndoMode,
    command,
    dry_run_option,
    emit,
    here,
    on_terminal,
    printable,
    root,
    wants_json,
)
from worklore.common import limits, settings
from worklore.common.errors import WorkloreError
from worklore.hook import main as answer_event
from worklore.hook.server import answering_hooks
from worklore.hosts import connection, plugin_mode
from worklore.hosts.connection import ConnectionPlan
from worklore.hosts.launch import Launch
from worklore.services import team
from worklore.team import mirror
from worklore.workspace import Workspace

ANY_CLIENT = "mcp"


def carry_out(
    plan: ConnectionPlan, dry_run: bool = False, ask: bool = False, verbose: bool = True
) -> dict[str, object]:
    """Show a plan, then follow it. With `verbose` off, only say that it was done."""
    team.tokens()  # if they are damaged, stop before anything is changed
    host = hosts.installer(plan.host)
    if verbose:
        lines = [*map(str, plan.changes)] or [f"{host.title}: nothing to change."]
        click.echo(printable("\n".join(lines)), err=wants_json())
    done = not dry_run
    if done and ask and plan.changes:
        question = "Make these changes?" if verbose else f"Connect {host.title}?"
        done = click.confirm(question, default=True)
    if done:
        connection.apply_plan(plan)
        team.keep_only({record.workspace for record in connection.records().values()})
    if done and plan.changes:
        if plan.record:
            said = f"Connected {host.title}. {host.after_connecting} `worklore disconnect {host.name}` undoes this."
        else:
            said = f"Disconnected {host.title}."
        click.echo(said, err=wants_json())
    for name in plan.shared_with:
        click.echo(
            f"{host.title} shares its settings with {hosts.traits(name).title}, which is connected.", err=wants_json()
        )
    return {"host": host.name, "done": done, "files": [str(change.file) for change in plan.changes]}


@command("connect claude", act=UndoMode.OUTSIDE)
@click.argument("name", metavar="HOST", type=click.Choice([*hosts.NAMES, ANY_CLIENT]))
@dry_run_option
@click.option("--yes", "-y", is_flag=True, help="Do not ask on a terminal.")
@click.option(
    "--url", help="Use a worklore server in place of local files. The token comes from WORKLORE_TOKEN, or is asked for."
)
def connect(name: str, dry_run: bool, yes: bool, url: str | None) -> None:
    """Give an agent the brief, the tools and capture.

    HOST is claude, codex, pi, openclaw, gemini, opencode, cursor, copilot or vscode. For mcp (any other client), it
    prints the settings to paste.
    """
    target = team.endpoint(url) if url else Workspace.open(root()).root
    if name == ANY_CLIENT:
        if isinstance(target, str):
            pasted = {"mcpServers": {"worklore": {"url": target, "headers": {"Authorization": "Bearer TOKEN"}}}}
        else:
            pasted = {"mcpServers": {"worklore": Launch.of(name, target).server()}}
        remark = (
            "Paste this into your client's MCP settings. Started in a project's folder, the server uses that project."
        )
        emit({"host": name, "settings": pasted}, [json.dumps(pasted, indent=2)], [remark])
        return
    done = carry_out(connection.plan_connect(hosts.installer(name), target), dry_run, ask=on_terminal() and not yes)
    emit(done, [], _join(target) if isinstance(target, str) and done["done"] else [])


def _join(url: str) -> list[str]:
    """Keep the token, and make the mirror. Returns remarks."""
    token = os.environ.get(team.TOKEN) or None
    if token is None and on_terminal():
        token = click.prompt("Token", hide_input=True)
    if warnings := team.join(url, token):
        return warnings
    try:
        mirror.refresh(url)
    except WorkloreError as error:
        return [f"Warning: {error} Until then agents get only the brief and the tools."]
    return [
        "In a folder of one of the server's projects, conversations are now kept on this machine, and the entries "
        "and plans taken from them go to the server."
    ]


@command("disconnect claude", act=UndoMode.OUTSIDE)
@click.argument("name", metavar="HOST", type=click.Choice(hosts.NAMES))
@dry_run_option
def disconnect(name: str, dry_run: bool) -> None:
    """Take worklore out of an agent's settings."""
    emit(carry_out(connection.plan_disconnect(hosts.installer(name)), dry_run), [])


@command("mcp --agent reviewer")
@click.option("--agent", envvar="WORKLORE_AGENT", metavar="NAME", help="The name that its writes are recorded under.")
@click.option("--host", metavar="HOST", help="The host that starts it; the name, if the agent has none.")
def mcp(agent: str | None, host: str | None) -> None:
    """Serve the memo tools over stdio, for the project of the current folder."""
    is_superfluous = bool(host and plugin_mode.is_superfluous(host))
    url = os.environ.get(settings.URL)
    own_workspace = settings.workspace_path() if url else root()
    folder = here()
    # Before the greeting, which waits for the client: hooks come whether or not it asks for tools.
    with nullcontext() if is_superfluous else answering_hooks():
        _serve(agent, host, own_workspace, url, folder, is_superfluous=is_superfluous)


def _serve(
    agent: str | None,
    host: str | None,
    own_workspace: Path,
    url: str | None,
    started_in: Path | None,
    *,
    is_superfluous: bool,
) -> None:
    from worklore.mcp import greeting

    if is_superfluous:
        greeted = greeting.Greeted([], limits.lines(sys.stdin.buffer, limits.MCP_MESSAGE))
    else:
        greeted = greeting.greet(sys.stdin.buffer, sys.stdout.buffer)
    from worklore.mcp import bridge, server
    from worklore.workspace.mcp_scope import ServerScope
    from worklore.workspace.team_client import TeamClient

    served = ServerScope(own_workspace, url, host, started_in)

    def tools_in(folder: Path | None) -> server.ToolRunner:
        if url:
            remote = TeamClient(url, folder, agent or host or "agent")
            return lambda context, tool, arguments: bridge.call(remote, tool, arguments)
        return server.local(served.root, folder, agent or (None if host == ANY_CLIENT else host))

    server.serve(None if is_superfluous else server.in_the_clients_folder(served, tools_in), greeted)


@command("hook claude < payload.json")
@click.argument("name", metavar="HOST")
def hook(name: str) -> None:
    """Answer one event of an agent's host, given on stdin."""
    answer_event(name, str(root()))
