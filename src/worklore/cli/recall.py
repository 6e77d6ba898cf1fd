"""Commands that read memory."""

from collections import Counter

import click

from worklore.cli.common import (
    command,
    emit,
    progress,
    project_option,
    report,
    root,
    since_option,
    until_option,
    wants_json,
    workspace,
)
from worklore.common.json_output import JsonObject, as_json
from worklore.common.parts import Status
from worklore.common.text import tokens
from worklore.hosts import connection
from worklore.talks.episodes.episode import Episode
from worklore.workspace.indexing import Harvested


@command("talks --since 7d")
@project_option
@since_option
@until_option
@click.option("--limit", type=click.IntRange(1, 100_000), metavar="N", help="Default: 30, and all with --json.")
def talks(project: str | None, since: str | None, until: str | None, limit: int | None) -> None:
    """List the stored conversations, newest first. `show talk:ID` opens one."""
    usual_limit = 100_000 if wants_json() else 30
    report(workspace().conversations.listing(project, since, until, slice(0, limit or usual_limit)))


@command("show k3f9x2qa", name="show")
@click.argument("ref")
@project_option
@click.option("--depth", type=click.IntRange(0, 5), default=1, metavar="N", help="How far to follow a symbol's calls.")
def show_ref(ref: str, project: str | None, depth: int) -> None:
    """Open an entry, a conversation or a turn, a FILE (its outline), FILE:LINE, or a SYMBOL (with its callers and callees)."""
    shown = workspace().recall.show(ref, project, depth)
    emit({"type": shown.type, "text": shown.text, **shown.details}, [shown])


@command("why src/totals.py", name="why")
@click.argument("path")
@project_option
@click.option("--limit", type=click.IntRange(1, 1000), default=10, show_default=True, metavar="N")
def why_file(path: str, project: str | None, limit: int) -> None:
    """List the entries and conversations behind a file, with what was asked and what was committed."""
    report(workspace().recall.why(path, project, limit))


@command("resume talk:7c1e09ab42")
@click.argument("conversation", required=False)
@project_option
def resume(conversation: str | None, project: str | None) -> None:
    """Print what an agent needs to take over a conversation's work: by default the last one here."""
    found = workspace().recall.handover(project, conversation)
    others = [{"ref": each.talk, "host": each.host, "date": each.day, "goal": each.goal} for each in found.others]
    emit({**_episode_json(found.episode), "candidates": others, "text": str(found)}, [found])


def _episode_json(episode: Episode | None) -> JsonObject:
    """A step is given as still to do only if the work is known to be open."""
    if episode is None:
        unknown = ("ref", "host", "date", "goal", "branch", "failure", "question", "outcome", "evidence")
        return {**dict.fromkeys(unknown), "plan": [], "files": [], "ruled_out": []}
    steps = episode.plan.steps if episode.plan else ()
    known = (step for step in steps if episode.is_open or step.status is Status.DONE)
    return {
        "ref": episode.talk or None,
        "host": episode.host or None,
        "date": episode.day or None,
        "goal": episode.goal or None,
        "plan": [
            {"text": step.text, "status": step.status.value} for step in known if step.status is not Status.DROPPED
        ],
        "files": episode.files,
        "branch": episode.branch or None,
        "ruled_out": episode.ruled_out,
        "failure": episode.failure and as_json(episode.failure),
        "question": episode.question or None,
        "outcome": episode.outcome.value,
        "evidence": episode.evidence or None,
    }


@command("map --budget 500", name="map")
@project_option
@click.option("--budget", type=click.IntRange(20), default=1000, show_default=True, metavar="TOKENS")
def code_map(project: str | None, budget: int) -> None:
    """Print the most central files and symbols."""
    text = workspace().indexing.code_map(project, budget)
    emit({"text": text, "tokens": tokens(text)}, [text])


@command("bench --limit 100", name="bench")
@project_option
@click.option("--limit", type=click.IntRange(1, 1000), default=50, show_default=True, help="Commits to ask about.")
def run_bench(project: str | None, limit: int) -> None:
    """Measure code search on your own repository, beside grep."""
    with progress() as step:
        measured = workspace().indexing.bench(project, limit, step)
    report(measured)


@command("brief --budget 500", name="brief")
@project_option
@click.option("--budget", type=click.IntRange(20), metavar="TOKENS", help="Default: 1,500, or limits.brief_tokens.")
@click.option("--prompt", metavar="TEXT", help="Print what this prompt would bring, in place of the brief.")
@click.option("--for", "reader", metavar="AGENT", help="Whose brief. Default: the first connected host's.")
def print_brief(project: str | None, budget: int | None, prompt: str | None, reader: str | None) -> None:
    """Print what an agent is told when it starts, or at a prompt."""
    reader = reader or usual_agent()
    if prompt is None:
        text = workspace().recall.brief(project, budget, reader)
        emit({"text": text, "tokens": tokens(text)}, [text])
        return
    reminder = workspace().recall.reminder(project, prompt, reader)
    text = reminder.addition.text if reminder.addition else ""
    remarks = [] if text else [f"No reminder: {reminder.why}."]
    emit({"text": text, "tokens": tokens(text), "why": reminder.why}, [text], remarks)


@command("harvest --project shop")
@project_option
def harvest(project: str | None) -> None:
    """Bring the index wholly up to date."""
    with progress() as step:
        done = workspace().indexing.harvest(project, step)
    emit(harvest_json(done), [done])


def harvest_json(done: Harvested) -> JsonObject:
    projects = [
        {
            "project": each.project,
            "files": each.files,
            "read": each.read,
            "skipped": Counter(each.skipped.values()),
            "named": each.named(),
        }
        for each in done.projects
    ]
    return {"projects": projects, "notes": done.notes}


def usual_agent() -> str:
    """The agent whose brief a person is shown, unless they name one."""
    return next(iter(connection.connected(root())), "claude")
