"""Commands that sync with other machines and services."""

import click

from worklore.cli.common import command, progress, report, workspace
from worklore.errors import WorkloreError

dry_run_option = click.option("--dry-run", is_flag=True, help="Say what would be done, and change nothing.")


@command("sync fireflies --since 2026-03-01")
@click.option("--project", "-p", metavar="NAME", help="Default: the one that a meeting's title names.")
@click.option("--since", metavar="DATE", help="Default: the last run, or 30 days ago.")
@dry_run_option
def fireflies(project: str | None, since: str | None, dry_run: bool) -> None:
    """Take in new meetings. Needs FIREFLIES_API_KEY."""
    from worklore.capture.meetings import sync_fireflies

    viewer = workspace().viewer()
    with progress() as step:
        done = sync_fireflies(viewer.store, project and viewer.check(project), since, dry_run, True, step)
    report(done)
    if done.errors:
        raise WorkloreError(" ".join(dict.fromkeys(done.errors)))


sync = click.Group("sync", [fireflies], help="Sync with git, Notion or Fireflies.", epilog="Example: worklore sync git")
