"""What a Markdown file hands to the index: its entries, what has left memory through it, and all its other text."""

from collections.abc import Iterator

from worklore.entry import Entry
from worklore.errors import WorkloreError
from worklore.index.documents import Context, Document, Trait
from worklore.notes import log
from worklore.notes.files import holds_entries
from worklore.notes.page import Page
from worklore.notes.search import NOTED
from worklore.secrets import redact
from worklore.store import Store, markdown, marker
from worklore.store.document import legible
from worklore.text import clean

LINES = 12  # the longest passage


def documents_of(store: Store, name: str) -> Iterator[tuple[Document, Context]]:
    try:
        page = Page(store, name, store.read(name) or b"", has_entries=holds_entries(store, name))
    except (OSError, WorkloreError):
        return  # `doctor` and `list` report it
    archived = "archived" if name.startswith("memory/archive/") else None
    taken: set[int] = set()
    for entry in page.entries.values():
        taken.update(range(entry.line - 1, entry.line - 1 + len(entry.raw)))
        yield _of_entry(entry)
    if day := log.day_of(name):
        for record in log.parse(name, page.document.lines):
            taken.update(range(record.line - 1, record.line - 1 + record.length))
            if (former := record.former()) and record.op in (*log.LEFT, "edited") and record.op != "archived":
                # An entry that was moved is hidden wherever either of its projects is.
                now = record.meta.get("project")
                yield _of_entry(former if store.is_shared(now) else former._replace(project=now))
    if len(taken) + 8 > len(page.document.lines) and all(b.start in taken or b.level for b in page.blocks):
        return
    lines = redact(legible("\n".join(page.document.lines))).split("\n")
    for number, (block, section) in enumerate(page.sections()):
        following = page.blocks[number + 1] if number + 1 < len(page.blocks) else None
        has_body = block.level and (section.kind or block.level == 1 or (following and not following.level))
        if block.start in taken or has_body or block.type in ("generated", "ruler", "conflict", "table"):
            continue
        if block.type == "comment" and lines[block.start].lstrip().startswith(("<!-- openclaw", "<!-- worklore")):
            continue
        about = marker.parse(lines[block.start])
        if "of" in about:  # a summary's echo of an entry, which would outlive that entry's replacement
            continue
        project = (
            page.project
            or about.get("project")
            or (name.split("/")[3] if name.startswith("memory/archive/progress/") and name.count("/") > 3 else None)
        )
        if name == "TASKS.md" and block.type == "row":
            cells = {cell.casefold() for cell in markdown.cells(marker.strip(lines[block.start]))}
            project = next((each for each in store.config.projects if each.casefold() in cells), project)
        for start in range(block.start, block.end, LINES):
            text = marker.strip("\n".join(lines[start : min(start + LINES, block.end)]))
            bullet = markdown.BULLET.match(text)
            if text := clean(text[bullet.end() :] if bullet else text):
                ref, date = f"{page.path}:{start + 1}", day or section.date
                label = redact(f"{section.title} {name.rpartition('/')[2][:-3] if not page.project else ''}")
                yield Document(ref, text, project, page.path, start + 1, date, past=archived), Context(label)


def _of_entry(entry: Entry) -> tuple[Document, Context]:
    meta = entry.meta
    tags = redact(",".join(entry.tags)) if "tags" in meta else ""
    source = meta.get("from", "")
    document = Document(
        entry.id,
        entry.text,
        entry.project,
        entry.path,
        entry.line,
        entry.date,
        entry.kind,
        tags,
        past=None if entry.state == "current" else entry.state,
        speaker=meta.get("by", ""),
        traits=Trait.ENTRY,
        origin=source if source.startswith("talk:") else "",
        extra=" ".join(meta.get(key, "").replace(" ", "") for key in NOTED),
    )
    label = f"{entry.kind} {entry.heading} {tags} {meta.get('topic', '')} {meta.get('summary', '')}"
    if entry.raw[0].startswith("#"):  # a record's details are not part of its rule, and must still be found
        label += " " + marker.strip(legible(" ".join(entry.raw)))
    return document, Context(redact(label) if len(label) > 30 else label)
