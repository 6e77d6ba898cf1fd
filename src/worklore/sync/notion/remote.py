"""This machine's picture of the Agent Memory database, kept current with few requests, and the writes to it.

A run asks for the rows edited since the last one. Rows in the trash are in no listing, so it also reads one further
page of the whole database, and asks about each row that a complete round has not shown.
"""

from datetime import timedelta
from typing import Any

from worklore import clock, debug
from worklore.errors import WorkloreError
from worklore.index.vectors import Progress
from worklore.notes.purged import Purged
from worklore.services.http import ServiceError
from worklore.services.notion import Json, Notion, plain, rich
from worklore.store import Store
from worklore.sync.notion import agreed, schema
from worklore.sync.notion.schema import Values

TRASHED = "trashed"
HIDDEN = "hidden"
WITHDRAWN = "withdrawn:"  # before the id of a row that worklore has trashed, which is no person's deletion


class Remote:
    def __init__(self, store: Store, notion: Notion, source: str, progress: Progress | None, afresh: bool) -> None:
        self.store = store
        self.notion = notion
        self.source = source
        self.progress = progress
        state = {} if afresh else agreed.load(store)
        self.state: Json = state if state.get("source") == source else {"source": source}
        self.rows: dict[str, dict[str, Any]] = self.state.setdefault(
            "rows", {}
        )  # by page: values, created, edited, gone
        self.links: dict[str, dict[str, Any]] = self.state.setdefault("links", {})  # by entry: page, agreed, path
        self.projects: dict[str, str] = self.state.setdefault("projects", {})  # by page: name
        self.properties: dict[str, Json] = {}
        self.notes: list[str] = []
        self.read_now: set[str] = set()
        self._has_projects = False
        self._latest = ""

    def save(self) -> None:
        purged = Purged.of(self.store)
        for row in (row for row in self.rows.values() if row.get("gone")):
            row["values"] = {key: purged.scrub(value) for key, value in row["values"].items()}
        agreed.save(self.store, self.state)

    def refresh(self, full: bool, dry_run: bool) -> None:
        started = clock.now().isoformat()
        self.read_now = set()
        self.notes = []
        full = self._schema(dry_run) or full or "edited" not in self.state
        live = {page for page, row in self.rows.items() if not row.get("gone")}
        full = full or (len(live) >= 100 and not self._edited())
        turn = self.state.get("round") if not full and len(live) >= 100 else None
        place, unseen = (turn["place"], set(turn["unseen"]) & live) if turn else ({}, live)
        is_whole = not place
        following = self._page(place)
        while (full or len(live) < 100) and following is not None:
            following = self._page(following)
        unseen -= self.read_now
        self.state["round"] = None if following is None else {"place": following, "unseen": sorted(unseen)}
        if following is None:
            linked = {link["page"] for id, link in self.links.items() if not id.startswith(schema.STATE)} & live
            if (is_whole and linked and not self.read_now) or (len(linked) >= 5 and linked <= unseen):
                raise WorkloreError(
                    "Notion's database is suddenly empty, so nothing was changed. Restore its rows, "
                    "or fill it again with `worklore sync notion --refill`."
                )
            for page in sorted(
                unseen | {page for page, row in self.rows.items() if full and row.get("gone") == HIDDEN}
            ):
                self.look(page)
        self._mark_time(clock.minutes_since(started))

    def _schema(self, dry_run: bool) -> bool:
        """Returns whether the properties are other ones than last time."""
        path = f"data_sources/{self.source}"
        known = self.state.get("properties", {})
        source = self.notion.call("GET", path)
        if source.get("in_trash"):
            raise WorkloreError("The Agent Memory database is in Notion's trash, so nothing was changed. Restore it.")
        self.properties = schema.resolve(source, known)
        if "id" not in self.properties and not dry_run:
            name = schema.PROPERTIES["id"][0]
            if name in source["properties"]:
                raise WorkloreError(
                    f"The property {name!r} in Notion must be of the type Text. Change it back, or rename it."
                )
            self.properties = schema.resolve(
                self.notion.call("PATCH", path, {"properties": {name: schema.definition("id", "")}}), known
            )
        ids = self.state["properties"] = {field: each["id"] for field, each in self.properties.items()}
        for field in (field for field in schema.SHARED if known and ids.get(field) != known.get(field)):
            for link in self.links.values():  # a new column is empty, which is no edit
                link["agreed"].pop(field, None)
        if missing := [schema.PROPERTIES[field][0] for field in schema.SHARED if field not in ids]:
            self.notes.append(
                f"Not synced, since Notion lacks the property: {', '.join(missing)}. `--setup` adds it again."
            )
        return bool(ids != known)

    def _page(self, place: Json) -> Json | None:
        try:
            rows, following = self.notion.listing(self.source, [], place)
        except ServiceError as error:
            if error.status != 400 or not place.get("cursor") or place != (self.state.get("round") or {}).get("place"):
                raise
            return {"from": self.state.get("reached")}  # a cursor from an earlier run has lapsed
        for row in rows:
            self._note(row, listed=True)
            self.state["reached"] = row["created_time"]
        if self.progress:
            self.progress("Reading Notion", len(self.read_now), 0)
        return following

    def _edited(self) -> bool:
        """Read the rows edited since the mark, newest first. False if they are too many for one query.

        Times are floored to the minute, so the minutes up to the mark are read again. If they hold over a page of rows
        and that page has nothing new, the rest is left to the round.
        """
        mark = clock.parse(self.state["edited"]) or clock.now()
        since = {
            "timestamp": "last_edited_time",
            "last_edited_time": {"on_or_after": (mark - timedelta(minutes=1)).isoformat()},
        }
        place: Json | None = {}
        while place is not None:
            rows, place = self.notion.listing(self.source, [since], place, newest_first=True)
            known = [self.rows.get(row["id"]) for row in rows]
            for row in rows:
                self._note(row, listed=True)
            if place and "cursor" not in place:
                return False
            if (
                rows
                and known == [self.rows[row["id"]] for row in rows]
                and (clock.parse(rows[-1]["last_edited_time"]) or mark) <= mark
            ):
                break
        return True

    def _mark_time(self, took: float) -> None:
        """The mark is Notion's own time, so that a wrong clock here loses nothing.

        It stays back by the minutes that the reading took, in which a row that was read already may have been edited.
        """
        mark = (clock.parse(self._latest or "2000-01-01") or clock.now()) - timedelta(minutes=int(took))
        self.state["edited"] = max(self.state.get("edited", ""), mark.isoformat())

    def _note(self, row: Json, listed: bool = False) -> None:
        has_moved = (row.get("parent") or {}).get("data_source_id", self.source).replace(
            "-", ""
        ) != self.source.replace("-", "")
        if row.get("in_trash") or row.get("is_archived"):
            gone = TRASHED
        elif has_moved:
            gone = HIDDEN
        else:
            gone = None
        if not has_moved:
            values = schema.read(row, self.properties)
        else:
            values = self.rows.get(row["id"], {}).get("values", {})
        self.rows[row["id"]] = {
            "values": values,
            "created": row["created_time"],
            "edited": row["last_edited_time"],
            "gone": gone,
        }
        self.read_now.add(row["id"])
        if listed:
            self._latest = max(self._latest, row["last_edited_time"])

    def look(self, page: str) -> None:
        if row := self.notion.page(page):
            self._note(row)
        else:
            self.rows[page]["gone"] = HIDDEN
            self.read_now.add(page)

    def project_named(self, page: str) -> str | None:
        """The name of a row of Projects; None if it cannot be seen."""
        if page and page not in self.projects:
            self._read_projects()
            self.projects.setdefault(page, "")
        return (self.projects[page] or None) if page else ""

    def _read_projects(self) -> None:
        if not self._has_projects and "project" in self.properties:
            self._has_projects = True
            for row in self.notion.rows(self.properties["project"]["relation"]["data_source_id"]):
                if not self.projects.get(row["id"]):  # a row that is renamed in Notion still stands for its project
                    self.projects[row["id"]] = next(
                        (plain(each["title"]) for each in row["properties"].values() if each["type"] == "title"), ""
                    )

    def _project_page(self, name: str) -> str:
        def known() -> str | None:
            return next((page for page, title in self.projects.items() if title.casefold() == name.casefold()), None)

        if not name or "project" not in self.properties:
            return ""
        if not known():
            self._read_projects()
        if not (page := known()):
            source = self.properties["project"]["relation"]["data_source_id"]
            same = {"property": "title", "title": {"equals": name}}
            self.projects[page := self.notion.create(source, {"title": {"title": rich(name)}}, same)["id"]] = name
        return str(page)

    def _written(self, values: Values) -> Json:
        return schema.written(
            values | ({"project": self._project_page(values["project"])} if "project" in values else {}),
            self.properties,
        )

    def create(self, values: Values) -> str:
        same = {"property": self.properties["id"]["name"], "rich_text": {"equals": values["id"]}}
        self._note(
            row := self.notion.create(
                self.source, self._written({key: value for key, value in values.items() if value}), same
            )
        )
        return str(row["id"])

    def update(self, page: str, values: Values) -> None:
        if self.rows[page]["gone"]:
            row = self.notion.call("PATCH", f"pages/{page}", {"in_trash": False})
            if row.get("is_archived"):
                self.notion.call("PATCH", f"pages/{page}", {"is_archived": False})
        self._note(self.notion.call("PATCH", f"pages/{page}", {"properties": self._written(values)}))

    def trash(self, page: str) -> None:
        mark = WITHDRAWN + self.rows[page]["values"].get("id", "").removeprefix(WITHDRAWN)
        try:
            self._note(
                self.notion.call(
                    "PATCH", f"pages/{page}", {"properties": self._written({"id": mark}), "in_trash": True}
                )
            )
        except ServiceError as error:
            with debug.passed_over(ServiceError):
                self.look(page)
            if error.status not in (400, 404) or not self.rows[page]["gone"]:
                raise
