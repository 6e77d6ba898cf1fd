"""Commands for the page, and for who may use it."""

from collections.abc import Iterator
from contextlib import suppress

import click

from worklore.access.accounts import ROLES, Account, new_token
from worklore.cli.common import UndoMode, command, emit, root, workspace
from worklore.services.team import LOOPBACK
from worklore.workspace import Workspace


@command("serve --port 8737")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8737, show_default=True, metavar="N", help="0 takes any free one."
)
@click.option("--host", default="127.0.0.1", show_default=True, metavar="ADDRESS", help="Where to listen.")
@click.option("--url", help="The address under which others reach it, such as that of a reverse proxy.")
def serve(port: int, host: str, url: str | None) -> None:
    """Serve the page and the MCP tools. The first line is an address that signs you in."""
    from worklore.web import app

    served = Workspace.open(root())  # if there is none, say so before listening
    token = new_token()
    listener, origins = app.listen(host, port, url)
    remarks = ["That address signs you in as the owner until you stop the server with Ctrl-C. Keep it to yourself."]
    if host not in LOOPBACK:
        remarks.append(
            f"Warning: {host} is open beyond this machine, without encryption. Use a reverse proxy with TLS, and --url."
        )
    emit({"url": f"{origins[0]}/?token={token}"}, [f"{origins[0]}/?token={token}"], remarks)
    with suppress(KeyboardInterrupt):
        app.serve(served.root, listener, origins, token)


@command("token add ben --role contributor", act=UndoMode.OUTSIDE)
@click.argument("name")
@click.option(
    "--role", type=click.Choice(ROLES[:3]), required=True, help="A contributor also writes notes and proposes."
)
@click.option("--project", "-p", "projects", multiple=True, metavar="NAME", help="Only this project. May be repeated.")
@click.option("--expires", metavar="DATE", help="The last day on which it works, or a span such as 30d.")
def add(name: str, role: str, projects: tuple[str, ...], expires: str | None) -> None:
    """Make a token for a person or an agent. It is shown only now."""
    token, account = workspace().tokens.add(name, role, projects, expires or "")
    made = {"name": name, "role": role, "token": token, "projects": list(projects), "expires": account.expires}
    emit(made, [token], [f"Give this to {name}. It cannot be shown again.", *_limits(account)])


def _limits(account: Account) -> Iterator[str]:
    if account.projects:
        yield f"Only for {', '.join(account.projects)}."
    if account.has_expired(workspace().today()):
        yield f"It expired after {account.expires}."
    elif account.expires:
        yield f"It works until {account.expires}."


@command("token list", name="list")
def list_tokens() -> None:
    """List who has a token."""
    found = workspace().tokens.listed()
    lines = ["  ".join([each.name, each.role, f"since {each.created}", *_limits(each)]) for each in found]
    emit(
        {"tokens": [account._asdict() for account in found]},
        lines or ["Nobody has a token. See `worklore token add --help`."],
    )


@command("token revoke ben", act=UndoMode.OUTSIDE)
@click.argument("name")
def revoke(name: str) -> None:
    """End a token, at once."""
    workspace().tokens.revoke(name)
    emit({"revoked": name}, [f"The token of {name} no longer works."])


token = click.Group(
    "token", [add, list_tokens, revoke], help="Say who may use the server.", epilog="Example: worklore token list"
)
