"""Commands that connect agents, and those that agents' hosts run."""

import json
import os
import sys
from pathlib import Path

import click

from worklore import hosts, limits, settings
from worklore.cli.common import Act, command, emit, here, on_terminal, opened, printable, root, wants_json
from worklore.errors import WorkloreError
from worklore.hosts import connection, twice
from worklore.hosts.launch import Launch
from worklore.index import lending
from worklore.services import team

ANY_CLIENT = "mcp"
dry_run_option = click.option("--dry-run", is_flag=True, help="Show the changes without making them.")


def carry_out(
    plan: connection.Plan, dry_run: bool = False, ask: bool = False, verbose: bool = True
) -> dict[str, object]:
    """Show a plan, then follow it. With `verbose` off, only say that it was done."""
    host = hosts.installer(plan.host)
    team.tokens()  # if they are damaged, stop before anything is changed
    if verbose:
        lines = [*map(str, plan.changes)] or [f"{host.title}: nothing to change."]
        click.echo(printable("\n".join(lines)), err=wants_json())
    done = not dry_run
    if done and ask and plan.changes:
        question = "Make these changes?" if verbose else f"Connect {host.title}?"
        done = click.confirm(question, default=True)
    if done:
        connection.carry_out(plan)
        team.keep_only({record.workspace for record in connection.records().values()})
    if done and plan.changes:
        undo = f"Connected {host.title}. {host.after_connecting} `worklore disconnect {host.name}` undoes this."
        click.echo(undo if plan.record else f"Disconnected {host.title}.", err=wants_json())
    return {"host": host.name, "done": done, "files": [str(change.file) for change in plan.changes]}


@command("connect claude", act=Act.OUTSIDE)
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
    target = team.endpoint(url) if url else opened().root
    pasted = _settings_to_paste(name, target)
    if name == ANY_CLIENT:
        remark = (
            "Paste this into your client's MCP settings. Started in a project's folder, the server uses that project."
        )
        emit({"host": name, "settings": pasted}, [json.dumps(pasted, indent=2)], [remark])
        return
    done = carry_out(connection.plan_connect(hosts.installer(name), target), dry_run, ask=on_terminal() and not yes)
    remarks = []
    if isinstance(target, str) and done["done"]:
        token = os.environ.get(team.TOKEN) or (click.prompt("Token", hide_input=True) if on_terminal() else None)
        remarks = team.join(target, token) or _make_a_mirror(target)
    if name == "cursor":
        done["settings"] = pasted  # programs written for 0.1.0 read this
    emit(done, [], remarks)


def _make_a_mirror(url: str) -> list[str]:
    from worklore.team import mirror

    try:
        mirror.refresh(url)
    except WorkloreError as error:
        return [f"Warning: {error} Until then agents get only the brief and the tools."]
    return [
        "In a folder of one of the server's projects, conversations are now kept on this machine, and the entries "
        "and plans taken from them go to the server."
    ]


def _settings_to_paste(name: str, target: Path | str) -> dict[str, object]:
    if isinstance(target, str):
        return {"mcpServers": {"worklore": {"url": target, "headers": {"Authorization": "Bearer TOKEN"}}}}
    return {"mcpServers": {"worklore": Launch.of(name, target).server()}}


@command("disconnect claude", act=Act.OUTSIDE)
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
    from worklore.mcp import greeting

    is_superfluous = bool(host and twice.is_superfluous(host))
    if is_superfluous:
        greeted = greeting.Greeted([], limits.lines(sys.stdin.buffer, limits.MCP_MESSAGE))
    else:
        greeted = greeting.greet(sys.stdin.buffer, sys.stdout.buffer)
    from worklore.mcp import server
    from worklore.mcp.bridge import Bridge

    folder = _served_folder(host)
    if is_superfluous:
        server.serve(None, greeted)
    elif url := os.environ.get(settings.URL):
        bridge = Bridge(url, folder, agent or host or "agent")
        server.serve(lambda context, tool, arguments: bridge.call(tool, arguments), greeted)
    else:
        with lending.lent(settings.folder_for("data", root()), settings.folder_for("cache", root())):
            server.serve(server.local(root(), folder, agent or (None if host == ANY_CLIENT else host)), greeted)


def _served_folder(host: str | None) -> Path | None:
    if host is None or host not in hosts.NAMES:
        return here()
    traits = hosts.traits(host)
    if traits.whole_workspace:
        return None
    given = os.environ.get(traits.folder_variable, "")
    if given and not Path(given).is_dir():
        given = given.partition(",")[0]  # the first of a window's folders
    return Path(given) if given else here()


@command("hook claude < payload.json")
@click.argument("name", metavar="HOST")
def hook(name: str) -> None:
    """Answer one event of an agent's host, given on stdin."""
    from worklore.hook import main

    main(name, str(root()))
