"""Where things live on this machine, the user's config, and the workspace's worklore.toml."""

import os
import re
import sys
from collections.abc import Mapping
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

from worklore.entry import SECTIONS
from worklore.errors import WorkloreError
from worklore.text import digest

FORMAT = 1
CONFIG = "worklore.toml"
MODEL_RUN = "WORKLORE_MODEL_RUN"  # set for a program that runs as our model, so that our hooks stay out of it
STATUSES = ("red", "yellow", "green", "paused", "done")
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
URL = "WORKLORE_URL"  # the server that `mcp` and `hook` use in place of a workspace
XDG = {"config": ".config", "data": ".local/share", "cache": ".cache"}


class Limits(NamedTuple):
    """The `[limits]` table of worklore.toml."""

    brief_tokens: int = 1500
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


class Config(NamedTuple):
    timezone: str
    limits: Limits
    projects: Mapping[str, Project]
    aliases: Mapping[str, list[str]]
    trusted_writers: list[str]
    adopted: bool = False  # and its owner has not run `tidy` yet
    schedule: Schedule = Schedule()
    notion: Mapping[str, Any] = {}


def home(kind: str) -> Path:
    """This user's config, data or cache folder for worklore."""
    given = os.environ.get(f"XDG_{kind.upper()}_HOME", "")
    if os.path.isabs(given):
        return Path(given, "worklore")
    if sys.platform in ("win32", "darwin"):
        import platformdirs

        return Path(getattr(platformdirs, f"user_{kind}_dir")("worklore", appauthor=False))
    return Path.home() / XDG[kind] / "worklore"


def folder_for(kind: str, workspace: Path) -> Path:
    return home(kind) / f"{workspace.name[:40]}-{digest(workspace, size=8)}"


def user_config_path() -> Path:
    return home("config") / "config.toml"


def user_config() -> dict[str, Any]:
    return read_toml(user_config_path()) or {}


def model_for(job: str) -> str | None:
    """The model that the user has chosen for a job. Only they can: a workspace names no program and no address."""
    config, path = user_config(), user_config_path()
    own = setting(setting(config, "models", {}, path), job, "", path)
    spec: str = (os.environ.get("WORKLORE_MODEL") or own or setting(config, "model", "", path)).strip()
    return None if spec.lower() in ("", "none") else spec


def server_option(key: str) -> bool:
    """From the `[server]` table of the user's config: only the owner can set these."""
    path = user_config_path()
    return bool(setting(setting(user_config(), "server", {}, path), key, False, path))


def scratch_folder() -> Path:
    """Where a host runs as our model. It belongs to no project."""
    return home("data") / "model-scratch"


def workspace_path(given: str | os.PathLike[str] | None = None) -> Path:
    chosen = given or os.environ.get("WORKLORE_WORKSPACE") or user_config().get("workspace") or "~/worklore"
    return Path(os.path.realpath(os.path.expanduser(str(chosen))))


def read_toml(path: Path) -> dict[str, Any] | None:
    try:
        data = path.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return None
    import tomllib

    try:
        return tomllib.loads(data.decode("utf-8-sig"))
    except ValueError as error:
        raise WorkloreError(f"{path} is not valid TOML: {error}. Correct it by hand.") from None


def setting(table: Mapping[str, Any], key: str, default: Any, where: object) -> Any:
    """A value that has the type of its default, or an error that says what to write."""
    value = table.get(key, default)
    wanted = {bool: "true or false", int: "a whole number, 0 or more", str: "text in quotes", dict: "a table"}
    if (
        type(value) is not type(default)
        or (isinstance(value, int) and value < 0)
        or (isinstance(value, list) and not all(isinstance(item, str) for item in value))
    ):
        raise WorkloreError(f"{where}: set `{key}` to {wanted.get(type(default), 'a list of texts')}, not {value!r}.")
    return value


def read_config(workspace: Path) -> Config:
    path = workspace / CONFIG
    if path.is_symlink():
        raise WorkloreError(f"{path} is a symbolic link, which a workspace may not use. Put the file itself there.")
    data = read_toml(path)
    if data is None:
        raise WorkloreError(
            f"There is no workspace at {workspace}. Run `worklore start` in a project, or `worklore init`."
        )
    version = setting(data, "format", FORMAT, path)
    if version > FORMAT:
        raise WorkloreError(
            f"{workspace} has format {version}, and this worklore knows only format {FORMAT}. "
            "Nothing was changed. Upgrade worklore to use it."
        )
    limits, aliases, register = (setting(data, table, {}, path) for table in ("limits", "aliases", "projects"))
    for kind in aliases.keys() - SECTIONS.keys():
        raise WorkloreError(f"{path}: `{kind}` under [aliases] is not a kind. Use one of: {', '.join(SECTIONS)}.")
    return Config(
        timezone=setting(data, "timezone", "UTC", path),
        limits=Limits(*(setting(limits, key, default, path) for key, default in Limits()._asdict().items())),
        projects={name: _project(name, setting(register, name, {}, path), path) for name in register},
        aliases={kind: setting(aliases, kind, [], path) for kind in aliases},
        trusted_writers=setting(data, "trusted_writers", [], path),
        adopted=setting(data, "adopted", False, path),
        schedule=_schedule(setting(data, "schedule", {}, path), path),
        notion=setting(data, "notion", {}, path),
    )


def _schedule(table: Mapping[str, Any], path: Path) -> Schedule:
    schedule = Schedule(*(setting(table, key, default, path) for key, default in Schedule()._asdict().items()))
    for time in schedule[:2] if table else ():
        if not re.fullmatch(r"([01]\d|2[0-3]):[0-5]\d", time):
            raise WorkloreError(f'{path}: {time!r} under [schedule] is not a time. Write it as "08:00".')
    if schedule.report_day not in WEEKDAYS:
        raise WorkloreError(f"{path}: set `report_day` to one of: {', '.join(WEEKDAYS)}.")
    return schedule


def _day(table: Mapping[str, Any], key: str, path: Path) -> str:
    """A date, in quotes or not."""
    try:
        return date.fromisoformat(str(table[key])).isoformat() if table.get(key) else ""
    except ValueError:
        raise WorkloreError(f"{path}: `{key}` is {table[key]!r}, which is no date. Write it as YYYY-MM-DD.") from None


def _project(name: str, table: Mapping[str, Any], path: Path) -> Project:
    if not is_project_name(name):
        raise WorkloreError(f"{path}: {name!r} cannot be a project's name. Use letters, digits, '.', '_' and '-'.")
    if not table:
        return Project(name)
    values = {key: _day(table, key, path) for key in table.keys() & {"added", "since", "until"}}
    for key in table.keys() & {"private", "capture", "has_folder", "status", "formerly"}:
        values[key] = setting(table, key, Project._field_defaults[key], path)
    if values.get("status", "") not in ("", *STATUSES):
        raise WorkloreError(f"{path}: set the `status` of {name} to one of: {', '.join(STATUSES)}.")
    exclude = tuple(setting(table, "exclude", [], path)) if "exclude" in table else ()
    return Project(name, exclude=exclude)._replace(**values)  # type: ignore[arg-type]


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
