"""Short records of a project as a whole, made from the index so that they are always current."""

import re
import sqlite3
from collections import Counter
from collections.abc import Iterator, Sequence

from worklore.code import index, manifests, paths, ranking
from worklore.common.errors import UsageError
from worklore.common.text import one_line, plural, some_of
from worklore.index.documents import Hit
from worklore.index.query import Query
from worklore.store.folders import Place

KINDS = ("readme", "structure", "manifest", "entry", "config", "file")
SIZE = 600  # bytes of a record
_CONFIG = (
    r"(?i)(?:^|/)(?:\.env\.\w+|dockerfile|(?:docker-)?compose[\w.-]*\.ya?ml|tsconfig[\w.]*\.json|[\w.-]*config\.\w+|"
    r"settings\.\w+|\.\w+rc(?:\.\w+)?|\.editorconfig|[\w-]+\.(?:ini|conf|properties)|\.gitlab-ci\.yml)$|^\.github/workflows/"
)
_ENTRY = (
    r"(?:^|/)(?:__main__\.py|manage\.py|[aw]sgi\.py|Program\.cs|config\.ru)$"
    r"|^(?:src/)?(?:main|index|app|server|cli|lib)\.\w+$"
)


def _paths(db: sqlite3.Connection, kind: str) -> list[str]:
    """The files that have a record of this kind, those nearest the top first."""

    def has(path: str, role: str, is_main: bool) -> object:
        if kind == "readme":
            return path.rpartition("/")[2].lower().startswith(("readme", "architecture.")) and role != "test"
        if kind == "entry":
            return role == "source" and (is_main or re.search(_ENTRY, path))
        if kind == "config":
            return role in ("source", "data") and re.search(_CONFIG, path)
        return kind == "file" or (manifests.is_manifest(path) and not path.startswith(("doc/", "docs/")))

    found = [row[0] for row in db.execute("SELECT path, role, is_main FROM files") if has(*row)]
    last = ("makefile", "justfile", "architecture.md")
    return sorted(found, key=lambda path: (path.count("/"), path.lower() in last, path))


def _text(db: sqlite3.Connection, kind: str, path: str) -> str:
    if kind == "manifest":
        lists = manifests.read(path, index.text_of(db, path))
        return "; ".join(f"{label}: {some_of(names, 25)}" for label, names in lists.items()) or "no dependencies"
    if kind == "readme":
        plain = re.sub(r"(?s)```.*?```|<[^>]*>|!\[[^\]]*\]\([^)]*\)|[=~-]{3,}", "", index.text_of(db, path)[:8000])
        return re.sub(r"(?m)^\.\. .*|^\[.*\]: .*|\[([^\]]*)\]\([^)]*\)", r"\1", plain)
    id, lines, about = db.execute("SELECT id, lines, about FROM files WHERE path = ?", (path,)).fetchone()
    if kind == "config" and paths.role(path) != "source":
        return "sets " + some_of(
            [*dict.fromkeys(re.findall(r'(?m)^ {0,4}"?([\w.-]+)"? *[:=]', index.text_of(db, path)))], 20
        )
    names = [name for (name,) in db.execute("SELECT DISTINCT name FROM symbols WHERE file = ? AND owner = ''", (id,))]
    said = [plural(lines, "line") + ".", one_line(about, 160)]
    if names:
        said.append(f"Defines {some_of(names, 12)}.")
    return " ".join(filter(None, said))


def structure(db: sqlite3.Connection, most: int = 14) -> str:
    rows = db.execute("SELECT path, role FROM files").fetchall()
    groups = _by_folder([path for path, _ in rows], most)
    largest = sorted(groups, key=lambda folder: -len(groups[folder]))
    folders = [f"{folder or './'} ({len(groups[folder])})" for folder in (*sorted(largest[:most]), *largest[most:])]
    endings = Counter(paths.ending(path) for path, role in rows if role == "source" and re.search(r"\w\.\w+$", path))
    files = plural(len(rows), "file")
    if endings:
        languages = ", ".join(f"{count} .{ending}" for ending, count in endings.most_common(4))
        files += f" (source: {languages})"
    return f"{files} in {some_of(folders, most)}"


def _by_folder(files: list[str], most: int) -> dict[str, list[str]]:
    """A folder that holds much is opened, so that `src/` does not hide everything."""
    groups = {"": files}

    def claim_to_be_opened(folder: str) -> int:
        holds_tests = paths.role(f"{folder}x") == "test"
        return 0 if holds_tests else len(groups[folder])

    for _ in range(12):
        deep = [folder for folder, held in groups.items() if any("/" in path[len(folder) :] for path in held)]
        folder = max(deep, key=claim_to_be_opened, default=None)
        if folder is None or (len(groups) >= most and folder):
            break
        for path in groups.pop(folder):
            subfolder = path[: path.find("/", len(folder)) + 1]
            groups.setdefault(subfolder or folder, []).append(path)
    return groups


def _hit(db: sqlite3.Connection, place: Place, kind: str, path: str) -> Hit:
    text = structure(db) if kind == "structure" else _text(db, kind, path)
    ref = "project:structure" if kind == "structure" else path
    return Hit(
        ref, "code", place.project, path, 1, one_line(text, SIZE * (1 + (kind == "manifest"))), None, f"project:{kind}"
    )


def of_kind(db: sqlite3.Connection, place: Place, kind: str, limit: int) -> Iterator[Hit]:
    found = ["."] if kind == "structure" else _paths(db, kind)[:limit]
    return (_hit(db, place, kind, path) for path in found)


def tagged(db: sqlite3.Connection, place: Place, tags: Sequence[str], query: Query, limit: int) -> list[Hit]:
    """The records that have every tag. A query puts them in order, and narrows only `project:file`."""
    kinds = {
        tag.removeprefix("project:").replace("overview", "structure") for tag in tags if tag.startswith("project:")
    }
    named = {re.sub(r"[\\/.]", ":", tag.removeprefix("file:")) for tag in tags if tag.startswith("file:")}
    for kind in kinds - set(KINDS):
        raise UsageError(f"There is no tag project:{kind}. Use file:PATH, or project: with one of {', '.join(KINDS)}.")
    if len(kinds) > 1 or len(named) > 1:
        return []
    if not (kinds or named):
        return [hit for kind in KINDS[:-1] for hit in of_kind(db, place, kind, 1)][:limit]
    kind = min(kinds, default="file")
    if kind == "structure":
        return [] if named else [_hit(db, place, kind, ".")]
    found = [path for path in _paths(db, kind) if not named or re.sub(r"[/.]", ":", path) in named]
    order = {file.path: rank for rank, file in enumerate(ranking.rank(db, query, max(limit, 50)))}
    if kind == "file" and query.words and not named:
        found = [path for path in found if path in order]
    if kind == "file" or not query.text.lower().rstrip("?").endswith(("dependencies", "scripts")):
        found.sort(key=lambda path: order.get(path, len(order)))
    return [_hit(db, place, kind, path) for path in found[:limit]]
