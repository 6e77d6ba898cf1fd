"""Claude Code's own memory folder: an index, MEMORY.md, and one file for each topic."""

import re
from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from worklore import clock
from worklore.change import GLOBAL, Add
from worklore.errors import Problem, WorkloreError
from worklore.exchange.intake import Imported, lines_of, take_in
from worklore.store import Store, markdown
from worklore.text import digest

_KINDS = {"user": "preference", "feedback": "preference"}
_LINK = r"\[[^\]]*\]\(([^)]+\.md)\)"


def import_claude_memory(store: Store, path: Path, project: str | None, by: str) -> Imported:
    """A topic becomes one entry, which a later import of a changed file replaces."""
    folder = path / "memory" if (path / "memory").is_dir() else path
    if path.is_file():
        found = [path]
    else:
        found = sorted(file for file in folder.rglob("*.md") if not file.is_symlink())
    if not found:
        raise WorkloreError(f"{path} holds no Markdown. Name a folder such as ~/.claude/projects/NAME/memory.")
    done = Imported(Counter(), [])
    changes = []
    for file in found:
        try:
            lines = lines_of(file)
        except (OSError, WorkloreError) as error:
            done.problems.append(Problem("It was not read:", str(error), str(file)))
            continue
        end = lines.index("---", 1) + 1 if lines[:1] == ["---"] and "---" in lines[1:] else 0
        head = {key: value.strip("\"' ") for key, value in re.findall(r"(?m)^ *(\w+): *(.*)", "\n".join(lines[:end]))}
        when = clock.parse(head.get("modified"), store.zone) or datetime.fromtimestamp(file.stat().st_mtime, store.zone)
        is_index = file.name == "MEMORY.md"
        body = "\n".join(lines[end:]).strip() or head.get("description", "")
        if is_index:
            texts = _of_index(lines[end:], file.parent)
        else:
            texts = _parts(body, store.config.limits.entry_characters)
        for number, text in enumerate(texts):
            topic = f"claude-memory:{digest(file.resolve().parent, size=4)}:{file.stem}"
            if number:
                topic += f":{number + 1}"
            meta = {}
            if not is_index:
                meta = {"topic": topic, "summary": head.get("description", ""), "tags": head.get("type", "")}
            changes.append(
                Add(
                    text=text,
                    kind=_KINDS.get(head.get("type", "")),
                    project=project or GLOBAL,
                    meta={key: value for key, value in meta.items() if value},
                    by=by,
                    source=f"claude-memory:{file.name}",
                    date=min(when.date().isoformat(), store.today()),
                    origin=digest("claude-memory", project, text),
                )
            )
    return take_in(store, changes, done)


def _of_index(lines: list[str], folder: Path) -> Iterator[str]:
    """What the index says itself, apart from its links to topics."""
    for block in markdown.scan(lines).blocks:
        text = re.sub(f"^{markdown.BULLET.pattern}", "", "\n".join(lines[block.start : block.end]))
        link = re.match(_LINK, text)
        if (
            block.type in ("item", "text", "row", "fence")
            and text.strip()
            and not (link and (folder / link[1]).is_file())
        ):
            yield text


def _parts(text: str, most: int) -> Iterator[str]:
    while text:
        if len(text) <= most:
            cut = len(text)
        else:
            cut = max(text.rfind("\n\n", 0, most), most // 2)
        yield text[:cut]
        text = text[cut:].strip()
