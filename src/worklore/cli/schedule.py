"""Commands that run what is due, and that have the system do so."""

import click

from worklore.cli.common import UndoMode, command, emit, report, root, workspace
from worklore.common import clock
from worklore.common.errors import WorkloreError
from worklore.schedule import status
from worklore.schedule import system as scheduler
from worklore.schedule.formats import SYSTEMS
from worklore.workspace.ticks import ScheduleStatus


@command("tick", name="tick")
def run_tick() -> None:
    """Run what is due: capture, syncs, tidy, the pulse, a review, the report."""
    done = workspace().ticks.run()
    report(done)
    if done.failed:
        raise WorkloreError("\n".join(f"{job} failed: {error}" for job, error in done.failed.items()))


@command("schedule install", act=UndoMode.OUTSIDE)
@click.option("--system", type=click.Choice(SYSTEMS), help="Default: this machine's own.")
@click.option("--dry-run", is_flag=True, help="Show what would be written and run.")
def install(system: str | None, dry_run: bool) -> None:
    """Have the system run `worklore tick` every 15 minutes."""
    ticks = workspace().ticks
    plan = scheduler.plan(root(), system)
    if not dry_run:
        scheduler.install(plan)
    undo = "`worklore schedule remove` undoes this."
    lines = [f"Installed with {plan.system}: a tick every 15 minutes. {ticks.review_times()} {undo}"]
    if plan.system == "systemd":
        lines.append("To have it run while you are logged out: `loginctl enable-linger`.")
    if unseen := ", ".join(status.secrets_only_in_the_shell()):
        lines.append(
            f"A scheduler does not see your shell's variables. Put {unseen} in {status.secrets_file()} (mode 600)."
        )
    data = {
        "system": plan.system,
        "files": list(plan.job.files),
        "commands": plan.job.start,
        "line": plan.job.line or None,
        "installed": not dry_run,
    }
    emit(data, [plan] if dry_run else lines)


@command("schedule remove", act=UndoMode.OUTSIDE)
def remove() -> None:
    """Stop all scheduled work."""
    removed = scheduler.remove(root())
    emit({"removed": removed}, ["The schedule is removed." if removed else "No schedule was installed."])


@command("schedule status", name="status")
def show_status() -> None:
    """Show the schedule in force, and what the last ticks did."""
    ticks = workspace().ticks
    now = ticks.status()
    runner = f"on {now.runner}" if now.runner else "here"
    lines = [
        _state(now),
        ticks.review_times(),
        f"Syncs: {', '.join(now.syncs) or 'none'}. Shared jobs: {runner}.",
    ]
    for row in now.ticks[-5:]:
        left_out = (f"{job}: {why}" for job, why in {**row.skipped, **row.failed}.items())
        said = [f"ran {', '.join(row.ran) or 'nothing'}", *left_out]
        lines.append(f"{clock.ago(row.at)}: {'; '.join(said)}")
    data = {
        "installed": bool(now.system),
        "system": now.system,
        "active": now.is_active,
        "runner": now.runner is None,
        "ticks": [row._asdict() for row in now.ticks[-20:]],
    }
    emit(data, lines)


def _state(now: ScheduleStatus) -> str:
    if not now.system:
        return "No schedule is installed; `worklore schedule install` does that."
    if not now.is_active:
        return f"Installed with {now.system}, but not in force. Run `worklore schedule install`."
    return f"Installed with {now.system}."


schedule = click.Group(
    "schedule",
    [install, remove, show_status],
    help="Run ticks unattended.",
    epilog="Example: worklore schedule install",
)
