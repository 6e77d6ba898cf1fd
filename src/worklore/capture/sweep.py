"""Finding the transcripts that hosts have kept for our projects."""

from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from worklore import hosts, settings
from worklore.capture.run import Source
from worklore.hosts import connection
from worklore.store import Store
from worklore.talks import archive
from worklore.text import plural, tokens


def _sources(store: Store, names: Iterable[str]) -> Iterator[Source]:
    locate = cache(lambda cwd: store.folders.locate(Path(cwd)))
    for host in map(hosts.host, names):
        for transcript in host.transcripts():
            if host.whole_workspace:
                yield Source(transcript, None)
            elif transcript.cwd and Path(transcript.cwd) != settings.scratch_folder():
                place = locate(transcript.cwd)
                if place and store.project(place.project).capture:
                    yield Source(transcript, place.project)


def changed(store: Store) -> Iterator[Source]:
    """What connected hosts have written since it was last read. What ended before the connection goes to no model."""
    with archive.opened(store) as talks:
        stamps = talks.stamps()
    records = connection.records()
    for source in _sources(store, connection.connected(store.root)):
        transcript = source.transcript
        declined = (store.folders.record(source.project or "") or {}).get("declined_until", 0)
        if (
            stamps.get((str(transcript.path), transcript.session)) != transcript.stamp
            and transcript.modified > declined
        ):
            yield source._replace(for_model=transcript.modified >= records[transcript.host].get("since", 0))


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


def past(store: Store, project: str | None, for_model: bool) -> Past:
    """The conversations of one project or all, in any host, that still have turns to store or to extract."""
    sources, count, calls, size = [], 0, 0, 0
    for source in _sources(store, hosts.NAMES):
        if source.project is None or project not in (None, source.project):
            continue
        transcript = source.transcript
        texts = [turn.text for turn in hosts.reader(transcript.host).read(transcript, {}).turns if turn.text]
        if archive.exists(store):
            with archive.opened(store) as talks:
                talk = talks.conversation(transcript.conversation)
                done = (
                    len(talks.in_state(talk.id, archive.EXTRACTED)) if talk and for_model else talk.turns if talk else 0
                )
                texts = texts[done:]
        if texts:
            sources.append(source)
            said = tokens("".join(texts))
            needed = max(-(-len(texts) // max(store.config.limits.batch_messages, 1)), said // 8000)
            count, calls, size = count + len(texts), calls + needed, size + said + 1500 * needed
    return Past(sorted(sources, key=lambda source: source.transcript.modified), count, calls, size)
