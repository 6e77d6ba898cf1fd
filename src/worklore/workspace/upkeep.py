"""Tidying and syncing at a person's word. A tick does the same by itself."""

import os

from worklore.capture import fireflies, guesses, plans
from worklore.capture.report import Report
from worklore.index.vectors import Progress
from worklore.sync import clones, talks
from worklore.sync.notion import run as notion
from worklore.sync.notion.setup import set_up
from worklore.tidy.run import Tidied, tidy
from worklore.workspace.caller import OwnersComponent
from worklore.workspace.setup import set_user_config


class Upkeep(OwnersComponent):
    def tidy(self, *, dry_run: bool) -> Tidied:
        offered = guesses.offer_to_close(self._store, dry_run=dry_run)
        if not dry_run:
            plans.look_again(self._store)
        done = tidy(self._caller.owners_store(), self._caller.writer, dry_run)
        return done._replace(steps=[*offered, *done.steps])

    def sync_git(self, *, dry_run: bool, as_runner: bool) -> clones.Synced:
        return clones.sync(self._store, dry_run, as_runner)

    def sync_talks(self, remote: str | None) -> talks.Shared:
        """A `remote` is remembered."""
        if remote:
            address = os.path.abspath(remote) if os.path.isdir(remote) else remote
            talks.check_remote(self._store, address)
            set_user_config(talks.SETTING, address)
        return talks.sync(self._store)

    def set_up_notion(self, page: str, trusted: bool | None) -> list[str]:
        return set_up(self._store, page, trusted)

    def sync_notion(self, progress: Progress | None, *, dry_run: bool, full: bool, refill: bool) -> notion.NotionSynced:
        return notion.sync(self._store, dry_run, full, progress, refill)

    def sync_fireflies(
        self, project: str | None, since: str | None, progress: Progress | None, *, dry_run: bool, mine: bool | None
    ) -> Report:
        named = self._caller.project_meant(project) if project else None
        return fireflies.sync(self._store, named, since, dry_run, True, progress, mine=mine)
