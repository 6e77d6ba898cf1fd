"""The first look at a tool call: is there anything that could be said about it?

Nearly always there is not, so this reads the memory files as plain text and asks the indexes directly. What it finds,
`lessons` checks and words.
"""

import os
import re
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

from worklore import debug, settings
from worklore.agent.visit import Visit
from worklore.index.traits import Trait
from worklore.parts import ToolCall
from worklore.recall import naming
from worklore.recall.naming import Names
from worklore.store import SHARED_FILES
from worklore.store.folders import Place
from worklore.talks import commands
from worklore.text import digest

MOST_FILES = 3  # of one call
MOST_SYMBOLS = 150
_WORD = r"""'[^']*'|"[^"]*"|[^\s;&|()<>]+"""  # of a shell command


class Remark(NamedTuple):
    ref: str
    day: str
    time: str
    text: str


class Lead(NamedTuple):
    """Something in hand that memory seems to name."""

    subject: str  # a path, or a command
    names: Names
    is_command: bool = False
    remarks: Sequence[Remark] = ()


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
    found = [_of_file(visit, place, path) for path in paths if path and file_key(visit, path) not in visit.context.told]
    if call.command and (programs := commands.programs(call.command)):
        found.append(Lead(" ".join(programs[-1]), naming.of_command(programs), is_command=True))
    lines = _untold_lines(visit, place) if found else ""
    return [lead for lead in found if lead.remarks or naming.first_in(_as_compared(lines, lead), lead.names.all)]


def _as_compared(text: str, lead: Lead) -> str:
    return text.lower() if lead.is_command else text


def _inside(place: Place, cwd: str, path: str) -> str | None:
    whole = Path(os.path.realpath(os.path.join(cwd, os.path.expanduser(path))))
    if place.root not in whole.parents:
        return None
    return whole.relative_to(place.root).as_posix()


def _untold_lines(visit: Visit, place: Place) -> str:
    """The text of the memory files, without the entries that this context has."""
    files = [visit.root / name for name in (*SHARED_FILES, f"projects/{place.project}/PROJECT.md")]
    told = set(visit.context.told)
    lines = []
    for file in (*files, place.root / ".worklore" / "PROJECT.md"):
        try:
            text = file.read_text("utf-8", "replace")
        except OSError:
            continue
        for line in text.split("\n"):
            words, _, marker = line.partition("<!-- wl id=")
            if marker.partition(" ")[0] not in told:
                lines.append(words)
    return "\n".join(lines)


def _of_file(visit: Visit, place: Place, path: str) -> Lead:
    defined = "SELECT DISTINCT symbols.name FROM files JOIN symbols ON file = id WHERE path = ? AND kind != 'heading'"
    symbols: list[tuple[str]] = []
    for root in dict.fromkeys([place.root, visit.folders.path(place.project)]):
        symbols = symbols or _rows(visit, f"code-{digest(root)}.db", f"{defined} LIMIT {MOST_SYMBOLS}", path)
    names = naming.of_file(path, [name for (name,) in symbols])
    return Lead(path, names, remarks=_remarks(visit, place, names))


def _remarks(visit: Visit, place: Place, names: Names) -> list[Remark]:
    """What the person has said for good, newest first, that holds one of the names."""
    held = " OR ".join(["instr(text, ?)"] * len(names.all))
    lasting = f"FROM documents WHERE traits & {Trait.LASTING} AND {_of_project(visit)} AND ({held})"
    query = f"SELECT ref, date, time, text {lasting} ORDER BY time DESC LIMIT 50"
    rows = _rows(visit, "talks.db", query, place.project, *(name.rstrip("/") for name in names.all))
    remarks = (Remark(*row) for row in rows)
    return [each for each in remarks if visit.is_news(each.ref, each.time) and naming.first_in(each.text, names.all)]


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
