"""What a hook's detached worker does."""

import time
from contextlib import suppress
from pathlib import Path

from worklore import access, hosts
from worklore.capture import placing
from worklore.capture.report import Report
from worklore.capture.requests import asks_to_save
from worklore.capture.run import capture
from worklore.capture.storing import Source
from worklore.capture.worker_job import Trigger
from worklore.code import documents as code_documents
from worklore.common import disk
from worklore.common.parts import Action, Author, Message, ToolCall
from worklore.hosts.base_reader import Transcript
from worklore.hosts.positions import Unread
from worklore.notes import conflict_scan
from worklore.notes import search as notes_search
from worklore.store import Store
from worklore.store.folders import Place
from worklore.talks import search as talks_search

PATIENCE = 15  # seconds for an agent to act on a "save this"


def work(store: Store, host: str, path: Path, session: str, project: str | None, trigger: Trigger) -> Report:
    if trigger is not Trigger.PROMPT:
        for scope in {None, project}:
            conflict_scan.look(store, scope, conflict_scan.IN_THE_BACKGROUND)
    if trigger is Trigger.INDEX:
        return _refresh(store, project)
    if trigger is Trigger.UPGRADE:
        return capture(store, [], calls_model=False)
    if project and project not in store.config.projects:
        return Report()  # it was removed, which a quick hook does not know
    if not path.exists():
        return Report()  # a host writes its transcript only after the first prompt
    sources = [_source(store, transcript, project) for transcript in hosts.reader(host).named(path, session)]
    report = capture(store, sources, settled=trigger is not Trigger.PROMPT, calls_model=trigger is not Trigger.TURN)
    if trigger is Trigger.PROMPT and sources and _goes_unanswered(sources[0].transcript):
        return capture(store, sources)
    return report


def _source(store: Store, transcript: Transcript, project: str | None) -> Source:
    """`project` is where the hook ran. One turn in a private folder does not take a shared conversation there."""
    if access.is_shared(store, project):
        return Source(transcript, project)
    folder = placing.folder_of(store, transcript.cwd, transcript.hints)
    began_in = folder and store.folders.locate(folder)
    if not (began_in and access.is_shared(store, began_in.project) and store.project(began_in.project).capture):
        return Source(transcript, project)
    return Source(transcript, began_in.project, last_in=str(store.folders.path(project or "") or ""))


def _refresh(store: Store, project: str | None) -> Report:
    """For a hook that found the index behind. One worker at a time is enough."""
    with suppress(disk.Busy), disk.locked(store.data / "index.lock", patience=0):
        notes_search.update(store)
        talks_search.update(store)
        folder = store.folders.path(project or "")
        if project and folder and folder.is_dir():
            code_documents.update(store, Place(project, folder))
    return Report()


def _goes_unanswered(transcript: Transcript) -> bool:
    """An interrupted answer fires no further hook, so a request to save is waited for here."""
    for _ in range(PATIENCE):
        if not _waits_to_be_saved(transcript):
            return False
        time.sleep(1)
    return True


def _waits_to_be_saved(transcript: Transcript) -> bool:
    """Whether the last prompt asks to save, and no memo_store follows."""
    if not transcript.path.exists():
        return False
    for part in reversed(hosts.reader(transcript.host).read(transcript, Unread.TAIL).parts):
        if isinstance(part, ToolCall) and part.action is Action.STORE and not part.failed:
            return False
        if isinstance(part, Message) and part.author is Author.PERSON:
            return asks_to_save(part.text)
    return False
