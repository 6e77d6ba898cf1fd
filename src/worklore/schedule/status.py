"""What a scheduler would not see, and why a review that is due has not been made."""

import os
from pathlib import Path

from worklore.common import clock, settings
from worklore.model import Model
from worklore.review import COMPLETE, record
from worklore.schedule import system, tick
from worklore.services import webhooks
from worklore.store import Store, machine

_SECRETS = ("NOTION_TOKEN", "FIREFLIES_API_KEY", *webhooks.SECRETS.values())
SILENT = 45  # minutes without a tick, of which there should be one every 15


def secrets_file() -> Path:
    return settings.home("config") / "secrets.toml"


def secrets_only_in_the_shell() -> list[str]:
    """A scheduler would not see these."""
    stored = settings.read_toml(secrets_file()) or {}
    return [name for name in _SECRETS if os.environ.get(name) and name not in stored]


def why_overdue(store: Store) -> str:
    if record.killed(store):
        return "The last attempt was cut short."
    for review in record.pending(store)[0]:
        return (
            f"One was opened {clock.ago(review.started)} and waits for its answer; `worklore review cancel` drops it."
        )
    if not machine.is_runner(store):
        return f"The runner, {store.config.schedule.runner}, has not made it, or this machine has not synced since."
    ticks = tick.history(store)
    if not ticks or clock.minutes_since(ticks[-1].at) > SILENT:
        return _why_no_tick(store, ticks[-1].at if ticks else None)
    reason = ticks[-1].skipped.get("review")
    if reason == COMPLETE:
        reason = None
    return _of_the_model(store) or reason or "The next tick makes it."


def _why_no_tick(store: Store, last: str | None) -> str:
    scheduled = system.records().get(str(store.root))
    if scheduled is None:
        return "There is no schedule; `worklore schedule install` sets one."
    since = last[:16].replace("T", " ") if last else "it was set"
    return f"The schedule in {scheduled.system} has not run since {since}."


def _of_the_model(store: Store) -> str | None:
    model = Model.for_job(store, "review")
    obstacle = model.unreachable(1) if model else None
    if not obstacle:
        return None
    return f"The model cannot be reached: {obstacle}."
