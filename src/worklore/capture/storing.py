"""Reading transcripts on from their saved positions, and storing each turn, redacted, with the project that may have it."""

from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from worklore import access, hosts
from worklore.capture import copies, placing, private_turns
from worklore.capture.report import Report
from worklore.common.errors import WorkloreError, explain
from worklore.common.parts import Part
from worklore.hosts.base_reader import Reading, Transcript
from worklore.index.vectors import Progress
from worklore.recall.redactor import Redactor
from worklore.store import Store
from worklore.store.purged import Purged
from worklore.talks import archive, intake
from worklore.talks import search as talks_search
from worklore.talks.archive import Archive
from worklore.talks.transcripts import Outdated


class Source(NamedTuple):
    transcript: Transcript
    project: str | None
    for_model: bool = True
    reading: Reading | None = None  # what was said, if no host's reader has to be asked
    last_in: str = ""  # the folder of its latest turn, where a hook has told it


def store_all(
    store: Store, talks: Archive, sources: list[Source], report: Report, progress: Progress | None
) -> dict[str, bool]:
    """By conversation that was stored, whether a model may read it."""
    stored: dict[str, bool] = {}
    for number, given in enumerate(sources):
        if progress:
            progress("Conversations", number, len(sources))
        source = _placed(store, talks, given)
        if not _may_be_stored(store, talks, source, report):
            talks.transcripts.give_up(source.transcript)
            continue
        transcript = source.transcript
        position = talks.transcripts.position(transcript)
        try:
            reading = source.reading or hosts.reader_of(transcript).read(transcript, position)
        except (WorkloreError, OSError) as error:
            report.errors.append(explain(error))
            continue
        stored |= dict.fromkeys(_store(store, talks, source, reading, report), source.for_model)
    return stored


def _placed(store: Store, talks: Archive, source: Source) -> Source:
    """A conversation that began in a private project stays there, wherever it goes on."""
    transcript = source.transcript
    private = _private_origin(store, talks, transcript)
    if private is None or private not in store.config.projects or source.reading:
        return source
    parent = talks.conversation(transcript.parent_conversation or "")
    if parent and parent.project != private:
        transcript = transcript._replace(parent=private_turns.split_off(transcript, private).parent)
    return source._replace(transcript=transcript, project=private)


def _may_be_stored(store: Store, talks: Archive, source: Source, report: Report) -> bool:
    project = source.project
    if project and not store.project(project).capture:
        report.notes.append(f"{project} has opted out of capture; `worklore project set {project} --capture` opts in.")
        return False
    if reason := _refusal(store, talks, source.transcript, project):
        report.notes.append(reason)
        return False
    return True


def _store(store: Store, talks: Archive, source: Source, whole: Reading, report: Report) -> list[str]:
    """Returns the ids of the conversations that it went to."""
    transcript = source.transcript
    reading = copies.not_yet_stored(talks, transcript, whole)
    cwd = transcript.cwd or placing.folder_of(store, None, transcript.hints)
    redactor = Redactor(store, str(cwd or ""), undated=copies.time_of_undated(transcript))
    if redactor.minds_forks:
        redactor.follow_origins(talks, transcript.conversation, intake.keys(transcript, reading))
    redactor.learn(whole.parts, for_good=True)
    reading = reading._replace(branch=redactor.text(reading.branch))
    report.parts += len(reading.parts)
    report.skipped += reading.skipped
    private = {}
    if access.is_shared(store, source.project):
        private = private_turns.find(store, transcript, reading, source.last_in)
    earlier = private_turns.stored_as_shared(store, talks, transcript, reading, private) if private else {}
    ids = [transcript.conversation]

    def add(to: Transcript, project: str | None, parts: list[Part], redactor: Redactor) -> None:
        report.turns += talks.transcripts.add(
            to, project, redactor.folder, reading._replace(parts=parts), redactor.part
        )

    for name in filter(partial(placing.is_captured, store), dict.fromkeys(private.values())):
        apart = private_turns.split_off(transcript, name)
        parts = [part for part in reading.parts if private.get(part) == name and earlier.get(part, True)]
        if parts and not _was_purged(store, apart):
            add(apart, name, parts, Redactor(store, str(store.folders.path(name) or "")))
            ids.append(apart.conversation)
    if moved := list(filter(None, earlier.values())):
        talks.drop_parts(moved)
        talks_search.erase_dropped(store)
    with private_turns.storing(store, transcript, reading, private):
        add(transcript, source.project, [part for part in reading.parts if part not in private], redactor)
    return ids


def refusal(store: Store, transcript: Transcript, project: str | None) -> str | None:
    """Why a conversation may not be stored for a project."""
    with archive.opened(store) as talks:
        return _refusal(store, talks, transcript, project)


def _refusal(store: Store, talks: Archive, transcript: Transcript, project: str | None) -> str | None:
    if _was_purged(store, transcript):
        return f"talk:{transcript.conversation} was purged, and is not read in again."
    private = _private_origin(store, talks, transcript)
    if private == access.UNKNOWN:
        return f"{transcript.path.name} was left out, since your own workspace keeps its folder from teams."
    if private and access.is_shared(store, project):
        remedy = f"It belongs to {private}, which is private; `worklore project add {private} DIR` takes it in there."
        return f"{transcript.path.name} was left out. {remedy}"
    return None


def _was_purged(store: Store, transcript: Transcript) -> bool:
    talks = Purged.of(store).talks
    return any(f"talk:{id}" in talks for id in (transcript.conversation, transcript.parent_conversation))


def _private_origin(store: Store, talks: Archive, transcript: Transcript) -> str | None:
    """The private project that a conversation is stored for or was held in, even if that was removed since."""
    talk = talks.conversation(transcript.conversation)
    if stored_for := talk and access.private_names(store).get(talk.project or ""):
        return stored_for
    folders = (transcript.cwd, placing.folder_of(store, transcript.cwd, transcript.hints))
    held_in = dict.fromkeys(Path(folder) for folder in folders if folder)
    return next(filter(None, (access.private_at(store, folder) for folder in held_in)), None)


def outdated(store: Store, talks: Archive) -> Iterator[Source]:
    """The transcripts of which an earlier release kept less, where they still exist.

    The oldest come first, so that what a fork has copied is stored with its original.
    """

    @cache
    def in_file(host: str, path: Path) -> dict[str, Transcript]:
        try:
            return {each.session: each for each in hosts.reader(host).identify(path)}
        except (WorkloreError, OSError):
            return {}

    def began(each: Outdated) -> str:
        talk = talks.conversation(each.conversation)
        return (talk and talk.first) or "9"

    for each in sorted(talks.transcripts.outdated(), key=began):
        talk = talks.conversation(each.conversation)
        transcript = in_file(each.host, each.path).get(each.session)
        if transcript and talk and placing.is_captured(store, talk.project):
            yield Source(transcript, talk.project)
        else:
            talks.transcripts.give_up(each)
