"""Privacy goes by each turn's folder. What a shared conversation did in a private one is stored apart, in that project."""

import os
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path

from worklore import access, settings, state
from worklore.hosts.reading import Reading, Transcript
from worklore.parts import Author, Message, Part, ToolCall
from worklore.store import Store
from worklore.store.purged import Purged
from worklore.talks import intake
from worklore.talks.archive import Archive

_KNOWN = "private-folders.json"


def split_off(transcript: Transcript, private: str) -> Transcript:
    """The conversation that holds the turns of another which belong to a private project."""
    return transcript._replace(
        session=_session(transcript.session, private),
        parent=transcript.parent and _session(transcript.parent, private),
        is_split_off=True,
    )


def _session(session: str, private: str) -> str:
    return f"{session}@{private}"


def find(store: Store, talks: Archive, transcript: Transcript, reading: Reading, last_in: str) -> dict[Part, str]:
    """The private project of each part that has one. `last_in` is the folder that a hook gave for the latest turn.

    Once a turn has been in such a folder, or has used a file of it, the rest of that turn is private too.
    """
    if not (access.private_names(store) or settings.server_of(store.root)):
        return {}
    private_at = cache(lambda folder: access.private_at(store, Path(folder)))
    prompts = [part for part in reading.parts if _is_a_prompt(part)]
    last_prompt = prompts[-1] if prompts else next(iter(reading.parts), None)
    found = {}
    private = None if reading.is_whole else _left_in(store, talks, transcript)
    for part in reading.parts:
        if _is_a_prompt(part):
            private = None
        if last_in and part == last_prompt and not reading.folders:
            private = private or private_at(last_in)
        private = private or _first(private_at, _folders_of(part, reading.folders.get(part) or transcript.cwd))
        if private:
            found[part] = private
    return found


def _first(private_at: Callable[[str], str | None], folders: Iterator[str]) -> str | None:
    return next(filter(None, map(private_at, folders)), None)


def _is_a_prompt(part: Part) -> bool:
    return isinstance(part, Message) and part.author is not Author.AGENT


def _folders_of(part: Part, cwd: str | None) -> Iterator[str]:
    if cwd:
        yield cwd
    for path in part.paths if isinstance(part, ToolCall) else ():
        whole = os.path.join(cwd or "", path.replace("\0", ""))
        if os.path.isabs(whole):
            yield os.path.dirname(os.path.normpath(whole))


def _left_in(store: Store, talks: Archive, transcript: Transcript) -> str | None:
    """The private project in which the last reading ended, perhaps in the middle of a turn."""

    def last(of: Transcript) -> str:
        talk = talks.conversation(of.conversation)
        return (talk and talk.last) or ""

    ends = {name: last(split_off(transcript, name)) for name in access.private_names(store).values()}
    return next((name for name, end in ends.items() if end and end >= last(transcript)), None)


def stored_as_shared(
    store: Store, talks: Archive, transcript: Transcript, reading: Reading, private: dict[Part, str]
) -> dict[Part, int | None]:
    """Those that were stored before their folder was private, with their ids. None for one whose text is gone for good."""
    known = talks.keys(transcript.conversation)
    purged = Purged.of(store)
    legible = {
        each.id for each in talks.with_rewound(transcript.conversation) if not purged.covers(each.ref, each.time)
    }
    keyed = zip(reading.parts, intake.keys(transcript, reading), strict=True)
    ids = {part: known[key] for part, key in keyed if part in private and key in known}
    return {part: id if id in legible else None for part, id in ids.items()}


def look_again(store: Store, talks: Archive) -> None:
    """When a folder inside a shared project has become private, that project's transcripts are read again."""
    paths = store.folders.paths()
    private = {name: str(path) for name, path in paths.items() if not access.is_shared(store, name)}
    known = state.load(store.data / _KNOWN, dict[str, str])
    if private == known:
        return
    new = [Path(folder) for folder in private.values() if folder not in known.values()]
    for name, path in paths.items():
        if access.is_shared(store, name) and any(folder.is_relative_to(path) for folder in new):
            talks.read_again(name)
    state.save(store.data / _KNOWN, private)
