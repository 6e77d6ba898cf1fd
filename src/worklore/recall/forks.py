"""The conversations whose turns a context holds: its own, and those that it was forked from."""

from collections.abc import Iterable
from pathlib import Path

from worklore import hosts
from worklore.common import debug
from worklore.common.errors import WorkloreError
from worklore.hosts.events import Origin
from worklore.store import Store
from worklore.talks import archive


def forked_from(store: Store, conversation: str) -> list[str]:
    if archive.exists(store):
        with debug.passed_over(WorkloreError), archive.opened(store, patience=0.05, may_upgrade=False) as talks:
            talk = talks.conversation(conversation)
            if talk and talk.forked_from:
                return [f"talk:{talk.forked_from}"]
    return []


def have_touched_no_file(store: Store, refs: Iterable[str]) -> bool:
    """False if the record does not have them yet."""
    if archive.exists(store):
        with debug.passed_over(WorkloreError), archive.opened(store, patience=0, may_upgrade=False) as talks:
            so_far = [each for ref in refs for each in talks.episodes.of(ref.removeprefix("talk:")) or ()]
            return bool(so_far) and not any(each.files or each.read for each in so_far)
    return False


def inherited(store: Store, origin: Origin) -> list[str]:
    """The stored conversations whose turns a resumed one holds. A fork is known by this before it is stored itself."""
    from worklore.hosts.positions import Unread
    from worklore.talks import intake

    path = Path(origin.transcript)
    if not (archive.exists(store) and path.is_file()):
        return []
    reader = hosts.reader(origin.host)
    keys = [
        intake.key(transcript, part)
        for transcript in reader.named(path, origin.session)[:1]
        for part in reader.read(transcript, Unread.TAIL).parts[-200:]
    ]
    with debug.passed_over(WorkloreError), archive.opened(store, patience=0.3, may_upgrade=False) as talks:
        return [f"talk:{id}" for id in talks.owners(keys)]
    return []
