"""What every request passes before any route sees it: Host, Origin, size, a token, and for a form its proof."""

import secrets
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from worklore.errors import WorkloreError
from worklore.limits import HTTP_REQUEST, PastLimit
from worklore.mcp.stdio import check_depth
from worklore.store import Store, accounts
from worklore.store.accounts import OWNER, Account
from worklore.web import render
from worklore.workspace import Workspace

READ_TO_ITS_END = 20 * HTTP_REQUEST.most  # so that the client gets to see the refusal
SESSIONS = 1000
HEADERS = {
    "Content-Security-Policy": render.POLICY,
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
}


@dataclass
class Session:
    """A browser that has signed in. It holds the token's hash, so it ends when the token is revoked."""

    key: str
    proof: str = field(default_factory=secrets.token_urlsafe)
    notice: str = ""


class Guard:
    def __init__(self, app: ASGIApp, root: Path, owner_token: str, origins: list[str]) -> None:
        self._app, self._root, self._owner, self._origins = app, root, accounts.hashed(owner_token), origins
        self._cookie = f"worklore-{urlsplit(origins[0]).port}"  # browsers share cookies between ports
        self._sessions: dict[str, Session] = {}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._app(scope, receive, send)
            return

        async def guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        async def replay() -> Message:
            return {"type": "http.request", "body": unread.pop()} if unread else await receive()

        request, received, size = Request(scope, receive), bytearray(), 0
        try:
            async for chunk in request.stream():
                size += len(chunk)
                received += chunk if size <= HTTP_REQUEST.most else b""
                if size > READ_TO_ITS_END:
                    break
        except ClientDisconnect:
            return
        body = bytes(received)
        unread = [body]
        try:
            refusal = self._misdirected(request, size) or await run_in_threadpool(self._admit, request, body)
        except PastLimit as error:
            refusal = PlainTextResponse(str(error), 413)
        except (WorkloreError, OSError):
            refusal = PlainTextResponse("The workspace cannot be opened. Its owner can run `worklore doctor`.", 503)
        await (refusal or self._app)(scope, replay, guarded)

    def _misdirected(self, request: Request, size: int) -> Response | None:
        if request.headers.get("host", "").lower() not in (urlsplit(origin).netloc for origin in self._origins):
            return PlainTextResponse(
                "This server does not answer to that name. Start it with --url for a reverse proxy.", 421
            )
        if request.headers.get("origin", self._origins[0]).lower() not in self._origins:
            return PlainTextResponse("A page of another site may not use this server.", 403)
        if size > HTTP_REQUEST.most:
            return PlainTextResponse(
                f"The request is {HTTP_REQUEST.passed}, and nothing was stored. Send less at a time.", 413
            )
        return None

    def _account(self, key: str) -> Account | None:
        if secrets.compare_digest(key, self._owner):
            return Account(Workspace(self._root).writer, OWNER)
        return accounts.known(Store(self._root)).get(key)

    def _admit(self, request: Request, body: bytes) -> Response | None:
        is_mcp, (scheme, _, token) = request.url.path == "/mcp", request.headers.get("authorization", "").partition(" ")
        form = {} if is_mcp else dict(parse_qsl(body.decode("utf-8", "replace"), keep_blank_values=True))
        given = (
            form.get("token")
            if request.url.path == "/sign-in"
            else None
            if is_mcp
            else request.query_params.get("token")
        )
        if given is not None:
            return self._sign_in(request, given)
        session = (
            None if is_mcp or scheme.lower() == "bearer" else self._sessions.get(request.cookies.get(self._cookie, ""))
        )
        account = self._account(session.key if session else accounts.hashed(token))
        if account is None:
            asked = {"WWW-Authenticate": "Bearer"}
            return (
                PlainTextResponse("The token is missing, wrong or revoked. Ask the owner for one.", 401, asked)
                if is_mcp
                else render.sign_in()
            )
        if (
            session
            and request.method not in ("GET", "HEAD")
            and not secrets.compare_digest(form.get("proof", "").encode(), session.proof.encode())
        ):
            return PlainTextResponse(
                "This form did not come from this server, or is too old. Reload the page and try again.", 403
            )
        if is_mcp:
            check_depth(body.decode("utf-8", "replace"))
        request.scope["visitor"] = account, session, form
        return None

    def _sign_in(self, request: Request, token: str) -> Response:
        """The token leaves the address bar at once, and the cookie is no token."""
        if self._account(key := accounts.hashed(token)) is None:
            return render.sign_in("That token is wrong or revoked.")
        own = [id for id, session in list(self._sessions.items()) if session.key == key]
        for id in own[:-SESSIONS]:
            self._sessions.pop(id, None)
        self._sessions[id := secrets.token_urlsafe()] = Session(key)
        response, is_secure = RedirectResponse("/", 303), f"https://{request.headers['host'].lower()}" in self._origins
        response.set_cookie(self._cookie, id, httponly=True, samesite="lax", secure=is_secure)
        return response
