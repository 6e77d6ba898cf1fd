"""Commands that take in conversations, and that show what the model was used for."""

import json
from pathlib import Path

import click

from worklore.cli.common import Act, command, emit, opened, progress, report, root, workspace
from worklore.errors import WorkloreError


@command("capture talk.jsonl --project shop", act=Act.IF_IT_WRITES)
@click.argument("paths", metavar="[FILE]...", nargs=-1, type=click.Path(path_type=Path))
@click.option("--project", "-p", metavar="NAME", help="Default: the project of the folder that the talk was held in.")
@click.option("--title", default="", metavar="TEXT", help="Of an export, take only the conversations so titled.")
@click.option("--past", is_flag=True, help="Take in the project's earlier conversations, from every host.")
@click.option("--dry-run", is_flag=True, help="With --past: only say what that would cost.")
def capture(paths: tuple[Path, ...], project: str | None, title: str, past: bool, dry_run: bool) -> None:
    """Store conversations, and keep what matters in them. With no FILE, sweep the connected hosts."""
    from worklore import settings
    from worklore.capture import run, sweep
    from worklore.workspace import jobs

    if (past and paths) or (dry_run and not past):
        raise click.UsageError("--past takes no FILE, and --dry-run goes with --past.")
    if title and not paths:
        raise click.UsageError("--title goes with a FILE.")
    viewer = workspace().viewer()
    if past:
        name = viewer.check(project) if project else viewer.here and viewer.here.project
        has_a_model = bool(settings.model_for("capture"))
        if dry_run:
            found = sweep.past(viewer.store, name, has_a_model)
            emit(
                {
                    "conversations": len(found.sources),
                    "turns": found.turns,
                    "calls": found.calls,
                    "tokens": found.tokens,
                },
                [found],
            )
            return
        with progress() as step:
            sources = sweep.not_taken_in(viewer.store, name, has_a_model)
            done = run.capture(viewer.store, sources, again=True, progress=step)
    else:
        done = jobs.capture(viewer, paths, project, title)
    report(done)
    if done.errors:
        raise WorkloreError(" ".join(dict.fromkeys(done.errors)))


@command("usage --days 7")
@click.option("--days", type=click.IntRange(1, 3650), default=30, show_default=True, metavar="N")
def usage(days: int) -> None:
    """Show model calls and tokens by day and job, the calls that were avoided, and what agents were told."""
    from worklore.agent import told
    from worklore.model import ledger

    rows = ledger.summary(opened(), days)
    lines = [f"{'day':<10}  {'job':<8} {'calls':>5} {'failed':>6} {'tokens in':>10} {'out':>8}  avoided"]
    for row in rows:
        sent, received = (f"{'~' * row.estimated}{count:,}" for count in (row.input_tokens, row.output_tokens))
        avoided = ", ".join(f"{count} ({reason})" for reason, count in row.avoided.items())
        lines.append(
            f"{row.day}  {row.job:<8} {row.calls:>5} {row.failed:>6} {sent:>10} {received:>8}  {avoided}".rstrip()
        )
    lines += ["~ includes estimates, at four bytes a token."] * any(row.estimated for row in rows)
    totals = {key: sum(getattr(row, key) for row in rows) for key in ("calls", "input_tokens", "output_tokens")}
    totals["avoided"] = sum(sum(row.avoided.values()) for row in rows)
    if not rows:
        lines = [f"No model was used in the last {days} days."]
    added = told.costs(opened(), days)
    if added:
        lines += ["", f"{'added to agents':<20} {'times':>6} {'tokens':>10}"]
        lines += (f"{cost.moment:<20} {cost.times:>6,} {cost.tokens:>10,}" for cost in added)
    emit({"days": [row._asdict() for row in rows], **totals, "added": [cost._asdict() for cost in added]}, lines)


@command("worker JOB", hidden=True)
@click.argument("job")
def worker(job: str) -> None:
    """Capture one transcript for a hook."""
    from worklore import health, settings
    from worklore.agent import context
    from worklore.capture.worker import work
    from worklore.team import exchange

    given = json.loads(job)
    try:
        context.forget_old(settings.folder_for("data", root()))
        if given["trigger"] == "team":
            exchange.run(root())
            return
        report(work(opened(), **{**given, "path": Path(given["path"])}))
    except Exception as error:  # nobody reads a worker's output, so this is how the failure comes to light
        health.record(settings.folder_for("data", root()), "capture", str(error) or repr(error))
        raise
