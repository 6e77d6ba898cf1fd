"""Discord's and Slack's incoming webhooks, with their limits."""

from rig.loopback import Service


class Chat(Service):
    def __init__(self):
        self.messages = []
        self.statuses = []  # what was posted; the answers to give first, with None for a normal one

    def handle(self, method, path, headers, body):
        if self.statuses and (status := self.statuses.pop(0)):
            return status, "no", {"Retry-After": 0}
        if path.startswith("/api/webhooks/") and method == "GET":
            return 200, {"type": 1, "id": "1"}, {}
        if path.startswith("/api/webhooks/"):
            is_right = path.endswith("?wait=true") and headers["User-Agent"].startswith("DiscordBot (")
            if not (
                is_right
                and body["allowed_mentions"] == {"parse": []}
                and 0 < len(body["content"].encode("utf-16-le")) <= 4000
            ):
                return 400, {"code": 50035}, {}
            self.messages.append(body["content"])
            return 200, {"id": str(len(self.messages))}, {}
        if "text" not in body:
            return 400, "no_text", {}
        if "<" in body["text"] or len(body["text"]) > 4000 or "link_names" in body:
            return 400, "invalid_payload", {}
        self.messages.append(body["text"])
        return 200, "ok", {}
