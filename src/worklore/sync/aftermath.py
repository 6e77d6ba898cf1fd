"""What follows a merge: renames and purges are carried through, views rebuilt, and a runner named if there is none."""

from collections.abc import Container

import tomlkit

from worklore.apply import purge, register, rename
from worklore.apply.session import Session, transact
from worklore.apply.task_twins import ask_about_collisions
from worklore.change import Outcome
from worklore.config import is_project_name
from worklore.errors import WorkloreError
from worklore.store import Store, machine


def settle(store: Store, merged: bool, take_over: bool, known: Container[str]) -> tuple[list[str], list[str]]:
    """`known` are the projects from before. Returns questions and remarks."""
    questions, notes = list[str](), list[str]()
    for project in list(store.config.projects.values()):
        old = project.formerly
        if is_project_name(old) and old not in store.config.projects and (merged or old in known):
            try:
                rename.rename(store, old, project.name, registered=True)
            except WorkloreError as error:
                notes.append(f"Some files of {old} did not follow it to {project.name}: {error}")
    for id in purge.unfinished(store) if merged else ():
        purge.purge(store, id, "sync")
    name, runner = machine.name(store), store.config.schedule.runner
    claims = not runner or (take_over and runner != name)

    def work(session: Session) -> list[Outcome]:
        session.message = "Rebuild the generated views" if merged else f"Make {name} the runner"
        if claims:
            values = {"runner": name, "runner_since": session.now.isoformat(timespec="seconds")}
            register.edit_config(
                session, lambda document: document.setdefault("schedule", tomlkit.table()).update(values)
            )
        if merged:
            session.outdated, session.asked = {"all"}, True
            questions.extend(f"{older.label} now labels two tasks" for older, _ in session.register.collisions())
            ask_about_collisions(session)
        return []

    if merged or claims:
        transact(store, work)
        store.reload()
    notes += ["This machine is the runner: its tick does the reviews, tidy and the other shared jobs."] * claims
    return questions, notes
