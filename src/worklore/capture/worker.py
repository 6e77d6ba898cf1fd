"""What a hook's detached worker does."""

import time
from pathlib import Path

from worklore import hosts
from worklore.capture.report import Report
from worklore.capture.requests import asks_to_save
from worklore.capture.run import Source, capture
from worklore.hosts.base import Transcript
from worklore.store import Store

PATIENCE = 15  # seconds for an agent to act on a "save this"


def work(store: Store, host: str, path: Path, session: str, project: str | None, trigger: str) -> Report:
    if not path.exists():
        return Report()  # a host writes its transcript only after the first prompt
    sources = [Source(transcript, project) for transcript in hosts.host(host).named(path, session)]
    report = capture(store, sources, settled=trigger != "prompt")
    if trigger == "prompt" and sources and _goes_unanswered(sources[0][0]):
        return capture(store, sources)
    return report


def _goes_unanswered(transcript: Transcript) -> bool:
    """Whether the last prompt asks to save, and no memo_store follows. An interrupted answer fires no further hook."""
    for _ in range(PATIENCE):
        turns = hosts.host(transcript.host).read(transcript, {"tail": True}).turns if transcript.path.exists() else []
        last = next((turn for turn in reversed(turns) if turn.role == "user"), None)
        if last is None or not asks_to_save(last.text) or any(t.role == "stored" for t in turns[turns.index(last) :]):
            return False
        time.sleep(1)
    return True
