"""Taking in conversations."""

from collections.abc import Sequence
from pathlib import Path

from worklore import access, hosts
from worklore.agent import context
from worklore.capture import host_notes, placing, run, sweep, worker
from worklore.capture.report import Report
from worklore.capture.storing import Source
from worklore.capture.worker_job import Trigger, WorkerJob
from worklore.common import health, settings
from worklore.common.change import GLOBAL
from worklore.common.errors import WorkloreError
from worklore.hosts.base_reader import Transcript
from worklore.index.vectors import Progress
from worklore.recall.viewer import Viewer
from worklore.schedule import backfill
from worklore.team import sync
from worklore.workspace.caller import Caller


class Capture:
    def __init__(self, caller: Caller) -> None:
        self._caller = caller

    def files(self, paths: Sequence[Path], project: str | None = None, title: str = "") -> Report:
        """A file's project is the one named, else that of the conversation's own folder, else the current one.

        With a `title`, only the conversations whose title has those words are taken.
        """
        store = self._caller.owners_store()
        viewer = self._caller.viewer()
        if project:
            viewer.check(project)
        transcripts = [transcript for path in paths for transcript in hosts.transcripts_in(path.resolve())]
        found = [Source(each, _project_of(viewer, each, project)) for each in _chosen(transcripts, title)]
        return run.capture(store, found, again=True)

    def connected(self, project: str | None = None) -> Report:
        """What the connected hosts have written since."""
        sync.restore(self._caller.root)
        store = self._caller.owners_store()
        if project:
            store.project(project)
        sources = (source for source in sweep.changed(store) if project in (None, source.project))
        return run.capture(store, sources, settled=False, backlog=True)

    def past(self, project: str | None = None, progress: Progress | None = None) -> Report:
        store = self._caller.owners_store()
        meant = self._caller.project_meant(project)
        if meant and meant in backfill.unfinished(store) and _has_a_model():
            return backfill.resume(store, meant, progress)
        report = Report()
        report.follow(host_notes.take_in(store, past_of=[meant] if meant else [GLOBAL, *store.config.projects]))
        sources = sweep.not_taken_in(store, meant, _has_a_model())
        return run.capture(store, sources, again=True, report=report, progress=progress)

    def cost_of_past(self, project: str | None) -> sweep.Past:
        return sweep.past(self._caller.owners_store(), self._caller.project_meant(project), _has_a_model())

    def stop_past(self, project: str | None) -> list[str]:
        """Returns the projects whose past the model was reading."""
        return backfill.stop(self._caller.owners_store(), self._caller.project_meant(project))

    def run_worker_job(self, job: WorkerJob) -> Report:
        root = self._caller.root
        data = settings.folder_for("data", root)
        try:
            context.forget_old(data)
            if job.trigger is Trigger.TEAM:
                notes = sync.run(root)
                if self._caller.exists():
                    self._caller.owners_store()  # which carries out a purge that the server has sent
                return Report(notes=notes)
            store = self._caller.owners_store()
            report = Report()
            if job.trigger is not Trigger.PAST:
                report = worker.work(store, job.host, Path(job.path), job.session, job.project, job.trigger)
            if job.trigger in (Trigger.PAST, Trigger.END):
                backfill.resume_all(store)
            return report
        except Exception as error:  # nobody reads a worker's output, so this is how the failure comes to light
            health.record(data, "capture", str(error) or repr(error))
            raise


def _has_a_model() -> bool:
    return bool(settings.model_for("capture"))


def _chosen(transcripts: list[Transcript], title: str) -> list[Transcript]:
    if not title:
        return transcripts
    chosen = [transcript for transcript in transcripts if title.casefold() in transcript.title.casefold()]
    if not chosen:
        titles = [repr(transcript.title) for transcript in transcripts[-5:] if transcript.title]
        if titles:
            hint = f"The latest are {', '.join(titles)}."
        else:
            hint = "These have no titles, so leave out --title."
        raise WorkloreError(f"No conversation has {title!r} in its title. {hint}")
    return chosen


def _project_of(viewer: Viewer, transcript: Transcript, named: str | None) -> str | None:
    store = viewer.store
    held_in = placing.folder_of(store, transcript.cwd, transcript.hints)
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


def _into_private(viewer: Viewer, transcript: Transcript, private: str, named: str | None) -> str:
    if private == access.UNKNOWN:
        raise WorkloreError(f"Your own workspace keeps the folder of {transcript.path} from teams. Leave out --url.")
    if settings.server_of(viewer.store.root):
        raise WorkloreError(
            f"{transcript.path} was held in {private}, which the server no longer gives this token. Ask its owner."
        )
    held = f"{transcript.path} was held in {private}, which is private"
    if private not in viewer.store.config.projects:
        raise WorkloreError(f"{held} and was removed. `worklore project add {private}` brings it back.")
    if named not in (None, private):
        raise WorkloreError(f"{held}. Leave out --project.")
    return private
