"""Commands for the page, and for who may use it."""

import re
from collections.abc import Iterator
from contextlib import suppress

import click

from worklore import clock, days
from worklore.cli.common import Act, command, emit, opened, workspace
from worklore.store import accounts


@command("serve --port 8737")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8737, show_default=True, metavar="N", help="0 takes any free one."
)
@click.option("--host", default="127.0.0.1", show_default=True, metavar="ADDRESS", help="Where to listen.")
@click.option("--url", help="The address under which others reach it, such as that of a reverse proxy.")
def serve(port: int, host: str, url: str | None) -> None:
    """Serve the page and the MCP tools. The first line is an address that signs you in."""
    from worklore.services.team import LOOPBACK
    from worklore.web import app

    store, token = opened(), accounts.new_token()
    listener, origins = app.listen(host, port, url)
    remarks = ["That address signs you in as the owner until you stop the server with Ctrl-C. Keep it to yourself."]
    if host not in LOOPBACK:
        remarks.append(
            f"Warning: {host} is open beyond this machine, without encryption. Use a reverse proxy with TLS, and --url."
        )
    emit({"url": f"{origins[0]}/?token={token}"}, [f"{origins[0]}/?token={token}"], remarks)
    with suppress(KeyboardInterrupt):
        app.serve(store.root, listener, origins, token)


@command("token add ben --role contributor", act=Act.OUTSIDE)
@click.argument("name")
@click.option(
    "--role", type=click.Choice(accounts.ROLES[:3]), required=True, help="A contributor also writes notes and proposes."
)
@click.option("--project", "-p", "projects", multiple=True, metavar="NAME", help="Only this project. May be repeated.")
@click.option("--expires", metavar="DATE", help="The last day on which it works, or a span such as 30d.")
def add(name: str, role: str, projects: tuple[str, ...], expires: str | None) -> None:
    """Make a token for a person or an agent. It is shown only now."""
    store = opened()
    last_day = _last_day(expires, store.today()) if expires else ""
    token = accounts.add(store, name, role, workspace().writer, projects, last_day)
    made = {"name": name, "role": role, "token": token, "projects": list(projects), "expires": last_day}
    emit(
        made, [token], [f"Give this to {name}. It cannot be shown again.", *_limits(projects, last_day, store.today())]
    )


def _last_day(typed: str, today: str) -> str:
    if span := re.fullmatch(r"(\d{1,4}) ?(?:d|days?)?", typed.strip().lower()):
        return clock.later(today, int(span[1]))
    return days.typed(typed, today)


def _limits(projects: tuple[str, ...], last_day: str, today: str) -> Iterator[str]:
    if projects:
        yield f"Only for {', '.join(projects)}."
    if last_day:
        yield f"It expired after {last_day}." if last_day < today else f"It works until {last_day}."


@command("token list", name="list")
def list_tokens() -> None:
    """List who has a token."""
    store = opened()
    found = list(accounts.known(store).values())
    lines = [
        "  ".join([each.name, each.role, f"since {each.created}", *_limits(each.projects, each.expires, store.today())])
        for each in found
    ]
    emit(
        {"tokens": [account._asdict() for account in found]},
        lines or ["Nobody has a token. See `worklore token add --help`."],
    )


@command("token revoke ben", act=Act.OUTSIDE)
@click.argument("name")
def revoke(name: str) -> None:
    """End a token, at once."""
    accounts.revoke(opened(), name)
    emit({"revoked": name}, [f"The token of {name} no longer works."])


token = click.Group(
    "token", [add, list_tokens, revoke], help="Say who may use the server.", epilog="Example: worklore token list"
)
