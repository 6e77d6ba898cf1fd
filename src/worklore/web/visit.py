"""One request of someone who has signed in."""

from functools import cached_property
from pathlib import Path
from typing import Any

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from worklore import inbox
from worklore.errors import WorkloreError
from worklore.recall.viewer import Viewer
from worklore.recall.waiting import as_they_are_now
from worklore.store.accounts import OWNER, Account
from worklore.tasks.register import Register
from worklore.text import digest
from worklore.web import render
from worklore.web.guard import Session
from worklore.workspace import Workspace

PAGE = 100  # rows


class Refusal(WorkloreError):
    def __init__(self, status: int, message: str, current: str | None = None) -> None:
        super().__init__(message)
        self.status, self.current = status, current


def workspace_of(root: Path, account: Account, via: str) -> Workspace:
    """Everyone but the owner writes through the gate as an agent does, and sees no private project."""
    return Workspace(root, via=via) if account.role == OWNER else Workspace(root, account.name, via=via, guest=True)


class Visit:
    def __init__(self, root: Path, request: Request) -> None:
        self.account: Account
        self.session: Session | None
        self.form: dict[str, str]
        self.account, self.session, self.form = request.scope["visitor"]
        self.workspace, self.path = workspace_of(root, self.account, "web"), request.url.path
        self.query, self.named = request.query_params, request.path_params

    @cached_property
    def viewer(self) -> Viewer:
        return self.workspace.viewer()

    @cached_property
    def waiting(self) -> list[inbox.Item]:
        return as_they_are_now(self.viewer.store, self.viewer.items(inbox.waiting(self.viewer.store)[0]))

    @cached_property
    def register(self) -> Register:
        return self.viewer.register()

    def targets(self, item: inbox.Item) -> list[str]:
        """The tasks that an item's answers would change, as they are now."""
        changes = (change for each in item.data["answers"].values() for change in each if isinstance(change, dict))
        ids = dict.fromkeys(change.get("id") for change in changes if change.get("op") == "task")
        return [str(self.register.tasks[id]) for id in ids if id in self.register.tasks]

    def seen(self, item: inbox.Item) -> str:
        return digest(item.data["answers"], self.targets(item))

    @property
    def offset(self) -> int:
        given = self.query.get("from", "")
        return int(given) if given.isdecimal() and len(given) < 9 else 0

    def page(self, template: str, status: int = 200, **values: Any) -> Response:
        notice = ""
        if self.session:
            notice, self.session.notice = self.session.notice, ""
        return render.page(template, status, visit=self, notice=notice, **values)

    def done(self, notice: object, to: str) -> Response:
        if self.session:
            self.session.notice = str(notice)
        return RedirectResponse(to, 303)
