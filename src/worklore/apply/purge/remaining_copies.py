"""What a purge cannot reach, each with the next step."""

import shlex
from collections.abc import Iterator

from worklore.apply.purge import files, history
from worklore.apply.purge.erasure import Erasure
from worklore.apply.purge.local_data import NOTION, Cleared
from worklore.apply.purge.targets import Target
from worklore.common import debug, health, settings
from worklore.common.errors import WorkloreError
from worklore.common.text import some_of
from worklore.recall import host_copies
from worklore.store import Store, git

LISTED = 5


def notes(store: Store, target: Target, cleared: Cleared) -> list[str]:
    return ["Out of worklore's reach:", *(f"- {line}" for line in _places(store, target, cleared))]


def _places(store: Store, target: Target, cleared: Cleared) -> Iterator[str]:
    yield from _history(store, target)
    if cleared.transcripts:
        yield f"The agent's own transcript: {some_of(cleared.transcripts, LISTED)}. Delete it, or edit it by hand."
    if saying := host_copies.saying(store, target.entries):
        yield f"Files that an agent reads by itself: {some_of(list(map(str, saying)), LISTED)}. Edit them by hand."
    if others := list(_other_files(store, target)):
        yield f"Files that are not notes: {some_of(others, LISTED)}. Edit them by hand."
    if target.has_a_short_string:
        yield (
            "Other machines' conversations, and what they write later. So short a string could be guessed from its "
            "fingerprint, so they get the masked files and no fingerprint. Run this purge on each of them too."
        )
    if git.is_repository_root(store.root) and git.output(store.root, "remote"):
        yield "Other clones, until their next `worklore sync git` after yours."
    if health.read(store.data, "talks").succeeded:
        yield "The remote of conversations and your other machines, until `worklore sync talks` has run here and there."
    if (store.data / NOTION).exists():
        yield "Notion. `worklore sync notion` corrects its rows; then empty its trash. Its page history stays."
    if not settings.server_of(store.root) and any((settings.home("data") / "mirrors").glob("*")):
        yield "A team's server and its mirror here. Run this purge with `--url ADDRESS` too."
    yield "A project's own files and history, and what was sent to a model or a chat. If it was a secret, change it."


def _history(store: Store, target: Target) -> Iterator[str]:
    root = store.root
    if settings.server_of(root):
        return
    if reason := history.why_not(root):
        yield (
            f"Git history, if it ever had the text: {reason}. With the text in a FILE, "
            "`git filter-repo --replace-text FILE --replace-message FILE` rewrites it; then clone again elsewhere."
        )
        return
    for remote in git.run(root, "remote").split():
        if history.holds(root, Erasure.of(target), f"--remotes={remote}"):
            yield _steps_for_pushed(store, remote)


def _steps_for_pushed(store: Store, remote: str) -> str:
    """Once its remote-tracking branches are gone, all of the history counts as unpushed."""
    prefix = f"refs/remotes/{remote}/"
    listed = git.run(store.root, "for-each-ref", "--format=%(refname)", prefix).split()
    own = git.run(store.root, "branch", "--show-current").strip()
    upstream = (git.output(store.root, "config", f"branch.{own}.merge") or own).strip().removeprefix("refs/heads/")
    here = f"git -C {shlex.quote(str(store.root))}"
    steps = [
        f"Git history that was pushed to {remote} still holds the text. To rewrite that too:",
        "1. On each other clone, and last here: `worklore sync git`. Nobody writes or syncs until step 5 is done.",
        "2. Here: " + ", ".join(f"`{here} update-ref --no-deref -d {shlex.quote(name)}`" for name in listed),
        "3. Here, run this same purge again.",
        f"4. Here: `{here} push --force {shlex.join([remote, f'{own}:{upstream}'])}`",
        f"5. In each other clone: `git fetch`, `git reset --hard {shlex.quote('@{upstream}')}`, and this same purge.",
        "6. Have the remote's host drop unreachable commits; on one of your own, `git gc --prune=now`.",
    ]
    if others := [name.removeprefix(prefix) for name in listed if name not in (prefix + upstream, prefix + "HEAD")]:
        steps.append(
            f"Its other branches, and any tags, need a forced push or deleting too: {some_of(others, LISTED)}."
        )
    return "\n  ".join(steps)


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
