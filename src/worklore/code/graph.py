"""Definitions, and the calls between them. Calls are read when asked for, from the few files that hold a name."""

import posixpath
import re
import sqlite3
from collections.abc import Iterator
from typing import NamedTuple

from worklore.code import index, paths
from worklore.code.imports import Imports
from worklore.code.languages import family_of
from worklore.code.symbols import Call, Symbol, calls
from worklore.index.query import quoted
from worklore.language.words import terms

FILES = 80  # the most that are read for one symbol's callers
_SELF = ("self", "this", "cls", "Self")
_EVERYWHERE = ("get", "set", "add", "pop", "push", "append", "update", "items", "join", "map", "new", "clone", "len")
_COLUMNS = "path, symbols.name, kind, line, last, owner, signature"
_KINDS = ("type", "function", "value", "module", "declaration", "export")


class Definition(NamedTuple):
    path: str
    symbol: Symbol


class CallSite(NamedTuple):
    to: Definition
    line: int  # of the call for a caller, of the definition for a callee
    guessed: bool  # the name fits, and nothing else says that it is this definition


class Graph:
    def __init__(self, db: sqlite3.Connection, root_name: str) -> None:
        self.db = db
        self.imports = Imports(db, root_name)
        self.unread = 0  # files that may hold further callers
        self._calls: dict[str, list[Call]] = {}

    def _select(self, where: str, *values: object) -> list[Definition]:
        rows = self.db.execute(f"SELECT {_COLUMNS} FROM symbols JOIN files ON id = file WHERE {where}", values)
        return [Definition(row[0], Symbol(*row[1:])) for row in rows]

    def outline(self, path: str) -> list[Symbol]:
        return [found.symbol for found in self._select("path = ? ORDER BY line", path)]

    def find(self, ref: str) -> list[Definition]:
        """The definitions of NAME, OWNER.NAME or PATH:NAME, likeliest first."""
        path, _, dotted = ref.removesuffix("()").replace("::", ".").replace("#", ".").rpartition(":")
        *owners, name = dotted.split(".")
        found = [
            each
            for each in self._select("symbols.name = ? AND kind != 'heading'", name)
            if (not path or f"/{each.path}".endswith(f"/{path}"))
            and (not owners or owners[-1] in (each.symbol.owner, paths.split(each.path)[1]))
        ]
        found = [each for each in found if each.symbol.name == name] or found
        return sorted(
            found,
            key=lambda d: (
                paths.role(d.path) != "source",
                _KINDS.index(d.symbol.kind),
                bool(d.symbol.owner),
                d.symbol.line - d.symbol.last,
            ),
        )

    def enclosing(self, path: str, line: int) -> Definition:
        found = self._select("path = ? AND line <= ? AND last >= ? ORDER BY line DESC LIMIT 1", path, line, line)
        if found:
            return found[0]
        return Definition(path, Symbol("(top level)", "module", line, line, "", ""))

    def calls_in(self, path: str) -> list[Call]:
        if path not in self._calls:
            self._calls[path] = calls(path, index.text_of(self.db, path))
        return self._calls[path]

    def _targets(self, path: str, call: Call) -> tuple[list[Definition], bool]:
        """What a call may reach, and whether that is a guess."""
        family = family_of(path)
        inside, outside = self.imports.of(path)
        if re.split(r"\W", call.on)[0] in {re.split(r"[./]", name)[-(family == "go")] for name in outside} - {""}:
            return [], False
        near = set(inside)
        named = self._select("symbols.name = ? AND kind IN ('function', 'type', 'value')", call.name)
        named = [d for d in named if d.symbol.name == call.name and family_of(d.path) == family]
        named = [d for d in named if d.path == path or paths.role(d.path) != "test" or paths.role(path) == "test"]
        if family in ("go", "java", "csharp"):
            near |= {d.path for d in named if posixpath.dirname(d.path) == posixpath.dirname(path)}
        if family == "c" and self._select("symbols.name = ? AND kind = 'declaration'", call.name) and len(named) == 1:
            near.add(named[0].path)
        caller = self.enclosing(path, call.line).symbol
        on = re.split(r"\W+", call.on)[-1]
        implicit = not call.on and family in ("java", "csharp", "ruby", "c")
        is_receiver = bool(call.on) and caller.signature.startswith(f"func ({call.on} ")
        is_on_itself = call.on in _SELF or implicit or is_receiver
        own = [d for d in named if is_on_itself and d.symbol.owner == caller.owner != ""]
        if call.on:
            reached = [
                d for d in named if d.path in near | {path} and on in (d.symbol.owner or None, *_module_names(d))
            ]
            named = [d for d in named if d.symbol.owner or d.path in near or on in _module_names(d)]
        else:
            named = [d for d in named if implicit or not d.symbol.owner or d.path == path]
            free = [d for d in named if not d.symbol.owner or d.symbol.owner == caller.name]
            reached = [d for d in free if d.path == path] or [d for d in free if d.path in near]
        if sure := [d for d in own if d.path == path] or [d for d in own if d.path in near] or reached:
            return sure, False
        return [d for d in named if d.path in near | {path}] or named, True

    def callees(self, of: Definition) -> Iterator[CallSite]:
        seen = {of}
        for call in self.calls_in(of.path):
            if of.symbol.line <= call.line <= of.symbol.last:
                targets, guessed = self._targets(of.path, call)
                is_too_wild = guessed and (len(targets) > 4 or call.name in _EVERYWHERE)
                if targets and targets[0] not in seen and not is_too_wild:
                    seen.add(targets[0])
                    yield CallSite(targets[0], targets[0].symbol.line, guessed)

    def callers(self, of: Definition) -> list[CallSite]:
        holding = "SELECT path FROM file_words JOIN files ON id = file_words.rowid WHERE file_words MATCH ?"
        word = "".join(terms(of.symbol.name).split()[:1])
        family = family_of(of.path)
        files = [path for (path,) in self.db.execute(holding, (quoted(word),)) if family_of(path) == family]
        files.sort(key=lambda p: (paths.role(p) != "source", p != of.path and of.path not in self.imports.of(p)[0], p))
        self.unread += len(files[FILES:])
        links: dict[Definition, CallSite] = {}
        for path in files[:FILES]:
            if of.symbol.name not in index.text_of(self.db, path):
                continue
            for call in self.calls_in(path):
                if call.name == of.symbol.name:
                    targets, guessed = self._targets(path, call)
                    caller = self.enclosing(path, call.line)
                    may_reach_it = of in targets or (guessed and not call.on)
                    is_sure_already = caller in links and not links[caller].guessed
                    if may_reach_it and not is_sure_already:
                        links[caller] = CallSite(caller, call.line, guessed)
        return sorted(links.values(), key=lambda link: (paths.role(link.to.path) != "source", link.guessed))


def _module_names(definition: Definition) -> tuple[str, ...]:
    folder, name = paths.split(definition.path)
    if definition.symbol.owner:
        return ()
    return (name, folder.rpartition("/")[2])
