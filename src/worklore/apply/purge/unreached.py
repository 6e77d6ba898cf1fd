"""What a purge cannot reach, each with the next step."""

from collections.abc import Iterator

from worklore import debug, health
from worklore.apply.purge import files
from worklore.apply.purge.erasure import Erasure
from worklore.apply.purge.machine import NOTION, Cleared
from worklore.apply.purge.targets import Target
from worklore.errors import WorkloreError
from worklore.recall import lingering
from worklore.store import Store, git

LISTED = 5


def notes(store: Store, target: Target, cleared: Cleared) -> list[str]:
    return ["Out of worklore's reach:", *(f"- {line}" for line in _places(store, target, cleared))]


def _places(store: Store, target: Target, cleared: Cleared) -> Iterator[str]:
    yield _history(store, target)
    if cleared.transcripts:
        yield f"The agent's own transcript: {_some(list(cleared.transcripts))}. Delete it, or edit it by hand."
    if saying := lingering.saying(store, target.entries):
        yield f"Files that an agent reads by itself: {_some(list(map(str, saying)))}. Edit them by hand."
    if others := list(_other_files(store, target)):
        yield f"Files that are not notes: {_some(others)}. Edit them by hand."
    if git.is_repository_root(store.root) and git.output(store.root, "remote"):
        yield "Other clones, until their next `worklore sync git` after yours."
    if health.read(store.data, "talks").succeeded:
        yield "The remote of conversations and your other machines, until `worklore sync talks` has run here and there."
    if (store.data / NOTION).exists():
        yield "Notion. `worklore sync notion` corrects its rows; then empty its trash. Its page history stays."
    yield "A project's own files, and what was sent to a model or a chat. If it was a secret, change it."


def _history(store: Store, target: Target) -> str:
    step = "`git filter-repo --replace-text FILE --replace-message FILE` rewrites it; then clone again elsewhere."
    if commits := _commits_of(store, target):
        return f"Git history still holds the text (see {_some(commits)}). {step}"
    return f"Git history, if the text was ever in a file of the workspace or of a .worklore/. {step}"


def _commits_of(store: Store, target: Target) -> list[str]:
    """Asked for by id, since other users of the machine can read git's arguments."""
    if not (target.ids and git.is_repository_root(store.root)):
        return []
    ids = "|".join(id for id in sorted(target.ids)[:50] if id.isalnum())
    return (git.output(store.root, "log", "--format=%h", "-G", f"(id|was)=({ids})") or "").split()


def _other_files(store: Store, target: Target) -> Iterator[str]:
    if not target.strings:
        return
    erasure = Erasure([], frozenset(), target.strings)
    cleared = {*files.markdown_files(store), *files.json_files(store)}
    for name, _ in store.walk(suffix=""):
        with debug.passed_over(OSError, WorkloreError):
            if name in cleared:
                text = name
            else:
                text = f"{name} {(store.read(name) or b'').decode('utf-8', 'replace')}"
            if erasure.anywhere(text) != text:
                yield erasure.anywhere(name)


def _some(names: list[str]) -> str:
    more = f" and {len(names) - LISTED} more" if len(names) > LISTED else ""
    return ", ".join(names[:LISTED]) + more
