"""Bringing a task list into the register, and writing the register out."""

import csv
import io
import re
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from worklore import inbox
from worklore.apply import register, task_twins, tasks
from worklore.apply.answers import approver
from worklore.apply.asking import ask
from worklore.apply.session import Session, transact
from worklore.change import Change, Outcome
from worklore.config import is_project_name
from worklore.errors import Problem
from worklore.exchange import task_lists
from worklore.exchange.intake import Imported
from worklore.exchange.task_lists import Row
from worklore.notes import log
from worklore.store import Store
from worklore.tasks.register import FILE
from worklore.tasks.similar import REASONS, Finder
from worklore.tasks.task import COLUMNS, Task
from worklore.text import digest, essence


def import_tasks(store: Store, path: Path, by: str, project: str | None) -> Imported:
    """Importing is the approval of every row. A row that has changed since its last import becomes a proposal."""
    done, name = Imported(Counter(), []), approver(by)
    rows = task_lists.read(path, store.today(), done.problems)
    _projects(store, rows, project, done)
    adopts = path.resolve() == store.path(FILE)

    def work(session: Session) -> list[Outcome]:
        session.approver, session.asked, counts = name, True, Counter[str]()
        base, added = Change("task", by=name, source=f"import of {path.name}"), list[str]()
        seen = {record.meta.get("origin") for record in log.read(store, " origin=")}
        on_line = {task.line: task for task in session.register.tasks.values()}
        known = {_identity(task.fields): task for task in session.register.tasks.values()}
        earlier = {record.id for record in log.read(store, " origin=") if record.meta.get("from") == base.source}
        known |= {
            ("", *_identity(task.fields)[1:]): task for task in session.register.tasks.values() if task.id in earlier
        }
        for row in sorted(rows, key=lambda row: "label" not in row.fields):
            origin, same = digest("task", *sorted(row.fields.items())), known.get(_identity(row.fields))
            if adopts and row.in_table:
                task = on_line.get(row.line)
                is_new = bool(task and task.meta.get("id") != task.id)
                if task and is_new:
                    fields = {
                        field: row.fields[field] for field in ("project", "due", "created") if field in row.fields
                    }
                    change = base._replace(
                        id=task.id, meta=fields | ({} if task.get("label") else {"label": tasks.FRESH}), origin=origin
                    )
                    tasks.write(session, change, as_given=True)
            elif is_new := origin not in seen and not same:
                tasks.write(session, base._replace(meta=row.fields, origin=origin), as_given=True)
            elif (
                origin not in seen and same and (differing := {f: v for f, v in row.fields.items() if v != same.get(f)})
            ):
                _ask_about_change(session, same, differing, base, origin)
                counts["changed, and so proposed"] += 1
                continue
            added += [next(reversed(session.register.tasks))] if is_new else []
            counts["saved" if is_new else "already known"] += 1
            seen.add(origin)
        counts["for the inbox"] = _twins(session, added, done)
        done.counts.update(counts)
        session.message = f"Import tasks from {path.name}"
        return []

    transact(store, work)
    return done


def _identity(fields: Mapping[str, str]) -> tuple[str, ...]:
    return fields.get("label", "").casefold(), fields.get("project", ""), essence(fields["title"])


def _ask_about_change(session: Session, task: Task, fields: dict[str, str], base: Change, origin: str) -> None:
    if not inbox.find(session.transaction, id := inbox.id_for("import", origin)):
        steps = ", ".join(f"{field} {task.get(field) or '(none)'} → {value}" for field, value in fields.items())
        answers = {"accept": [tasks.against(task, fields, base)]}
        ask(
            session,
            id,
            "task",
            f'Change {task.label} "{task.title}": {steps}',
            answers,
            project=task.project,
            evidence=base.source,
        )


def _projects(store: Store, rows: list[Row], default: str | None, done: Imported) -> None:
    """Name each row's project as the workspace does, and create those that are missing."""
    names = {name.casefold(): name for name in store.config.projects}
    for _, fields, _ in rows:
        if typed := fields.pop("project", default):
            name = typed if is_project_name(typed) else re.sub(r"[^\w+]+", "-", typed).strip("-")[:64]
            name = name if is_project_name(name) else f"project-{digest(typed, size=4)}"
            if name.casefold() not in names:
                names[name.casefold()] = register.configure(store, name, add=True).id
                done.counts["new projects"] += 1
            fields["project"] = names[name.casefold()]


def _twins(session: Session, added: list[str], done: Imported) -> int:
    """Every collision of labels is raised, and of the likely twins the closest that the inbox has room for."""
    held, before = session.register.tasks, len(session.transaction.changed())
    task_twins.ask_about_collisions(session)
    finder, found = (
        Finder(session.store, held.values(), by_meaning=len(added) <= 100),
        dict[frozenset[str], tuple[float, str]](),
    )
    for task in (held[id] for id in added if held[id].is_open):
        for other in finder.like({field: value for field, value in task.fields.items() if field != "label"}, 3):
            if other.reason and other.label != task.label and (held[other.id].is_open or other.reason == REASONS[1]):
                found[frozenset((task.id, other.id))] = other.score, other.reason
    most = session.store.config.limits.inbox_items_per_day
    for ids in sorted(found, key=lambda ids: -found[ids][0])[:most]:
        older, newer = sorted(
            (held[id] for id in ids), key=lambda task: (task.get("created") or "9", task.id in added, task.label)
        )
        task_twins.ask_about_twins(session, older, newer, found[ids][1])
    if len(found) > most:
        done.problems.append(
            Problem(f"{len(found) - most:,} less likely twins were not raised.", "`task show` lists a task's twins.")
        )
    return len(session.transaction.changed()) - before


def as_csv(listed: list[Task]) -> str:
    out = io.StringIO()
    writer, fields = csv.writer(out), [*COLUMNS, "notes"]
    writer.writerow([*(heading for heading, _ in COLUMNS.values()), "Notes"])
    writer.writerows(
        [re.sub(r"^(?=['=+@\s＝＋－＠-])", task_lists.GUARD, task.get(field)) for field in fields] for task in listed
    )
    return out.getvalue()
