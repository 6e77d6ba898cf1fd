"""Clearing what this machine keeps outside the workspace: conversations, indexes, state and the debug log."""

import json
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from worklore.apply.purge.erasure import Erasure
from worklore.common import config, debug, disk, state
from worklore.common.parts import Part
from worklore.common.settings import LOCATION
from worklore.common.text import plural
from worklore.index import database
from worklore.notes import search as notes_search
from worklore.recall import stops
from worklore.store import UNFINISHED, Store, purged, secret_filter
from worklore.talks import archive, sent
from worklore.talks import search as talks_search
from worklore.talks.record import Recorded, reworded

NOTION = "notion.json"  # it has to say what Notion holds, or the next sync would see nothing to correct
_QUEUE = "deliveries.json"
_WITHOUT_TEXT = ("projects.json", "tokens.json", "machine.json", LOCATION, UNFINISHED, secret_filter.FILE)


class Cleared(NamedTuple):
    parts: int = 0
    transcripts: Sequence[str] = ()  # that they were read from
    talks: frozenset[str] = frozenset()  # the refs of their conversations

    def notes(self) -> list[str]:
        if not self.parts:
            return []
        return [f"Cleared {plural(self.parts, 'stored turn or tool call', 'stored turns and tool calls')}."]


def clear(store: Store, erasure: Erasure) -> Cleared:
    _discard_indexes(store, erasure)  # first, since that frees the space which the rest may need
    cleared = _clear_talks(store, erasure)
    _discard_indexes(store, erasure)  # a hook's worker may have built one meanwhile
    shutil.rmtree(store.data / archive.SHARED, ignore_errors=True)
    _clear_sent_lines(store, erasure, cleared.talks)
    for path in state_files(store):
        with disk.locked(lock_of(store, path)):
            _clear_json(path, erasure)
    for path in debug.files():
        _clear_text(path, erasure)
    return cleared


def _discard_indexes(store: Store, erasure: Erasure) -> None:
    """Whole files go, so that no free page keeps a word."""
    if erasure.is_of_strings:
        indexes = list(store.cache.glob("*.db"))
    else:
        indexes = [notes_search.index_path(store), talks_search.index_path(store)]
    for index in indexes:
        database.discard(index)
    (store.cache / config.PARSED).unlink(missing_ok=True)


def _clear_talks(store: Store, erasure: Erasure) -> Cleared:
    def cleared(each: Recorded) -> Part:
        if erasure.marks.covers(each.ref, each.time):
            return reworded(each.part, lambda text: purged.MASK)
        return reworded(each.part, lambda text: erasure.in_a_record(text, each.ref))

    if not archive.exists(store):
        return Cleared()
    with archive.opened(store) as talks:
        held = talks.conversations().values()
        whole = [talk for talk in held if talk.ref in erasure.marks.talks and talk.parts]
        for talk in whole:
            talks.drop(talk.id)
        for talk in held:
            if (branch := erasure.anywhere(talk.branch)) != talk.branch:
                talks.set_branch(talk.id, branch)
        changed = talks.rewrite(cleared)
        talks.episodes.forget_borrowed()
        talks.compact()
        ids = {talk.id for talk in whole} | {each.conversation for each in changed}
        return Cleared(
            sum(talk.parts for talk in whole) + len(changed),
            talks.transcripts.files_of(ids),
            frozenset(f"talk:{id}" for id in ids),
        )


def _clear_sent_lines(store: Store, erasure: Erasure, cleared: frozenset[str]) -> None:
    """A line about a conversation may quote any of its turns. A string is found by its letters, in `state_files`."""
    talks = {ref.partition("#")[0] for ref in (*erasure.marks.turns, *erasure.marks.talks)}

    def is_gone(ref: str) -> bool:
        return erasure.covers(ref) or ref.partition("#")[0] in talks

    if talks or erasure.ids or erasure.reworded:
        talks |= cleared
        sent.purge(store.data, is_gone)
        stops.purge(store.data, is_gone)


def lock_of(store: Store, path: Path) -> Path:
    """Of a state file. A hook may be adding to what was sent, or to a mirror's queue."""
    if path.parent.name == sent.FOLDER:
        return store.data / sent.LOCK
    return store.data / {stops.FILE: stops.LOCK, _QUEUE: "deliveries.lock"}.get(path.name, "masking-state.lock")


def state_files(store: Store) -> Iterator[Path]:
    """All but those that are named, so that a new kind of state is cleared unless someone decides otherwise."""
    for path in (*store.data.glob("*.json"), *store.data.glob("health/*.json"), *sent.files(store.data)):
        if path.name not in (NOTION, *_WITHOUT_TEXT):
            yield path


def _clear_json(path: Path, erasure: Erasure) -> None:
    try:
        value = json.loads(path.read_bytes())
    except FileNotFoundError:
        return
    except (ValueError, RecursionError):
        _clear_text(path, erasure)
        return
    if (cleared := erasure.in_json(value)) != value:
        state.save(path, cleared)


def _clear_text(path: Path, erasure: Erasure) -> None:
    text = path.read_bytes().decode("utf-8", "surrogateescape")
    if (cleared := erasure.in_a_record(text)) != text:
        disk.replace(path, cleared.encode("utf-8", "surrogateescape"))
