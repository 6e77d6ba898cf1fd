"""Where Claude Code keeps its own memory."""

import os
import re
from pathlib import Path

from worklore.common import disk
from worklore.common.json_output import JsonObject
from worklore.common.loose_json import mapping
from worklore.hosts import places
from worklore.hosts.claude import home

INDEX = "MEMORY.md"
LONGEST_NAME = 200  # characters of a project's folder, past which Claude Code cuts it and adds a hash


def shared_folder() -> Path | None:
    """The one folder that the person's settings name for all projects."""
    settings = disk.read_json(home() / "settings.json")
    return _named(settings) if _is_on(settings) else None


def folder_for(project: Path, repository: Path) -> Path | None:
    """The folder that Claude Code uses when it runs in a project. None if its memory is off there."""
    personal = disk.read_json(home() / "settings.json")
    committed = disk.read_json(project / ".claude/settings.json")
    local = disk.read_json(project / ".claude/settings.local.json")
    if not _is_on(personal | committed | local):
        return None
    in_repository = _named(committed)
    if in_repository and not in_repository.is_relative_to(repository):
        return None  # whoever commits to a repository must not choose which of the person's files are read
    return _named(local) or in_repository or _named(personal) or _usual_folder(repository)


def is_usual(folder: Path) -> bool:
    return folder.name == "memory" and folder.parent.parent == home() / "projects"


def transcript_of(session: str) -> Path | None:
    if not re.fullmatch(r"[\w-]+", session):
        return None
    return next((home() / "projects").glob(f"*/{session}.jsonl"), None)


def _usual_folder(repository: Path) -> Path | None:
    name = re.sub(r"[^A-Za-z0-9]", "-", str(repository))
    if len(name) <= LONGEST_NAME:
        return home() / "projects" / name / "memory"
    found = list((home() / "projects").glob(f"{name[:LONGEST_NAME]}-*/memory"))
    return found[0] if len(found) == 1 else None


def _is_on(settings: JsonObject) -> bool:
    environment = {**places.environment(), **mapping(settings, "env")}
    if switch := str(environment.get("CLAUDE_CODE_DISABLE_AUTO_MEMORY", "")).lower():
        return switch in ("0", "false")
    return settings.get("autoMemoryEnabled") is not False


def _named(settings: JsonObject) -> Path | None:
    path = os.path.expanduser(str(settings.get("autoMemoryDirectory", "")).replace("\0", ""))
    return Path(os.path.realpath(path)) if os.path.isabs(path) else None
