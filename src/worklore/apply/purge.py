"""The one deletion: an entry's text leaves the files, the stored conversations and the index."""

import json
from collections.abc import Iterator
from typing import Any

from worklore import inbox
from worklore.apply.session import Session, transact
from worklore.change import Change, Outcome
from worklore.entry import Entry
from worklore.errors import WorkloreError
from worklore.index import database
from worklore.notes import files, log, purged
from worklore.notes import search as notes_search
from worklore.notes.page import Page
from worklore.notes.purged import Purged
from worklore.parts import Part
from worklore.pulse import work as standings
from worklore.store import IN_REPO, Store, git, marker
from worklore.talks import archive
from worklore.talks import search as talks_search
from worklore.talks.record import Recorded, reworded
from worklore.text import plural


def _distinctive(text: str) -> bool:
    """Whether a text can be masked wherever it occurs. A word or two would be masked in unrelated talk."""
    return len(text.encode()) >= 12 or (len(text) >= 4 and any(character.isdigit() for character in text))


def purge(store: Store, id: str, by: str) -> Outcome:
    def work(session: Session) -> list[Outcome]:
        found = session.look_up(id)
        ids = {id, *([found[1].id] if found else [])}
        records = [record for record in log.read(store) if ids & {record.id, record.meta.get("was")}]
        versions = [entry for entry in (found and found[1], *(record.former() for record in records)) if entry]
        if item := None if versions or records else inbox.find(session.transaction, id):
            proposed = [change for answer in item.answers for change in item.changes(answer) if change.op == "add"]
            versions = [
                Entry(id, "fact", None, change.text or "", None, {"from": change.source}) for change in proposed
            ]
        if not versions and not records:
            raise WorkloreError(f"There is no entry {id!r}, now or in the log. `worklore list --all` shows the ids.")
        ids |= {record.id for record in records}
        texts = {*(entry.text for entry in versions), *(record.quote for record in records)}
        texts |= {record.text for record in records if record.op not in log.LEFT}
        markers = [*(entry.meta for entry in versions), *(record.meta for record in records)]
        turns = {source for meta in markers if (source := meta.get("from", "")).startswith("talk:")}
        marks = Purged.lines([text for text in sorted(texts) if _distinctive(text)], sorted(turns))
        known = session.transaction.read(purged.FILE) or b""
        session.transaction.write(purged.FILE, known + b"".join(m for m in marks.splitlines(True) if m not in known))
        if found:
            found[0].remove(found[1])
        session.flush()
        notes = list(_clear_files(session, ids, Purged(marks)))
        entry = versions[0] if versions else Entry(id, "fact", None, "", None, {})
        session.message = f"Purge {entry.id}"
        session.record("purged", Change("forget", by=by), entry._replace(text="", raw=()))
        notes += _clear_talks(store, Purged(marks))
        if entry.text and not _distinctive(entry.text):
            notes.append(
                "Its words are too common to be masked in other turns or notes; search shows where they remain."
            )
        return [Outcome("purged", entry.id, notes=(*notes, _history_note(store, ids, entry)))]

    outcome = transact(store, work)[0]
    for index in (notes_search.index_path(store), talks_search.index_path(store)):
        database.discard(index)
    standings.forget(store)
    return outcome


def unfinished(store: Store) -> set[str]:
    """Purged entries of which a merge has brought a record back."""
    ids = {record.id for record in log.read(store, " op=purged") if record.op == "purged"}
    return {id for id in ids if any(record.id == id and record.op != "purged" for record in log.read(store, id))}


def _clear_files(session: Session, ids: set[str], marks: Purged) -> Iterator[str]:
    store, transaction = session.store, session.transaction
    in_repo = [IN_REPO + name for name in store.config.projects if store.folders.in_repo(name)]
    for name in [*(name for name, _ in store.walk()), *in_repo]:
        try:
            page = Page(store, name, transaction.read(name) or b"", files.holds_entries(store, name))
        except (OSError, WorkloreError):
            yield f"{store.shown(name)} could not be read, so it was not cleared."
            continue
        document, spared = page.document, set[int]()
        for entry in page.entries.values():
            spared.update(range(entry.line - 1, entry.line - 1 + len(entry.raw)))
            if marks.scrub(entry.text) != entry.text:
                yield f"The entry {entry.id} has the same words and was kept; purge it too if it should go."
        for record in log.parse(name, document.lines):
            if record.id in ids:
                spared.update(lines := range(record.line - 1, record.line - 1 + record.length))
                document.set(document.take(lines.start, lines.stop), [])
        for block in page.blocks:
            lines = range(block.start, block.end)
            text = "\n".join(document.lines[block.start : block.end])
            if spared.isdisjoint(lines) and (cleared := _scrub_around_markers(text, marks)) != text:
                if name.startswith("memory/") or block.type == "generated":
                    document.set(document.take(block.start, block.end), cleared.split("\n"))
                    yield f"Masked the same words at {name}:{block.start + 1}."
                else:
                    yield f"{store.shown(name)}:{block.start + 1} has the same words in your own text, which was kept."
        if transaction.read(name) is not None:
            transaction.write(name, document.to_bytes())
    for name, _ in store.walk("", ".json"):
        if name.startswith(("inbox/", "memory/qmd/")):
            try:
                value = json.loads(transaction.read(name) or b"")
            except ValueError:
                continue
            if (scrubbed := _scrub_json(value, marks)) != value:
                transaction.write(name, None if name.count("/") == 1 else inbox.encode(scrubbed))


def _scrub_around_markers(text: str, marks: Purged) -> str:
    pieces, done = [], 0
    for found in marker.MARKER.finditer(text):
        pieces += [marks.scrub(text[done : found.start()]), found[0]]
        done = found.end()
    return "".join([*pieces, marks.scrub(text[done:])])


def _scrub_json(value: Any, marks: Purged) -> Any:
    if isinstance(value, dict):
        cleared = {key: _scrub_json(item, marks) for key, item in value.items()}
        return {**cleared, "summary": purged.MASK} if "summary" in value and cleared != value else cleared
    if isinstance(value, list):
        return [_scrub_json(item, marks) for item in value]
    return marks.scrub(value) if isinstance(value, str) else value


def _clear_talks(store: Store, marks: Purged) -> list[str]:
    def cleared(recorded: Recorded) -> Part:
        if recorded.ref in marks.turns:
            return reworded(recorded.part, lambda text: purged.MASK)
        return reworded(recorded.part, marks.scrub)

    if not archive.exists(store):
        return []
    with archive.opened(store) as talks:
        count = talks.rewrite(cleared)
    return (
        [f"Cleared {plural(count, 'stored turn')}; the agents' own transcripts are not ours to edit."] if count else []
    )


def _history_note(store: Store, ids: set[str], entry: Entry) -> str:
    if not git.is_repository_root(store.root) or (entry.project and store.folders.in_repo(entry.project)):
        return "Any git history that the file was committed to still holds the text."
    needles = [f"id={id}" for id in ids] + list(entry.raw[:1])
    commits = {
        line for text in needles for line in (git.output(store.root, "log", "--format=%h", "-S", text) or "").split()
    }
    where = f" (see {', '.join(sorted(commits)[:5])})" if commits else ""
    return (
        f"Git history still holds the text{where}, as does any clone. "
        "`git filter-repo` with --replace-text and --replace-message rewrites it; change any secret that was in it."
    )
