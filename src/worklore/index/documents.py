"""The full-text index of short documents: entries, notes, and passages of conversations and of a project's docs."""

import sqlite3
import zlib
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from worklore.common.entry import KINDS, UNCONFIRMED, Entry, in_context
from worklore.index import database, vectors
from worklore.index.query import prefixed, quoted
from worklore.index.traits import Trait as Trait
from worklore.language.small_words import is_plainly_english
from worklore.language.stemming import index_terms

SCHEMA = f"""
CREATE TABLE documents (
    id INTEGER PRIMARY KEY, source INTEGER, thread INTEGER, size INTEGER, thread_size INTEGER, sum INTEGER,
    fingerprint INTEGER, project TEXT, date TEXT, kind TEXT, past TEXT, speaker TEXT, traits INTEGER, time TEXT, tags TEXT,
    ref TEXT, path TEXT, line INTEGER, origin TEXT, extra TEXT, ending_ref TEXT, ending TEXT, text TEXT);
CREATE INDEX documents_by_source ON documents (source);
CREATE INDEX documents_by_project ON documents (project, speaker);
CREATE INDEX given_up ON documents (past) WHERE past NOT NULL;
CREATE INDEX lasting ON documents (project) WHERE traits & {Trait.LASTING};
CREATE VIRTUAL TABLE words USING fts5 (body, label, lead, day, home, {database.TOKENIZER}, columnsize=0);
{vectors.SCHEMA}
"""
# FTS5 keeps one list of documents for a term, whatever its column. With a prefix, the short columns have short lists.
PREFIXES = {"body": "", "label": "1", "lead": "2", "day": "3"}
_FEW_PROJECTS = 3
MAY_BE_FOREIGN = "foreign"  # in the column `home`
EMBEDDED_IN_A_QUERY = 24


class Document(NamedTuple):
    ref: str
    text: str
    project: str | None = None
    path: str | None = None
    line: int | None = None
    date: str | None = None
    kind: str | None = None  # of an entry
    tags: str = ""  # comma-separated; of a failure, its signature
    past: str | None = None  # why only `--all` finds it
    speaker: str = ""  # who said or wrote it
    time: str = ""
    traits: int = 0
    origin: str = ""  # the turn that an entry was taken from; the conversation that a subagent worked for
    extra: str = ""  # for the owner's own use
    ending_ref: str = ""  # the turn in which the person objected to it, or the agent took it back
    ending: str = ""  # that turn's words, with its speaker. It is never told without them

    def has(self, trait: int) -> bool:
        return bool(self.traits & trait)


class Surroundings(NamedTuple):
    """What helps to find a document without being part of it."""

    label: str = ""  # its heading, kind and tags
    lead: str = ""  # what it answers
    day: str = ""  # its date in words
    continues: bool = False  # it is in one thread with the document before: the same exchange, or the same section


class Scope(NamedTuple):
    projects: Collection[str] | None = None  # None is all
    kind: str | None = None
    tags: Sequence[str] = ()
    past: bool = False
    since: str = ""
    until: str = ""
    by: Sequence[str] = ()  # any of these names, folded
    strict: bool = False  # of what has no project, only the entries

    def narrowed(self, match: str) -> str:
        """A full-text query that leaves other projects and kinds out by itself, which is far quicker than `where`."""
        if self.kind in KINDS:  # an entry's label starts with its kind
            match = f"{match} AND label: {quoted(self.kind, PREFIXES['label'])}"
        if self.projects is None or len(self.projects) > _FEW_PROJECTS:
            return match
        return f"{match} AND home: ({' OR '.join(map(_home, [None, *self.projects]))})"

    def where(self) -> tuple[str, list[object]]:
        """A condition on `documents`, and its values."""
        clauses = ["1" if self.past else "past IS NULL"]
        values: list[object] = []

        def require(clause: str, *more: object) -> None:
            clauses.append(clause)
            values.extend(more)

        if self.projects is not None:
            shared = "project IS NULL AND kind NOT NULL" if self.strict else "project IS NULL"
            require(f"({shared} OR project IN ({placeholders(self.projects)}))", *self.projects)
        if self.kind:
            require("kind = ?", self.kind)
        for tag in self.tags:
            require("instr(',' || lower(tags) || ',', ',' || lower(?) || ',')", tag)
        if self.since:
            require("date >= ?", self.since)
        if self.until:
            require("date <= ?", self.until)
        if self.by:
            names = placeholders(self.by)
            is_agents = f"speaker = 'assistant' AND extra IN ({names})"  # a turn's `extra` is its host
            first_name = "substr(speaker, 1, instr(speaker, ' ') - 1)"
            require(f"(fold(speaker) IN ({names}) OR fold({first_name}) IN ({names}) OR {is_agents})", *[*self.by] * 3)
        return " AND ".join(clauses), values


def _home(project: str | None) -> str:
    """A project as one word."""
    return f"0{zlib.crc32((project or '').encode('utf-8', 'replace'))}"


class Hit(NamedTuple):
    ref: str
    source: str
    project: str | None
    path: str | None
    line: int | None
    text: str
    date: str | None
    kind: str | None = None  # of an entry; for a turn, its speaker
    marks: tuple[str, ...] = ()  # such as "replaced" or "expired"
    entry: Entry | None = None  # for a current entry: its whole text, and what the index keeps of its marker
    under: str = ""  # as an entry has them
    columns: str = ""

    @property
    def told(self) -> str:
        return in_context(self.text, self.under, self.columns)

    def __str__(self) -> str:
        if self.source == "code":
            record = "" if self.kind in (None, self.ref) else f" ({self.kind})"
            return f"{self.ref}{record} {self.text}"
        about = " ".join(part for part in (self.date, self.project, self.kind) if part)
        said = f"{about}: {self.told}" if about else self.told
        marks = "".join(f" ({mark})" for mark in self.marks)
        return f"[{self.ref}] {said}{marks}"


Indexed = tuple[Document, Surroundings]
Load = Callable[[str], Iterable[Indexed]]
_LINE = Document._fields.index("line")
FIELDS = ", ".join(Document._fields)


def placeholders(values: Collection[object]) -> str:
    return ", ".join("?" * len(values))


def refresh(db: sqlite3.Connection, stamps: Mapping[str, str], load: Load) -> int:
    def add(sources: dict[str, int]) -> None:
        for key, source in sources.items():
            _insert(db, source, list(load(key)))

    return database.refresh(db, stamps, lambda source: _drop(db, source), add)


def refresh_singly(db: sqlite3.Connection, stamps: Mapping[str, str], load: Load) -> int:
    """For documents that are in no thread with others. Of a source that has changed, only those that differ are indexed."""
    outdated: set[int] = set()

    def add(sources: dict[str, int]) -> None:
        for source in outdated.difference(sources.values()):
            _drop(db, source)
        for key, source in sources.items():
            _insert(db, source, _keep_unchanged(db, source, load(key)), with_fingerprints=True)

    return database.refresh(db, stamps, outdated.add, add)


def _drop(db: sqlite3.Connection, source: int) -> None:
    db.execute("DELETE FROM words WHERE rowid IN (SELECT id FROM documents WHERE source = ?)", (source,))
    db.execute("DELETE FROM documents WHERE source = ?", (source,))


def _keep_unchanged(db: sqlite3.Connection, source: int, loaded: Iterable[Indexed]) -> list[Indexed]:
    """Leave in the index only what a source still has. Returns the rest of what it has."""
    stored: dict[int, list[tuple[int, int | None]]] = defaultdict(list)
    for fingerprint, id, line in db.execute("SELECT fingerprint, id, line FROM documents WHERE source = ?", (source,)):
        stored[fingerprint].append((id, line))
    if not stored:
        return list(loaded)
    new = []
    moved = []
    for document, surroundings in loaded:
        if same := stored.get(_fingerprint(document, surroundings)):
            id, line = same.pop(0)
            if line != document.line:
                moved.append((document.line, id))
        else:
            new.append((document, surroundings))
    gone = [(id,) for rows in stored.values() for id, _ in rows]
    db.executemany("UPDATE documents SET line = ? WHERE id = ?", moved)
    db.executemany("DELETE FROM words WHERE rowid = ?", gone)
    db.executemany("DELETE FROM documents WHERE id = ?", gone)
    return new


def _fingerprint(document: Document, surroundings: Surroundings) -> int:
    """Of all but its line."""
    return checksum("\0".join(map(str, (*document[:_LINE], *document[_LINE + 1 :], *surroundings))))


def erase_dropped(db: sqlite3.Connection) -> None:
    """A deleted row lives on in FTS5's older segments, in its vector and in the file's free pages."""
    db.execute("INSERT INTO words (words) VALUES ('optimize')")  # FTS5's own secure-delete needs SQLite 3.42
    vectors.drop_unused(db)
    db.execute("VACUUM")


def _insert(db: sqlite3.Connection, source: int, loaded: list[Indexed], with_fingerprints: bool = False) -> None:
    """A thread is known by the id of its first document, and its documents have ids in a row."""
    first = db.execute("SELECT coalesce(max(id), 0) + 1 FROM documents").fetchone()[0]
    thread = first
    thread_sizes: dict[int, int] = {}
    placed = []
    words = []
    for id, (document, context) in enumerate(loaded, first):
        body = index_terms(document.text)
        size = body.count(" ") + 1
        if not context.continues:
            thread = id
        thread_sizes[thread] = thread_sizes.get(thread, 0) + size
        fingerprint = _fingerprint(document, context) if with_fingerprints else None
        placed.append((id, thread, size, fingerprint, document))
        home = f"{_home(document.project)} {MAY_BE_FOREIGN if _may_be_foreign(document, body) else ''}"
        label = prefixed(index_terms(context.label), PREFIXES["label"])
        lead = prefixed(index_terms(context.lead), PREFIXES["lead"])
        day = prefixed(index_terms(context.day), PREFIXES["day"])
        words.append((id, body, label, lead, day, home))
    rows = (
        (id, source, thread, size, thread_sizes[thread], _vector_key(document), fingerprint, *document)
        for id, thread, size, fingerprint, document in placed
    )
    columns = f"id, source, thread, size, thread_size, sum, fingerprint, {FIELDS}"
    db.executemany(f"INSERT INTO documents ({columns}) VALUES ({placeholders(columns.split())})", rows)
    db.executemany("INSERT INTO words (rowid, body, label, lead, day, home) VALUES (?, ?, ?, ?, ?, ?)", words)


def _may_be_foreign(document: Document, body: str) -> bool:
    return not (document.has(Trait.COMMAND | Trait.CODE) or is_plainly_english(body.split()))


def _vector_key(document: Document) -> int | None:
    """A command has no meaning beyond its words, so it gets no vector."""
    if document.has(Trait.COMMAND):
        return None
    return checksum(document.text)


def checksum(text: str) -> int:
    data = text.encode("utf-8", "replace")
    return zlib.crc32(data) << 31 ^ zlib.adler32(data)


def passage_key(text: str) -> str:
    """By which a context remembers that it was told a passage."""
    return f"{checksum(text):x}"


def update(path: Path, refresh: Callable[[sqlite3.Connection], object], progress: vectors.Progress | None) -> None:
    """Bring an index wholly up to date, vectors included."""

    def work(db: sqlite3.Connection) -> None:
        refresh(db)
        if vectors.is_fetched() and vectors.lacks_any(db) and (model := vectors.embedder()):
            vectors.fill(db, model, progress=progress)

    database.using(path, SCHEMA, work)


def has_meaning() -> bool:
    return vectors.embedder() is not None


def closeness(path: Path, text: str, others: Mapping[str, str], most: int = EMBEDDED_IN_A_QUERY) -> dict[str, float]:
    """Cosines between a text and others, by key. Up to `most` that the index has no vector for are embedded now."""
    model = vectors.embedder()
    if not (model and others):
        return {}

    def work(db: sqlite3.Connection) -> dict[str, bytes]:
        found = {}
        made: list[tuple[int, bytes]] = []
        for key, other in reversed(list(others.items())):
            if row := db.execute("SELECT vector FROM vectors WHERE sum = ?", (checksum(other),)).fetchone():
                found[key] = row[0]
            elif len(made) < most:
                found[key] = model.embed(other).astype("float16").tobytes()
                made.append((checksum(other), found[key]))
        with database.writing(db):
            db.executemany("REPLACE INTO vectors VALUES (?, ?)", made)
        return found

    stored = database.using(path, SCHEMA, work)
    return dict(zip(stored, model.cosines(text, [*stored.values()]).tolist(), strict=True))


def speakers(db: sqlite3.Connection, scope: Scope) -> dict[str, int]:
    """How many documents of the scope's projects each speaker has."""
    where, values = Scope(scope.projects, past=True).where()
    return dict(db.execute(f"SELECT speaker, count(*) FROM documents WHERE {where} GROUP BY speaker", values))


def newest(db: sqlite3.Connection, scope: Scope, limit: int) -> list[Document]:
    """The first document of each ref, without commands."""
    where, values = scope.where()
    firsts = f"SELECT min(id) FROM documents WHERE {where} AND NOT traits & {Trait.COMMAND} GROUP BY ref, past"
    last_written = "(SELECT max(id) FROM documents AS others WHERE others.source = documents.source)"
    order = f"date DESC, time DESC, {last_written} DESC, line DESC, id DESC"
    rows = f"SELECT {FIELDS} FROM documents WHERE id IN ({firsts}) ORDER BY {order} LIMIT ?"
    return [Document(*row) for row in db.execute(rows, (*values, limit))]


MARKER_KEYS = ("expires", "verified", "for", UNCONFIRMED)  # those that a document keeps as its `extra`


def extra_of(entry: Entry) -> str:
    """What a document keeps of an entry for `entry_of`."""
    values = " ".join("".join(entry.meta.get(key, "").split()) for key in MARKER_KEYS)
    return f"{values}\n{entry.under}\n{entry.columns}".rstrip("\n")


def entry_of(document: Document) -> Entry:
    """An entry as far as the index knows it."""
    values, under, columns, *_ = [*document.extra.split("\n"), "", ""]
    meta = {key: value for key, value in zip(MARKER_KEYS, values.split(" "), strict=False) if value}
    meta |= {key: value for key, value in (("by", document.speaker), ("from", document.origin)) if value}
    state = document.past or "current"
    entry = Entry(document.ref, document.kind or "", document.project, document.text, document.date, meta, state=state)
    return entry._replace(under=under, columns=columns)
