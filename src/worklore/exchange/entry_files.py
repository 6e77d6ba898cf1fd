"""Entries in JSON Lines: our own export, which has the objects of `list --json`, and pi-memoir's memories.jsonl."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from worklore import access
from worklore.apply import apply
from worklore.apply.project_edits import SetProject
from worklore.common import clock, disk, limits
from worklore.common.change import GLOBAL, Add
from worklore.common.entry import KINDS, Entry, in_context
from worklore.common.errors import Problem, WorkloreError
from worklore.common.json_output import JsonObject
from worklore.common.loose_json import listed
from worklore.common.text import digest, plural
from worklore.notes import files, log
from worklore.store import Store
from worklore.store.document import lines_of
from worklore.store.purged import MASK, Purged

_KEPT = ("priority", "topic", "for", "expires", "summary", "verified")


class Imported(NamedTuple):
    counts: Counter[str]
    problems: list[Problem]

    def __str__(self) -> str:
        rest = (f", {count:,} {what}" for what, count in self.counts.items() if what != "saved" and count)
        lines = [f"{self.counts['saved']:,} saved{''.join(rest)}."]
        if self.problems:
            lines.append(f"{plural(len(self.problems), 'problem')}:")
            lines += (f"  {problem}" for problem in self.problems[:20])
        return "\n".join(lines)


def _rows_of(path: Path, key: str, done: Imported) -> Iterator[tuple[int, JsonObject]]:
    """The objects of a JSON Lines file that have a text under `key`. A bad line hides no other."""
    lines = [(number, line) for number, line in enumerate(lines_of(path), 1) if line.strip()]
    for number, line in lines:
        try:
            row = limits.parse_json(line, "This line")
        except limits.PastLimit as refusal:
            done.problems.append(Problem(str(refusal), "Correct it and import again.", str(path), number))
            continue
        except ValueError:
            row = None
        if isinstance(row, dict) and isinstance(row.get(key), str):
            yield number, row
        else:
            message = f"This is no JSON object with a `{key}`."
            done.problems.append(Problem(message, "Correct it and import again.", str(path), number))
    if lines and len(done.problems) == len(lines):
        raise WorkloreError(f"No line of {path} is a JSON object with a `{key}`. Check the format that you named.")


def _save_new(store: Store, changes: Sequence[Add], done: Imported) -> Imported:
    """The log knows each change by its `origin`, so one that was since closed, edited or purged does not come back."""
    seen = {record.meta.get("origin") for record in log.read(store, " origin=")}
    purged = Purged.of(store)
    fresh = [c for c in changes if c.origin not in seen and purged.scrub(c.text).strip(" .") != MASK]
    done.counts["already known"] += len(changes) - len(fresh)
    for change, outcome in zip(fresh, apply(store, fresh, person=True, each_alone=True), strict=True):
        if outcome.status == "refused":
            done.problems.append(Problem(f'"{change.text[:40]}" was not saved.', outcome.notes[0]))
        else:
            counted_as = "already known" if outcome.status == "duplicate" else "saved"
            done.counts[counted_as] += 1
            done.counts["in place of an earlier version"] += outcome.status == "replaced"
    return done


def export_jsonl(entries: list[Entry], private: list[str], path: Path) -> None:
    if path.exists():
        with path.open("rb") as file:
            if (start := file.read(1000)) and not (start.startswith(b'{"id": ') and b'"kind": ' in start):
                raise WorkloreError(f"{path} exists, and is no earlier export. Name another file.")
    rows = (
        {**entry.as_json(), "summary": entry.meta.get("summary"), "private": entry.project in private}
        for entry in entries
    )
    disk.replace(path, "".join(json.dumps(row) + "\n" for row in rows).encode())


def import_jsonl(store: Store, path: Path, project: str | None, by: str) -> Imported:
    """Projects that are missing are created. What was closed, replaced or forgotten goes straight to the log."""
    done = Imported(Counter(), [])
    changes = []
    known = {entry.id for entry in files.load(store).entries}
    for line, row in _rows_of(path, "text", done):
        said: dict[str, Any] = {key: value for key, value in row.items() if isinstance(value, str) and value}
        home = project or said.get("project", GLOBAL)
        if said.get("id") in known:
            done.counts["already known"] += 1
            continue
        try:
            if row.get("private") and not project and home in access.shared_projects(store):
                raise WorkloreError(f"It is private, and {home} is not. Run `worklore project set {home} --private`.")
            if home and home not in store.config.projects:
                options = {"private": True} if row.get("private") else {}
                apply(store, [SetProject(home, add=True, options=options)], person=True)
                store.reload()
        except WorkloreError as error:
            done.problems.append(Problem("It was not saved.", str(error), str(path), line))
            continue
        tags = ",".join(map(str, listed(row, "tags"))) or said.get("tags", "")
        change = Add(
            text=in_context(row["text"], said.get("under", ""), said.get("columns", "")),
            kind=said.get("kind"),
            project=home,
            meta={key: value for key, value in {**said, "tags": tags}.items() if key in (*_KEPT, "tags") and value},
            by=said.get("by", by),
            source=said.get("from", "import"),
            date=said.get("date"),
            origin=digest("jsonl", said.get("id"), home, row["text"]),
        )
        if said.get("state", "current") != "current":
            change = replace(change, state=said["state"])
        changes.append(change)
    return _save_new(store, changes, done)


def import_memoir(store: Store, path: Path, project: str | None, by: str) -> Imported:
    """Keep what cannot be harvested again. A record goes to `project`, or else to the one that its scope names."""
    done = Imported(Counter(), [])
    changes = []
    file = path / "memories.jsonl" if path.is_dir() else path
    for _, row in _rows_of(file, "content", done):
        tags = [tag for tag in listed(row, "tags") if isinstance(tag, str)]
        is_about_code = row.get("source") == "auto" and any(tag.startswith("project") for tag in tags)
        if is_about_code or not row["content"].strip():
            done.counts["left to harvest"] += 1
            continue
        summary = str(row.get("summary") or "")
        time = clock.parse(row.get("timestamp"), store.zone)
        meta = {"tags": ",".join(tags)}
        if not row["content"].startswith(summary):
            meta["summary"] = summary
        if str(row.get("scope")) in store.config.projects:
            scope = str(row.get("scope"))
        else:
            scope = GLOBAL
        changes.append(
            Add(
                text=row["content"],
                kind=next((tag for tag in tags if tag in KINDS and tag != "rule"), None),
                project=project or scope,
                meta={key: value for key, value in meta.items() if value},
                by=by,
                source=f"pi-memoir:{row.get('id', '')}",
                date=time.date().isoformat() if time else None,
                origin=digest("pi-memoir", row.get("id"), row["content"]),
            )
        )
    return _save_new(store, changes, done)
