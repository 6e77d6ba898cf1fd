"""The entries of one file, and the headings that they stand under."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from worklore import access
from worklore.entry import KINDS, Entry
from worklore.errors import Problem
from worklore.notes import dates, headings, syntax
from worklore.secrets import redact
from worklore.store import IN_REPO, Store, markdown, marker
from worklore.store.document import TextFile, legible
from worklore.store.markdown import Block
from worklore.text import clean, digest

MEMORY = "MEMORY.md"
FACTS = "memory/facts.md"
LEARNINGS = "LEARNINGS.md"
_CAN_FINISH = ("action", "blocker", "idea", "risk")


class Section(NamedTuple):
    level: int = 0
    title: str = ""
    kind: str | None = None
    date: str | None = None
    past: bool = False


def project_of(name: str) -> str | None:
    """The project whose folder a file is in."""
    if name.startswith(IN_REPO):
        return name.removeprefix(IN_REPO)
    parts = name.split("/")
    if parts[0] == "projects" and len(parts) > 2:
        return parts[1]
    return None


def id_prefix(name: str) -> str:
    """How every provisional id of a file starts, so that one can be found without reading all files."""
    return "h" + digest(name, size=2)


def _is_clean(lines: list[str], text: str) -> bool:
    is_surely_clean = "".join(lines).isprintable() and " \n" not in text
    return is_surely_clean or clean(text) == text.strip()


class Page:
    def __init__(self, store: Store, name: str, data: bytes, has_entries: bool = True) -> None:
        self.name = name
        self.path = store.shown(name)
        self.project = project_of(name)
        self.holds_rules = name.endswith(LEARNINGS)
        self.document = TextFile(data)
        self.blocks, found = markdown.scan(self.document.lines)
        self.problems = [Problem(message, fix, self.path, line) for line, message, fix in found]
        self.entries: dict[str, Entry] = {}
        self.rows: set[str] = set()  # the ids of entries that are table rows
        self._store = store
        self._aliases = store.config.aliases
        self._today = store.today()
        self._occurrences: Counter[tuple[str, str]] = Counter()
        self._prefix = id_prefix(name)
        text = "\n".join(self.document.lines)
        self._plain = _is_clean(self.document.lines, text) and redact(text) == text
        if has_entries:
            self._read_entries()
        if not self._plain and legible(text) != text:
            line = next(n for n, line in enumerate(self.document.lines, 1) if legible(line) != line)
            self.problems.append(Problem("This line is not UTF-8.", "Save the file as UTF-8.", self.path, line))

    def sections(self) -> Iterator[tuple[Block, Section]]:
        """Each block with its section. A subheading keeps the kind and date of the heading above it."""
        stack = [Section()]
        tops = [block for block in self.blocks if block.level == 1]
        for block in self.blocks:
            if block.type == "heading":
                while stack[-1].level >= block.level:
                    stack.pop()
                title = marker.strip(legible(block.title))
                above = stack[-1]
                is_title = block.level == 1 and block is tops[0] and len(tops) == 1
                kind = None if is_title else headings.kind_of(title, self._aliases)
                date = dates.within(title, self._today) or above.date
                past = headings.is_past(title) or (above.past and not kind)
                stack.append(Section(block.level, "" if is_title else title, kind or above.kind, date, past))
            yield block, stack[-1]

    def _read_entries(self) -> None:
        lines = self.document.lines
        header = ""
        skip_to = 0
        for number, (block, section) in enumerate(self.sections()):
            if block.start < skip_to:
                continue
            end = block.end
            typed = None
            if block.type == "table":
                header = lines[block.start]
            elif self.project and not section.kind:
                continue
            elif block.type == "item":
                typed = syntax.read_item(lines[block.start : end], self._today)
            elif block.type == "row":
                typed = syntax.read_row(lines[block.start], header, self._today)
            elif block.level > 1 and self.holds_rules:
                end = self._record_end(number)
                typed = syntax.read_record(lines[block.start : end], self._today)
                skip_to = end if typed else 0
            if typed:
                entry = self._entry(typed, section, block.start, end)
                self.entries[entry.id] = entry
                if block.type == "row":
                    self.rows.add(entry.id)

    def _record_end(self, number: int) -> int:
        heading = last = self.blocks[number]
        for block in self.blocks[number + 1 :]:
            if block.type == "heading" and (block.level <= heading.level or "[LRN-" not in heading.title):
                break
            if block.type == "item" and "<!-- wl " in self.document.lines[block.start]:
                break
            if block.type not in ("ruler", "generated"):
                last = block
        return last.end

    def _entry(self, typed: syntax.Typed, section: Section, start: int, end: int) -> Entry:
        meta = typed.meta
        raw = tuple(self.document.lines[start:end])
        text = typed.text if self._plain else redact(clean(typed.text))
        if not self._plain:
            meta = {key: redact(clean(value)) for key, value in meta.items()}
        project = self.project or access.marked_project(self._store, "\n".join(raw), meta)
        if self.holds_rules:
            kind = "rule"
            if section.title and not section.date and "tags" not in meta and markdown.BULLET.match(raw[0]):
                meta["tags"] = headings.plain(section.title)
        else:
            kind = section.kind or meta.get("kind") or ("action" if typed.checkbox else "fact")
            if kind not in KINDS:
                kind = "fact"
        id = meta.get("id")
        if id in self.entries:
            message = f"The id {id} is also on line {self.entries[id].line}."
            self.problems.append(Problem(message, "Delete the marker from the copy.", self.path, start + 1))
        elif project and not (self.project or meta.get("project")):
            fix = "End the line with <!-- wl project=NAME -->. Without a marker it would reach every project."
            self.problems.append(Problem("This marker is damaged, and may be a project's.", fix, self.path, start + 1))
        elif not id and "<!-- wl" in raw[0]:
            self.problems.append(Problem("This marker is damaged.", "Repair or delete it.", self.path, start + 1))
        if not id or id in self.entries:
            self._occurrences[section.title, text] += 1
            id = self._prefix + digest(self.name, section.title, text, self._occurrences[section.title, text], size=9)
        if kind in _CAN_FINISH:
            finished = typed.finished or section.past
        else:
            finished = typed.finished and "~~" in raw[0]
        state = "closed" if finished else "current"
        return Entry(
            id, kind, project, text, typed.date or section.date, meta, self.path, start + 1, raw, state, section.title
        )
