"""Commands that read memory."""

import click

from worklore.cli.common import command, emit, progress, project_option, report, tag_option, workspace
from worklore.entry import KINDS
from worklore.text import tokens


@command('search "why did we choose SQLite?"')
@click.argument("query", nargs=-1)
@project_option
@click.option("--source", type=click.Choice(["code", "notes", "talks"]))
@click.option("--kind", "-k", type=click.Choice(KINDS), metavar="KIND", help="Only entries of this kind.")
@tag_option
@click.option("--limit", type=click.IntRange(1, 100_000), default=5, show_default=True, metavar="N")
@click.option("--all", "past", is_flag=True, help="Also what is closed, replaced, forgotten or archived.")
@click.option("--rerank", is_flag=True, help="Have the model put the top hits in order.")
def search(
    query: tuple[str, ...],
    project: str | None,
    source: str | None,
    kind: str | None,
    tags: tuple[str, ...],
    limit: int,
    past: bool,
    rerank: bool,
) -> None:
    """Search notes, code and conversations."""
    results = workspace().search(
        " ".join(query), project, source, limit, kind=kind, tags=tags, past=past, rerank=rerank
    )
    lines = [
        *(results or ["Nothing matches. Try other words, or --all."]),
        *["More match: raise --limit."] * results.more,
    ]
    emit(
        {"results": [hit.as_json() for hit in results], "more": results.more, "notes": results.notes},
        lines,
        results.notes,
    )


@command("show k3f9x2qa")
@click.argument("ref")
@project_option
@click.option("--depth", type=click.IntRange(0, 5), default=1, metavar="N", help="How far to follow a symbol's calls.")
def show(ref: str, project: str | None, depth: int) -> None:
    """Open an entry, a turn, a FILE (its outline), FILE:LINE, or a SYMBOL (with its callers and callees)."""
    report(workspace().show(ref, project, depth))


@command("map --budget 500", name="map")
@project_option
@click.option("--budget", type=click.IntRange(20), default=1000, show_default=True, metavar="TOKENS")
def code_map(project: str | None, budget: int) -> None:
    """Print the most central files and symbols."""
    text = workspace().map(project, budget)
    emit({"text": text, "tokens": tokens(text)}, [text])


@command("bench --limit 100")
@project_option
@click.option("--limit", type=click.IntRange(1, 1000), default=50, show_default=True, help="Commits to ask about.")
def bench(project: str | None, limit: int) -> None:
    """Measure code search on your own repository, beside grep."""
    from worklore.code.bench import bench

    viewer = workspace().viewer()
    with progress() as step:
        measured = bench(viewer.store, viewer.code(project), limit, step)
    report(measured)


@command("brief --budget 500")
@project_option
@click.option("--budget", type=click.IntRange(20), metavar="TOKENS", help="Default: 1,500, or limits.brief_tokens.")
def brief(project: str | None, budget: int | None) -> None:
    """Print what an agent is told when it starts."""
    text = workspace().brief(project, budget)
    emit({"text": text, "tokens": tokens(text)}, [text])


@command("harvest --project shop")
@project_option
def harvest(project: str | None) -> None:
    """Bring the index wholly up to date."""
    from worklore.workspace import jobs

    with progress() as step:
        done = jobs.harvest(workspace().viewer(), project, step)
    report(done)
