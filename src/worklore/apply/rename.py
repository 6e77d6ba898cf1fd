"""Renaming a project, in everything that names it."""

import os
from contextlib import suppress
from typing import Any

from worklore import inbox
from worklore.apply import owed, register, tasks
from worklore.apply.session import Session, rebuild_views, transact
from worklore.change import Change, Outcome
from worklore.errors import WorkloreError
from worklore.notes import working
from worklore.store import Store, marker
from worklore.store.document import Document
from worklore.talks import archive


def rename(store: Store, old: str, new: str, registered: bool = False) -> Outcome:
    """With `registered`, the new name has come from another machine, and only what still has the old one changes."""

    def edit(document: Any) -> None:
        document["projects"].add(new, document["projects"].pop(old))
        table = document["projects"][new]
        if earlier := [name for name in store.project(old).former_names if name != new]:
            table["earlier_names"] = earlier
        table["formerly"] = old

    def work(session: Session) -> list[Outcome]:
        if not registered:
            store.project(old)
            register.check_name(store, new)
            if any(store.walk(f"projects/{new}", "")):
                raise WorkloreError(
                    f"projects/{new}/ still holds the memory of a removed project. Choose another name, or move it away."
                )
            register.edit_config(session, edit)
        if store.folders.record(old):
            session.transaction.write_state("projects.json", store.folders.encode_renamed(old, new))
        _in_files(session, old, new)
        session.approver = "project rename"
        for task in [task for task in session.register.tasks.values() if task.project == old]:
            tasks.write(session, Change("task", task.id, meta={"project": new}, by=session.approver))
        session.message = f"Rename the project {old} to {new}"
        owed.add(session, rename=(old, new))
        return [Outcome("renamed", new)]

    outcome = transact(store, work)[0]
    carry_through(store, old, new, with_views=not registered)
    owed.settle(store, owed.Owed([(old, new)]))
    return outcome


def carry_through(store: Store, old: str, new: str, *, with_views: bool = True) -> None:
    """What lies outside the transaction. Each step can be done twice."""
    store.reload()
    if old in store.config.projects:
        return
    for folder, _, _ in os.walk(store.root / "projects" / old, topdown=False):
        with suppress(OSError):
            os.rmdir(folder)
    if archive.exists(store):
        with archive.opened(store) as talks:
            talks.rename_project(old, new)
    if with_views:
        rebuild_views(store)


def _in_files(session: Session, old: str, new: str) -> None:
    store, transaction = session.store, session.transaction
    for name, _ in store.walk():
        with suppress(WorkloreError):
            transaction.write(name, _renamed_markers(transaction.read(name) or b"", old, new))
    for item in inbox.waiting(store)[0]:
        changes = [change for changes in item.data["answers"].values() for change in changes]
        holders = [
            each
            for each in (item.data, *changes, *(change.get("meta", {}) for change in changes))
            if each.get("project") == old
        ]
        for holder in holders:
            holder["project"] = new
        if holders or old in item.projects:
            others = (
                {"projects": [new if name == old else name for name in item.data["projects"]]}
                if "projects" in item.data
                else {}
            )
            transaction.write(inbox.open_file(item.id), inbox.encode(item.data | others))
    for folder in ("projects", "memory/archive/progress"):
        for name, _ in store.walk(f"{folder}/{old}", ""):
            transaction.move(name, name.replace(f"{folder}/{old}", f"{folder}/{new}", 1))
    with suppress(WorkloreError):
        state = working.read(transaction)
        for open_work in (each for each in state["tasks"] if each.get("project") == old):
            open_work["project"] = new
            transaction.write(working.FILE, working.encode(state))


def _renamed_markers(data: bytes, old: str, new: str) -> bytes:
    if b"project=" not in data and data[:1] not in (b"\xff", b"\xfe"):
        return data
    document = Document(data)
    for number, line in enumerate(document.lines):
        pairs = marker.parse(line) if "project=" in line else {}
        if keys := [key for key in ("project", "old-project") if pairs.get(key) == old]:
            start, end = next(marker.MARKER.finditer(line)).span()
            renamed = f"{line[:start]} {marker.render({**pairs, **dict.fromkeys(keys, new)})}{line[end:]}"
            document.set(document.take(number, number + 1), [renamed])
    return document.to_bytes()
