"""Running what is due, and whether the system does so."""

from collections.abc import Sequence
from typing import NamedTuple

from worklore.schedule import system, tick
from worklore.store import machine
from worklore.workspace.caller import OwnersComponent


class ScheduleStatus(NamedTuple):
    system: str | None
    is_active: bool
    runner: str | None  # None is this machine
    syncs: list[str]
    ticks: Sequence[tick.PastTick]


class Ticks(OwnersComponent):
    def run(self) -> tick.TickResult:
        return tick.tick(self._store)

    def status(self) -> ScheduleStatus:
        store = self._store
        kind, is_active = system.status(store.root)
        runner = None if machine.is_runner(store) else store.config.schedule.runner
        return ScheduleStatus(kind, is_active, runner, tick.syncs(store), tick.history(store))

    def review_times(self) -> str:
        config = self._store.config
        return f"Reviews are at {config.schedule.morning} and {config.schedule.evening} ({config.timezone})."
