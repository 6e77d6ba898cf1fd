"""Commands that take in conversations, and that show what the model was used for."""

import json
from collections.abc import Iterator
from pathlib import Path

import click

from worklore.capture.worker_job import WorkerJob
from worklore.cli.common import UndoMode, command, emit, fail_for, progress, report, workspace
from worklore.common import state
from worklore.workspace.costs import Usage


@command("capture talk.jsonl --project shop", act=UndoMode.IF_IT_WRITES)
@click.argument("paths", metavar="[FILE]...", nargs=-1, type=click.Path(path_type=Path))
@click.option("--project", "-p", metavar="NAME", help="Default: the project of the folder that the talk was held in.")
@click.option("--title", default="", metavar="TEXT", help="Of an export, take only the conversations so titled.")
@click.option("--past", is_flag=True, help="Take in the project's earlier conversations, from every host.")
@click.option("--dry-run", is_flag=True, help="With --past: only say what that would cost.")
@click.option("--stop", is_flag=True, help="With --past: have the model stop reading them in the background.")
def capture(paths: tuple[Path, ...], project: str | None, title: str, past: bool, dry_run: bool, stop: bool) -> None:
    """Store conversations, and keep what matters in them. With no FILE, sweep the connected hosts."""
    if (past and paths) or (dry_run and not past):
        raise click.UsageError("--past takes no FILE, and --dry-run goes with --past.")
    if stop and (dry_run or not past):
        raise click.UsageError("--stop goes with --past, and not with --dry-run.")
    if title and not paths:
        raise click.UsageError("--title goes with a FILE.")
    if stop:
        stopped = workspace().capture.stop_past(project)
        said = [f"The model stops on the past of {name}, after the conversations in hand." for name in stopped]
        emit({"stopped": stopped}, said or ["No past is being read."])
        return
    if dry_run:
        cost = workspace().capture.cost_of_past(project)
        emit(
            {"conversations": len(cost.sources), "turns": cost.turns, "calls": cost.calls, "tokens": cost.tokens},
            [cost],
        )
        return
    if past:
        with progress() as step:
            done = workspace().capture.past(project, step)
    elif paths:
        done = workspace().capture.files(paths, project, title)
    else:
        done = workspace().capture.connected(project)
    report(done)
    fail_for(done.errors)


@command("usage --days 7")
@click.option("--days", type=click.IntRange(1, 3650), default=30, show_default=True, metavar="N")
def usage(days: int) -> None:
    """Show model calls and tokens by day and job, the calls that were avoided, what agents were told, and lessons."""
    used = workspace().spending.usage(days)
    totals = {key: sum(getattr(day, key) for day in used.days) for key in ("calls", "input_tokens", "output_tokens")}
    totals["avoided"] = sum(sum(day.avoided.values()) for day in used.days)
    data = {"days": [day._asdict() for day in used.days], **totals, "added": [cost._asdict() for cost in used.added]}
    data["lessons"] = [lesson._asdict() for lesson in used.lessons]
    emit(data, [*_calls(used, days), *_additions(used), *_lessons(used)])


def _calls(used: Usage, days: int) -> Iterator[str]:
    if not used.days:
        yield f"No model was used in the last {days} days."
        return
    yield f"{'day':<10}  {'job':<8} {'calls':>5} {'failed':>6} {'tokens in':>10} {'out':>8}  avoided"
    for row in used.days:
        about = "~" if row.estimated else ""
        sent = f"{about}{row.input_tokens:,}"
        received = f"{about}{row.output_tokens:,}"
        avoided = ", ".join(f"{count} ({reason})" for reason, count in row.avoided.items())
        yield f"{row.day}  {row.job:<8} {row.calls:>5} {row.failed:>6} {sent:>10} {received:>8}  {avoided}".rstrip()
    if any(row.estimated for row in used.days):
        yield "~ includes estimates, at four bytes a token."


def _additions(used: Usage) -> Iterator[str]:
    if used.added:
        yield ""
        yield f"{'added to agents':<20} {'times':>6} {'tokens':>10}"
    for cost in used.added:
        yield f"{cost.moment:<20} {cost.times:>6,} {cost.tokens:>10,}"


def _lessons(used: Usage) -> Iterator[str]:
    if used.lessons:
        yield ""
        yield "Lessons, with the conversations in which it happened before and since each was first told:"
        yield f"{'before':>6} {'since':>5}  {'first told':<10}  lesson"
    for each in used.lessons:
        ended = f" (ended {each.ended})" if each.ended else ""
        since = each.since if each.told else "-"
        yield f"{each.before:>6} {since:>5}  {each.told or 'not yet':<10}  {each.project}: {each.text}{ended}"


@command("worker JOB", hidden=True)
@click.argument("job")
def worker(job: str) -> None:
    """Capture one transcript for a hook, or read the past for `start`."""
    report(workspace().capture.run_worker_job(state.decode(json.loads(job), WorkerJob)))
