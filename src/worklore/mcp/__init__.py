"""The MCP server."""

import asyncio
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from mcp.shared.message import SessionMessage

from worklore import __version__
from worklore.errors import WorkloreError, explain
from worklore.mcp import stdio, tools
from worklore.mcp.tools import TOOLS, Arguments
from worklore.recall.brief import TOOLS as INSTRUCTIONS
from worklore.workspace import Workspace

Context = ServerRequestContext[Any, Any]
Call = Callable[[Context, str, Arguments], str]
_CLIENTS = ("claude", "codex", "gemini", "openclaw", "opencode", "cursor", "copilot")


def local(root: Path, folder: Path | None, agent: str | None) -> Call:
    """`agent` is who the writes are recorded under. Without one, it is the name that the client gives."""

    def call(context: Context, tool: str, arguments: Arguments) -> str:
        params = context.session.client_params
        name = params.client_info.name if params else "agent"
        client = next((host for host in _CLIENTS if name.lower().startswith(host)), name) or "agent"
        return tools.run(Workspace(root, agent or client, folder, via="mcp"), tool, arguments)

    return call


def build(call: Call) -> Server[Any]:
    async def list_tools(context: object, params: object) -> types.ListToolsResult:
        def hints(reads: bool) -> types.ToolAnnotations:
            return types.ToolAnnotations(
                read_only_hint=reads, destructive_hint=False, idempotent_hint=True, open_world_hint=False
            )

        return types.ListToolsResult(
            tools=[
                types.Tool(
                    name=name, description=tool.description, input_schema=tool.schema, annotations=hints(tool.reads)
                )
                for name, tool in TOOLS.items()
            ]
        )

    async def call_tool(context: Context, params: types.CallToolRequestParams) -> types.CallToolResult:
        arguments, failed = {key: value for key, value in (params.arguments or {}).items() if value is not None}, True
        if isinstance(arguments.get("tags"), list):
            arguments["tags"] = ",".join(map(str, arguments["tags"]))
        try:
            text, failed = await asyncio.to_thread(call, context, params.name, arguments), False
        except WorkloreError as error:
            text = str(error)
        except OSError as error:
            text = explain(error)
        return types.CallToolResult(content=[types.TextContent(type="text", text=text)], is_error=failed)

    return Server(
        "worklore", version=__version__, instructions=INSTRUCTIONS, on_list_tools=list_tools, on_call_tool=call_tool
    )


def serve(call: Call | None) -> None:
    """Over stdio. With no `call`, it offers no tools."""

    async def run() -> None:
        server = build(call) if call else Server[Any]("worklore", version=__version__)
        refusals = asyncio.Queue[types.JSONRPCError]()
        messages: Any = stdio.messages(sys.stdin.buffer, refusals)  # the library only iterates over its stdin
        async with stdio_server(messages) as (incoming, outgoing):

            async def send_refusals() -> None:
                while True:
                    await outgoing.send(SessionMessage(await refusals.get()))
                    refusals.task_done()

            sender = asyncio.create_task(send_refusals())
            await server.run(incoming, outgoing, server.create_initialization_options())
            sender.cancel()

    asyncio.run(run())
