"""Commands for the portfolio: the daily view, the pulse, reviews and the weekly report."""

from typing import BinaryIO

import click

from worklore.cli.common import UndoMode, command, emit, project_names, workspace
from worklore.common import clock, limits
from worklore.common.json_output import JsonObject, as_json
from worklore.common.text import annotated, plural
from worklore.notes.reviews import UNCONFIRMED
from worklore.pulse.status import Pulse
from worklore.review import ReviewResult, Skipped
from worklore.store.document import TextFile, legible
from worklore.workspace.portfolio import STATES

NEXT_STEPS = 5
slot_option = click.option("--slot", type=click.Choice(["morning", "evening"]), help="Default: the latest that is due.")


@command("today")
def today() -> None:
    """Show what needs you today: the latest view, escalations and the inbox count."""
    made = workspace().portfolio.today()
    made_at = made.view and made.view.made
    age = clock.minutes_since(made_at)
    data = {
        "view": "\n".join(made.body) or None,
        "made": made_at,
        "age_minutes": None if age == float("inf") else int(age),
        "warnings": made.warnings,
        "escalations": [_pulse_json(each) for each in made.pulses if each.escalated],
        "inbox": made.inbox,
        "worked_on": [{"project": name, "date": work.day, "work": work.in_short()} for name, work in made.lately],
    }
    emit(data, [made])


def _pulse_json(pulse: Pulse) -> JsonObject:
    return {
        "name": pulse.name,
        "status": pulse.status,
        "escalated": pulse.escalated,
        "causes": [as_json(cause) for cause in pulse.causes],
        "blockers": [entry.text for entry in pulse.blockers],
        "reason": next((cause.text for cause in pulse.causes), None),
        "next": pulse.next[:NEXT_STEPS],
        "until": pulse.until or None,
        "worked_on": pulse.lately and pulse.lately.day,
        "work": pulse.lately and pulse.lately.in_short(),
    }


@command("pulse")
def pulse() -> None:
    """Show each project's status, and bring PROJECT-PULSE.md up to date."""
    pulses, warnings = workspace().portfolio.pulses()
    lines = [*warnings, *([*map(str, pulses)] or ["No projects. Run `worklore start` in a project's folder."])]
    emit({"projects": [_pulse_json(each) for each in pulses], "warnings": warnings}, lines)


@command("report --send", name="report")
@click.option("--send", is_flag=True, help="Also post it to Discord or Slack, without private projects.")
def weekly(send: bool) -> None:
    """Show the last seven days, project by project."""
    made = workspace().portfolio.week()
    if not send:
        emit({**as_json(made), "text": str(made), "sent": 0}, [made])
        return
    sent = workspace().reviews.send_report()
    if sent:
        said = f"Sent as {plural(sent, 'message')}."
    else:
        said = "Today's report has been sent already."
    emit({**as_json(made), "text": str(made), "sent": sent}, [made], [said])


@command("review check")
def check() -> None:
    """Say which projects have changed since the last review. Nothing is written."""
    rows = workspace().reviews.check()
    lines = [annotated(f"{row.name}: {STATES[row.state]}", row.detail) for row in rows]
    if any(row.state == UNCONFIRMED for row in rows):
        lines.append("If you know what happened there: `worklore review confirm PROJECT`.")
    emit({"projects": [row._asdict() for row in rows]}, lines or ["No projects."])


@command('review confirm shop --note "The disk is at the office"', act=UndoMode.ALWAYS)
@click.argument("project", shell_complete=project_names)
@click.option("--note", metavar="TEXT", help="What you know. It is kept in the daily log.")
@click.option("--by", metavar="NAME", help="Who confirms.")
def confirm(project: str, note: str | None, by: str | None) -> None:
    """Give your word on a project's gap, so that it no longer needs confirmation."""
    gaps = workspace().reviews.confirm(project, note, by)
    rows = [row._asdict() for row in workspace().reviews.check([project])]
    emit({"projects": rows}, [f"Confirmed for {project}: {'; '.join(gaps)}."])


def _finish(result: ReviewResult) -> None:
    if result.status == "failed":
        emit(as_json(result), [], [result])
        raise click.exceptions.Exit(1)
    hint = ["`worklore today` shows the view."] if result.status == "completed" else []
    emit(as_json(result), [result, *hint])


@command("review run --slot morning")
@slot_option
def run(slot: str | None) -> None:
    """Make the morning or evening view."""
    _finish(workspace().reviews.run(slot))


@command("review prepare > package.txt")
@slot_option
@click.option("--by", metavar="NAME", default="an agent", help="Who will answer.")
def prepare(slot: str | None, by: str) -> None:
    """Open a review and print its evidence package, so that an agent can write the view."""
    try:
        file, package = workspace().reviews.prepare(slot, by)
    except Skipped as skipped:
        emit({"status": "skipped", "reason": str(skipped), "model_calls": 0}, [], [f"No review was opened. {skipped}"])
        return
    data = {"status": "pending", "reason": "", "model_calls": 0, "record": file, "package": package}
    emit(data, [package], [f"Opened {file}. Hand in the answer with `worklore review submit FILE`."])


@command("review submit answer.json")
@click.argument("file", type=click.File("rb"))
def submit(file: BinaryIO) -> None:
    """Hand in the answer to a prepared review. A FILE of - is read from stdin."""
    answer = limits.read(file, limits.REVIEW_ANSWER, "The answer", "Shorten it and submit it again.")
    _finish(workspace().reviews.submit(legible("\n".join(TextFile(answer).lines))))


@command("review cancel")
def cancel() -> None:
    """Drop the prepared review, so that another can run."""
    file = workspace().reviews.cancel()
    emit({"status": "cancelled", "record": file}, [f"Cancelled {file}. The view is as it was."])


review_commands = click.Group(
    "review",
    [check, confirm, run, prepare, submit, cancel],
    help="Check the projects and make the daily views.",
    epilog="Example: worklore review run",
)
