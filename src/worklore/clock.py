"""The one clock. WORKLORE_NOW replaces it, for replays."""

import os
from datetime import UTC, datetime, tzinfo

from worklore.errors import UsageError, WorkloreError

MONTHS = (
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
)


def in_words(day: str) -> str:
    """An ISO date, and the same as people name it in a question."""
    return f"{int(day[8:])} {MONTHS[int(day[5:7]) - 1]} {day}"


def zone(name: str) -> tzinfo:
    if name == "UTC":
        return UTC
    from zoneinfo import ZoneInfo

    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise WorkloreError(f"Unknown time zone {name!r} in worklore.toml. Use a name such as Europe/Berlin.") from None


def machine_zone() -> str:
    import warnings

    import tzlocal

    try:
        with warnings.catch_warnings(action="ignore"):
            name = tzlocal.get_localzone_name() or "UTC"
        zone(name)
    except (WorkloreError, LookupError, ValueError, OSError):
        hours = datetime.now().astimezone().strftime("%z")[:3]
        return f"Etc/GMT{-int(hours):+d}" if int(hours) else "UTC"
    return "UTC" if name == "Etc/UTC" else name


def now(where: tzinfo = UTC) -> datetime:
    given = os.environ.get("WORKLORE_NOW")
    if not given:
        return datetime.now(where)
    moment = parse(given, where)
    if moment is None:
        raise UsageError(f"WORKLORE_NOW is {given!r}. Set it to an ISO time such as 2026-03-25T09:00:00Z, or unset it.")
    return moment


def parse(value: object, where: tzinfo = UTC) -> datetime | None:
    """Read an ISO time, or seconds or milliseconds since 1970. A time with no offset is taken to be in `where`."""
    try:
        if isinstance(value, int | float):
            return datetime.fromtimestamp(value / 1000 if value > 1e11 else value, where)
        moment = datetime.fromisoformat(str(value))
        return moment.astimezone(where) if moment.tzinfo else moment.replace(tzinfo=where)
    except (ValueError, OverflowError, OSError):
        return None
