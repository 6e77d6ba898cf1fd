"""Syncing with other machines and with services."""

import os
from typing import TYPE_CHECKING

from worklore.capture import fireflies
from worklore.capture.report import Report
from worklore.index.vectors import Progress
from worklore.sync import clones, talks
from worklore.sync.notion import run as notion
from worklore.sync.notion import setup as notion_setup
from worklore.workspace import setup

if TYPE_CHECKING:
    from worklore.workspace.api import Workspace


class Syncing:
    def __init__(self, workspace: "Workspace") -> None:
        self._store = workspace.owners_store()

    def git(self, *, dry_run: bool = False, take_over: bool = False) -> clones.Synced:
        return clones.sync(self._store, dry_run, take_over)

    def talks(self, remote: str | None = None) -> talks.Shared:
        """A `remote` is remembered."""
        if remote:
            address = os.path.abspath(remote) if os.path.isdir(remote) else remote
            talks.check_remote(self._store, address)
            setup.set_user_config(talks.SETTING, address)
        return talks.sync(self._store)

    def set_up_notion(self, page: str, *, trusted: bool | None) -> list[str]:
        """Returns what was done."""
        return notion_setup.set_up(self._store, page, trusted)

    def notion(
        self, *, dry_run: bool = False, full: bool = False, refill: bool = False, progress: Progress | None = None
    ) -> notion.NotionSynced:
        return notion.sync(self._store, dry_run, full, progress, refill)

    def fireflies(
        self,
        project: str | None = None,
        since: str | None = None,
        *,
        mine: bool | None = None,
        dry_run: bool = False,
        progress: Progress | None = None,
    ) -> Report:
        if project:
            self._store.project(project)
        return fireflies.sync(self._store, project, since, dry_run, True, progress, mine=mine)
