"""One request of someone who has signed in."""

import secrets
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

from starlette.responses import Response

from worklore.access.accounts import OWNER
from worklore.web import render, wording
from worklore.web.forms import FormResult, Notice, Refusal, RefusedForm, local
from worklore.web.guard import Visitor
from worklore.workspace import members
from worklore.workspace.conversations import Conversations
from worklore.workspace.inbox import Inbox, WaitingItems
from worklore.workspace.mentions import Mentions

ROWS = 100  # of a page
_TYPED = (
    "text",
    "title",
    "status",
    "owner",
    "priority",
    "due",
    "depends",
    "notes",
    "note",
    "whom",
    "into",
    "reason",
    "until",
)


class PageVisit:
    def __init__(
        self,
        root: Path,
        visitor: Visitor,
        address: str,
        named: Mapping[str, str],
        refused_form: RefusedForm | None = None,
    ) -> None:
        self.account = visitor.account
        self.session = visitor.session
        self.form = visitor.form
        self.workspace = members.workspace_of(root, self.account, "web")
        self.address = address
        self.path = urlsplit(address).path
        self.query = dict(parse_qsl(urlsplit(address).query, keep_blank_values=True))
        self.named = named
        self.refused_form = refused_form
        self.once = secrets.token_urlsafe(9)  # tells a form that is sent twice from the same words typed again
        self.notice: Notice | None = None
        self._is_notice_shown = False

    @cached_property
    def projects(self) -> list[str]:
        return self.workspace.projects.names()

    @cached_property
    def conversations(self) -> Conversations:
        return self.workspace.conversations

    @cached_property
    def _mentions(self) -> Mentions:
        return Mentions(self.workspace)

    @cached_property
    def inbox(self) -> Inbox:
        return self.workspace.inbox

    @cached_property
    def waiting(self) -> WaitingItems:
        return self.inbox.waiting()

    @property
    def approves_their_own(self) -> bool:
        return members.approves_their_own(self.account)

    @property
    def offset(self) -> int:
        return self.number("from", 0)

    def number(self, name: str, default: int) -> int:
        given = self.query.get(name, "")
        if given.isdecimal() and len(given) < 9:
            return int(given)
        return default

    def link(self, **changed: object) -> str:
        """This page, with some of its query changed. None takes a name out."""
        query = {name: value for name, value in {**self.query, **changed}.items() if value is not None}
        if not query:
            return self.path
        return f"{self.path}?{urlencode(query)}"

    def page(self, template: str, status: int = 200, **values: Any) -> Response:
        if self.session and not self.refused_form:
            self.notice = self.session.notice
            self.session.notice = None
        if self.refused_form:
            status = self.refused_form.refusal.status
        if self.account.role == OWNER:
            return render.page(template, status, visit=self, **values)
        return render.page(template, status, members.filter_for(self.workspace).release, visit=self, **values)

    def for_the_page(self, said: object) -> str:
        """An operation's message, for a page."""
        return wording.message(self._mentions, str(said))

    # For templates

    def can_open(self, ref: str) -> bool:
        return not ref.startswith("talk:") or self.conversations.is_readable(ref)

    def notice_at(self, place: str | None) -> Notice | None:
        """None asks for it wherever it belongs, if no other place has shown it."""
        if self.notice is None or self._is_notice_shown or place not in (None, self.notice.place):
            return None
        self._is_notice_shown = True
        return self.notice

    @property
    def what_was_typed(self) -> list[str]:
        """Of the form that was sent. A plan's fields begin with the number of their step."""
        return [value for name, value in self.form.items() if value and name.rpartition(".")[2] in _TYPED]

    def is_refused(self, form: str) -> bool:
        return self.refused_form is not None and self.refused_form.is_in(form)

    def typed(self, form: str, field: str, default: str) -> str:
        if self.refused_form and self.refused_form.is_in(form):
            return self.refused_form.typed.get(field, default)
        return default

    def refusal_at(self, form: str, field: str | None = None) -> Refusal | None:
        """None asks for it whatever its field, if no field has shown it."""
        refused_form = self.refused_form
        if refused_form is None or not refused_form.is_in(form):
            return None
        refused_form.has_its_form = True
        if refused_form.is_shown or field not in (None, refused_form.refusal.field):
            return None
        refused_form.is_shown = True
        return refused_form.refusal

    # For forms

    def back(self, default: str) -> str:
        """The page that the form was sent from."""
        if "back" not in self.form:
            return default
        return local(self.form["back"])

    def done(self, said: object, to: str, change: str | None = None, place: str | None = None) -> FormResult:
        """By default, the notice stands where the form said."""
        if place is None:
            place = self.form.get("notice_at", "")
        return FormResult(Notice(str(said), change, place), to)
