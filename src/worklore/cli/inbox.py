"""Commands for what waits for a person."""

from collections.abc import Sequence

import click

from worklore import inbox
from worklore.cli.common import command, emit, on_terminal, workspace
from worklore.text import clean, one_line


@command("inbox", name="inbox")
@click.option("--limit", type=click.IntRange(1), default=20, show_default=True)
def list_items(limit: int) -> None:
    """List what waits for your decision."""
    items, problems = inbox.waiting(workspace().viewer().store)
    lines = []
    for item in items[:limit]:
        lines.append(f"{item.id}  {item.summary}")
        if evidence := item.data.get("evidence"):
            lines.append(f"    from: {one_line(clean(str(evidence)), 300)}")
        if len(item.answers) > 1:
            lines.append(f"    answers for --as: {', '.join(item.answers)}")
    shown = f"{limit} of {len(items)} shown; raise --limit for more. " * (len(items) > limit)
    lines.append(
        f"{shown}Decide with `worklore approve ID` or `worklore reject ID`." if items else "The inbox is empty."
    )
    emit({"items": [item.as_json() for item in items[:limit]], "total": len(items)}, lines, problems)


def _answer(ids: Sequence[str], given: str | None, by: str | None) -> None:
    from worklore.apply.answers import answer

    opened = workspace()
    outcomes = answer(opened.viewer().store, ids, given, opened.writer if by is None else by, opened.writer)
    emit({"results": [outcome.as_json() for outcome in outcomes]}, outcomes)


@command("approve q1a2b3c4d5 --by ana")
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
@click.option(
    "--as", "answer", metavar="ANSWER", help="One of the item's answers, or project:NAME. Default: its first."
)
@click.option("--by", metavar="NAME", help="Who approves. Needed without a terminal.")
def approve(ids: tuple[str, ...], answer: str | None, by: str | None) -> None:
    """Approve inbox items."""
    if by is None and not on_terminal():
        raise click.UsageError("Only a person approves. Without a terminal, say who with --by NAME.")
    _answer(ids, answer, by)


@command("reject q1a2b3c4d5")
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
@click.option("--by", metavar="NAME", help="Who rejects.")
def reject(ids: tuple[str, ...], by: str | None) -> None:
    """Reject inbox items. They are not raised again."""
    _answer(ids, inbox.REJECT, by)
