"""Which row of Notion stands for which entry, and what each side holds now."""

import os
from collections import defaultdict
from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import cached_property
from typing import NamedTuple

from worklore import access, pulse
from worklore.entry import PRIORITIES, Entry
from worklore.notes import files, log
from worklore.store import Store
from worklore.sync.notion import schema
from worklore.sync.notion.options import WRITER
from worklore.sync.notion.remote import WITHDRAWN, Remote
from worklore.sync.notion.schema import Values
from worklore.text import digest

UNNAMED = "?"  # a new row belongs to a project, and does not show to which


class Match(NamedTuple):
    id: str
    page: str | None
    agreed: Values | None  # None if the two have never agreed on this machine
    here: Values | None
    there: Values | None


def id_of(page: str) -> str:
    """The id of an entry that was made in Notion: the same on every machine, and after an interruption."""
    return "n" + digest(page, size=9)


class Matching:
    def __init__(self, store: Store, remote: Remote) -> None:
        self.store = store
        self.remote = remote
        loaded = files.load(store)
        self.entries = {entry.id: entry for entry in loaded.entries if entry.state == "current"}
        self._ticked = {entry.id for entry in loaded.entries} - self.entries.keys()
        self._filled = {entry.path for entry in loaded.entries}
        self.here = {id: schema.of_entry(entry) for id, entry in self.entries.items()}
        for each in pulse.take(store, access.shared_projects(store)):
            blank = dict.fromkeys((*schema.SHARED, "date"), "")
            self.here[f"{schema.STATE}:{each.name}"] = blank | {
                "text": str(each),
                "kind": schema.STATE,
                "project": each.name,
                "source": "pulse",
            }
        self.twins: list[str] = []  # rows that repeat another, id and all, and that nobody has touched
        self._link()

    @cached_property
    def records(self) -> dict[str, list[log.Record]]:
        """By each id that an entry has had, newest first."""
        found = defaultdict(list)
        for record in log.read(self.store, "<!-- wl change="):
            for id in {record.id, record.meta.get("was", record.id)}:
                found[id].append(record)
        return found

    def has_left(self, id: str) -> bool:
        return id in self._ticked or any(record.op in (*log.LEFT, "purged") for record in self.records.get(id, [])[:1])

    def was_purged(self, id: str) -> bool:
        return any(record.op == "purged" for record in self.records.get(id, [])[:1])

    def was_restored(self, id: str) -> bool:
        """Its row is in Notion, although trashing it there is what closed the entry."""
        is_marked = self.remote.rows[self.remote.links[id]["page"]]["values"].get("id", "").startswith(WITHDRAWN)
        return is_marked or any(
            (record.op, record.meta.get("by")) == ("closed", WRITER) for record in self.records.get(id, [])[:1]
        )

    def was_deleted(self, id: str) -> bool:
        """A line that is gone was deleted by hand, unless its file has lost all its several entries at once, or cannot be read."""
        path = self.remote.links[id].get("path")
        if id.startswith(schema.STATE) or self.has_left(id) or path in self._filled:
            return True
        is_only = sum(link.get("path") == path for link in self.remote.links.values()) == 1
        return (
            bool(path)
            and is_only
            and os.path.isfile(file := self.store.root / str(path))
            and bool(file.read_bytes().strip())
        )

    def _retyped(self) -> dict[str, str]:
        """A line without a marker gets another id when it is edited by hand, so it is recognised by its words."""
        links = self.remote.links
        found = dict[str, str]()
        new = [entry for entry in self.entries.values() if entry.provisional and entry.id not in links]
        for id, link in links.items():
            if (
                new
                and id.startswith("h")
                and id not in self.here
                and link["agreed"].get("text")
                and not self.has_left(id)
            ):
                own = [entry for entry in new if entry.path == link.get("path") and entry.id not in found.values()][
                    :200
                ]
                ratio, heir = max(
                    ((SequenceMatcher(None, link["agreed"]["text"][:300], e.text[:300]).ratio(), e.id) for e in own),
                    default=(0, ""),
                )
                if ratio > 0.6:
                    found |= {id: heir}
        return found

    def _link(self) -> None:
        links = self.remote.links
        rows = self.remote.rows
        heirs = {
            old: id for id, entry in self.entries.items() for key in ("was", "replaces") if (old := entry.meta.get(key))
        }
        pages = {link["page"] for link in links.values()}
        for page in sorted(rows.keys() - pages, key=lambda page: (rows[page]["created"], page)):
            id = rows[page]["values"].get("id", "")
            if rows[page]["gone"]:
                del rows[page]
                continue
            if (
                id in links
                and (first := links[id]["page"]) in rows
                and not rows[first]["gone"]
                and rows[first]["values"] == rows[page]["values"]
            ):
                keep, drop = sorted((first, page), key=lambda page: (rows[page]["created"], page))
                links[id]["page"] = keep
                if rows[drop]["created"] == rows[drop]["edited"]:
                    self.twins.append(drop)
            elif (
                id in links
                and rows[links[id]["page"]]["gone"]
                and rows[links[id]["page"]]["values"].get("id", "").removeprefix(WITHDRAWN) == id
            ):
                links[id]["page"] = page  # another machine has trashed the twin that we knew
            else:
                if not (id not in links and (id.isalnum() or id.startswith(schema.STATE))):
                    id = id_of(page)
                links.setdefault(id, {"page": page, "agreed": {}, "new": True})
        heirs |= self._retyped()
        for id in [id for id in links if id not in self.here and id in heirs and heirs[id] not in links]:
            links[heirs[id]] = links.pop(id)

    def matches(self) -> Iterator[Match]:
        links = self.remote.links
        yield from map(self.match, [*links, *(id for id in self.here if id not in links)])

    def match(self, id: str) -> Match:
        link = self.remote.links.get(id)
        if link is None:
            return Match(id, None, None, self.here.get(id), None)
        agreed = None if link.get("new") else link["agreed"]
        there = self._there(self.remote.rows[link["page"]]["values"], agreed or {}, self.here.get(id))
        return Match(id, link["page"], agreed or self._former(id, there), self.here.get(id), there)

    def _there(self, row: Values, agreed: Values, here: Values | None) -> Values:
        """A row in our terms. What it cannot say, it is taken not to have changed."""
        values = {field: row[field] for field in schema.SHARED if field in row}
        if "project" in values and (name := self.remote.project_named(values.pop("project"))) is not None:
            values["project"] = next(
                (own for own in self.store.config.projects if own.casefold() == name.casefold()), name
            )
        if not agreed and not values.get("project") and (row.get("project") or row.get("scope") == "project"):
            values["project"] = UNNAMED
        if (
            agreed
            and row.get("scope")
            and row["scope"] != schema.scope(agreed).lower()
            and schema.scope(values) == schema.scope(agreed)
        ):
            values |= {"global": {"project": "", "for": ""}, "project": {"for": ""}}.get(row["scope"], {})
        unusable = {
            "text": not values.get("text"),
            "kind": not values.get("kind"),
            "priority": values.get("priority") not in ("", *PRIORITIES),
        }
        fallback = {**(here or {"kind": "fact"}), **agreed}
        return {
            field: fallback.get(field, "") if field not in values or unusable.get(field) else values[field]
            for field in schema.SHARED
        }

    def _former(self, id: str, there: Values) -> Values | None:
        """Without a record of what was agreed: a row that equals an earlier version of its entry has not been edited."""
        if id in self.here and all(self.here[id][field] == there[field] for field in schema.SHARED):
            return there
        entry: Entry | None = self.entries.get(id)
        ids = (id, entry.meta.get("replaces", "") if entry else "")
        formers = [
            schema.of_entry(former)
            for each in ids
            for record in self.records.get(each, ())
            if (former := record.former())
        ]
        alike = [{field: old[field] for field in schema.SHARED} for old in formers if old["text"] == there["text"]]
        return there if there in alike else next(iter(alike), None)
