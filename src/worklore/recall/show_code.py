"""Opening code: a file's outline, a place in a file, or a symbol with its callers and callees."""

import os
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from worklore.code import index, mentions, records
from worklore.code.graph import CallSite, Definition, Graph
from worklore.common.entry import Entry
from worklore.common.errors import WorkloreError
from worklore.common.text import clip, one_line, plural, some_of
from worklore.index.query import Query
from worklore.notes import files
from worklore.recall.shown import MORE, SIZE, Details, Shown
from worklore.store import Store
from worklore.store.folders import Place

LINES = 60
LINKS = 15


class _Reached(NamedTuple):
    """A caller or a callee."""

    name: str
    path: str
    line: int
    guessed: bool
    depth: int

    def __str__(self) -> str:
        doubt = " (guessed by name)" if self.guessed else ""
        return f"{'  ' * self.depth}{self.path}:{self.line} {self.name}{doubt}"


def show_code(store: Store, place: Place, ref: str, line: int, depth: int, exact: bool) -> Shown | None:
    """Unless `exact`, a path may be just the end of one, and a ref may be a symbol."""

    def work(db: sqlite3.Connection) -> Shown | None:
        if ref.startswith("project:"):
            found = records.tagged(db, place, [ref], Query.parse(""), 10)
            return Shown("records", "\n".join(map(str, found)) or f"There is no {ref} record.")
        graph = Graph(db, place.root.name)
        path = os.path.normpath(ref).replace("\\", "/")
        if Path(path).is_relative_to(place.root):
            path = Path(path).relative_to(place.root).as_posix()
        known = graph.imports.written
        if path in known:
            matches = [path]
        elif exact:
            matches = []
        else:
            matches = [name for name in known if name.endswith(f"/{path}")]
        if len(matches) > 1:
            raise WorkloreError(f"{ref} could be {some_of(sorted(matches), 8)}. Give more of the path.")
        if matches:
            if line:
                return _lines(graph, matches[0], line)
            return _file(graph, matches[0], _entries(store, place))
        definitions = [] if exact or line else graph.find(ref)
        if not definitions:
            return None
        return _symbol(graph, definitions, depth, _entries(store, place))

    return index.using(store, place, work)


def lines_of(store: Store, place: Place, path: str) -> list[str]:
    """All of an indexed file."""
    return index.using(store, place, lambda db: index.text_of(db, path)).removesuffix("\n").split("\n")


def _entries(store: Store, place: Place) -> list[Entry]:
    return [entry for entry in files.load(store, [place.project]).entries if entry.state == "current"]


def _notes(entries: list[Entry]) -> list[str]:
    lines = [f"  [{entry.id}] {entry.kind}: {one_line(entry.told, 240)}" for entry in entries[-8:]]
    if not entries:
        return []
    heading = f"Notes (8 of {len(entries)}):" if len(entries) > 8 else "Notes:"
    return [heading, *lines]


def _within(lines: Iterable[tuple[int, str]], path: str, size: int, most: int) -> Iterator[str]:
    for count, (number, line) in enumerate(lines):
        size -= len(line.encode())
        if size < 0 or count == most:
            yield f"{MORE}{path}:{number}"
            return
        yield line


def _source(graph: Graph, path: str, first: int, last: int | None = None) -> list[str]:
    lines = index.text_of(graph.db, path).split("\n")
    numbered = ((n, f"{n} {clip(text, 300)}") for n, text in enumerate(lines[first - 1 : last], first))
    return list(_within(numbered, path, SIZE // 2, LINES))


def _lines(graph: Graph, path: str, line: int) -> Shown:
    (total,) = graph.db.execute("SELECT lines FROM files WHERE path = ?", (path,)).fetchone()
    if line > total:
        raise WorkloreError(f"{path} has only {plural(total, 'line')}. Search again for a current ref.")
    around = graph.enclosing(path, line).symbol
    head = f"{path}:{line}"
    if around.signature:
        head += f" in {around.full_name} (lines {around.line}-{around.last})"
    return Shown("lines", "\n".join([head, *_source(graph, path, max(1, line - 5))]), {"path": path, "line": line})


def _file(graph: Graph, path: str, entries: list[Entry]) -> Shown:
    total, about = graph.db.execute("SELECT lines, about FROM files WHERE path = ?", (path,)).fetchone()
    symbols = graph.outline(path)
    inside, outside = graph.imports.of(path)
    importers = graph.imports.importers(path)
    defined = {symbol.name for symbol in symbols if not symbol.owner}
    notes = [e for e in entries if mentions.names_file(e.text, path) or not defined.isdisjoint(mentions.named(e.text))]
    is_long = sum(len(symbol.signature) for symbol in symbols) > SIZE * 0.6
    outline = []
    for symbol in symbols:
        indent = "  " if symbol.owner else ""
        named = symbol.name if is_long else symbol.signature
        outline.append((symbol.line, f"{symbol.line} {indent}{named}"))
    lists = {"Imports": inside, "From outside": outside, "Imported by": importers}
    lines = [
        f"{path}, {plural(total, 'line')}. {one_line(about, 200)}".rstrip(),
        *(_within(outline, path, SIZE * 3 // 4, 400) if outline else _source(graph, path, 1)),
        *(f"{label}: {some_of(names, LINKS)}" for label, names in lists.items() if names),
        *_notes(notes),
    ]
    details = Details(
        path=path,
        symbols=[symbol._asdict() for symbol in symbols],
        imports=inside + outside,
        importers=importers,
        notes=[entry.id for entry in notes],
    )
    return Shown("file", "\n".join(lines), details)


def _walk(
    start: Definition, step: Callable[[Definition], Iterable[CallSite]], depth: int
) -> tuple[list[_Reached], int]:
    """The links to `depth`, each followed by its own, and how many were left out. A guess is not followed."""
    rows: list[_Reached] = []
    seen = {start}
    left = 0

    def visit(definition: Definition, level: int) -> None:
        nonlocal left
        links = [link for link in step(definition) if link.to not in seen or level == 1]
        room = max(LINKS * depth * 2 - len(rows), 0)
        most = LINKS if level == 1 else min(room, 6)
        shown = links[:most]
        left += len(links) - len(shown)
        seen.update(link.to for link in shown)
        for to, line, guessed in shown:
            rows.append(_Reached(to.symbol.full_name, to.path, line, guessed, level))
            has_room = level < depth and len(rows) < LINKS * depth * 2
            if has_room and not guessed and to.symbol.signature and to != start:
                visit(to, level + 1)

    if depth:
        visit(start, 1)
    return rows, left


def _links(label: str, reached: list[_Reached], left_out: int) -> Iterator[str]:
    if reached:
        yield f"{label}:"
        yield from map(str, reached)
    else:
        yield f"{label}: none found"
    if left_out:
        yield f"  … and {left_out} more; search for the name to see them."


def _symbol(graph: Graph, definitions: list[Definition], depth: int, entries: list[Entry]) -> Shown:
    path, symbol = definitions[0]
    callers, more_callers = _walk(definitions[0], graph.callers, depth)
    callees, more_callees = _walk(definitions[0], graph.callees, depth)
    lines = [f"{symbol.kind} {symbol.full_name} in {path}", *_source(graph, path, symbol.line, symbol.last)]
    if depth:
        lines += _links("Callers", callers, more_callers)
        lines += _links("Callees", callees, more_callees)
    if graph.unread:
        lines.append(f"{plural(graph.unread, 'more file')} with such a name were not checked for calls.")
    if others := [f"{other.path}:{other.symbol.line}" for other in definitions[1:]]:
        lines.append(f"Also defined at {some_of(others, 6)}. Choose with OWNER.NAME or PATH:NAME.")
    notes = [entry for entry in entries if symbol.name in mentions.named(entry.text)]
    details = Details(
        callers=[each._asdict() for each in callers],
        callees=[each._asdict() for each in callees],
        path=path,
        symbol=symbol._asdict(),
        notes=[entry.id for entry in notes],
    )
    return Shown("symbol", "\n".join([*lines, *_notes(notes)]), details)
