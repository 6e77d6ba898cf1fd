"""`worklore serve` as a real process, and its visitors."""

import html
import os
import re
import signal
from contextlib import contextmanager
from urllib.parse import urlsplit

import httpx2

from rig import preloaded


class Visitor(httpx2.Client):
    def tool(self, name, **arguments):
        """The text of an MCP call, and whether it failed."""
        call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": name, "arguments": arguments}}
        reply = self.post("/mcp", json=call, headers={"Accept": "application/json, text/event-stream"})
        result = (
            reply.json()["result"] if reply.status_code == 200 else {"content": [{"text": reply.text}], "isError": True}
        )
        return result["content"][0]["text"], bool(result.get("isError"))

    def form(self, page, action):
        """Where a page's first such form is sent, and its hidden values."""
        found = re.search(rf'(?s)<form[^>]* action="({action}[^"]*)">(.*?)</form>', self.get(page).text)
        return found[1], {
            name: html.unescape(value)
            for name, value in re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', found[2])
        }

    def submit(self, page, form, **values):
        address, hidden = self.form(page, form)
        return self.post(address, data=hidden | values)


class Server:
    def __init__(self, user, address):
        self.user = user
        self.address = address
        self.url = f"http://{urlsplit(address).netloc}"

    def visitor(self, token=None):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        return Visitor(base_url=self.url, headers=headers, timeout=60, verify=False)  # it loads no certificates

    def member(self, name, role):
        return self.visitor(self.user.json("token", "add", name, "--role", role)["token"])

    def owner(self):
        """Signed in as a browser is."""
        browser = self.visitor()
        assert browser.get(self.address).status_code == 303
        return browser


@contextmanager
def serving(user, *options):
    reading, writing = os.pipe()
    with open(os.devnull) as nothing, open(reading) as output:
        pid = preloaded.start("serve", "--port", "0", *options, stdin=nothing.fileno(), stdout=writing, stderr=2)
        os.close(writing)
        try:
            yield Server(user, output.readline().strip())
        finally:
            os.kill(pid, signal.SIGKILL)
            preloaded.wait(pid)
