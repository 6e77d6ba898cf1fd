"""Notion's API, with its retries and limits."""

from collections.abc import Iterator

from worklore.access.outgoing import OutgoingFilter
from worklore.common.json_output import JsonObject
from worklore.common.loose_json import dig, mapping
from worklore.services import http

TOKEN = "NOTION_TOKEN"
VERSION = "2026-03-11"
SEGMENT = 2000  # UTF-16 units in one piece of rich text
ATTEMPTS = 6
_STEPS = {
    401: f"Check {TOKEN}.",
    403: "Give the connection the right to read, insert and update content, and check the workspace's block limit.",
    404: "Check that the page is shared with the connection.",
}


def rich_text(text: str) -> list[JsonObject]:
    pieces = [""]
    size = 0
    for character in text:
        if size + http.units(character) > SEGMENT:
            pieces.append("")
            size = 0
        pieces[-1] += character
        size += http.units(character)
    return [{"text": {"content": piece}} for piece in pieces if piece]


def plain_text(segments: list[JsonObject] | None) -> str:
    return "".join(each.get("plain_text") or (each.get("text") or {}).get("content", "") for each in segments or ())


def is_unsure(error: http.ServiceError) -> bool:
    """Whether a write that failed like this may have been saved."""
    return error.status in (0, 409) or (error.status >= 500 and error.status != 529)


class Notion(http.Client):
    text_fields = ("content",)

    def __init__(self, outgoing: OutgoingFilter) -> None:
        token = http.needed_secret(TOKEN)
        super().__init__(outgoing, "Notion", token, {"Authorization": f"Bearer {token}", "Notion-Version": VERSION})
        self._url = http.address("notion_url", "https://api.notion.com").removesuffix("/v1") + "/v1/"
        self._pace = 0.0
        self._page_size = 100

    def call(self, method: str, path: str, body: JsonObject | None = None) -> JsonObject:
        """A create is repeated only when Notion has said that it did nothing; anything else also after a doubtful failure."""
        creates = method == "POST" and not path.endswith("/query")
        is_query = path.endswith("/query")
        for attempt in range(ATTEMPTS):
            self.wait(self._pace)
            if is_query:
                body = {**(body or {}), "page_size": self._page_size}
            try:
                reply = self.send(method, self._url + path, body)
            except http.ServiceError:
                if creates or attempt > 1:
                    raise
                continue
            if reply.status == 200 and isinstance(reply.body, dict):
                return reply.body
            said = mapping(reply.body)
            step = _STEPS.get(reply.status, "Run it again later; it resumes.")
            error = self.failure(
                f"answered {reply.status} {said.get('code', '')}: {str(said.get('message', ''))[:150]} {step}", reply
            )
            if not (reply.status in (429, 529) or (is_unsure(error) and not creates)) or attempt == ATTEMPTS - 1:
                break
            pause = reply.seconds("Retry-After", 2**attempt / 4)
            if reply.status == 429 and pause:  # the budget is 180 requests a minute
                self._pace = 1 / 3
            if reply.status == 504:
                self._page_size = max(self._page_size // 2, 10)
            self.wait(pause)
        raise error

    def page(self, id: str) -> JsonObject | None:
        """None for one that is missing or no longer shared: Notion does not say which."""
        try:
            return self.call("GET", f"pages/{id}")
        except http.ServiceError as error:
            if error.status != 404:
                raise
            return None

    def listing(
        self, source: str, conditions: list[JsonObject], place: JsonObject, newest_first: bool = False
    ) -> tuple[list[JsonObject], JsonObject | None]:
        """One request's rows, by default oldest first, and the place to go on from. None is the end; an empty place is the start."""
        since = (
            [{"timestamp": "created_time", "created_time": {"on_or_after": place["from"]}}] if place.get("from") else []
        )
        time, direction = ("last_edited_time", "descending") if newest_first else ("created_time", "ascending")
        body: JsonObject = {"sorts": [{"timestamp": time, "direction": direction}]}
        if conditions or since:
            body |= {"filter": {"and": [*conditions, *since]}}
        if place.get("cursor"):
            body |= {"start_cursor": place["cursor"]}
        answer = self.call("POST", f"data_sources/{source}/query", body)
        whole = (row if "properties" in row else self.page(row["id"]) for row in answer["results"])
        rows = [row for row in whole if row]
        if answer.get("has_more"):
            return rows, {**place, "cursor": answer["next_cursor"]}
        if dig(answer, "request_status", "type") != "incomplete":
            return rows, None
        # A query ends at 10,000 rows as if there were no more. A new one goes on from the last row's minute.
        if not rows or rows[-1]["created_time"] == place.get("from"):
            raise self.failure("cut a listing short, and it cannot be continued. Nothing was deleted; try again later.")
        return rows, {"from": rows[-1]["created_time"]}

    def rows(self, source: str, *conditions: JsonObject) -> Iterator[JsonObject]:
        place: JsonObject | None = {}
        seen: set[str] = set()
        while place is not None:
            rows, place = self.listing(source, list(conditions), place)
            yield from (row for row in rows if row["id"] not in seen)
            seen.update(row["id"] for row in rows)

    def create(self, source: str, properties: JsonObject, same: JsonObject) -> JsonObject:
        """Make a row exactly once. `same` is a filter that finds it."""
        for attempt in range(ATTEMPTS):
            try:
                return self.call("POST", "pages", {"parent": {"data_source_id": source}, "properties": properties})
            except http.ServiceError as error:
                if not is_unsure(error) or attempt > 2:
                    raise
                if saved := dig(error.body, "additional_data", "committed_resource_id"):
                    return self.call("GET", f"pages/{saved}")
            self.wait(2**attempt / 4)
            if found := next(self.rows(source, same), None):
                return found
        raise AssertionError

    def databases(self, page: str) -> dict[str, str]:
        """The ids of the databases in a page, by title."""
        found = dict[str, str]()
        cursor = ""
        while True:
            answer = self.call("GET", f"blocks/{page}/children?page_size=100{cursor}")
            for block in answer["results"]:
                if block.get("type") == "child_database":
                    found.setdefault(block["child_database"]["title"], block["id"])
            if not answer.get("has_more"):
                return found
            cursor = f"&start_cursor={answer['next_cursor']}"
