"""Whether a text names a file, its folder, a symbol in it, or a command.

A tool hook asks this hundreds of times a conversation, and nearly always the answer is no. So plain string searches
go first, and this module imports nothing that is slow.
"""

import re
from typing import NamedTuple

# So many files have these names, or stand in these folders, that the name alone says nothing.
_COMMON_FILES = ("index", "main", "mod", "lib", "__init__", "utils", "types", "readme", "package", "config", "test")
_COMMON_FOLDERS = ("src", "lib", "app", "apps", "packages", "pkg", "source", "main")
_COMMON_PROGRAMS = (
    "git",
    "python",
    "python3",
    "node",
    "bash",
    "sh",
    "gh",
    "make",
    "go",
    "mkdir",
    "cp",
    "mv",
    "touch",
    "open",
)
_BEFORE = {"add": ("commit",), "commit": ("push",)}  # a rule on pushing comes too late once the push has run


class Names(NamedTuple):
    """What a text may call the thing in hand, the most exact first."""

    exact: tuple[str, ...] = ()  # the file or command itself
    wider: tuple[str, ...] = ()  # a symbol in it, its folder, a command's program

    @property
    def all(self) -> tuple[str, ...]:
        return (*self.exact, *self.wider)


def of_file(path: str, symbols: list[str]) -> Names:
    """`path` is relative to the project. A name that ends in a slash is a folder."""
    *folders, name = path.split("/")
    endings = ["/".join([*folders[at:], name]) for at in range(len(folders) + 1)]
    if folders and name.partition(".")[0].lower() in _COMMON_FILES:
        endings.pop()
    above = ["/".join(folders[first:last]) for last in range(len(folders), 0, -1) for first in range(last)]
    telling = [f"{folder}/" for folder in above if folder not in _COMMON_FOLDERS]
    return Names(tuple(endings), (*filter(_is_an_identifier, symbols), *telling))


def _is_an_identifier(name: str) -> bool:
    """As against a word, such as `run` or `Order`."""
    inner = name.strip("_")
    return len(inner) >= 6 and ("_" in inner or not (inner[1:].islower() or inner.isupper()))


def of_command(programs: list[tuple[str, ...]]) -> Names:
    exact: list[str] = []
    wider: list[str] = []
    for program, *rest in programs:
        exact += (" ".join([program, *rest[:count]]) for count in range(len(rest), 0, -1))
        if rest[:1] == ["run"]:
            exact += (script for script in rest[1:] if not script.isalpha())
        if program == "git" and rest:
            exact += (f"git {later}" for later in _BEFORE.get(rest[0], ()))
            wider += (verb for verb in (rest[0], *_BEFORE.get(rest[0], ())) if verb in ("push", "commit", "rebase"))
        if program not in _COMMON_PROGRAMS:
            wider.append(program)
    return Names(tuple(dict.fromkeys(exact)), tuple(dict.fromkeys(wider)))


def first_in(text: str, names: tuple[str, ...]) -> str | None:
    return next((name for name in names if name.rstrip("/") in text and _stands_in(text, name)), None)


def _stands_in(text: str, name: str) -> bool:
    """Whole, and not as a piece of another path or word."""
    if not name.endswith("/"):
        is_path = "." in name or "/" in name
        before = r"(?<![\w.-])(?<!\w/)" if is_path else r"(?<![\w/])"
        return bool(re.search(rf"{before}{re.escape(name)}(?![\w/-]|\.\w)", text))
    folder = re.escape(name[:-1])
    if "/" in name[:-1]:
        as_a_path = rf"{folder}/?"
    else:
        as_a_path = rf"(?:{folder}/|{folder}(?=`? (?:folder|directory|dir)\b))"
    return bool(re.search(rf"(?<![\w.-])(?<!\w/){as_a_path}(?![\w/-]|\.\w)", text))
