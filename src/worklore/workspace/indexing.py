"""Bringing the indexes up to date, and reading code from them."""

from collections import Counter
from itertools import islice
from typing import NamedTuple

from worklore.code import harvest as code
from worklore.code.bench import Bench, bench
from worklore.code.index import NAMED, Harvest
from worklore.common.errors import WorkloreError
from worklore.common.text import plural
from worklore.index import entailment, hub, vectors
from worklore.index.vectors import Progress
from worklore.language.small_words import is_surely_foreign
from worklore.language.words import terms
from worklore.notes import files
from worklore.notes import search as notes
from worklore.recall import show_code
from worklore.store import Store
from worklore.talks import archive
from worklore.talks import search as talks
from worklore.workspace.caller import Component

SAMPLE = 200  # entries, and as many prompts
FOREIGN = 0.1  # the share of them from which the multilingual model is worth its cost
LINES_ABOVE = 100  # the one that was asked for
LINES_SHOWN = 1000


class Harvested(NamedTuple):
    projects: list[Harvest]
    notes: list[str]

    def in_short(self) -> str:
        lines = []
        for harvest in self.projects:
            skipped = f"; {len(harvest.skipped):,} skipped (`worklore harvest` says why)" if harvest.skipped else ""
            lines.append(f"{plural(harvest.files, 'file')} indexed{skipped}.")
        return "\n".join([*lines, *self.notes])

    def __str__(self) -> str:
        lines = []
        for harvest in self.projects:
            lines.append(f"{harvest.project}: {plural(harvest.files, 'file')} indexed, {harvest.read:,} read just now.")
            for reason, count in Counter(harvest.skipped.values()).most_common():
                names = harvest.named().get(reason, [])
                listed = f": {', '.join(names)}" if names else ""
                if len(names) == NAMED:
                    listed += ", …"
                lines.append(f"  Skipped {count:,} ({reason}){listed}")
        return "\n".join([*lines, *self.notes]) or "Notes and conversations are indexed. No project has a folder here."


def _is_in_other_languages(store: Store) -> bool:
    texts = [entry.text for entry in files.load(store).entries[-SAMPLE:]]
    if archive.exists(store):
        with archive.opened(store) as stored:
            prompts = (each.text for id in reversed(stored.conversations()) for each in stored.prompts(id))
            texts += islice(prompts, SAMPLE)
    return sum(is_surely_foreign(terms(text[:500]).split()) for text in texts) > FOREIGN * len(texts)


class SourceLines(NamedTuple):
    lines: dict[int, str]  # by number
    total: int


class Indexing(Component):
    def harvest(self, project: str | None, progress: Progress | None = None, fetch: bool = True) -> Harvested:
        """Bring every index up to date. With `fetch`, get the `semantic` extra's models first."""
        done = Harvested([], [])
        if fetch and hub.installed():
            remarks = vectors.fetch(for_other_languages=_is_in_other_languages(self._store)), entailment.fetch()
            done.notes.extend(filter(None, remarks))
        for place in filter(
            None,
            map(
                self._viewer.place, self._viewer.projects(project or (self._viewer.here and self._viewer.here.project))
            ),
        ):
            if place.root.is_dir():
                done.projects.append(code.harvest(self._store, place, progress))
            elif project:
                raise WorkloreError(f"{place.root} is missing. Run `worklore project set {project} --path DIR`.")
            else:
                done.notes.append(f"{place.project}: {place.root} is missing. See `worklore doctor`.")
        notes.update(self._store, progress)
        talks.update(self._store, progress)
        return done

    def code_map(self, project: str | None, budget: int = 1000) -> str:
        """A project's most central files and symbols, within a budget of tokens."""
        return (
            "\n".join(code.code_map(self._store, self._viewer.code(project), 4 * budget))
            or "No file here defines anything."
        )

    def source(self, project: str, path: str, line: int) -> SourceLines:
        """A long stretch of a file, for a person to read."""
        lines = show_code.lines_of(self._store, self._viewer.code(project), path)
        first = max(line - LINES_ABOVE, 1)
        return SourceLines(dict(enumerate(lines[first - 1 : first - 1 + LINES_SHOWN], first)), len(lines))

    def bench(self, project: str | None, commits: int, progress: Progress | None) -> Bench:
        return bench(self._caller.owners_store(), self._viewer.code(project), commits, progress)
