"""The longer jobs: harvesting code and capturing conversations."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from worklore import access
from worklore.errors import WorkloreError
from worklore.recall.viewer import Viewer
from worklore.text import plural

if TYPE_CHECKING:
    from worklore.capture.report import Report
    from worklore.code.index import Harvest
    from worklore.hosts.reading import Transcript
    from worklore.index.vectors import Progress

_COMMON = (
    "binary",
    "generated",
    "worklore's own",
    "excluded by a setting",
)


class Harvested(NamedTuple):
    projects: list["Harvest"]
    notes: list[str]

    def as_json(self) -> dict[str, Any]:
        rows = [
            {**h._asdict(), "skipped": dict(Counter(h.skipped.values())), "named": _named(h)} for h in self.projects
        ]
        return {"projects": rows, "notes": self.notes}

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
                names = _named(harvest).get(reason, [])
                listed = f": {', '.join(names)}{', …' * (len(names) == 5)}" if names else ""
                lines.append(f"  Skipped {count:,} ({reason}){listed}")
        return "\n".join([*lines, *self.notes]) or "Notes and conversations are indexed. No project has a folder here."


def _named(harvest: "Harvest") -> dict[str, list[str]]:
    """The first few files, or folders, for each reason that a person might not expect."""
    named: dict[str, set[str]] = {}
    for name, reason in harvest.skipped.items():
        if reason not in _COMMON:
            named.setdefault(reason, set()).add(f"{name.partition('/')[0]}/" if reason.endswith("folder") else name)
    return {reason: sorted(names)[:5] for reason, names in named.items()}


def harvest(viewer: Viewer, project: str | None, progress: "Progress | None" = None, fetch: bool = True) -> Harvested:
    """Bring every index up to date. With `fetch`, get the `semantic` extra's models first."""
    from worklore.code import harvest as code
    from worklore.index import entailment, vectors
    from worklore.notes import search as notes
    from worklore.talks import search as talks

    store, done = viewer.store, Harvested([], [])
    if fetch:
        done.notes.extend(filter(None, (vectors.fetch(), entailment.fetch())))
    for place in filter(None, map(viewer.place, viewer.projects(project or (viewer.here and viewer.here.project)))):
        if place.root.is_dir():
            done.projects.append(code.harvest(store, place, progress))
        elif project:
            raise WorkloreError(f"{place.root} is missing. Run `worklore project set {project} --path DIR`.")
        else:
            done.notes.append(f"{place.project}: {place.root} is missing. See `worklore doctor`.")
    notes.update(store, progress)
    talks.update(store, progress)
    return done


def capture(viewer: Viewer, paths: Sequence[Path], project: str | None, title: str = "") -> "Report":
    """Capture files, or with none sweep the connected hosts.

    A file's project is the one named, else that of the conversation's own folder, else the current one.
    With a `title`, only the conversations whose title has those words are taken.
    """
    from worklore import hosts
    from worklore.capture import run, sweep

    store = viewer.store
    if project:
        viewer.check(project)
    if not paths:
        sources = (source for source in sweep.changed(store) if project in (None, source.project))
        return run.capture(store, sources, settled=False, backlog=True)
    transcripts = [transcript for path in paths for transcript in hosts.transcripts_in(path.resolve())]
    transcripts = _chosen(transcripts, title)
    found = [run.Source(transcript, _project_of(viewer, transcript, project)) for transcript in transcripts]
    return run.capture(store, found, again=True)


def _chosen(transcripts: list["Transcript"], title: str) -> list["Transcript"]:
    if not title:
        return transcripts
    chosen = [transcript for transcript in transcripts if title.casefold() in transcript.title.casefold()]
    if not chosen:
        titles = [repr(transcript.title) for transcript in transcripts[-5:] if transcript.title]
        hint = f"The latest are {', '.join(titles)}." if titles else "These have no titles, so leave out --title."
        raise WorkloreError(f"No conversation has {title!r} in its title. {hint}")
    return chosen


def _project_of(viewer: Viewer, transcript: "Transcript", named: str | None) -> str | None:
    store = viewer.store
    held_in = Path(transcript.cwd) if transcript.cwd else None
    if held_in and (private := access.private_at(store, held_in)):
        return _into_private(viewer, transcript, private, named)
    if named or transcript.host == "openclaw":
        return named
    if held_in and (place := store.folders.locate(held_in)):
        return place.project
    for folder in filter(None, (transcript.path.parent, viewer.folder)):
        if private := access.private_at(store, folder):
            return _into_private(viewer, transcript, private, named)
    if (held_in or not viewer.here) and (lost := access.unplaced(store)):
        raise WorkloreError(
            f"{transcript.path} may belong to {lost[0]}, which is private and whose folder is not known here. "
            f"Run `worklore project add {lost[0]} DIR`, or name its project with --project."
        )
    return viewer.here.project if viewer.here else None


def _into_private(viewer: Viewer, transcript: "Transcript", private: str, named: str | None) -> str:
    held = f"{transcript.path} was held in {private}, which is private"
    if private not in viewer.store.config.projects:
        raise WorkloreError(f"{held} and was removed. `worklore project add {private}` brings it back.")
    if named not in (None, private):
        raise WorkloreError(f"{held}. Leave out --project.")
    return private
