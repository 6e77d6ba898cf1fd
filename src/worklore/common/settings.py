"""What belongs to this machine and its user: their folders, and their config."""

import os
import sys
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from worklore.common import disk
from worklore.common.errors import WorkloreError
from worklore.common.text import digest

Table = Mapping[str, Any]  # of a TOML file, before its values are checked with `setting`
Record = TypeVar("Record", bound=NamedTuple)

CONFIG = "worklore.toml"
FAST_FORWARD = "forwarding.json"  # in this machine's data, while git replaces the working files
LOCATION = "workspace.json"  # there too: the workspace that the data belongs to
MODEL_RUN = "WORKLORE_MODEL_RUN"  # set for a program that runs as our model, so that our hooks stay out of it
URL = "WORKLORE_URL"  # the server that `mcp` and `hook` use in place of a workspace
VIA = "WORKLORE_VIA"  # is `plugin` if a host's plugin started us, and not its own settings
SERVER_OF_A_MIRROR = ".server"
_INSIDE = ".git/worklore"
XDG = {"config": ".config", "data": ".local/share", "cache": ".cache"}


def home(kind: str) -> Path:
    """This user's config, data or cache folder for worklore."""
    given = os.environ.get(f"XDG_{kind.upper()}_HOME", "")
    if os.path.isabs(given):
        return Path(given, "worklore")
    if sys.platform in ("win32", "darwin"):
        import platformdirs

        return Path(getattr(platformdirs, f"user_{kind}_dir")("worklore", appauthor=False))
    return Path(os.path.expanduser("~"), XDG[kind], "worklore")


def folder_for(kind: str, workspace: Path) -> Path:
    if _is_self_contained(workspace):
        return workspace / _INSIDE / kind
    return home(kind) / _name_for(workspace)


def make_self_contained(workspace: Path) -> None:
    """The demo keeps its data and its index in its own folder, so that deleting that leaves nothing."""
    (workspace / _INSIDE).mkdir(mode=0o700)
    (workspace / _INSIDE / "seal").write_text(_seal(workspace), "ascii")


def _is_self_contained(workspace: Path) -> bool:
    """A workspace from elsewhere must bring no tokens or paths. No clone has this folder, and no copy has its seal."""
    seal = workspace / _INSIDE / "seal"
    try:
        return seal.is_file() and seal.read_bytes() == _seal(workspace).encode()
    except OSError:
        return False


def _seal(workspace: Path) -> str:
    return digest(workspace, (workspace / _INSIDE).lstat().st_ino, size=32)


@lru_cache(maxsize=8)
def _name_for(workspace: Path) -> str:
    return f"{workspace.name[:40]}-{digest(workspace, size=8)}"


def user_config_path() -> Path:
    return home("config") / "config.toml"


def user_config() -> Table:
    return read_toml(user_config_path()) or {}


def user_setting(name: str, default: Any) -> Any:
    """From the user's config, checked as `setting` does. A key in a table is named `TABLE.KEY`."""
    table, _, key = name.rpartition(".")
    path = user_config_path()
    if key.encode() not in (disk.content(path) or b""):  # most are never set, and then a hook needs no parser
        return default
    values = setting(user_config(), table, {}, path) if table else user_config()
    return setting(values, key, default, path)


def model_for(job: str) -> str | None:
    """The model that the user has chosen for a job. Only they can: a workspace names no program and no address."""
    own = user_setting(f"models.{job}", "")
    spec: str = (os.environ.get("WORKLORE_MODEL") or own or user_setting("model", "")).strip()
    return None if spec.lower() in ("", "none") else spec


def mirror_of(url: str) -> Path:
    """The workspace in which this machine keeps its copy of a server's memory, and its own conversations."""
    return Path(os.path.realpath(home("data"))) / "mirrors" / f"team-{digest(url, size=8)}"


def server_of(workspace: Path) -> str | None:
    """The server that a workspace is the mirror of."""
    if workspace.parent.name != "mirrors":
        return None
    try:
        url = (workspace / SERVER_OF_A_MIRROR).read_text("utf-8")
    except OSError:
        return None
    return url if mirror_of(url) == workspace else None


def scratch_folder() -> Path:
    """Where a host runs as our model. It belongs to no project."""
    return home("data") / "model-scratch"


def workspace_path(given: str | os.PathLike[str] | None = None) -> Path:
    chosen = given or os.environ.get("WORKLORE_WORKSPACE") or user_config().get("workspace") or "~/worklore"
    return Path(os.path.realpath(os.path.expanduser(str(chosen))))


def read_toml(path: Path) -> Table | None:
    data = disk.content(path)
    return None if data is None else parse_toml(data, path)


@lru_cache(maxsize=8)  # a server reads the same few files for each request
def parse_toml(data: bytes, path: Path) -> Table:
    import tomllib

    try:
        return tomllib.loads(data.decode("utf-8-sig"))
    except ValueError as error:
        raise WorkloreError(f"{path} is not valid TOML: {error}. Correct it by hand.") from None


def setting(table: Table, key: str, default: Any, where: object) -> Any:
    """A value that has the type of its default, or an error that says what to write."""
    value = table.get(key, default)
    wanted = {bool: "true or false", int: "a whole number, 0 or more", str: "text in quotes", dict: "a table"}
    is_negative = isinstance(value, int) and value < 0
    holds_more_than_texts = isinstance(value, list) and not all(isinstance(item, str) for item in value)
    if type(value) is not type(default) or is_negative or holds_more_than_texts:
        raise WorkloreError(f"{where}: set `{key}` to {wanted.get(type(default), 'a list of texts')}, not {value!r}.")
    return value


def record_of(table: Table, kind: type[Record], where: object) -> Record:
    """A table as a record, all of whose fields have defaults."""
    return kind(*(setting(table, key, default, where) for key, default in kind._field_defaults.items()))
