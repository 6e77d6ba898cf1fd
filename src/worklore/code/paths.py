"""What a file's path says about it."""

import re

_ASIDE = re.compile(
    r"(?:^|/)(?:_*tests?_*|specs?|e2e|testdata|test[_-]\w+|_*fixtures?_*|_*mocks?_*|examples?|samples?|demos?|"
    r"bench(?:es|marks?)?|[\w.]+\.Tests?)/|(?:^|/)(?:test[_-][^/]*|conftest\.py|tests?\.\w+)$|"
    r"[._-](?:tests?|spec|bench|stories)(?:-d)?\.\w+$|[a-z](?:Tests?|IT)\.\w+$"
)
_PROSE = ("md", "mdx", "markdown", "rst", "txt", "adoc")
_DATA = ("json", "jsonl", "yaml", "yml", "toml", "xml", "csv", "tsv", "ini", "cfg", "po", "html", "snap", "mod")
FOLDER_FILES = ("__init__", "index", "mod")  # these stand for their folder


def ending(path: str) -> str:
    name = path.rpartition("/")[2]
    if "." not in name:
        return ""
    return name.rpartition(".")[2].lower()


def role(path: str) -> str:
    """`test` (examples too), `prose`, `data` or `source`."""
    if _ASIDE.search(path):
        return "test"
    if ending(path) in _PROSE or path.rpartition("/")[2].startswith(("LICENSE", "COPYING", "AUTHORS", "CHANGE")):
        return "prose"
    return "data" if ending(path) in _DATA else "source"


def split(path: str) -> tuple[str, str]:
    """The folder, and the name without its endings."""
    folder, _, name = path.rpartition("/")
    name = name.rpartition(".")[0] or name
    if name in FOLDER_FILES and folder:
        folder, _, name = folder.rpartition("/")
    return folder, name
