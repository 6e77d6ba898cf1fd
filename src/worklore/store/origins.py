"""Which repository a folder is a clone of. A hook asks this, so git's own file is read, and git is not started."""

import os
import re
from pathlib import Path

_ORIGIN = re.compile(r'(?mi)^\s*\[remote "origin"\][^\[]*?^\s*url\s*=\s*"?(.+?)"?\s*$')
_ADDRESS = re.compile(r"(?:[a-z+]+://)?(?:[^/@]+@)?(?P<host>[\w.-]{2,})(?::\d+/|[:/])/*(?P<path>.+)")


def of(top: Path) -> str | None:
    """The same for each way of writing the address, such as with SSH and with HTTPS."""
    try:
        found = _ORIGIN.search((top / ".git" / "config").read_text("utf-8", "replace"))
    except OSError:
        return None
    return plain(found[1], top) if found else None


def plain(written: str, top: Path) -> str:
    """An address as `of` gives it, for a repository at `top`."""
    address = written.removeprefix("file://")
    if ":" in address[2:] and (remote := _ADDRESS.fullmatch(address)):
        return f"{remote['host']}/{remote['path'].rstrip('/').removesuffix('.git')}".casefold()
    return os.path.realpath(top / address).removesuffix(f"{os.sep}.git")


def are_clones(top: Path, origin: str | None, other: Path) -> bool:
    """Whether two repositories have the same origin, or one is the other's."""
    others = of(other)
    return origin == str(other) or (others is not None and others in (origin, str(top)))
