"""Fireflies' GraphQL API."""

import time
from collections.abc import Iterator
from typing import Any

from worklore.services import http

KEY, PAGE = "FIREFLIES_API_KEY", 50
_LIST = """query ($from: DateTime, $to: DateTime, $limit: Int, $skip: Int) {
  transcripts(fromDate: $from, toDate: $to, limit: $limit, skip: $skip) { id title date meeting_info { summary_status } }
}"""
_ONE = """query ($id: String!) {
  transcript(id: $id) {
    id title date meeting_info { summary_status } summary { action_items } sentences { speaker_name text start_time }
  }
}"""


class Fireflies(http.Client):
    def __init__(self) -> None:
        key = http.needed_secret(KEY)
        super().__init__("Fireflies", key, {"Authorization": f"Bearer {key}"})
        self._url, self._pause = http.address("fireflies_url", "https://api.fireflies.ai/graphql"), 0.0

    def meetings(self, since: str, until: str) -> Iterator[dict[str, Any]]:
        """Paging is by offset, so the end of the window is fixed first."""
        seen: set[str] = set()
        for skip in range(0, 100_000, PAGE):
            page = self._ask(_LIST, {"from": since, "to": until, "limit": PAGE, "skip": skip}).get("transcripts") or []
            yield from (row for row in page if row and row["id"] not in seen)
            seen.update(row["id"] for row in page if row)
            if len(page) < PAGE:
                return

    def meeting(self, id: str) -> dict[str, Any] | None:
        """None for one that was deleted meanwhile."""
        return self._ask(_ONE, {"id": id}).get("transcript")

    def _ask(self, query: str, variables: dict[str, Any]) -> dict[str, Any]:
        for attempt in range(4):
            self.wait(self._pause)
            reply = self.send("POST", self._url, {"query": query, "variables": variables})
            body = reply.body if isinstance(reply.body, dict) else {}
            self._pause = (
                reply.seconds("X-RateLimit-Reset", 0) if reply.headers.get("X-RateLimit-Remaining") == "0" else 0
            )
            error = (body.get("errors") or [{}])[0]  # the body comes first: a bad key is answered with status 500
            more = error.get("extensions") or {}
            code = error.get("code") or more.get("code")
            if code == "object_not_found" or (not error and reply.status == 200 and isinstance(body.get("data"), dict)):
                return body.get("data") or {}
            if code == "too_many_requests" or reply.status == 429:
                until = (more.get("metadata") or {}).get("retryAfter")
                self._pause = (
                    max(until / 1000 - time.time(), 0)
                    if isinstance(until, int | float)
                    else reply.seconds("Retry-After", 60)
                )
            elif code in (None, "request_timeout", "invariant_violation") and (code or reply.status >= 500):
                self._pause = reply.seconds("Retry-After", 2**attempt / 2)
            else:
                break
        step = f"Check {KEY}." if code == "auth_failed" else "Try again later; the run resumes."
        raise self.failure(f"answered {code or reply.status}: {str(error.get('message', ''))[:150]} {step}", reply)
