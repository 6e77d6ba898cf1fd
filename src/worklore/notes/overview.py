"""The decision view as it stands in OVERVIEW.md. A line names its projects first, so that it can be kept from some readers."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from worklore.store import Store, blocks, marker

FILE, BLOCK = "OVERVIEW.md", "overview"
_NAMES = re.compile(r"(?:-|>) (\*\*[^*]+\*\*(?:, \*\*[^*]+\*\*)*): ")


class Overview(NamedTuple):
    lines: list[str]
    made: str
    slot: str
    open: str  # a fingerprint of what was open then


def line(projects: Iterable[str | None], text: str, refs: Sequence[str] = (), bullet: str = "-") -> str:
    names = ", ".join(f"**{name}**" for name in dict.fromkeys(projects) if name)
    said = re.sub(r"\]\(", "] (", blocks.inline(text, 500).replace("**", ""))  # no link, and no forged name
    cited = blocks.inline(", ".join(dict.fromkeys(refs)), 200)
    lead = f"{names}: " if names else "\\" * bool(re.match(r"[#>`~*+_-]", said))
    return f"{bullet} {lead}{said}{f' [{cited}]' * bool(cited)}"


def projects_of(text: str) -> list[str]:
    found = _NAMES.match(text)
    return re.findall(r"\*\*([^*]+)\*\*", found[1]) if found else []


def cites_a_talk(text: str) -> bool:
    return "talk:" in text.rpartition(" [")[2]


def read(store: Store, sees: Callable[[str], bool] = lambda project: True) -> Overview | None:
    lines = blocks.read(store.read(FILE), BLOCK)
    if not lines:
        return None
    about = marker.parse("\n".join(lines[:3]))
    shown = [marker.strip(text) for text in lines if all(map(sees, projects_of(text)))]
    return Overview(shown, about.get("made", ""), about.get("slot", ""), about.get("open", ""))


def plain(lines: Iterable[str]) -> list[str]:
    """For a terminal or a chat."""
    return [marker.unescape([text.replace("**", "").replace("\\|", "|").replace("- \\", "- ", 1)]) for text in lines]
