"""Commands that import and export."""

from pathlib import Path

import click

from worklore.cli.common import command, emit, report, workspace
from worklore.text import plural


@command("import pi-memoir .pi/memoir/memories.jsonl", name="import")
@click.argument("format", metavar="FORMAT", type=click.Choice(["pi-memoir", "claude-memory", "jsonl"]))
@click.argument("path", type=click.Path(exists=True, path_type=Path))
@click.option("--project", "-p", metavar="NAME", help="Default: the current folder's; for jsonl, each row's own.")
def import_file(format: str, path: Path, project: str | None) -> None:
    """Take in memory from elsewhere: pi-memoir, claude-memory or jsonl. A second run adds nothing."""
    from worklore.exchange import claude_memory, jsonl, memoir

    opened = workspace()
    viewer = opened.viewer()
    project = viewer.check(project) if project else viewer.here.project if viewer.here and format != "jsonl" else None
    reader = {
        "pi-memoir": memoir.import_memoir,
        "claude-memory": claude_memory.import_claude_memory,
        "jsonl": jsonl.import_jsonl,
    }[format]
    report(reader(viewer.store, path, project, opened.writer))


@command("export obsidian ~/vault")
@click.argument("format", metavar="FORMAT", type=click.Choice(["obsidian", "jsonl"]))
@click.argument("path", type=click.Path(path_type=Path))
@click.option("--project", "-p", metavar="NAME", help="Default: all projects, and what is global.")
@click.option("--all", "past", is_flag=True, help="Also closed, replaced and forgotten entries.")
def export(format: str, path: Path, project: str | None, past: bool) -> None:
    """Write every entry as jsonl, or an obsidian vault of projects, entries, files and symbols."""
    from worklore.exchange import jsonl, obsidian

    viewer, (entries, problems) = workspace().viewer(), workspace().entries(project or "", past=past)
    data, said = {"path": str(path), "entries": len(entries)}, plural(len(entries), "entry", "entries")
    if format == "jsonl":
        jsonl.export_jsonl(entries, path)
        emit(data, [f"Wrote {said} to {path}."], problems)
        return
    places = {name: viewer.place(name) for name in viewer.projects(project)}
    written = obsidian.export_obsidian(viewer.store, entries, places, path)
    kept = [f"Left {plural(len(written.kept), 'file')} that worklore did not write: {', '.join(written.kept[:5])}"]
    lines = [f"Wrote {plural(written.notes, 'note')} to {path}; start at worklore.md.", *kept * bool(written.kept)]
    emit({**data, **written._asdict()}, lines, problems)
