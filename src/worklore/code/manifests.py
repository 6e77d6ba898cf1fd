"""What a manifest says: its dependencies and scripts, for the common ecosystems."""

import json
import re
import tomllib
from collections.abc import Callable
from typing import Any

from worklore.code import paths
from worklore.common.loose_json import dig

Lists = dict[str, list[str]]


def _at(data: Any, path: str) -> Any:
    data = dig(data, *path.split("."))
    return data if isinstance(data, dict | list) else {}


def _names(data: Any, *tables: str) -> list[str]:
    return [name for table in tables for name in _at(data, table) if isinstance(name, str)]


def _package(text: str) -> Lists:
    data = json.loads(text)
    starts = [data.get("main"), data.get("bin"), *dict(_at(data, "bin")).values()]
    return {
        "dependencies": _names(data, "dependencies", "peerDependencies", "require", "imports"),
        "scripts": [f"{name} ({command})" for name, command in dict(_at(data, "scripts")).items()],
        "for development": _names(data, "devDependencies", "require-dev"),
        "entry points": [start for start in starts if isinstance(start, str)],
        "workspaces": _names(data, "workspaces"),
    }


def _toml(text: str) -> Lists:
    data = tomllib.loads(text)
    groups = [
        *dict(_at(data, "project.optional-dependencies")).values(),
        *dict(_at(data, "dependency-groups")).values(),
    ]
    needed = ("project.dependencies", "tool.poetry.dependencies", "dependencies", "workspace.dependencies", "packages")
    programs = {**_at(data, "project.scripts"), **_at(data, "tool.poetry.scripts")}
    return {
        "dependencies": _names(data, *needed),
        "entry points": [f"{name} ({target})" for name, target in programs.items()],
        "scripts": _names(data, "scripts", "tool.pdm.scripts", "tool.poe.tasks"),
        "optional": [name for group in groups for name in group if isinstance(name, str)],
        "for development": _names(data, "dev-dependencies", "dev-packages", "tool.poetry.group.dev.dependencies"),
        "workspaces": _names(data, "workspace.members"),
    }


def _matching(label: str, pattern: str, within: str = r"(?s).*") -> Callable[[str], Lists]:
    return lambda text: {label: [name for part in re.findall(within, text) for name in re.findall(pattern, part)]}


_READERS: dict[str, Callable[[str], Lists]] = {
    r"(?:package|composer|deno)\.json": _package,
    r"pyproject\.toml|Cargo\.toml|Pipfile": _toml,
    r"requirements[\w-]*\.(?:txt|in)": _matching("dependencies", r"(?m)^(\w[^\s;#]*)"),
    r"setup\.py": _matching("dependencies", r"""["']([^"']+)["']""", r"(?s)install_requires *= *\[.*?(?<!\w)\]"),
    r"setup\.cfg": _matching("dependencies", r"\n +(\S+)", r"install_requires *=(?:\n +.+)+"),
    r"go\.mod": _matching("dependencies", r"(?m)^(?:require |\s+)([\w.-]+\.\w+/\S+ v\S+)$"),
    r"pom\.xml": _matching("dependencies", r"<artifactId>([^<]+)", r"(?s)<dependency>.*?</dependency>"),
    r"build\.gradle(?:\.kts)?": _matching("dependencies", r"""(?:mplementation|\bapi|Only)[ (]+["']?([\w.:$-]+)"""),
    r"Gemfile|.*\.gemspec": _matching("dependencies", r"""(?:\bgem|_dependency)[ (]+["']([^"']+)"""),
    r".*\.[cf]sproj": _matching("dependencies", r'<(?:Package|Project)Reference +Include="([^"]+)'),
    r"CMakeLists\.txt": _matching("dependencies", r"(?i)(?:find_package|FetchContent_Declare) *\(\s*([\w-]+)"),
    r"mix\.exs": _matching("dependencies", r"\{:(\w+), *[\"g]"),
    r"pubspec\.yaml": _matching("dependencies", r"\n  (\w+):", r"dependencies:(?:\n .*)+"),
    r"Package\.swift": _matching("dependencies", r'url: *"([^"]+)'),
    r"Makefile|[Jj]ustfile": _matching("scripts", r"(?m)^([a-z][\w-]*):(?!=)"),
}
_ANY = re.compile("|".join(_READERS))


def is_manifest(path: str) -> bool:
    return bool(_ANY.fullmatch(path.rpartition("/")[2])) and paths.role(path) != "test"


def read(path: str, text: str) -> Lists:
    reader = next(reader for pattern, reader in _READERS.items() if re.fullmatch(pattern, path.rpartition("/")[2]))
    try:
        return {label: list(dict.fromkeys(names)) for label, names in reader(text).items() if names}
    except (ValueError, TypeError, AttributeError) as error:
        return {"it could not be read": [str(error)]}
