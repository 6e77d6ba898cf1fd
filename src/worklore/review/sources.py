"""The source check: what has changed in each project since the checkpoint. No model is involved."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from worklore import access, clock, state
from worklore.code import paths
from worklore.code.tracking import GONE, State, Tracker
from worklore.entry import Entry
from worklore.errors import WorkloreError
from worklore.notes import files
from worklore.notes.reviews import NO_CHANGE, UNCONFIRMED, UPDATED, Row
from worklore.pulse import work
from worklore.pulse.activity import Activity, tracker
from worklore.secrets import redact
from worklore.store import Store
from worklore.tasks.register import Register
from worklore.tasks.task import Task
from worklore.text import clean, digest, one_line, plural

CHECKPOINT = "review-checkpoint.json"
CONFIRMED = "review-confirmed.json"
FIRST_DAYS = 7
EXCERPTS = 8  # what a project's first review looks back on; files that are quoted


class Evidence(NamedTuple):
    project: str | None
    type: str  # commit, file, closed, task, gap, an entry's kind, ...
    text: str
    ref: str  # what a person can look up


class Check(NamedTuple):
    name: str
    changes: list[Evidence]
    gaps: list[str]
    confirmed: list[str]  # gaps on which a person has given their word
    has_new_gap: bool
    point: dict[str, Any]  # the state that this was made from

    @property
    def state(self) -> str:
        if self.gaps:
            return UNCONFIRMED
        return UPDATED if self.changes else NO_CHANGE

    @property
    def row(self) -> Row:
        types = Counter(
            each.type if each.type in ("commit", "file", "task", "talk", "first") else "memory" for each in self.changes
        )
        names = {
            "commit": "commit",
            "file": "changed file",
            "task": "task change",
            "talk": "conversation",
            "memory": "memory change",
        }
        counts = [plural(types[type], name) for type, name in names.items() if types[type]]
        if types["first"]:
            counts.insert(0, "first review")
        return Row(self.name, self.state, "; ".join(filter(None, [*self.gaps, ", ".join(counts), *self.confirmed])))


class Checkpoint(NamedTuple):
    """Where the last completed review left off."""

    at: str = ""
    standing: str = ""  # a digest of all that was open
    projects: Mapping[str, dict[str, Any]] = {}  # each project's `Check.point`


def checkpoint(store: Store) -> Checkpoint:
    return state.load(store.data / CHECKPOINT, Checkpoint)


def confirmations(store: Store) -> dict[str, dict[str, str]]:
    """By project and gap: who gave their word, and when."""
    return state.load(store.data / CONFIRMED, dict[str, dict[str, str]], precious=True)


def check(store: Store, names: list[str] | None = None) -> list[Check]:
    if names is None:
        names = list(store.config.projects)
    before = checkpoint(store).projects
    words = confirmations(store)
    activity = Activity(store)
    loaded = files.load(store, names)
    entries: dict[str | None, list[Entry]] = defaultdict(list)
    tasks: dict[str | None, list[Task]] = defaultdict(list)
    for entry in loaded.entries:
        entries[entry.project].append(entry)
    for task in Register.of(store).tasks.values():
        tasks[task.project].append(task)
    unread = {problem.path for problem in loaded.problems if problem.line is None}
    checks = []
    for name in names:
        old = before.get(name) or before.get(store.project(name).formerly, {})
        changes = list[Evidence]()
        point = dict(old)
        gaps = dict[str, str]()
        if not old:
            changes.append(Evidence(name, "first", "This is its first review", "register"))
        if unread.intersection(map(store.shown, store.project_files(name))):
            gaps["memory"] = "its PROJECT.md cannot be read"
        else:
            changes += _memory(name, entries[name], old, point, activity)
        changes += _tasks(name, tasks[name], old, point)
        changes += _talks(store, name, old, point)
        try:
            changes += _folder(store, name, old, point, gaps, activity)
        except (WorkloreError, OSError) as error:
            gaps[f"folder:{digest(error, old.get('folder'))}"] = one_line(str(error), 200)
        own = words.get(name, {})
        point["gaps"] = sorted(gaps)
        confirmed = [
            f"{text} (confirmed by {own[key]})" for key, text in gaps.items() if key in own and ":file:" not in key
        ]
        still = {key: text for key, text in gaps.items() if key not in own}
        listed = [*still.values()][:3]
        if len(still) > 3:
            listed.append(f"{len(still) - 3} more files cannot be read")
        checks.append(Check(name, changes, listed, confirmed, bool(still.keys() - set(old.get("gaps", ()))), point))
    return checks


def _memory(
    name: str, entries: list[Entry], old: Mapping[str, Any], point: dict[str, Any], activity: Activity
) -> Iterator[Evidence]:
    """An entry is known by its text, so that a new marker is no change. Nor is old progress that tidy has archived."""
    current = {digest(entry.kind, entry.text, size=10): entry for entry in entries if entry.state == "current"}
    known: Mapping[str, list[str]] = old.get("entries", {})
    point["entries"] = {
        key: [
            entry.id,
            entry.kind,
            one_line(entry.text, 120 if entry.kind in ("action", "blocker", "risk", "decision") else 40),
        ]
        for key, entry in current.items()
    }
    new = [entry for key, entry in current.items() if key not in known]
    if "entries" not in old:
        new = [entry for entry in new if (entry.date or "") >= clock.later(activity.store.today(), -FIRST_DAYS)]
    yield from (Evidence(name, entry.kind, one_line(entry.text, 300), entry.id) for entry in reversed(new))
    left = [value for key, value in known.items() if key not in current and value[1] != "progress"]
    present = {id for entry in current.values() for id in (entry.id, entry.meta.get("was"), entry.meta.get("replaces"))}
    ticked = {one_line(entry.text, 120) for entry in entries if entry.state != "current"}
    ops = {id: r.op for r in reversed(activity.records[name] if left else []) for id in (r.id, r.meta.get("was"))}
    for id, kind, text in left:
        if id not in present:
            is_closed = ops.get(id) == "closed" or text in ticked
            # What was not closed may have been wrong, or may have moved to a private project, so its text is left out.
            if is_closed:
                yield Evidence(name, "closed", f"{text} ({kind})", id)
            else:
                yield Evidence(name, "removed", f"one {kind}", id)


def _talks(store: Store, name: str, old: Mapping[str, Any], point: dict[str, Any]) -> Iterator[Evidence]:
    """The conversations since the checkpoint, each by its subject. One that names a private project is left out."""
    standings = [each for each in work.quietly(store, name) if each.goal]
    since = old.get("talked")
    if since is None:
        since = checkpoint(store).at if old else clock.later(store.today(), -FIRST_DAYS)
    point["talked"] = max([since, *(each.last for each in standings)])
    for each in standings:
        outcome = one_line(each.exchanges[-1].outcome, 160) if each.exchanges else ""
        text = f"{each.day} {each.in_short()}" + (f". The agent last said: {outcome}" if outcome else "")
        is_about_another = access.is_shared(store, name) and access.private_named_in(
            store, f"{each.exchanges[-1:]} {text}"
        )
        if each.last > since and not is_about_another:
            yield Evidence(name, "talk", text, each.ref)


def _tasks(name: str, tasks: list[Task], old: Mapping[str, Any], point: dict[str, Any]) -> Iterator[Evidence]:
    point["tasks"] = {task.label + task.get("created"): dict(task.fields) for task in tasks}
    known = old.get("tasks")
    if known is None:
        return
    for task in tasks:
        was = known.get(task.label + task.get("created"))
        if was is None:
            yield Evidence(name, "task", f"New task {one_line(str(task), 200)}", task.label)
        elif steps := [
            f"{field} {task.get(field) or 'cleared'}"
            for field in {**was, **task.fields}
            if was.get(field, "") != task.get(field)
        ]:
            yield Evidence(
                name, "task", f"{task.label} {one_line(task.title, 120)}: {one_line(', '.join(steps), 120)}", task.label
            )
    for _ in known.keys() - point["tasks"].keys():
        # It may have moved to a private project, so its title is left out.
        yield Evidence(name, "task", "A task has left its tasks", "TASKS.md")


def _folder(
    store: Store, name: str, old: Mapping[str, Any], point: dict[str, Any], gaps: dict[str, str], activity: Activity
) -> list[Evidence]:
    folder = tracker(store, name)
    if folder is None:
        if store.project(name).has_folder:
            raise WorkloreError(f"its folder is not known on this machine (`worklore project add {name} DIR`)")
        return []
    before = State(*old["folder"]) if "folder" in old else None
    now = folder.state(before)
    if before and (before.head or before.files) and not (now.head or now.files):
        raise WorkloreError("its folder is empty now")
    if before:
        commits = folder.new_commits(before, now)
    else:
        commits = activity.commits(name, FIRST_DAYS)
    changed = folder.changed(before, now, commits) if before else []
    for path, file in now.files.items():
        key = f"{file['sum']}:file:{path}"
        if "why" in file and (path in changed or key in old.get("gaps", ())):
            gaps[key] = f"{_legible(path)} cannot be read ({file['why']})"
    point["folder"] = list(now)
    committed = {path for commit in commits for path in commit.files} - now.files.keys()
    told = [
        path
        for path in changed
        if "why" not in now.files.get(path, {})
        and (path not in committed or (_is_note(path) and (folder.root / path).exists()))
    ]
    told.sort(key=lambda path: not _is_note(path))
    found = [Evidence(name, "commit", commit.subject, commit.id) for commit in commits]
    return found + [_file(name, folder, path, before or now, now, at < EXCERPTS) for at, path in enumerate(told)]


def _is_note(path: str) -> bool:
    return (
        paths.role(path) == "prose"
        and path.count("/") == 0
        and not path.upper().startswith(("CHANGE", "LICENSE", "AUTHORS"))
    )


def _legible(path: str) -> str:
    return one_line(redact(clean(path)), 120)


def _file(name: str, folder: Tracker, path: str, before: State, now: State, quoted: bool) -> Evidence:
    if now.files.get(path, {}).get("sum") == GONE or not (folder.root / path).exists():
        return Evidence(name, "file", f"{_legible(path)} was deleted", _legible(path))
    lines = ""
    if quoted:
        added = " ".join(list(folder.added_lines(path, before))[:20])
        lines = one_line(added, 400 if _is_note(path) else 160)
    return Evidence(name, "file", _legible(path) + (f' now says: "{lines}"' if lines else " changed"), _legible(path))
