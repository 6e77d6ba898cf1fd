"""Which of a project's files an import means."""

import posixpath
import re
import sqlite3
from collections import defaultdict
from collections.abc import Iterator

from worklore.code import paths
from worklore.code.languages import family_of


class Imports:
    def __init__(self, db: sqlite3.Connection, root_name: str) -> None:
        self._root_name = root_name
        self.written: dict[str, str] = dict(db.execute("SELECT path, imports FROM files"))
        self._by_name: dict[str, list[tuple[str, str]]] = defaultdict(list)  # last part: (module, path)
        self._resolved: dict[tuple[str, str], list[str]] = {}
        for path in self.written:
            for module in _imported_as(path):
                self._by_name[module.rpartition("/")[2]].append((module, path))

    def of(self, path: str) -> tuple[list[str], list[str]]:
        """The project's files that a file imports, and what it imports from elsewhere."""
        inside = []
        outside = []
        for written in filter(None, self.written[path].split("\n")):
            relative_to = path if family_of(path) == "rust" else posixpath.dirname(path)
            key = relative_to, written
            if key not in self._resolved:
                self._resolved[key] = [
                    file for choices in _modules(path, written) for file in self._first(path, choices)
                ]
            inside += self._resolved[key]
            if not self._resolved[key]:
                name = re.sub(r"^(?:(?:pub\S*|use|from|import|using|static|require)\b[ (]*)+", "", written)
                outside.append(re.split(r"::|[ ,;]", name.strip("\"'<>;) "))[0])
        return [file for file in dict.fromkeys(inside) if file != path], list(dict.fromkeys(outside))

    def importers(self, path: str) -> list[str]:
        family = family_of(path)
        return [other for other in sorted(self.written) if family_of(other) == family and path in self.of(other)[0]]

    def _first(self, importer: str, choices: list[str]) -> list[str]:
        """A choice that starts with a slash is a whole path; any other may have folders in front of it."""
        family = family_of(importer)
        for choice in choices:
            if family == "python" and f"{choice}/".startswith(f"{self._root_name}/") and "__init__.py" in self.written:
                choice = choice.removeprefix(self._root_name) or "/__init__"  # noqa: PLW2901
            found = [
                (module, path)
                for module, path in self._by_name.get(choice.rpartition("/")[2], ())
                if family_of(path) == family and self._means(choice, module, family)
            ]
            if found:
                nearest = max(
                    found, key=lambda pair: (len(posixpath.commonprefix([pair[1], importer])), -len(pair[0]))
                )[0]
                return [path for module, path in found if module == nearest]
        return []

    def _means(self, choice: str, module: str, family: str) -> bool:
        if family == "go":
            return "." in choice.partition("/")[0] and choice.endswith(f"/{module}")
        if choice.startswith("/") or not f"/{module}".endswith(f"/{choice}"):
            return choice == f"/{module}"
        return family != "python" or f"{module.removesuffix(choice)}__init__.py" not in self.written


def _beside(path: str, relative: str) -> str:
    return "/" + posixpath.normpath(posixpath.join(posixpath.dirname(path), relative))


def _shorter(parts: list[str], least: int) -> list[str]:
    """`a/b/c`, then `a/b`: the end of a path may be a name inside a file."""
    return ["/".join(parts[:size]) for size in range(len(parts), least - 1, -1)]


def _imported_as(path: str) -> set[str]:
    family = family_of(path)
    if family == "c":
        return {path}
    without_ending = "/".join(filter(None, paths.split(path)))
    modules = {without_ending.removesuffix(".d")}
    if family in ("go", "csharp", "java") and paths.role(path) != "test":  # these import whole folders
        modules.add(posixpath.dirname(path).replace(".", "/"))
    return modules


def _modules(path: str, written: str) -> Iterator[list[str]]:
    """For each thing imported, the modules that it may be, best first."""
    family = family_of(path)
    bare = written.strip("\"'`<>")
    if family == "python":
        source, _, names = written.removeprefix("from ").partition("import ")
        dots = len(source) - len(source.lstrip("."))
        module = source.strip(". ").replace(".", "/")
        for name in re.findall(r"([\w.*]+)(?: as \w+)?", re.sub(r"#[^,]*", "", names)):
            choices = [posixpath.join(module, name.replace(".", "/"))]
            if source:
                choices.append(module)
            if dots:
                yield [_beside(path, "../" * (dots - 1) + c).replace("/.", "/__init__") for c in choices]
            else:
                yield choices
    elif family == "script":
        module = re.sub(r"(?:/index)?(?:\.[cm]?[jt]sx?)?$", "", bare)
        if bare[:1] == ".":
            yield [_beside(path, module).replace("/.", "/index")]
        else:
            yield re.findall(r"^[@~#]/?(.+)", module)
    elif family == "c":
        could_be_anywhere = written[0] == '"' or "/" in bare
        elsewhere = bare if could_be_anywhere else f"include/{bare}"
        yield [_beside(path, bare), elsewhere]
    elif family == "ruby":
        for name in re.findall(r"""["']([^"']+?)(?:\.rb)?["']""", written):
            yield [_beside(path, name) if written.startswith("require_relative") else name]
    elif family == "rust":
        yield from _rust(path, written)
    elif family == "go":
        yield [bare]
    else:
        parts = written.rstrip(";.* ").rpartition(" ")[2].split(".")
        yield [
            *_shorter(parts, max(len(parts) - 1, 1)),
            *("/".join(parts[at:]) for at in range(1, len(parts)) if "using" in written),
        ]


def _rust(path: str, written: str) -> Iterator[list[str]]:
    own = [part for part in "/".join(paths.split(path)).split("/") if part]
    if own[-1] in ("lib", "main"):
        own = own[:-1]
    crate = own[: len(own) - own[::-1].index("src")] if "src" in own else []
    stack: list[list[str]] = [[]]
    for piece, end in re.findall(r"([\w:*]*)(?: as \w+)? *([{},;])", re.sub(r"^.*?\b(?:use|mod) ", "", written)):
        parts = [*stack[-1], *filter(None, piece.split("::"))]
        if end == "{":
            stack.append(parts)
            continue
        if end == "}" and stack[1:]:
            stack.pop()
        if piece and parts:
            if parts[0] == "crate":
                base = crate
            else:
                base = own[: max(len(own) - parts.count("super"), 0)]
            rest = [part for part in parts if part not in ("crate", "super", "self")]
            yield ["/" + module for module in _shorter([*base, *rest], len(base) + (parts[0] != "super"))]
