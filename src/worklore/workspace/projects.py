"""All that a project's files say, section by section, with the entries that may contradict each other."""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from worklore.common.config import Project
from worklore.common.entry import Entry
from worklore.common.errors import Problem
from worklore.common.text import clean
from worklore.notes import conflict_scan, files, log, pairs
from worklore.notes.page import Page
from worklore.notes.pairs import Pair
from worklore.recall.passage import content, overlap
from worklore.recall.policy import Policy, Purpose
from worklore.secrets import redact
from worklore.store import marker
from worklore.store.document import legible
from worklore.workspace.caller import Component

_UNSHOWN = ("heading", "generated", "comment", "ruler")


class Note(NamedTuple):
    """What stands under a heading and is no entry."""

    title: str
    kind: str | None  # of the entries under that heading
    text: str
    leads: bool  # it comes before the file's first section of entries


class Outline(NamedTuple):
    entries: list[Entry]  # the current ones, newest first
    notes: list[Note]
    pairs: list[Pair]
    problems: list[Problem]
    settings: Project | None


class Projects(Component):
    def names(self) -> list[str]:
        return self._viewer.projects(None)

    def outline(self, project: str | None) -> Outline:
        """With no project, of what is global."""
        pages, loaded = files.load_pages(self._store, [self._viewer.check(project)] if project else [])
        current = [entry for entry in loaded.entries if entry.project == project and entry.state == "current"]
        current.sort(key=lambda entry: (entry.date or "", entry.line), reverse=True)
        notes = [note for page in pages if project and page.project == project for note in _notes(page)]
        conflict_scan.look(self._store, project)
        unsettled = pairs.unsettled(self._store, current, pairs.noticed(self._store))
        return Outline(current, notes, unsettled, loaded.problems, self._store.project(project) if project else None)

    def closed(self, project: str | None) -> list[Entry]:
        """Those that were ticked in their file, then those that have left it, newest first."""
        in_files = files.load(self._store, [self._viewer.check(project)] if project else []).entries
        present = {id for entry in in_files for id in (entry.id, entry.meta.get("was"))}
        left = [
            entry
            for entry in reversed(log.departed(self._store))
            if entry.id not in present and entry.state != "withdrawn"
        ]
        found = [*(entry for entry in in_files if entry.state != "current"), *left]
        return Policy(self._viewer, Purpose.RECORD).entries(entry for entry in found if entry.project == project)

    def successor(self, id: str, project: str | None, place: str, text: str) -> Entry | None:
        """What has replaced an entry. A line without a marker gets another id when it is edited, but keeps its place."""
        for entry in files.load(self._store, self._viewer.projects(project) if project else []).entries:
            is_in_its_place = entry.provisional and f"{entry.path}:{entry.line}" == place
            is_edited = is_in_its_place and overlap(content(text), content(entry.text)) >= 0.3
            if self._viewer.sees_entries_of(entry.project) and (is_edited or entry.meta.get("replaces") == id):
                return entry
        return None


def _notes(page: Page) -> Iterator[Note]:
    lines = page.document.lines
    of_entries = {entry.line - 1 for entry in page.entries.values()}
    leads = True
    for section, own in groupby(page.sections(), key=lambda each: each[1]._replace(labels=(), past=False)):
        leads = leads and section.kind is None
        blocks = [block for block, _ in own if block.type not in _UNSHOWN and block.start not in of_entries]
        if section.kind:  # the header of its entries' table, and a placeholder such as "None yet"
            blocks = [block for block in blocks if block.type not in ("table", "row", "item")]
            blocks = [block for block in blocks if block.end - block.start > 1 or not page.lead_in(block)]
        blocks = [block for block in blocks if (block.start, lines[block.start].rstrip()) != (0, "---")]
        pieces = []
        for before, block in zip([None, *blocks], blocks, strict=False):
            if before and before.end < block.start:
                pieces.append("")
            pieces += (marker.strip(legible(line)) for line in lines[block.start : block.end])
        if pieces:
            yield Note(redact(clean(section.title)), section.kind, redact(clean("\n".join(pieces))), leads)
