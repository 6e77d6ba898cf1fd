"""A strict fake of the Notion API, version 2026-03-11. What it does not model, it refuses."""

import operator
import random
import re
import uuid
from bisect import bisect_left
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from urllib.parse import parse_qsl, quote, urlsplit

from rig.loopback import Service

TOKEN = "ntn_" + "0123456789" + "fake" * 9
VERSION = "2026-03-11"
MEMORY = "Agent Memory"

TEXTS = ("title", "rich_text")
TIMESTAMPS = ("created_time", "last_edited_time")
TYPES = (*TEXTS, *TIMESTAMPS, "select", "date", "relation", "checkbox", "number")
COLORS = ("default", "gray", "brown", "orange", "yellow", "green", "blue", "purple", "pink", "red")
PLAIN = {**dict.fromkeys(("bold", "italic", "strikethrough", "underline", "code"), False), "color": "default"}
AUTHOR = {"object": "user", "id": "00000000-0000-4000-8000-000000000001"}
CODES = {
    400: "validation_error",
    401: "unauthorized",
    404: "object_not_found",
    409: "conflict_error",
    429: "rate_limited",
    500: "internal_server_error",
    503: "service_unavailable",
    504: "gateway_timeout",
    529: "service_overload",
}
STATUS_FAULTS = ("409", "429", "500", "503", "504", "529")
WRITE_FAULTS = ("saved-503", "saved-503-silent", "saved-hangup")
QUERY_FAULTS = ("empty", "partial")
FAULTS = (*STATUS_FAULTS, *WRITE_FAULTS, *QUERY_FAULTS, "html", "hangup")

EQUAL = {"equals": operator.eq, "does_not_equal": operator.ne}
CONTAIN = {"contains": operator.contains, "does_not_contain": lambda value, part: part not in value}
WHEN = {
    "equals": operator.eq,
    "before": operator.lt,
    "after": operator.gt,
    "on_or_before": operator.le,
    "on_or_after": operator.ge,
}
OPERATORS = {
    **dict.fromkeys(TEXTS, EQUAL | CONTAIN | {"starts_with": str.startswith, "ends_with": str.endswith}),
    **dict.fromkeys((*TIMESTAMPS, "date"), WHEN),
    **dict.fromkeys(("select", "checkbox", "number"), EQUAL),
    "relation": CONTAIN,
}


class Refusal(Exception):
    def __init__(self, message, status=400, code=None):
        super().__init__(message)
        self.status = status
        self.code = code


def error(status, message, code=None, **extra):
    body = {"object": "error", "status": status, "code": code or CODES[status], "message": message}
    if extra:
        body["additional_data"] = extra
    return status, body, {"Retry-After": 0} if status == 429 or status >= 500 else {}


def need(condition, message):
    if not condition:
        raise Refusal(message)


def typed(value, where, *types):
    need(type(value) in types, f"{where} should be {types[0].__name__}, not {type(value).__name__}.")
    return value


def shaped(value, where, required=(), optional=()):
    """An object with all the required keys and no unknown one."""
    for key in typed(value, where, dict):
        need(key in required or key in optional, f"{where}.{key} should not be present.")
    for key in required:
        need(key in value, f"{where}.{key} should be defined.")
    return value


def tagged(value, where, kind, required=(), optional=()):
    """What lies under the key `kind`, which an optional `type` must agree with."""
    shaped(value, where, (kind, *required), ("type", *optional))
    need(value.get("type", kind) == kind, f"{where}.type should be {kind}.")
    return value[kind]


def string(value, where, limit):
    units = len(typed(value, where, str).encode("utf-16-le", "surrogatepass")) // 2
    need(units <= limit, f"{where}.length should be at most {limit}, not {units}.")
    return value


def array(value, where):
    need(len(typed(value, where, list)) <= 100, f"{where}.length should be at most 100, not {len(value)}.")
    return value


def dashed(value, where="id"):
    pattern = r"(?i)[0-9a-f]{32}|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"
    need(re.fullmatch(pattern, typed(value, where, str)), f"{where} should be a valid uuid.")
    return str(uuid.UUID(value))


def instant(value, where):
    pattern = r"\d{4}-\d\d-\d\d(T\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:\d\d)?)?"
    try:
        moment = re.fullmatch(pattern, typed(value, where, str)) and datetime.fromisoformat(value)
    except ValueError:
        moment = None
    need(moment, f"{where} should be a valid ISO 8601 date.")
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def date(value, where):
    moment = instant(value, where)
    return moment.isoformat(timespec="milliseconds") if "T" in value else value


def rich_text(segments, where):
    """Text as it comes back: empty segments dropped, and neighbours of one style merged."""
    runs = []
    for number, segment in enumerate(array(segments, where)):
        at = f"{where}[{number}]"
        text = shaped(tagged(segment, at, "text", optional=["annotations"]), f"{at}.text", ["content"], ["link"])
        content = string(text["content"], f"{at}.text.content", 2000)
        url = None
        if text.get("link") is not None:
            url = string(shaped(text["link"], f"{at}.text.link", ["url"])["url"], f"{at}.text.link.url", 2000)
        style = PLAIN | shaped(segment.get("annotations", {}), f"{at}.annotations", optional=PLAIN)
        for name, value in style.items():
            typed(value, f"{at}.annotations.{name}", type(PLAIN[name]))
        need(style["color"].removesuffix("_background") in COLORS, f"{at}.annotations.color is not a color.")
        if runs and runs[-1][1:] == [url, style]:
            runs[-1][0] += content
        elif content:
            runs.append([content, url, style])
    return [
        {
            "type": "text",
            "text": {"content": content, "link": {"url": url} if url else None},
            "annotations": style,
            "plain_text": content,
            "href": url,
        }
        for content, url, style in runs
    ]


def plain_text(segments):
    return "".join(segment["plain_text"] for segment in segments)


def as_request(kind, value):
    """A plain value in the shape that the API takes."""
    if kind in TEXTS:
        return [{"text": {"content": value[start : start + 1000]}} for start in range(0, len(value or ""), 1000)]
    if kind == "relation":
        return [{"id": page} for page in value or ()]
    if kind in ("select", "date") and value is not None:
        return {"name" if kind == "select" else "start": value}
    return value


def as_definition(kind):
    if isinstance(kind, str):
        return {kind: {}}
    return {"relation": {"data_source_id": kind[1], "single_property": {}}}


def stamp(moment):
    return moment.strftime("%Y-%m-%dT%H:%M:00.000Z")


def floored(moment):
    return moment.replace(second=0, microsecond=0)


def page_size(size):
    need(1 <= typed(size, "page_size", int) <= 100, "page_size should be from 1 to 100.")
    return size


def listing(kind, results, cursor=None):
    return {
        "object": "list",
        "results": results,
        "next_cursor": cursor,
        "has_more": bool(cursor),
        "type": kind,
        kind: {},
    }


@dataclass(eq=False)
class Thing:
    """A page, a database or a data source."""

    kind: str
    id: str
    parent: "Thing | None"
    created_time: datetime
    last_edited_time: datetime
    title: list = field(default_factory=list)
    description: list = field(default_factory=list)
    children: list = field(default_factory=list)
    schema: dict = field(default_factory=dict)  # a data source's properties, by property id
    values: dict = field(default_factory=dict)  # a row's values, by property id
    in_trash: bool = False
    is_archived: bool = False
    is_inline: bool = False
    hidden: bool = False

    def inherits(self, flag):
        return getattr(self, flag) or (self.parent is not None and self.parent.inherits(flag))

    def lookup(self, key):
        return next((prop for prop in self.schema.values() if prop["name"] == key), self.schema.get(key))

    def prop(self, key):
        need(found := self.lookup(key), f"{key} is not a property that exists.")
        return found

    def value(self, prop):
        """A row's value as the API gives it."""
        kind = prop["type"]
        value = self.values.get(prop["id"])
        if kind in TIMESTAMPS:
            return stamp(getattr(self, kind))
        if kind == "select":
            option = next((option for option in prop["select"]["options"] if option["id"] == value), None)
            return option and {key: option[key] for key in ("id", "name", "color")}
        if kind in (*TEXTS, "relation"):
            return value or []
        return bool(value) if kind == "checkbox" else value

    def plain(self, prop):
        kind = prop["type"]
        value = self.value(prop)
        if kind in TEXTS:
            return plain_text(value)
        if kind == "relation":
            return [page["id"] for page in value]
        if kind in ("select", "date"):
            return value and value["name" if kind == "select" else "start"]
        return value

    def reference(self):
        """How a child names this as its parent."""
        found = {"type": f"{self.kind}_id", f"{self.kind}_id": self.id}
        return found | {"database_id": self.parent.id} if self.kind == "data_source" else found

    def common(self):
        return {
            "object": self.kind,
            "id": self.id,
            "parent": self.parent.reference() if self.parent else {"type": "workspace", "workspace": True},
            "created_time": stamp(self.created_time),
            "last_edited_time": stamp(self.last_edited_time),
            "in_trash": self.inherits("in_trash"),
        }

    def block(self):
        content = {"type": "child_database", "child_database": {"title": plain_text(self.title)}}
        authors = {"created_by": AUTHOR, "last_edited_by": AUTHOR}
        return self.common() | content | authors | {"object": "block", "has_children": False}

    def json(self):
        url = "https://www.notion.so/" + self.id.replace("-", "")
        found = self.common() | {"icon": None, "cover": None, "url": url, "public_url": None}
        if self.kind != "database":
            found |= {"created_by": AUTHOR, "last_edited_by": AUTHOR}
        if self.kind == "page":
            return found | {"is_archived": self.is_archived, "is_locked": False, "properties": self.properties()}
        found |= {"title": self.title, "description": self.description, "is_inline": self.is_inline}
        if self.kind == "database":
            sources = [{"id": source.id, "name": plain_text(source.title)} for source in self.children]
            return found | {"is_locked": False, "data_sources": sources}
        properties = {prop["name"]: prop for prop in self.schema.values()}
        return found | {"database_parent": self.parent.parent.reference(), "properties": properties}

    def properties(self):
        if self.parent is None:
            return {"title": {"id": "title", "type": "title", "title": self.title}}
        found = {}
        for prop in self.parent.schema.values():
            kind = prop["type"]
            value = self.value(prop)
            shown = {kind: value[:25], "has_more": len(value) > 25} if kind == "relation" else {kind: value}
            found[prop["name"]] = {"id": prop["id"], "type": kind, **shown}
        return found


def compile_filter(source, node, where="body.filter", depth=0):
    """A function that tells whether a row passes."""
    for word, combine in (("and", all), ("or", any)):
        if word in typed(node, where, dict):
            need(depth < 2, f"{where} is nested more than two deep.")
            parts = array(shaped(node, where, [word])[word], f"{where}.{word}")
            tests = [compile_filter(source, part, f"{where}.{word}[{n}]", depth + 1) for n, part in enumerate(parts)]
            return lambda row, combine=combine, tests=tests: combine(test(row) for test in tests)
    if "timestamp" in node:
        need(node["timestamp"] in TIMESTAMPS, f"{where}.timestamp should be one of {TIMESTAMPS}.")
        prop = {"id": None, "type": node["timestamp"]}
    else:
        prop = source.prop(typed(node.get("property"), f"{where}.property", str))
    kind = prop["type"]
    key = "rich_text" if kind == "title" and "rich_text" in node else kind
    condition = tagged(node, where, key, ["property" if prop["id"] else "timestamp"])
    need(len(typed(condition, f"{where}.{key}", dict)) == 1, f"{where}.{key} should have one condition.")
    [(name, wanted)] = condition.items()
    where = f"{where}.{key}.{name}"
    if name in ("is_empty", "is_not_empty") and kind != "checkbox":
        need(wanted is True, f"{where} should be true.")
        return lambda row: (row.plain(prop) in (None, "", [])) == (name == "is_empty")
    need(compare := OPERATORS[kind].get(name), f"{where} should not be present.")
    if kind in (*TIMESTAMPS, "date"):
        moment = instant(wanted, where)
        grain = (lambda at: at) if "T" in wanted else (lambda at: at.astimezone(UTC).date())
        if kind == "date":
            return lambda row: bool(start := row.plain(prop)) and compare(grain(instant(start, where)), grain(moment))
        return lambda row: compare(grain(floored(getattr(row, kind))), grain(moment))
    if kind == "select" and isinstance(wanted, list):
        names = [typed(item, where, str) for item in wanted]
        return lambda row: compare(row.plain(prop) in names, True)
    typed(wanted, where, *{"checkbox": [bool], "number": [float, int]}.get(kind, [str]))
    wanted = dashed(wanted, where) if kind == "relation" else wanted
    return lambda row: compare(row.plain(prop), wanted)


def compile_sorts(sorts):
    """A row's sort key. Ties fall in the order of the ids, which are random."""
    signs = []
    for sort in array(sorts, "body.sorts"):
        shaped(sort, "body.sorts[]", ["timestamp", "direction"])
        need(sort["timestamp"] in TIMESTAMPS, f"body.sorts[].timestamp should be one of {TIMESTAMPS}.")
        need(sort["direction"] in ("ascending", "descending"), "body.sorts[].direction is not a direction.")
        signs.append((sort["timestamp"], 1 if sort["direction"] == "ascending" else -1))
    return lambda row: (*(sign * (getattr(row, name).timestamp() // 60) for name, sign in signs), row.id)


class Notion(Service):
    """A workspace with one shared page, `page`, and a clock that only `advance` moves."""

    def __init__(self):
        self.now = datetime(2026, 3, 25, 12, 0, 20, tzinfo=UTC)
        self.cap = 10_000
        self.lag = 0
        self.faults = []
        self._random = random.Random(0)
        self._things = {}
        self._cursors = {}
        self._listed = (None, [])
        self._properties = 0
        self.page = self._new("page", None, title=rich_text(as_request("title", "Shared page"), "title")).id

    def __enter__(self):
        super().__enter__()
        handler = self._server.RequestHandlerClass
        handler.send_response = handler.send_response_only  # A Date header would show the real clock.
        return self

    def advance(self, seconds):
        self.now += timedelta(seconds=seconds)

    def fail(self, kind, times=1, method=None, path=""):
        """Queue a fault. One that only makes sense for a write, or for a query, waits for such a request."""
        assert kind in FAULTS, kind

        def matches(verb, target):
            query = urlsplit(target).path.endswith("/query")
            fits = query if kind in QUERY_FAULTS else kind not in WRITE_FAULTS or (verb != "GET" and not query)
            return fits and method in (None, verb) and path in target

        self.faults += [(matches, kind)] * times

    # What a person does in Notion.

    def source(self, title=MEMORY):
        return self._titled(title).id

    def rows(self, title=MEMORY):
        """The rows that a person sees, oldest first. That includes those not shared with the connection."""
        source = self._titled(title)
        return [
            {"id": row.id, **{prop["name"]: row.plain(prop) for prop in source.schema.values()}}
            for row in source.children
            if not (row.in_trash or row.is_archived)
        ]

    def add(self, values, title=MEMORY):
        source = self._titled(title)
        return self._new("page", source, values=self._entered(source, values)).id

    def edit(self, page_id, values):
        row = self._things[dashed(page_id)]
        self._change(row, values=row.values | self._entered(row.parent, values))

    def trash(self, page_id):
        self._change(self._things[dashed(page_id)], in_trash=True)

    def restore(self, page_id):
        """Bring a page back from the trash or the archive."""
        self._change(self._things[dashed(page_id)], in_trash=False, is_archived=False)

    def archive(self, page_id):
        self._change(self._things[dashed(page_id)], is_archived=True)

    def hide(self, page_id):
        self._share(page_id, hidden=True)

    def unhide(self, page_id):
        self._share(page_id, hidden=False)

    def rename_property(self, old, new, title=MEMORY):
        self._update_source(self._titled(title), {"properties": {old: {"name": new}}})

    def remove_property(self, name, title=MEMORY):
        self._update_source(self._titled(title), {"properties": {name: None}})

    def add_property(self, name, type, title=MEMORY):
        self._update_source(self._titled(title), {"properties": {name: as_definition(type)}})

    def make_database(self, title, properties):
        schema = self._schema({}, {name: as_definition(kind) for name, kind in properties.items()})
        return self._database(self._things[self.page], schema, title=rich_text(as_request("title", title), "title")).id

    # The API.

    def handle(self, method, path, headers, body):
        fault = None
        if self.faults and (self.faults[0][0] is None or self.faults[0][0](method, path)):
            fault = self.faults.pop(0)[1]
            assert fault in FAULTS, fault
        if fault == "hangup":
            return None
        if fault == "html":
            return 502, "<html><body><h1>502 Bad Gateway</h1></body></html>", {"Retry-After": 0}
        if fault == "429":
            return error(429, "Too many requests.", rate_limit_reason="public_api_request_rate_limit")
        if fault in STATUS_FAULTS:
            return error(int(fault), "The request was not carried out.")
        try:
            answer = self._route(method, urlsplit(path), headers, body)
        except Refusal as refusal:
            return error(refusal.status, str(refusal), refusal.code)
        if fault == "saved-hangup":
            return None
        if fault in WRITE_FAULTS:
            named = fault == "saved-503" and (method, urlsplit(path).path) == ("POST", "/v1/pages")
            return error(503, "The service is unavailable.", **{"committed_resource_id": answer["id"]} if named else {})
        if fault == "empty" and "page_or_data_source" in answer:
            answer = listing("page_or_data_source", [])
        if fault == "partial" and "page_or_data_source" in answer:
            answer["results"] = [{"object": "page", "id": row["id"]} for row in answer["results"]]
        return 200, answer, {}

    def _route(self, method, url, headers, body):
        if headers.get("Authorization") != f"Bearer {TOKEN}":
            raise Refusal("The token is not valid.", 401)
        if not headers.get("Notion-Version"):
            raise Refusal("The Notion-Version header should be defined.", code="missing_version")
        need(headers["Notion-Version"] == VERSION, f"Notion-Version should be {VERSION}.")
        need(int(headers.get("Content-Length") or 0) <= 500_000, "The request is larger than 500 KB.")
        if body is not None:
            need(method != "GET", "A GET request should have no body.")
            need(headers.get("Content-Type", "").startswith("application/json"), "The body should be sent as JSON.")
        body = {} if body is None else body
        query = dict(parse_qsl(url.query, keep_blank_values=True))
        route = (method, *url.path.split("/")[1:])
        shaped(query, "query", optional=("start_cursor", "page_size") if route[-1] == "children" else ())
        match route:
            case "GET", "v1", "users", "me":
                return {"object": "user", "type": "bot"}
            case "POST", "v1", "databases":
                return self._create_database(body).json()
            case "POST", "v1", "pages":
                return self._create_page(body).json()
            case "GET", "v1", ("databases" | "data_sources" | "pages") as kinds, key:
                return self._find(kinds[:-1], key).json()
            case "PATCH", "v1", "data_sources", key:
                return self._update_source(self._find("data_source", key), body).json()
            case "PATCH", "v1", "pages", key:
                return self._update_page(self._find("page", key), body).json()
            case "POST", "v1", "data_sources", key, "query":
                return self._query(self._find("data_source", key), body)
            case "GET", "v1", "blocks", key, "children":
                return self._children(self._find("page", key), query)
        raise Refusal("There is no such route.", code="invalid_request_url")

    def _create_database(self, body):
        shaped(body, "body", ["parent"], ["title", "description", "is_inline", "initial_data_source"])
        parent = self._find("page", tagged(body["parent"], "body.parent", "page_id", ["type"]))
        self._editable(parent)
        texts = {key: rich_text(body.get(key, []), f"body.{key}") for key in ("title", "description")}
        inline = typed(body.get("is_inline", False), "body.is_inline", bool)
        initial = shaped(body.get("initial_data_source", {}), "body.initial_data_source", optional=["properties"])
        schema = self._schema({}, initial.get("properties", {"Name": {"title": {}}}))
        return self._database(parent, schema, is_inline=inline, **texts)

    def _update_source(self, source, body):
        shaped(body, "body", optional=["title", "properties"])
        self._editable(source)
        title = rich_text(body["title"], "body.title") if "title" in body else source.title
        return self._change(source, title=title, schema=self._schema(source.schema, body.get("properties", {})))

    def _create_page(self, body):
        shaped(body, "body", ["parent"], ["properties"])
        source = self._find("data_source", tagged(body["parent"], "body.parent", "data_source_id"))
        self._editable(source)
        return self._new("page", source, values=self._values(source, body.get("properties", {})))

    def _update_page(self, page, body):
        shaped(body, "body", optional=["properties", "in_trash", "is_archived"])
        flags = {key: typed(body[key], f"body.{key}", bool) for key in ("in_trash", "is_archived") if key in body}
        if flags.get("in_trash") is not False:
            self._editable(page)
        values = self._values(page.parent or page, body.get("properties", {}))
        return self._change(page, values=page.values | values, **flags)

    def _query(self, source, body):
        shaped(body, "body", optional=["filter", "sorts", "start_cursor", "page_size", "is_archived", "result_type"])
        need(body.get("result_type", "page") == "page", "body.result_type should be page.")
        size = page_size(body.get("page_size", 100))
        archived = typed(body.get("is_archived", False), "body.is_archived", bool)
        passes = compile_filter(source, body["filter"]) if "filter" in body else lambda row: True
        key = compile_sorts(body.get("sorts", []))
        question = (source.id, body.get("filter"), body.get("sorts"), archived)
        newest = self.now - timedelta(seconds=self.lag)
        if self._listed[0] != (question, newest):
            rows = [] if source.inherits("in_trash") else source.children
            rows = [row for row in rows if not (row.in_trash or row.hidden) and row.is_archived == archived]
            rows = [row for row in rows if row.created_time <= newest and passes(row)]
            self._listed = ((question, newest), sorted(rows, key=key))
        rows = self._listed[1]
        start = 0
        served = 0
        if (cursor := typed(body.get("start_cursor"), "body.start_cursor", str, type(None))) is not None:
            # A cursor is a place in the order, not a snapshot: rows can move past it between two requests.
            asked, place, served = self._cursors.get(cursor, (None, None, 0))
            need(asked == question, "body.start_cursor does not belong to this query.")
            start = bisect_left(rows, place, key=key)
        results = rows[start : start + max(0, min(size, self.cap - served))]
        end = start + len(results)
        served = served + len(results)
        cursor = None
        status = {}
        if end < len(rows) and served >= self.cap:
            status = {"request_status": {"type": "incomplete", "incomplete_reason": "query_result_limit_reached"}}
        elif end < len(rows):
            cursor = str(uuid.UUID(int=len(self._cursors), version=4))
            self._cursors[cursor] = (question, key(rows[end]), served)
        return listing("page_or_data_source", [row.json() for row in results], cursor) | status

    def _children(self, page, query):
        size = query.get("page_size", "100")
        size = page_size(int(size) if size.isdecimal() else size)
        blocks = [child for child in page.children if not (child.hidden or child.in_trash)]
        if "start_cursor" in query:
            ids = [block.id for block in blocks]
            need(query["start_cursor"] in ids, "query.start_cursor is not valid.")
            blocks = blocks[ids.index(query["start_cursor"]) :]
        cursor = blocks[size].id if len(blocks) > size else None
        return listing("block", [block.block() for block in blocks[:size]], cursor)

    # Schemas and values. A refused request changes nothing.

    def _schema(self, old, changes):
        schema = dict(old)
        keys = {key: key for key in old} | {prop["name"]: key for key, prop in old.items()}
        for name, change in typed(changes, "properties", dict).items():
            where = f"properties.{name}"
            before = old.get(keys.get(name))
            if change is None:
                need(before, f"{name} is not a property that exists.")
                need(before["type"] != "title", "The title property cannot be removed.")
                schema.pop(before["id"], None)
                continue
            kinds = [kind for kind in typed(change, where, dict) if kind in TYPES]
            if before and not kinds:
                prop = before | shaped(change, where, ["name"])
            else:
                need(len(kinds) == 1, f"{where} should define one of {TYPES}.")
                [kind] = kinds
                config = tagged(change, where, kind, optional=["name", "description"] if old else ["description"])
                need(not before or before["type"] == kind, f"{where} cannot change its type.")
                need(before or kind != "title" or "title" not in schema, "There can be only one title property.")
                prop = before or {"id": self._property_id(kind), "name": name, "description": None, "type": kind}
                prop = prop | change | {kind: self._config(kind, config, prop.get(kind), f"{where}.{kind}")}
            need(typed(prop["name"], f"{where}.name", str), f"{where}.name should not be empty.")
            typed(prop["description"], f"{where}.description", str, type(None))
            schema[prop["id"]] = prop
        need("title" in schema, "There should be a title property.")
        need(len({prop["name"] for prop in schema.values()}) == len(schema), "Property names should be unique.")
        return schema

    def _config(self, kind, config, before, where):
        if kind == "number":
            number_format = shaped(config, where, optional=["format"]).get("format", "number")
            return {"format": typed(number_format, f"{where}.format", str)}
        if kind == "relation":
            shaped(tagged(config, where, "single_property", ["data_source_id"]), f"{where}.single_property")
            target = self._find("data_source", config["data_source_id"])
            return target.reference() | {"type": "single_property", "single_property": {}}
        if kind != "select":
            return shaped(config, where)
        options = before["options"] if before else []
        if "options" in shaped(config, where, optional=["options"]):
            options = [self._option(options, item, f"{where}.options[]") for item in array(config["options"], where)]
            need(len({option["name"] for option in options}) == len(options), f"{where} repeats an option.")
        return {"options": options}

    def _option(self, options, wanted, where):
        """The option with that id or name, or a new one."""
        shaped(wanted, where, optional=["id", "name", "color", "description"])
        need(wanted.get("color", "default") in COLORS, f"{where}.color is not a color.")
        key = "id" if "id" in wanted else "name"
        if found := next((option for option in options if option[key] == wanted.get(key)), None):
            return found
        need(key == "name", f"{where}.id is not an option.")
        name = string(wanted.get("name"), f"{where}.name", 100)
        need(name and "," not in name, f"{where}.name should not be empty or contain a comma.")
        return {"id": self._id(), "color": "default", "description": None} | wanted

    def _values(self, source, properties):
        values = {}
        new_options = []
        for name, given in typed(properties, "body.properties", dict).items():
            prop = source.prop(name)
            where = f"body.properties.{name}"
            kind = prop["type"]
            need(kind not in TIMESTAMPS, f"{name} cannot be written.")
            need(kind in typed(given, where, dict), f"{name} is expected to be {kind}.")
            value = tagged(given, where, kind)
            where = f"{where}.{kind}"
            if kind in TEXTS:
                value = rich_text(value, where)
            elif kind == "relation":
                value = self._relation(prop, value, where)
            elif kind == "checkbox":
                typed(value, where, bool)
            elif value is None:
                pass
            elif kind == "number":
                typed(value, where, float, int)
            elif kind == "date":
                shaped(value, where, ["start"], ["end", "time_zone"])
                need(value.get("time_zone") is None, f"{where}.time_zone is not modelled.")
                end = None if value.get("end") is None else date(value["end"], f"{where}.end")
                value = {"start": date(value["start"], f"{where}.start"), "end": end, "time_zone": None}
            else:
                option = self._option(options := prop["select"]["options"], value, where)
                if option not in options:
                    new_options.append((options, option))
                value = option["id"]
            values[prop["id"]] = value
        for options, option in new_options:
            options.append(option)
        return values

    def _relation(self, prop, items, where):
        ids = [dashed(shaped(item, f"{where}[]", ["id"])["id"], f"{where}[].id") for item in array(items, where)]
        target = self._things[prop["relation"]["data_source_id"]]
        for key in ids:
            need(
                key in self._things and self._things[key].parent is target, f"{key} is not in the related data source."
            )
        return [{"id": key} for key in dict.fromkeys(ids)]

    def _entered(self, source, values):
        kinds = {name: source.prop(name)["type"] for name in values}
        return self._values(source, {name: {kind: as_request(kind, values[name])} for name, kind in kinds.items()})

    # The workspace.

    def _id(self):
        return str(uuid.UUID(int=self._random.getrandbits(128), version=4))

    def _property_id(self, kind):
        """Like the real ones, these come percent-encoded."""
        self._properties += 1
        return "title" if kind == "title" else quote(f"p:{self._properties}")

    def _new(self, kind, parent, **fields):
        thing = Thing(kind, self._id(), parent, self.now, self.now, **fields)
        self._things[thing.id] = thing
        self._listed = (None, [])
        if parent:
            parent.children.append(thing)
        return thing

    def _database(self, parent, schema, **fields):
        database = self._new("database", parent, **fields)
        self._new("data_source", database, schema=schema, **fields)
        return database

    def _change(self, thing, **fields):
        vars(thing).update(fields, last_edited_time=self.now)
        self._listed = (None, [])
        return thing

    def _share(self, key, hidden):
        self._things[dashed(key)].hidden = hidden
        self._listed = (None, [])

    def _editable(self, thing):
        need(not thing.inherits("in_trash"), "What is in the trash cannot be edited. Restore it first.")

    def _find(self, kind, key):
        thing = self._things.get(key := dashed(key, f"{kind}_id"))
        if thing is None or thing.kind != kind or thing.inherits("hidden"):
            raise Refusal(f"Could not find {kind} with ID: {key}. Is it shared with the connection?", 404)
        return thing

    def _titled(self, title):
        databases = self._things[self.page].children
        found = [database for database in databases if plain_text(database.title) == title and not database.in_trash]
        if len(found) != 1:
            raise LookupError(f"{len(found)} databases have the title {title!r}")
        return found[0].children[0]
