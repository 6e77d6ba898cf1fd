"""Commands that sync with other machines and services."""

import click

from worklore.cli.common import command, dry_run_option, emit, fail_for, on_terminal, progress, report, workspace


@command("sync fireflies --since 2026-03-01", name="fireflies")
@click.option("--project", "-p", metavar="NAME", help="Default: the one that a meeting's title names.")
@click.option("--since", metavar="DATE", help="Default: the last run, or 30 days ago.")
@click.option(
    "--mine/--team", default=None, help="Only your own meetings, or the whole team's (default). It is remembered."
)
@dry_run_option
def with_fireflies(project: str | None, since: str | None, mine: bool | None, dry_run: bool) -> None:
    """Take in new meetings. Needs FIREFLIES_API_KEY."""
    with progress() as step:
        done = workspace().upkeep.sync_fireflies(project, since, step, dry_run=dry_run, mine=mine)
    report(done)
    fail_for(done.errors)


@command("sync git", name="git")
@dry_run_option
@click.option("--runner", is_flag=True, help="Make this the machine whose tick does the shared jobs.")
def with_git(dry_run: bool, runner: bool) -> None:
    """Commit hand edits, merge with the workspace's git remote, and push."""
    report(workspace().upkeep.sync_git(dry_run=dry_run, as_runner=runner))


@command("sync talks --remote git@example.org:me/talks.git", name="talks")
@click.option("--remote", metavar="URL", help="A private git remote for conversations alone. It is remembered.")
def with_talks(remote: str | None) -> None:
    """Exchange the conversations of projects that have opted in with your other machines."""
    done = workspace().upkeep.sync_talks(remote)
    emit(done._asdict(), [done])


@command("sync notion --setup https://www.notion.so/Team-0123456789abcdef0123456789abcdef", name="notion")
@click.option(
    "--setup",
    "page",
    metavar="PAGE",
    help="Make the databases in this page, or attach to this database. Nothing is synced yet.",
)
@click.option(
    "--trust/--no-trust", default=None, help="With --setup: whether Notion may change what reaches every agent."
)
@click.option("--full", is_flag=True, help="Read every row, so that all that were trashed are noticed now.")
@click.option("--refill", is_flag=True, help="Forget what was agreed, and create every row that is missing.")
@dry_run_option
def with_notion(page: str | None, trust: bool | None, full: bool, refill: bool, dry_run: bool) -> None:
    """Sync decisions, facts, preferences and rules with Notion, both ways. Needs NOTION_TOKEN."""
    upkeep = workspace().upkeep
    if (page and dry_run) or (trust is not None and not page):
        raise click.UsageError("--trust goes with --setup, and --dry-run does not.")
    if page:
        if trust is None and on_terminal():
            trust = click.confirm(
                "May whoever edits that page change global rules and critical entries, without your approval?"
            )
        said = upkeep.set_up_notion(page, trust)
        emit({"notes": said}, [*said, "`worklore sync notion --dry-run` shows what the first sync will send."])
        return
    with progress() as step:
        done = upkeep.sync_notion(step, dry_run=dry_run, full=full, refill=refill)
    report(done)
    fail_for(done.errors)


sync = click.Group(
    "sync",
    [with_git, with_talks, with_notion, with_fireflies],
    help="Sync with git, your other machines' conversations, Notion or Fireflies.",
    epilog="Example: worklore sync git",
)
