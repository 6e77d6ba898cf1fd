"""The tools on a machine whose memory is on a team's server. Conversations and code are here; the rest is there."""

from contextlib import suppress
from pathlib import Path

from worklore import settings
from worklore.errors import WorkloreError
from worklore.mcp import tools
from worklore.mcp.tools import Arguments
from worklore.services import team
from worklore.services.http import ServiceError
from worklore.team import deliveries, exchange, folders, mirror
from worklore.team.deliveries import Delivery
from worklore.workspace import Workspace

_PATIENCE = 2  # seconds for refreshing the mirror before it is read
_QUEUED = "The server is away. This is kept here, and is sent as soon as it answers."
_FROM_THE_MIRROR = "The server is away, so this is from the copy on this machine."


class Bridge:
    def __init__(self, url: str, folder: Path | None, agent: str) -> None:
        self._url = url
        self._root = settings.mirror_of(url)
        self._folder = folder
        self._here = Workspace(self._root, agent, folder, via="mcp")

    def call(self, name: str, arguments: Arguments) -> str:
        tools.check(name, arguments)
        if tools.writes(name, arguments):
            return self._write(name, arguments)
        with suppress(WorkloreError):
            mirror.refresh(self._url, _PATIENCE)
        if not mirror.exists(self._root):
            return team.call(self._url, name, arguments, self._project())
        project = self._project()
        if self._is_for_this_machine(name, arguments):
            with suppress(WorkloreError):  # then the server may know it
                return tools.run(self._here, name, arguments)
        try:
            return self._with_own(name, arguments, team.call(self._url, name, arguments, project))
        except ServiceError as error:
            if not error.may_pass:
                raise
            return f"{tools.run(self._here, name, arguments)}\n{_FROM_THE_MIRROR}"

    def _project(self) -> str:
        if self._folder is None or not mirror.exists(self._root):
            return team.name_of(self._folder)
        if folders.is_kept_apart(self._folder):
            return ""
        folders.enrol(self._root, self._folder)
        place = self._here.viewer().here
        return place.project if place else ""

    def _write(self, name: str, arguments: Arguments) -> str:
        if self._folder and folders.is_kept_apart(self._folder):
            raise WorkloreError(
                "The user's own workspace keeps this folder apart, so nothing goes to the server from it."
            )
        arguments = tools.redacted(arguments)
        delivery = Delivery(deliveries.new_id(), tool=name, arguments=arguments, project=self._project())
        try:
            deliveries.send_all(self._root, self._url)
            answer = team.call(self._url, name, arguments, delivery.project, once=delivery.id)
        except ServiceError as error:
            if not (error.may_pass and mirror.exists(self._root)):
                raise
            deliveries.add(self._root, delivery)
            return _QUEUED
        exchange.run(self._root)
        return answer

    def _is_for_this_machine(self, name: str, arguments: Arguments) -> bool:
        is_in_a_project = self._here.viewer().here is not None
        if name == "memo_search":
            return is_in_a_project and arguments.get("source") == "code"
        if name == "memo_show":
            is_an_entrys = arguments["ref"].isalnum() and len(arguments["ref"]) == 8
            return not is_an_entrys  # its history is on the server
        return name == "memo_brief" or is_in_a_project

    def _with_own(self, name: str, arguments: Arguments, answer: str) -> str:
        """The server's hits, and those in this machine's conversations."""
        has_filters = arguments.keys() & {"kind", "tags"}
        if name != "memo_search" or has_filters or not arguments.get("query") or arguments.get("source") == "notes":
            return answer
        own = tools.run(self._here, name, {**arguments, "source": "talks"})
        if own.startswith(tools.NOTHING):
            return answer
        return own if answer.startswith(tools.NOTHING) else f"{answer}\nIn this machine's conversations:\n{own}"
