"""What a tool call has in hand: the files and the command that memory may have something to say about."""

import os
import re
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any

from worklore import debug, settings
from worklore.agent.visit import Visit
from worklore.index.traits import Trait
from worklore.parts import ToolCall
from worklore.recall import first_look
from worklore.recall.first_look import Lead, Lookout
from worklore.store.folders import Place
from worklore.talks import commands

MOST_FILES = 3  # of one call
_WORD = r"""'[^']*'|"[^"]*"|[^\s;&|()<>]+"""  # of a shell command


def touched(call: ToolCall) -> list[str]:
    """Where a call may have worked, the likeliest first: its files, where it went, its folder, what it names."""
    line = call.command.partition("\n")[0]
    entered = re.findall(rf"\bcd +({_WORD})", line)
    named = [word for word in re.findall(_WORD, line) if word.lstrip("\"'").startswith(("/", "~/"))]
    paths = [*call.paths[:MOST_FILES], *entered[-1:], ".", *named[:MOST_FILES]]
    return [os.path.expanduser(path.strip("\"'")) for path in paths]


def file_key(visit: Visit, path: str) -> str:
    """By which a context remembers a file. A chat that covers all projects meets the same path in several."""
    if visit.whole_workspace and visit.place:
        return f"file {visit.place.project}:{path}"
    return f"file {path}"


def leads(visit: Visit, call: ToolCall) -> list[Lead]:
    place = visit.place
    if place is None:
        return []
    paths = (_inside(place, visit.origin.cwd, path) for path in call.paths[:MOST_FILES])
    untold = [path for path in paths if path and file_key(visit, path) not in visit.context.told]
    registered = visit.folders.path(place.project)
    lookout = Lookout(visit.root, place, registered, visit.whole_workspace, visit.context.told, visit.is_news)
    return first_look.leads(lookout, untold, call.command)


def _inside(place: Place, cwd: str, path: str) -> str | None:
    whole = Path(os.path.realpath(os.path.join(cwd, os.path.expanduser(path))))
    if place.root not in whole.parents:
        return None
    return whole.relative_to(place.root).as_posix()


def earlier_failures(visit: Visit, call: ToolCall) -> tuple[list[str], list[str]]:
    """The signature of a failure, and the conversations in which it has occurred, newest first."""
    signature = commands.signature(call.error)
    if (
        not (signature and visit.place)
        or commands.only_looks(call.command)
        or f"failure {signature[0]}" in visit.context.told
    ):
        debug.note("the failure is not one to look up, or has been")
        return signature, []
    held = " OR ".join(["instr(tags, ?)"] * len(signature))
    failures = f"FROM documents WHERE traits & {Trait.FAILURE} AND {_of_project(visit)} AND ({held})"
    rows = _rows(
        visit, "talks.db", f"SELECT ref, time, tags {failures} ORDER BY time DESC", visit.place.project, *signature
    )
    same = (
        ref for ref, time, tags in rows if commands.is_same(signature, tags.split(",")) and visit.is_news(ref, time)
    )
    return signature, list(dict.fromkeys(ref.removeprefix("talk:").partition("#")[0] for ref in same))


def _of_project(visit: Visit) -> str:
    """A chat that covers all projects is stored under none, and what was said in it counts too."""
    if visit.whole_workspace:
        return "(project = ? OR project IS NULL)"
    return "project = ?"


def _rows(visit: Visit, index: str, query: str, *values: object) -> list[Any]:
    path = settings.folder_for("cache", visit.root) / index
    try:
        with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True, timeout=0.1)) as db:
            return db.execute(query, values).fetchall()
    except sqlite3.Error as error:
        debug.note(f"{index} was not read: {error}")
        return []
