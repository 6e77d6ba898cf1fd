"""Is the workspace in a state in which what is saved stays saved?"""

import time
from collections.abc import Iterator
from pathlib import Path

from worklore import hosts
from worklore.apply import commits, finishing
from worklore.common.errors import Problem, WorkloreError, explain
from worklore.common.text import plural
from worklore.hosts import connection
from worklore.schedule import system
from worklore.store import Store, data_folder, git, git_state
from worklore.store.folders import identity_of


def check(store: Store) -> Iterator[Problem | str]:
    yield from _unfinished(store)
    yield from _after_a_move(store)
    if not git.is_repository_root(store.root):
        yield "Git: the workspace has no repository of its own, so nothing is committed"
        return
    if obstacle := git_state.obstacle(store.root):
        yield Problem(f"{obstacle.cause} Nothing can be saved meanwhile.", obstacle.step)
    lock = store.root / ".git" / "index.lock"
    if uncommitted := git_state.uncommitted(store.data).messages:
        stuck = lock.exists() and time.time() - lock.stat().st_mtime > 2
        fix = f"If no git is running, delete {lock}. Then run" if stuck else "Run"
        message = f"{plural(len(uncommitted), 'change')} saved but not committed."
        yield Problem(message, f"{fix} `worklore doctor --fix`.")


def repair(store: Store) -> Iterator[str]:
    if git_state.uncommitted(store.data).messages:
        yield commits.commit_saved(store) or "Committed the saved changes."
    for place in _earlier_places(store):
        for name in connection.connected(place):
            connection.apply_plan(connection.plan_connect(hosts.installer(name), store.root, repairing=True))
            yield f"Connected {name} to the workspace's new place."
        if scheduled := system.records().get(str(place)):
            system.install(system.plan(store.root, scheduled.system))
            system.remove(place)
            yield "Moved the schedule to the workspace's new place."


def _unfinished(store: Store) -> Iterator[Problem]:
    try:
        finishing.finish(store)
    except (WorkloreError, OSError) as error:
        yield Problem(
            f"A rename or a purge is unfinished: {explain(error)}", "Once that is put right, any command finishes it."
        )


def _after_a_move(store: Store) -> Iterator[Problem]:
    data_folder.note(store.root, store.data, identity_of(store.root))  # rewriting git's history changes it
    for place in _earlier_places(store):
        users = [hosts.traits(name).title for name in connection.connected(place)]
        if str(place) in system.records():
            users.append("the schedule")
        if users:
            message = f"The workspace has moved from {place}, where these still look for it: {', '.join(users)}."
            yield Problem(message, "Run `worklore doctor --fix`.")


def _earlier_places(store: Store) -> list[Path]:
    """Unless another workspace is there now."""
    places = map(Path, data_folder.read(store.data).earlier)
    return [place for place in places if not (place / "worklore.toml").exists()]
