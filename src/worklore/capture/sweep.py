"""Finding the transcripts that hosts have kept for our projects."""

from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from worklore import access, hosts
from worklore.capture import batches, placing
from worklore.capture.storing import Source
from worklore.common import settings
from worklore.common.parts import Message
from worklore.common.text import plural
from worklore.hosts import connection, places
from worklore.hosts.base_reader import RepositoryHints, Transcript
from worklore.hosts.positions import Unread
from worklore.model.gateway import Model
from worklore.model.limits import ModelLimits
from worklore.store import Store
from worklore.store.folders import Place
from worklore.talks import archive
from worklore.talks.episodes import cutting
from worklore.talks.record import Conversation, Recorded


def _transcripts(host: str) -> list[Transcript]:
    found: dict[tuple[Path, str], Transcript] = {}
    for place in connection.places_of_history(hosts.installer(host)):
        with places.within(host, place):
            found |= {(each.path, each.session): each for each in hosts.reader(host).transcripts()}
    return list(found.values())


def _sources(store: Store, names: Iterable[str]) -> Iterator[Source]:
    @cache
    def locate(cwd: str | None, hints: RepositoryHints) -> Place | None:
        folder = placing.folder_of(store, cwd, hints)
        return store.folders.locate(folder) if folder and folder != settings.scratch_folder() else None

    for name in names:
        for transcript in _transcripts(name):
            if hosts.traits(name).whole_workspace:
                yield Source(transcript, None)
            elif (place := locate(transcript.cwd, transcript.hints)) and store.project(place.project).capture:
                yield Source(transcript, place.project)


def unread(store: Store, sources: Iterable[Source]) -> list[Source]:
    """Those that have grown since they were last read."""
    stamps = {}
    if archive.exists(store):
        with archive.opened(store) as talks:
            stamps = talks.transcripts.stamps()

    def has_grown(transcript: Transcript) -> bool:
        return stamps.get((str(transcript.path), transcript.session)) != transcript.stamp

    return [source for source in sources if has_grown(source.transcript)]


def changed(store: Store) -> Iterator[Source]:
    """What connected hosts have written since it was last read. What ended before the connection goes to no model."""
    since = connection.captured_since(store.root)
    for source in unread(store, _sources(store, since)):
        transcript = source.transcript
        if transcript.modified > store.folders.declined_until(source.project or ""):
            yield source._replace(for_model=transcript.modified >= since[transcript.host])


class Past(NamedTuple):
    """A project's earlier conversations, and what a model would be sent to extract them."""

    sources: list[Source]
    turns: int
    calls: int
    tokens: int

    def __str__(self) -> str:
        return (
            f"{plural(len(self.sources), 'past conversation')}, {plural(self.turns, 'turn')}. Storing them costs nothing; "
            f"extracting them with a model would take about {plural(self.calls, 'call')} and {self.tokens:,} tokens."
        )


def of_project(store: Store, project: str | None, host: str) -> list[Source]:
    """What one host has kept of a project, or of all projects, oldest first."""
    found = [source for source in _sources(store, [host]) if source.project and project in (None, source.project)]
    return sorted(found, key=lambda source: source.transcript.modified)


def not_taken_in(store: Store, project: str | None, for_model: bool) -> list[Source]:
    """The conversations of one project or all, in any host, that may have turns to store or to extract. Oldest first."""
    found = [source for host in hosts.NAMES for source in of_project(store, project, host)]
    wanted = found if for_model else unread(store, found)
    return sorted(wanted, key=lambda source: source.transcript.modified)


def past(store: Store, project: str | None, for_model: bool) -> Past:
    """Those that have, and what a model would cost, curating included. This reads them all."""
    from worklore.capture import digesting

    sources = []
    turns = 0
    conversations = []
    for source in not_taken_in(store, project, for_model):
        parts = _parts_of(source.transcript)
        done = _turns_done(store, source.transcript, for_model)
        unread_parts = [each for each in parts if each.place > done or not done]
        if messages := sum(each.number > 0 for each in unread_parts):
            sources.append(source)
            turns += messages
            if not source.transcript.parent and access.is_shared(store, source.project):
                conversations.append(_stretches(source, parts, unread_parts))
    model = Model.for_job(store, "capture")
    call_tokens = (model.caps if model else ModelLimits()).call_tokens
    calls = batches.batches(reversed(conversations), digesting.room(store, call_tokens))
    reading = digesting.cost(calls)
    curating = digesting.cost_of_curating(calls, call_tokens)
    return Past(sources, turns, reading.calls + curating.calls, reading.tokens + curating.tokens)


def _parts_of(transcript: Transcript) -> list[Recorded]:
    """As they would be stored."""
    reading = hosts.reader_of(transcript).read(transcript, Unread.START)
    parts = []
    place = 0
    for at, part in enumerate(reading.parts):
        is_message = isinstance(part, Message)
        place += is_message
        if not (reading.rewound and part in reading.rewound):
            number = place if is_message else 0
            parts.append(Recorded(transcript.conversation, at, place, number, str(at), part.time, part))
    return parts


def _stretches(source: Source, parts: list[Recorded], unread_parts: list[Recorded]) -> list[batches.UnreadStretch]:
    transcript = source.transcript
    talk = Conversation(
        transcript.conversation, transcript.host, source.project, 0, "", None, None, 0, None, None, "", ""
    )
    return batches.stretches_of(
        talk, parts, cutting.episodes_of(talk, parts), {each.id for each in unread_parts}, (), {}
    )


def _turns_done(store: Store, transcript: Transcript, for_model: bool) -> int:
    if not archive.exists(store):
        return 0
    with archive.opened(store) as talks:
        talk = talks.conversation(transcript.conversation)
        if talk and for_model and not talk.parent:
            return sum(each.distilled for each in talks.parts(talk.id) if each.number)
        return talk.turns if talk else 0
