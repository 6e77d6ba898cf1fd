"""Commands that keep memory short: tidy, and working memory."""

import click

from worklore.cli.common import UndoMode, command, emit, fail_for, project_option, report, workspace

next_option = click.option("--next", metavar="TEXT", help="The next step.")


@command("tidy --dry-run", name="tidy", act=UndoMode.IF_IT_WRITES)
@click.option("--dry-run", is_flag=True, help="Show the plan. No model is called.")
def run_tidy(dry_run: bool) -> None:
    """Curate with your model, write each project's state, archive old logs, and ask about repeats and old entries."""
    done = workspace().upkeep.tidy(dry_run=dry_run)
    report(done)
    fail_for(done.errors)


@command('work start "Move the ledger to SQLite" --next "Write the migration"', act=UndoMode.ALWAYS)
@click.argument("title")
@click.option("--id", help="Default: made from the title.")
@project_option
@next_option
def start(title: str, id: str | None, project: str | None, next: str | None) -> None:
    """Start a piece of work."""
    report(workspace().work.change("start", id, title, project, next=next))


@command('work note move-the-ledger-to "The migration is written"', act=UndoMode.ALWAYS)
@click.argument("id")
@click.argument("text", required=False)
@next_option
@click.option("--blocked", "blocker", metavar="TEXT", help="What it waits for.")
def note(id: str, text: str | None, next: str | None, blocker: str | None) -> None:
    """Note a step of it."""
    report(workspace().work.change("note", id, text, next=next, blocker=blocker))


@command('work done move-the-ledger-to "All 4,000 loans moved"', act=UndoMode.ALWAYS)
@click.argument("id")
@click.argument("outcome", required=False)
def done(id: str, outcome: str | None) -> None:
    """Finish it. It moves to the daily log."""
    report(workspace().work.change("done", id, outcome))


@command("work list", name="list")
@project_option
def list_work(project: str | None) -> None:
    """List the open work."""
    items = workspace().work.open(project)
    nothing = 'No open work. Start some with `worklore work start "TITLE"`.'
    emit({"work": [item.stored for item in items]}, items or [nothing])


work = click.Group(
    "work",
    [start, note, done, list_work],
    help="Keep what you are in the middle of.",
    epilog="Example: worklore work list",
)
