"""The workspace's worklore.toml."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import date
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from worklore.common import disk
from worklore.common.entry import SECTIONS
from worklore.common.errors import WorkloreError
from worklore.common.settings import CONFIG, Table, folder_for, parse_toml, record_of, setting
from worklore.common.text import hex_sum

FORMAT = 1
PARSED = "settings.json"  # in the cache: what worklore.toml said when it was last read
STATUSES = ("red", "yellow", "green", "paused", "done")
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")


class Limits(NamedTuple):
    """The `[limits]` table of worklore.toml."""

    brief_tokens: int = 1500
    reminder_tokens: int = 400  # 0 turns reminders off
    recent_turn_tokens: int = 1000
    entry_characters: int = 20_000
    capture_at_percent: int = 70
    batch_messages: int = 30
    keep_talk_days: int = 0  # 0 keeps them for good
    inbox_items_per_day: int = 20
    inbox_items: int = 50
    memory_lines: int = 40
    memory_review_lines: int = 36
    working_lines: int = 50
    log_days: int = 30
    confirm_days: int = 90
    code_file_bytes: int = 1_000_000
    note_file_bytes: int = 20_000_000
    review_tokens: int = 6000
    quiet_days: int = 7
    yellow_days: int = 5


class Schedule(NamedTuple):
    """The `[schedule]` table of worklore.toml."""

    morning: str = "08:00"
    evening: str = "18:00"
    report_day: str = "friday"
    runner: str = ""  # the machine whose tick does the shared jobs; with none named, any
    runner_since: str = ""


class Project(NamedTuple):
    name: str
    private: bool = False
    capture: bool = True
    exclude: tuple[str, ...] = ()
    formerly: str = ""  # its name before the last rename, which other machines may still use
    has_folder: bool = False  # on some machine
    added: str = ""
    status: str = ""  # as a person set it, on the day `since`
    since: str = ""
    until: str = ""  # the day on which a pause ends
    earlier_names: tuple[str, ...] = ()  # before `formerly`
    why: str = ""  # the reason that was given for the status
    share_talks: bool = False  # through each person's own remote
    ids: tuple[str, ...] = ()  # by which tokens know it, whatever its name. Two machines may each have given it one

    @property
    def former_names(self) -> list[str]:
        return list(filter(None, (*self.earlier_names, self.formerly)))


class Config(NamedTuple):
    timezone: str
    limits: Limits
    projects: Mapping[str, Project]
    aliases: Mapping[str, list[str]]
    trusted_writers: list[str]
    adopted: bool = False  # and its owner has not run `tidy` yet
    schedule: Schedule = Schedule()
    notion: Mapping[str, object] = {}
    removed: Mapping[str, Project] = {}  # as they were set when they were removed

    def name_now(self, name: str) -> str:
        """Of the project that was once called so, if that can be only one."""
        heirs = [each.name for each in self.projects.values() if name in each.former_names]
        is_in_use = name in self.projects or name in self.removed
        return heirs[0] if len(heirs) == 1 and not is_in_use else name

    def ids_of(self, project: Project) -> tuple[str, ...]:
        """One that was typed by hand, or added by 0.2.0, goes by those of its names that can mean no other."""
        if project.ids:
            return project.ids
        others = [each for each in (*self.projects.values(), *self.removed.values()) if each is not project]
        taken = {id for each in others for id in each.ids}
        ambiguous = {name for each in others if not each.ids for name in (each.name, *each.former_names)}
        own = project.name
        while own in taken:
            own += "/"  # which no name has
        return own, *(name for name in project.former_names if name not in taken | ambiguous)


def read_config(workspace: Path) -> Config:
    path = workspace / CONFIG
    if path.is_symlink():
        raise WorkloreError(f"{path} is a symbolic link, which a workspace may not use. Put the file itself there.")
    data = disk.content(path)
    if data is None:
        raise WorkloreError(
            f"There is no workspace at {workspace}. Run `worklore start` in a project, or `worklore init`."
        )
    return _parsed(data, workspace)


@lru_cache(maxsize=8)
def _parsed(data: bytes, workspace: Path) -> Config:
    return config_of(_table(data, workspace), workspace)


def _table(data: bytes, workspace: Path) -> Table:
    """It is parsed once after each edit, since the parser is slow to load."""
    kept = folder_for("cache", workspace) / PARSED
    key = hex_sum(data)
    table = disk.read_json(kept).get(key)
    if isinstance(table, dict):
        return table
    with suppress(OSError):
        kept.unlink()  # what was edited out must go, even if nothing can be kept in its place
    parsed = parse_toml(data, workspace / CONFIG)
    if kept.parent.is_dir():
        with suppress(OSError, TypeError):  # JSON cannot hold a date without quotes
            disk.replace(kept, json.dumps({key: parsed}).encode())
    return parsed


def config_of(data: Table, workspace: Path) -> Config:
    path = workspace / CONFIG
    version = setting(data, "format", FORMAT, path)
    if version > FORMAT:
        raise WorkloreError(
            f"{workspace} has format {version}, and this worklore knows only format {FORMAT}. "
            "Nothing was changed. Upgrade worklore to use it."
        )
    limits, aliases, register = (setting(data, table, {}, path) for table in ("limits", "aliases", "projects"))
    removed = setting(data, "removed", {}, path)
    for kind in aliases.keys() - SECTIONS.keys():
        raise WorkloreError(f"{path}: `{kind}` under [aliases] is not a kind. Use one of: {', '.join(SECTIONS)}.")
    return Config(
        timezone=setting(data, "timezone", "UTC", path),
        limits=record_of(limits, Limits, path),
        projects={name: _project(name, setting(register, name, {}, path), path) for name in register},
        aliases={kind: setting(aliases, kind, [], path) for kind in aliases},
        trusted_writers=setting(data, "trusted_writers", [], path),
        adopted=setting(data, "adopted", False, path),
        schedule=_schedule(setting(data, "schedule", {}, path), path),
        notion=setting(data, "notion", {}, path),
        removed={name: _project(name, setting(removed, name, {}, path), path) for name in removed},
    )


def _schedule(table: Table, path: Path) -> Schedule:
    schedule = record_of(table, Schedule, path)
    if table:
        for time in schedule[:2]:
            if not re.fullmatch(r"([01]\d|2[0-3]):[0-5]\d", time):
                raise WorkloreError(f'{path}: {time!r} under [schedule] is not a time. Write it as "08:00".')
    if schedule.report_day not in WEEKDAYS:
        raise WorkloreError(f"{path}: set `report_day` to one of: {', '.join(WEEKDAYS)}.")
    return schedule


def _day(table: Table, key: str, path: Path) -> str:
    """A date, in quotes or not."""
    try:
        if not table.get(key):
            return ""
        return date.fromisoformat(str(table[key])).isoformat()
    except ValueError:
        raise WorkloreError(f"{path}: `{key}` is {table[key]!r}, which is no date. Write it as YYYY-MM-DD.") from None


def _project(name: str, table: Table, path: Path) -> Project:
    if not is_project_name(name):
        raise WorkloreError(f"{path}: {name!r} cannot be a project's name. Use letters, digits, '.', '_' and '-'.")
    if not table:
        return Project(name)
    values = {key: _day(table, key, path) for key in table.keys() & {"added", "since", "until"}}
    for key in table.keys() & {"private", "capture", "has_folder", "status", "formerly", "why", "share_talks"}:
        values[key] = setting(table, key, Project._field_defaults[key], path)
    if values.get("status", "") not in ("", *STATUSES):
        raise WorkloreError(f"{path}: set the `status` of {name} to one of: {', '.join(STATUSES)}.")
    lists = {key: tuple(setting(table, key, [], path)) for key in table.keys() & {"exclude", "earlier_names", "ids"}}
    return Project(name)._replace(**values, **lists)  # type: ignore[arg-type]


def is_project_name(name: str) -> bool:
    """A name must be usable as a folder's on every system, and must not look like an option."""
    stem = name.partition(".")[0].lower()
    reserved = stem in ("con", "prn", "aux", "nul") or (stem[:3] in ("com", "lpt") and stem[3:].isdigit())
    return (
        0 < len(name) <= 64
        and not reserved
        and name[0] not in ".- "
        and name[-1] not in ". "
        and name.isprintable()
        and all(c.isalnum() or c in "._-+ " or not c.isascii() for c in name)
    )
