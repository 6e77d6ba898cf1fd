"""The server: the pages and the MCP tools, behind the guard."""

import socket
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from pathlib import Path
from urllib.parse import unquote, urlsplit

import uvicorn
from mcp.server.streamable_http_manager import StreamableHTTPASGIApp, StreamableHTTPSessionManager
from starlette.applications import Starlette
from starlette.routing import Route

from worklore.access.accounts import CONTRIBUTOR
from worklore.common.errors import UsageError, WorkloreError
from worklore.mcp import server as mcp
from worklore.mcp import tools
from worklore.mcp.schemas import TOOLS
from worklore.services import team
from worklore.web.guard import AuthMiddleware
from worklore.web.routes import Site
from worklore.web.team import routes as mirror_routes
from worklore.web.tool_processes import ToolJob, ToolProcesses
from worklore.workspace import Workspace, members, receiving


def _tools(root: Path, processes: ToolProcesses) -> mcp.ToolRunner:
    def call(context: mcp.Context, name: str, arguments: tools.Arguments) -> str:
        assert context.request
        account = context.request.scope["visitor"].account
        headers = context.request.headers
        if tools.writes(name, arguments) and not account.may(CONTRIBUTOR):
            raise WorkloreError(
                f"{name} needs the role {CONTRIBUTOR}, and this token's is {account.role}. Ask the owner."
            )
        workspace = members.for_agents(root, account)
        once = headers.get(team.ONCE, "")
        arguments = _in_its_project(workspace, name, arguments, headers)
        outgoing = members.filter_for(workspace)
        try:
            return outgoing.release(processes.run(ToolJob(workspace, name, arguments, once)))
        except WorkloreError as error:
            if not outgoing.withholds(str(arguments)):  # a hole in the answer to a guessed name would confirm it
                error.args = (outgoing.release(str(error)),)
            raise

    return call


def _in_its_project(
    workspace: Workspace, name: str, arguments: tools.Arguments, headers: Mapping[str, str]
) -> tools.Arguments:
    folder = unquote(headers.get(team.FOLDER, ""))
    id = unquote(headers.get(team.PROJECT_ID, ""))
    if isinstance(arguments.get("project"), str):
        return {**arguments, "project": receiving.project_named(workspace, arguments["project"], id)}
    takes_a_project = name in TOOLS and "project" in TOOLS[name].properties
    if not (folder and takes_a_project) or arguments.keys() & {"project", "replaces", "task", "promote"}:
        return arguments
    project = receiving.project_of_folder(workspace, folder, id, must_be_one=team.ONCE in headers)
    return {**arguments, "project": project} if project else arguments


def build(root: Path) -> Starlette:
    """The routes alone. Only `serve` puts the guard in front, and without it none of them answers."""
    processes = ToolProcesses()
    manager = StreamableHTTPSessionManager(mcp.build(_tools(root, processes)), json_response=True, stateless=True)

    @asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        async with manager.run():
            yield
        processes.stop()

    site = Site(root)
    routes = [*site.routes(), *mirror_routes(root), Route("/mcp", StreamableHTTPASGIApp(manager), methods=["POST"])]
    app = Starlette(routes=routes, lifespan=lifespan, exception_handlers={404: site.missing})
    app.router.redirect_slashes = False
    return app


def listen(host: str, port: int, url: str | None) -> tuple[socket.socket, list[str]]:
    """A listening socket, and the origins that it answers to, its own first."""
    public = urlsplit(team.endpoint(url).lower()) if url else None
    if public and public.path != "/mcp":
        raise UsageError("The server needs a host name of its own; it cannot live under a path.")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=256)
    except OSError as error:
        raise WorkloreError(
            f"{host}:{port} cannot be listened on ({error.strerror}). Choose another with --port."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    names = [{"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host.lower()), *team.LOOPBACK]
    port = listener.getsockname()[1]
    hosts = [f"[{name}]" if ":" in name else name for name in names]
    suffix = "" if port == 80 else f":{port}"
    origins = [f"http://{each}{suffix}" for each in hosts]
    if public:
        origins.append(f"{public.scheme}://{public.netloc}")
    return listener, origins


def serve(root: Path, listener: socket.socket, origins: list[str], owner_token: str) -> None:
    guarded = AuthMiddleware(build(root), root, owner_token, origins)
    config = uvicorn.Config(
        guarded,
        log_level="warning",
        access_log=False,
        server_header=False,
        ws="none",
        proxy_headers=False,
        timeout_graceful_shutdown=10,
    )
    uvicorn.Server(config).run([listener])
