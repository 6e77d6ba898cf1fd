"""`sync talks`: the conversations of projects that have opted in, through a git remote of the person's own.

The remote has a file for each conversation, the fingerprints of what was purged, and a list of what was withdrawn.
Whenever something is withdrawn its history starts anew, so that no commit keeps the text.
"""

import json
import re
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from worklore import access
from worklore.access.outgoing import OutgoingFilter
from worklore.apply import apply, purge
from worklore.apply.moved_turns import FollowTurns
from worklore.common import disk, health, settings, state
from worklore.common.errors import WorkloreError
from worklore.common.text import digest, plural
from worklore.recall.redactor import Redactor
from worklore.store import Store, git, purged
from worklore.sync.talks_remote import WITHDRAWN, Overtaken, TalksRemote, WithdrawnProjects, parse_withdrawn
from worklore.talks import archive, record
from worklore.talks import search as talks_search
from worklore.talks.archive import Archive, Consumer
from worklore.talks.copying import StoredPart, TalkHeading, heading_of
from worklore.talks.record import Conversation

JOB = "talks"
SETTING = "talks_remote"
_PURGED = "purged.jsonl"
_TALK = r"([0-9a-f]{10})\.jsonl"
_STATE = "shared-talks.json"
_ATTEMPTS = 4


class Shared(NamedTuple):
    received: int = 0  # conversations
    sent: int = 0
    withdrawn: int = 0
    projects: tuple[str, ...] = ()
    held_back: tuple[str, ...] = ()  # remarks on the projects that another machine has withdrawn

    def __str__(self) -> str:
        counts = f"{plural(self.received, 'conversation')} received, {self.sent:,} sent, {self.withdrawn:,} withdrawn."
        if self.held_back:
            counts = " ".join([counts, *self.held_back])
        if self.projects:
            return f"{counts} Shared: {', '.join(self.projects)}."
        if self.held_back:
            return counts
        return f"{counts} No project shares its conversations; `worklore project set NAME --share-talks` opts in."


class _Agreed(NamedTuple):
    """A conversation as it was here when the remote had the same."""

    revision: str = ""
    parts: int = 0
    blob: str = ""
    secrecy: str = ""  # a digest of the private projects' names, which decide what stays at home


def remote() -> str:
    return str(settings.user_setting(SETTING, ""))


def check_remote(store: Store, address: str) -> None:
    if not address:
        raise WorkloreError("Conversations need a private git remote of their own: worklore sync talks --remote URL")
    names = (git.output(store.root, "remote") or "").split() if git.is_repository_root(store.root) else []
    if _plain(address) in (_plain(git.output(store.root, "remote", "get-url", name) or "") for name in names):
        raise WorkloreError("That is the workspace's own remote, which others may read. Give conversations another.")


def _plain(address: str) -> str:
    without_the_way = re.sub(r"^(?:\w+://)?(?:[^@/]*@)?", "", address.strip()).replace(":", "/")
    return without_the_way.rstrip("/").removesuffix(".git").casefold()


def sync(store: Store) -> Shared:
    check_remote(store, remote())
    with health.watched(store.data, JOB), disk.locked(store.data / "shared-talks.lock", patience=300):
        done = _until_not_overtaken(store)
    talks_search.update(store)
    return done


def _until_not_overtaken(store: Store) -> Shared:
    received = 0
    for _ in range(_ATTEMPTS):
        run = _Run(store, TalksRemote(store.data / archive.SHARED, remote()))
        try:
            done = run.run()
        except Overtaken:
            received += run.received
        else:
            return done._replace(received=received + done.received)
    raise WorkloreError("Another machine kept pushing conversations meanwhile. Run this again.")


class _Run:
    def __init__(self, store: Store, talks_remote: TalksRemote) -> None:
        self._store = store
        self._remote = talks_remote
        self._outgoing = OutgoingFilter(store)
        self._secrecy = digest(sorted(access.private_names(store)))
        self._projects: list[str] = []
        self._kept_home: set[str] = set()  # the keys of parts
        self._agreed = state.load(store.data / _STATE, dict[str, _Agreed])
        self._withdraws = False
        self.received = 0

    def run(self) -> Shared:
        there = self._remote.fetch()
        if self._follow_purges(there):
            there = self._remote.fetch()  # a purge has deleted the copy of the remote too
        with archive.opened(self._store) as talks:
            gone = self._withdrawn(talks, there)
            opted_in = [name for name in self._store.config.projects if access.shares_talks(self._store, name)]
            holders = {name: gone.holder(self._store, name) for name in opted_in}
            self._projects = [name for name in opted_in if not holders[name]]
            self._kept_home = set(gone.parts)
            for name, blob in there.items():
                if found := re.fullmatch(_TALK, name):
                    self._receive(talks, found[1], blob)
            shared = [talk for talk in talks.conversations().values() if talk.project in self._projects and talk.parts]
            files = {f"{talk.id}.jsonl": self._blob_of(talks, talk, there) for talk in shared}
        sent = [name for name, blob in files.items() if there.get(name) != blob]
        dropped = [name for name in there if re.fullmatch(_TALK, name) and name not in files]
        if fingerprints := self._fingerprints(shared, there):
            files[_PURGED] = self._remote.add(fingerprints)
        if gone.projects or self._kept_home:
            files[WITHDRAWN] = self._remote.add(gone._replace(parts=list(self._kept_home)).encode())
        if files != there:
            has_new_purges = files.get(_PURGED) != there.get(_PURGED)
            self._remote.push(files, anew=self._withdraws or has_new_purges or bool(dropped))
        state.save(self._store.data / _STATE, {talk.id: self._agreed[talk.id] for talk in shared})
        held_back = (f"{name} is not sent, since {by} has withdrawn it." for name, by in holders.items() if by)
        return Shared(self.received, len(sent), len(dropped), tuple(self._projects), tuple(held_back))

    def _withdrawn(self, talks: Archive, there: Mapping[str, str]) -> WithdrawnProjects:
        noted = parse_withdrawn(self._remote.read(there[WITHDRAWN]) if WITHDRAWN in there else "{}")
        shared_before = {talk.project for talk in talks.conversations().values() if talk.id in self._agreed}
        return noted.as_known_here(self._store, filter(None, shared_before))

    def _lines_there(self, there: Mapping[str, str]) -> list[str]:
        if _PURGED not in there:
            return []
        return self._remote.read(there[_PURGED]).splitlines()

    def _follow_purges(self, there: Mapping[str, str]) -> bool:
        """They may get here before the workspace brings them."""
        known = set(purged.lines(self._store))
        new = [line for line in map(str.encode, self._lines_there(there)) if line not in known]
        if new:
            own = [*purged.own_data(self._store).splitlines(), *new]
            disk.replace(self._store.data / purged.OWN_FILE, b"\n".join(own) + b"\n")
        purge.follow(self._store)
        return not self._remote.exists()

    def _fingerprints(self, shared: list[Conversation], there: Mapping[str, str]) -> str:
        """Those that hold for one conversation only go along only if it does."""
        refs = [talk.ref for talk in shared]
        own = (line.decode("utf-8", "replace") for line in purged.lines(self._store))
        relevant = (line for line in own if '"in":' not in line or any(ref in line for ref in refs))
        return "".join(
            f"{line}\n" for line in sorted({*relevant, *self._lines_there(there)}) if purged.may_travel(line)
        )

    def _receive(self, talks: Archive, id: str, blob: str) -> None:
        if self._agreed.get(id, _Agreed()).blob == blob and talks.conversation(id):
            return
        heading, rows = self._parsed(id, blob)
        own = talks.conversation(id)
        project = (own and own.project) or self._store.config.name_now(heading.project)
        if project not in self._projects or f"talk:{id}" in purged.Purged.of(self._store).talks:
            return
        folder = str(self._store.folders.path(project) or "")
        redactor = Redactor(self._store, None)
        redactor.learn((record.from_body(row.kind, row.body) for row in rows if row.body is not None), for_good=True)
        safe = [_made_safe(row, f"talk:{id}#{row.label}", redactor) for row in rows]
        if moves := talks.copying.in_the_way(id, safe):
            apply(self._store, [FollowTurns(moves)], person=False)
        self.received += bool(talks.copying.take(id, heading._replace(project=project), folder, safe, Consumer))
        now = talks.conversation(id)
        if own and now and own.revision != now.revision:
            talks_search.erase_dropped(self._store)
        self._agreed.pop(id, None)

    def _parsed(self, id: str, blob: str) -> tuple[TalkHeading, list[StoredPart]]:
        try:
            first, *rest = self._remote.read(blob).rstrip("\n").split("\n")
            rows = [state.decode(json.loads(line), StoredPart) for line in rest]
            for row in rows:
                if row.body is not None:
                    state.decode(json.loads(row.body), record.KINDS[row.kind])
            return state.decode(json.loads(first), TalkHeading), rows
        except (ValueError, KeyError, RecursionError):
            raise WorkloreError(
                f"The remote's {id}.jsonl cannot be read. Upgrade worklore, or delete that file there."
            ) from None

    def _blob_of(self, talks: Archive, talk: Conversation, there: Mapping[str, str]) -> str:
        blob = there.get(f"{talk.id}.jsonl", "")
        as_it_is = _Agreed(talk.revision, talk.parts, blob, self._secrecy)
        if blob and self._agreed.get(talk.id) == as_it_is:
            return blob
        rows = self._leaving(talks, talk)
        theirs = self._parsed(talk.id, blob)[1] if blob else []
        if not blob or _content(rows) != _content(theirs):
            bodies = {row.key: row.body for row in rows}
            self._withdraws |= any(bodies.get(row.key) != row.body for row in theirs)
            heading = heading_of(talk)._replace(branch=self._outgoing.release(talk.branch, talk.project))
            blob = self._remote.add("".join(json.dumps(state.encode(each)) + "\n" for each in (heading, *rows)))
        self._agreed[talk.id] = as_it_is._replace(blob=blob)
        return blob

    def _leaving(self, talks: Archive, talk: Conversation) -> list[StoredPart]:
        """A part about a private project is left out whole. With holes in it, it would come back in place of our own."""
        parts = talks.with_rewound(talk.id)
        private = access.private_parts(self._store, parts)
        labels = {
            each.label
            for each in parts
            if each.id in private or any(map(self._outgoing.withholds, record.texts_of(each.part)))
        }
        rows = talks.copying.rows(talk.id)
        self._kept_home |= {row.key for row in rows if row.label in labels}
        return [_reworded(row, self._outgoing.release) for row in rows if row.key not in self._kept_home]


def _content(rows: Iterable[StoredPart]) -> set[tuple[str, str | None, int]]:
    return {(row.key, row.body, row.rewinds) for row in rows}


def _reworded(row: StoredPart, change: Callable[[str], str]) -> StoredPart:
    if row.body is None:
        return row
    return row._replace(body=record.to_body(record.reworded(record.from_body(row.kind, row.body), change)))


def _made_safe(row: StoredPart, ref: str, redactor: Redactor) -> StoredPart:
    """This machine may know of secrets and purges that the other does not."""
    if row.body is None:
        return row
    part = record.from_body(row.kind, row.body)._replace(time=row.time)
    return row._replace(body=record.to_body(redactor.part(part, ref)))
