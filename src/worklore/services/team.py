"""A worklore server on another machine, as the agents on this one use it."""

from collections.abc import Container
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlsplit

from worklore import settings, state
from worklore.errors import UsageError, WorkloreError
from worklore.services import http

TOKEN, FOLDER = "WORKLORE_TOKEN", "Worklore-Folder"  # the header names the project that a call is about by default
LOOPBACK = ("127.0.0.1", "localhost", "::1")


def endpoint(url: str) -> str:
    with suppress(ValueError):
        parts = urlsplit(url)
        if (
            parts.scheme in ("http", "https")
            and parts.hostname
            and parts.port != 0
            and not (parts.query or parts.username)
        ):
            return url.rstrip("/").removesuffix("/mcp") + "/mcp"
    raise UsageError("Give the server's address alone, such as https://memory.example.org.")


def _tokens_path() -> Path:
    return settings.home("config") / "servers.json"


def tokens() -> dict[str, str]:
    """By server."""
    return state.load(_tokens_path(), dict[str, str], precious=True)


def join(url: str, token: str | None) -> list[str]:
    """Keep a token where hosts, which strip the environment, let us find it. Returns warnings."""
    if token:
        state.save(_tokens_path(), {**tokens(), url: token.strip()})
    is_plain = url.startswith("http:") and urlsplit(url).hostname not in LOOPBACK
    warnings = ["Warning: without https, anyone on the network can read the token."] * is_plain
    if url not in tokens():
        return [*warnings, f"It has no token yet. Ask the owner for one, set {TOKEN}, and run this again."]
    return warnings + [f"Warning: {error}" for error in [fault(url)] if error]


def fault(url: str) -> str | None:
    """Why a call to the server fails, if it does."""
    try:
        call(url, "memo_brief", {"budget": 50}, None)
    except WorkloreError as error:
        return str(error)
    return None


def keep_only(urls: Container[str]) -> None:
    if known := tokens():
        state.save(_tokens_path(), {url: token for url, token in known.items() if url in urls})


def call(url: str, tool: str, arguments: dict[str, Any], folder: Path | None) -> str:
    token = tokens().get(url) or http.needed_secret(TOKEN)
    top = folder and next((each for each in (folder, *folder.parents) if (each / ".git").exists()), folder)
    headers = {
        "Authorization": f"Bearer {token}",
        "Accept": "application/json, text/event-stream",
        "MCP-Protocol-Version": "2025-11-25",
    }
    with http.Client("The worklore server", token, headers | ({FOLDER: quote(top.name)} if top else {})) as client:
        reply = client.send(
            "POST",
            url,
            {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": tool, "arguments": arguments}},
        )
        if not (isinstance(reply.body, dict) and "result" in reply.body):
            raise client.failure(f"answered {reply.status}: {str(reply.body)[:200]}", reply)
    text = "\n".join(block.get("text", "") for block in reply.body["result"]["content"])
    if reply.body["result"].get("isError"):
        raise WorkloreError(text)
    return text
