"""Commands that run what is due, and that have the system do so."""

import os

import click

from worklore import clock, settings
from worklore.cli.common import Act, command, emit, opened, report, root
from worklore.errors import WorkloreError
from worklore.schedule import system as scheduler
from worklore.schedule import tick as ticks
from worklore.schedule.formats import SYSTEMS
from worklore.services import chat
from worklore.store import Store, machine


@command("tick")
def tick() -> None:
    """Run what is due: capture, syncs, tidy, the pulse, a review, the report."""
    report(done := ticks.tick(opened()))
    if done.failed:
        raise WorkloreError("\n".join(f"{job} failed: {error}" for job, error in done.failed.items()))


def times(store: Store) -> str:
    return (
        f"Reviews are at {store.config.schedule.morning} and {store.config.schedule.evening} ({store.config.timezone})."
    )


@command("schedule install", act=Act.OUTSIDE)
@click.option("--system", type=click.Choice(SYSTEMS), help="Default: this machine's own.")
@click.option("--dry-run", is_flag=True, help="Show what would be written and run.")
def install(system: str | None, dry_run: bool) -> None:
    """Have the system run `worklore tick` every 15 minutes."""
    store = opened()
    plan = scheduler.plan(store.root, system)
    if not dry_run:
        scheduler.install(plan)
    lines = [
        f"Installed with {plan.system}: a tick every 15 minutes. {times(store)} `worklore schedule remove` undoes this."
    ]
    lines += ["To have it run while you are logged out: `loginctl enable-linger`."] * (plan.system == "systemd")
    stored = settings.read_toml(file := settings.home("config") / "secrets.toml") or {}
    unseen = [
        name
        for name in ("NOTION_TOKEN", "FIREFLIES_API_KEY", *chat.SECRETS.values())
        if os.environ.get(name) and name not in stored
    ]
    lines += [f"A scheduler does not see your shell's variables. Put {', '.join(unseen)} in {file} (mode 600)."] * bool(
        unseen
    )
    emit({**plan.as_json(), "installed": not dry_run}, [plan] if dry_run else lines)


@command("schedule remove", act=Act.OUTSIDE)
def remove() -> None:
    """Stop all scheduled work."""
    removed = scheduler.remove(root())
    emit({"removed": removed}, ["The schedule is removed." if removed else "No schedule was installed."])


@command("schedule status")
def status() -> None:
    """Show the schedule in force, and what the last ticks did."""
    store = opened()
    (system, active), rows = scheduler.status(store.root), ticks.history(store)
    state = f"Installed with {system}" + ("." if active else ", but not in force. Run `worklore schedule install`.")
    lines = [state if system else "No schedule is installed; `worklore schedule install` does that.", times(store)]
    runner = "here" if machine.is_runner(store) else f"on {store.config.schedule.runner}"
    lines.append(f"Syncs: {', '.join(ticks.syncs(store)) or 'none'}. Shared jobs: {runner}.")
    for row in rows[-5:]:
        said = [
            f"ran {', '.join(row.ran) or 'nothing'}",
            *(f"{job}: {why}" for job, why in {**row.skipped, **row.failed}.items()),
        ]
        lines.append(f"{clock.ago(row.at)}: {'; '.join(said)}")
    emit(
        {
            "installed": bool(system),
            "system": system,
            "active": active,
            "runner": machine.is_runner(store),
            "ticks": [row._asdict() for row in rows[-20:]],
        },
        lines,
    )


schedule = click.Group(
    "schedule", [install, remove, status], help="Run ticks unattended.", epilog="Example: worklore schedule install"
)
