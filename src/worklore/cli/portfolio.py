"""Commands for the portfolio: the daily view, the pulse, reviews and the weekly report."""

from typing import BinaryIO

import click

from worklore import review as reviewing
from worklore.cli.common import Act, command, emit, opened, project_names, report, workspace
from worklore.notes import reviews
from worklore.review import sources
from worklore.text import plural

slot_option = click.option("--slot", type=click.Choice(["morning", "evening"]), help="Default: the latest that is due.")


@command("today")
def today() -> None:
    """Show what needs you today: the latest view, escalations and the inbox count."""
    from worklore.review.today import today
    from worklore.schedule import overdue

    report(today(workspace().viewer(), overdue.why))


@command("pulse")
def pulse() -> None:
    """Show each project's status, and bring PROJECT-PULSE.md up to date."""
    from worklore.pulse import board, with_work
    from worklore.review import escalations

    store = opened()
    reviewing.close_killed(store)
    pulses = with_work(store, escalations.refresh(store)[0])
    warnings = board.warning(reviews.trouble(store))
    lines = [*warnings, *([*map(str, pulses)] or ["No projects. Run `worklore start` in a project's folder."])]
    emit({"projects": [each.as_json() for each in pulses], "warnings": warnings}, lines)


@command("report --send", name="report")
@click.option("--send", is_flag=True, help="Also post it to Discord or Slack, without private projects.")
def weekly(send: bool) -> None:
    """Show the last seven days, project by project."""
    from worklore.review import outbox, week

    store = opened()
    made, sent = week.week(store, list(store.config.projects)), outbox.report(store, store.today()) if send else 0
    said = f"Sent as {plural(sent, 'message')}." if sent else "Today's report has been sent already."
    emit({**made.as_json(), "sent": sent}, [made], [said] * send)


@command("review check")
def check() -> None:
    """Say which projects have changed since the last review. Nothing is written."""
    rows = [found.row for found in sources.check(opened())]
    lines = [f"{row.name}: {reviews.STATES[row.state]}{f' ({row.detail})' * bool(row.detail)}" for row in rows]
    lines += ["If you know what happened there: `worklore review confirm PROJECT`."] * any(
        row.state == reviews.UNCONFIRMED for row in rows
    )
    emit({"projects": [row._asdict() for row in rows]}, lines or ["No projects."])


@command('review confirm shop --note "The disk is at the office"', act=Act.ALWAYS)
@click.argument("project", shell_complete=project_names)
@click.option("--note", metavar="TEXT", help="What you know. It is kept in the daily log.")
@click.option("--by", metavar="NAME", help="Who confirms.")
def confirm(project: str, note: str | None, by: str | None) -> None:
    """Give your word on a project's gap, so that it no longer needs confirmation."""
    from worklore.review import confirmation

    store = opened()
    gaps = confirmation.confirm(store, project, by or workspace().signature, note)
    rows = [found.row._asdict() for found in sources.check(store, [project])]
    emit({"projects": rows}, [f"Confirmed for {project}: {'; '.join(gaps)}."])


def _finish(result: reviewing.Result) -> None:
    is_failed = result.status == "failed"
    hint = ["`worklore today` shows the view."] * (result.status == "completed")
    emit(result.as_json(), [] if is_failed else [result, *hint], [result] * is_failed)
    if is_failed:
        raise click.exceptions.Exit(1)


@command("review run --slot morning")
@slot_option
def run(slot: str | None) -> None:
    """Make the morning or evening view."""
    _finish(reviewing.run(opened(), slot))


@command("review prepare > package.txt")
@slot_option
@click.option("--by", metavar="NAME", default="an agent", help="Who will answer.")
def prepare(slot: str | None, by: str) -> None:
    """Open a review and print its evidence package, so that an agent can write the view."""
    try:
        file, package = reviewing.prepare(opened(), slot, by)
    except reviewing.Skipped as skipped:
        emit({"status": "skipped", "reason": str(skipped), "model_calls": 0}, [], [f"No review was opened. {skipped}"])
        return
    data = {"status": "pending", "reason": "", "model_calls": 0, "record": file, "package": package}
    emit(data, [package], [f"Opened {file}. Hand in the answer with `worklore review submit FILE`."])


@command("review submit answer.json")
@click.argument("file", type=click.File("rb"))
def submit(file: BinaryIO) -> None:
    """Hand in the answer to a prepared review. A FILE of - is read from stdin."""
    from worklore import limits
    from worklore.store.document import Document, legible

    answer = limits.read(file, limits.REVIEW_ANSWER, "The answer", "Shorten it and submit it again.")
    _finish(reviewing.submit(opened(), legible("\n".join(Document(answer).lines))))


@command("review cancel")
def cancel() -> None:
    """Drop the prepared review, so that another can run."""
    file = reviewing.cancel(opened(), workspace().signature)
    emit({"status": "cancelled", "record": file}, [f"Cancelled {file}. The view is as it was."])


review = click.Group(
    "review",
    [check, confirm, run, prepare, submit, cancel],
    help="Check the projects and make the daily views.",
    epilog="Example: worklore review run",
)
