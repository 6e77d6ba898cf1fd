"""The MCP server, through the official client."""

import asyncio
import json
import os

from mcp import Client, StdioServerParameters
from mcp.types import Implementation
from user import PROGRAM

from worklore.mcp import build, local


def calls(server, *requests):
    async def talk():
        async with Client(server, client_info=Implementation(name="codex-mcp-client", version="1")) as client:
            return [await (client.call_tool(*request) if request else client.list_tools()) for request in requests]

    return asyncio.run(talk())


def call(user, tool, **arguments):
    (result,) = calls(build(local(user.workspace, user.home / "app", None)), (tool, arguments))
    return ("ERROR " if result.is_error else "") + result.content[0].text


def test_over_stdio_the_tools_are_few_small_and_annotated(user, source):
    server = StdioServerParameters(
        command=str(PROGRAM), args=["mcp", "--agent", "tester"], env=dict(os.environ), cwd=source
    )
    listed, _ = calls(server, None, ("memo_store", {"content": "Floats keep 17 digits", "tags": "numbers, format"}))
    assert len(json.dumps([[tool.name, tool.description, tool.input_schema] for tool in listed.tools])) < 6000
    assert {"memo_search", "memo_store", "memo_harvest", "memo_show", "memo_brief", "memo_update"} <= {
        t.name for t in listed.tools
    }
    assert not any(tool.annotations.destructive_hint or tool.annotations.open_world_hint for tool in listed.tools)
    assert [(e["by"], e["project"], e["tags"]) for e in user.entries()] == [("tester", "app", ["numbers", "format"])]


def test_several_entries_are_one_commit_and_can_be_updated(user, source):
    commits = len(user.git("log", "--oneline").splitlines())
    entries = [{"content": "Use SQLite", "kind": "decision"}, {"content": "Write the job", "kind": "action"}]
    assert call(user, "memo_store", entries=entries).count("Saved") == 2
    assert len(user.git("log", "--oneline").splitlines()) == commits + 1
    decision, action = user.entries()
    assert "Closed" in call(user, "memo_update", id=action["id"], action="close")
    assert "Confirmed" in call(user, "memo_update", id=decision["id"], action="confirm")
    call(user, "memo_update", id=decision["id"], action="replace", content="Use DuckDB")
    assert [(e["text"], e["kind"], e["by"]) for e in user.entries()] == [("Use DuckDB", "decision", "codex")]
    assert "Use DuckDB" in call(user, "memo_brief") and "Use SQLite" in call(user, "memo_show", ref=decision["id"])
    assert "loans.py:1" in call(user, "memo_search", query="expire_loans") and "1 file" in call(user, "memo_harvest")


def test_errors_say_what_to_do_and_store_nothing(user, source):
    assert "waits for a person" in call(user, "memo_store", content="Be brief", kind="rule", project="*")
    for tool, arguments, advice in [
        ("memo_store", {}, "Give `content`"),
        ("memo_store", {"text": "x"}, "Use: content"),
        ("memo_store", {"entries": [{"content": "Good"}, {"content": "Bad", "kind": "todo"}]}, "is not one of"),
        ("memo_store", {"entries": [{"content": "Good"}, {"content": "Bad", "project": "nope"}]}, "no project"),
        ("memo_update", {"id": "nosuchid", "action": "close"}, "search the entries"),
        ("memo_search", {"query": "x", "limit": "many"}, "call again"),
        ("memo_approve", {}, "Use one of"),
    ]:
        said = call(user, tool, **arguments)
        assert said.startswith("ERROR") and advice in said
    assert user.entries() == []
