"""The public API. It hands out the components that act for a caller, and loads each only when it is asked for."""

import os
from collections.abc import Sequence
from importlib import import_module
from typing import TYPE_CHECKING, Generic, TypeVar, cast

from worklore.common import settings
from worklore.workspace.caller import Caller, tag_list

if TYPE_CHECKING:
    from worklore.common.change import Outcome, Similar
    from worklore.recall.search import Results
    from worklore.tasks.register import Register
    from worklore.workspace.agents_told import AgentsTold
    from worklore.workspace.capture import Capture
    from worklore.workspace.conversations import Conversations
    from worklore.workspace.costs import Spending
    from worklore.workspace.entries import Entries
    from worklore.workspace.exchange import ImportExport
    from worklore.workspace.history import ChangeHistory
    from worklore.workspace.inbox import Inbox, Suggestions
    from worklore.workspace.indexing import Indexing
    from worklore.workspace.portfolio import Portfolio
    from worklore.workspace.projects import Projects
    from worklore.workspace.recall import Recall
    from worklore.workspace.reviews import Reviews
    from worklore.workspace.setup import ProjectSetup
    from worklore.workspace.tasks import Tasks
    from worklore.workspace.ticks import Ticks
    from worklore.workspace.tokens import Tokens
    from worklore.workspace.upkeep import Upkeep
    from worklore.workspace.work import WorkingMemory

T = TypeVar("T")


class _Lazy(Generic[T]):
    """A component, by its module and class. A search or a `remember` has no time to load the others."""

    def __init__(self, place: str) -> None:
        self._module, self._name = place.split(".")

    def __get__(self, caller: Caller | None, owner: type) -> T:
        if caller is None:
            return cast(T, self)
        return cast(T, getattr(import_module(f"worklore.workspace.{self._module}"), self._name)(caller))


class Workspace(Caller):
    """One person's memory. Every call, and every component that is handed out, sees the files as they are now."""

    entries: "_Lazy[Entries]" = _Lazy("entries.Entries")
    history: "_Lazy[ChangeHistory]" = _Lazy("history.ChangeHistory")
    work: "_Lazy[WorkingMemory]" = _Lazy("work.WorkingMemory")
    tasks: "_Lazy[Tasks]" = _Lazy("tasks.Tasks")
    inbox: "_Lazy[Inbox]" = _Lazy("inbox.Inbox")
    suggestions: "_Lazy[Suggestions]" = _Lazy("inbox.Suggestions")
    recall: "_Lazy[Recall]" = _Lazy("recall.Recall")
    conversations: "_Lazy[Conversations]" = _Lazy("conversations.Conversations")
    indexing: "_Lazy[Indexing]" = _Lazy("indexing.Indexing")
    projects: "_Lazy[Projects]" = _Lazy("projects.Projects")
    portfolio: "_Lazy[Portfolio]" = _Lazy("portfolio.Portfolio")
    spending: "_Lazy[Spending]" = _Lazy("costs.Spending")
    agents_told: "_Lazy[AgentsTold]" = _Lazy("agents_told.AgentsTold")
    capture: "_Lazy[Capture]" = _Lazy("capture.Capture")
    exchange: "_Lazy[ImportExport]" = _Lazy("exchange.ImportExport")
    setup: "_Lazy[ProjectSetup]" = _Lazy("setup.ProjectSetup")
    reviews: "_Lazy[Reviews]" = _Lazy("reviews.Reviews")
    ticks: "_Lazy[Ticks]" = _Lazy("ticks.Ticks")
    upkeep: "_Lazy[Upkeep]" = _Lazy("upkeep.Upkeep")
    tokens: "_Lazy[Tokens]" = _Lazy("tokens.Tokens")

    @classmethod
    def open(cls, path: str | os.PathLike[str] | None = None) -> "Workspace":
        """Open a workspace as the person who owns it. With no path, the one that the command line would use."""
        workspace = cls(settings.workspace_path(path))
        workspace.viewer()
        return workspace

    def remember(
        self,
        text: str,
        kind: str | None = None,
        project: str | None = None,
        *,
        priority: str | None = None,
        tags: Sequence[str] = (),
        topic: str | None = None,
        agent: str | None = None,
        expires: str | None = None,
        replaces: str | None = None,
    ) -> "Outcome":
        """Store an entry: by default a fact, or of the kind and project of the entry that it replaces."""
        from worklore.common.change import Add

        meta = {
            "priority": priority,
            "tags": ",".join(tag_list(tags)),
            "topic": topic,
            "for": agent,
            "expires": expires,
        }
        return self.apply([Add(text, kind, project, {k: v for k, v in meta.items() if v}, replaces=replaces)])[0]

    def search(
        self,
        query: str = "",
        project: str | None = None,
        source: str | None = None,
        limit: int = 5,
        *,
        kind: str | None = None,
        tags: Sequence[str] = (),
        past: bool = False,
        rerank: bool = False,
        since: str | None = None,
        until: str | None = None,
        by: str | None = None,
    ) -> "Results":
        """A list of hits; `str(hit)` is what an agent sees. A project's results include what is global."""
        from worklore.recall.search import Filters, search

        viewer = self.viewer()
        filters = Filters(kind, tag_list(tags), past, since, until, by)
        return search(viewer, query, viewer.project_or_current(project), source, limit, filters, rerank)

    def similar_tasks(self, title: str, limit: int = 5) -> "list[Similar]":
        """The registered tasks that are closest to a title. Nothing is written."""
        from worklore.tasks.similar import Finder

        return Finder(self.viewer().store, self.tasks.matching("", past=True)[0]).like({"title": title}, limit)

    @property
    def register(self) -> "Register":
        return self.viewer().register()
