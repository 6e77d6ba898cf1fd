"""Privacy goes by each turn's folder. What a shared conversation did in a private one is stored apart, in that project."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from worklore import access
from worklore.common import disk, settings, state
from worklore.common.parts import Author, Message, Part, ToolCall
from worklore.hosts.base_reader import Reading, Transcript
from worklore.store import Store
from worklore.store.purged import Purged
from worklore.talks import intake
from worklore.talks.archive import Archive

_KNOWN = "private-folders.json"
_LEFT_IN = "private-turns.json"  # by conversation: the private project in which its last reading ended
_WORD = re.compile(r"""'([^'\n]+)'|"([^"\n]+)"|((?:\\ |[^\s'";|&<>()=`])+)""")  # of a command


def split_off(transcript: Transcript, private: str) -> Transcript:
    """The conversation that holds the turns of another which belong to a private project."""
    return transcript._replace(
        session=_session(transcript.session, private),
        parent=transcript.parent and _session(transcript.parent, private),
        is_split_off=True,
    )


def _session(session: str, private: str) -> str:
    return f"{session}@{private}"


def find(store: Store, transcript: Transcript, reading: Reading, last_in: str) -> dict[Part, str]:
    """The private project of each part that has one. `last_in` is the folder that a hook gave for the latest turn.

    Once a turn has been in such a folder, or has used a file of it, the rest of that turn is private too.
    """
    if not (access.private_names(store) or settings.server_of(store.root)):
        return {}
    private_at = cache(lambda folder: access.private_at(store, Path(folder)))
    prompts = [part for part in reading.parts if _is_a_prompt(part)]
    last_prompt = prompts[-1] if prompts else next(iter(reading.parts), None)
    found = {}
    private = None if reading.is_whole else _left_in(store, transcript)
    for part in reading.parts:
        if _is_a_prompt(part):
            private = None
        if last_in and part == last_prompt and not reading.folders:
            private = private or private_at(last_in)
        private = private or _first(private_at, _folders_of(part, transcript, reading))
        if private:
            found[part] = private
    return found


def _first(private_at: Callable[[str], str | None], folders: Iterator[str]) -> str | None:
    return next(filter(None, map(private_at, folders)), None)


def _is_a_prompt(part: Part) -> bool:
    return isinstance(part, Message) and part.author is not Author.AGENT


def _folders_of(part: Part, transcript: Transcript, reading: Reading) -> Iterator[str]:
    cwd = reading.folders.get(part) or transcript.cwd
    if cwd:
        yield cwd
    if not isinstance(part, ToolCall):
        return
    for path in (*part.paths, *reading.places.get(part, ())):
        if whole := _whole(path, cwd):
            yield whole if os.path.isdir(whole) else os.path.dirname(whole)
    for word in _words_of(part.command):
        if whole := _whole(word, cwd):
            yield from filter(os.path.isdir, [whole, os.path.dirname(whole)] if "/" in word else [whole])


def _words_of(command: str) -> Iterator[str]:
    """What is quoted may be one path, or a command in its turn."""
    for single, double, bare in dict.fromkeys(_WORD.findall(command)):
        yield single or double or bare.replace("\\ ", " ")
        yield from _words_of(single or double)


def _whole(path: str, cwd: str | None) -> str | None:
    path = re.sub(r"^(?:~|\$HOME|\$\{HOME\})(?=/)", lambda _: os.path.expanduser("~"), path.replace("\0", ""))
    whole = os.path.join(cwd or "", path)
    return os.path.normpath(whole) if os.path.isabs(whole) else None


def _left_in(store: Store, transcript: Transcript) -> str | None:
    """The private project in which the last reading ended, perhaps in the middle of a turn."""
    name = state.load(store.data / _LEFT_IN, dict[str, str]).get(transcript.conversation, "")
    return name if name == access.UNKNOWN else access.private_names(store).get(name)


@contextmanager
def storing(store: Store, transcript: Transcript, reading: Reading, private: dict[Part, str]) -> Iterator[None]:
    """Note where a reading ends. After a kill in the middle, too much counts as private rather than too little."""
    ends_in = private.get(reading.parts[-1]) if reading.parts else None
    if ends_in:
        _note_end(store, transcript, ends_in)
    yield
    if reading.parts and not ends_in and _left_in(store, transcript):
        _note_end(store, transcript, None)


def _note_end(store: Store, transcript: Transcript, private: str | None) -> None:
    with disk.locked(store.data / "private-turns.lock"):
        ends = {**state.load(store.data / _LEFT_IN, dict[str, str]), transcript.conversation: private}
        state.save(store.data / _LEFT_IN, {id: name for id, name in ends.items() if name})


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
            talks.transcripts.read_again(name)
    state.save(store.data / _KNOWN, private)
