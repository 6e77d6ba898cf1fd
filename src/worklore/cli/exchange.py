"""Commands that import and export."""

from pathlib import Path

import click

from worklore import access
from worklore.cli.common import Act, command, emit, report, workspace
from worklore.errors import WorkloreError
from worklore.store import Store
from worklore.text import plural


@command("import pi-memoir .pi/memoir/memories.jsonl", name="import", act=Act.ALWAYS)
@click.argument("format", metavar="FORMAT", type=click.Choice(["pi-memoir", "claude-memory", "jsonl", "meeting"]))
@click.argument("path", type=click.Path(exists=True, path_type=Path))
@click.option("--project", "-p", metavar="NAME", help="Default: the current folder's; for jsonl, each row's own.")
@click.option("--date", metavar="DAY", help="The day of a meeting whose file gives none, or a wrong one.")
def import_file(format: str, path: Path, project: str | None, date: str | None) -> None:
    """Take in memory from elsewhere: pi-memoir, claude-memory, jsonl, or a meeting.

    A meeting is a transcript or notes from Zoom, Meet, Teams, Otter or Fireflies, or a folder of them.
    A second run adds nothing."""
    from worklore.exchange import claude_memory, jsonl, memoir

    if date and format != "meeting":
        raise click.UsageError("--date goes with `import meeting`.")
    opened = workspace()
    viewer = opened.viewer()
    project = viewer.check(project) if project else viewer.here.project if viewer.here and format != "jsonl" else None
    if format == "meeting":
        _meeting(viewer.store, path, project, date)
        return
    reader = {
        "pi-memoir": memoir.import_memoir,
        "claude-memory": claude_memory.import_claude_memory,
        "jsonl": jsonl.import_jsonl,
    }[format]
    report(reader(viewer.store, path, project, opened.writer))


def _meeting(store: Store, path: Path, project: str | None, date: str | None) -> None:
    from worklore import days
    from worklore.capture import meetings
    from worklore.exchange.intake import lines_of

    day = date and (days.written(date) or days.latest_in(date, store.today()) or days.typed(date, store.today()))
    done = meetings.import_path(store, path, project, day, lines_of)
    report(done)
    if done.errors:
        raise WorkloreError(" ".join(dict.fromkeys(done.errors)))


@command("export obsidian ~/vault")
@click.argument("format", metavar="FORMAT", type=click.Choice(["obsidian", "jsonl", "rules"]))
@click.argument("path", required=False, type=click.Path(path_type=Path))
@click.option(
    "--project",
    "-p",
    metavar="NAME",
    help="Default: all projects, and what is global; for rules, the current folder's.",
)
@click.option("--all", "past", is_flag=True, help="Also closed, replaced and forgotten entries.")
def export(format: str, path: Path | None, project: str | None, past: bool) -> None:
    """Write every entry as jsonl, or an obsidian vault of projects, entries, files and symbols.

    `export rules` writes a project's standing rules into a marked block of its AGENTS.md, or of PATH."""
    if format == "rules":
        _export_rules(path, project, past)
    elif path is None:
        raise click.UsageError(f"Say where to write: `worklore export {format} PATH`.")
    else:
        _export_entries(format, path, project, past)


def _export_rules(path: Path | None, project: str | None, past: bool) -> None:
    from worklore.exchange.rules import export_rules

    if past:
        raise click.UsageError("Only rules that hold are exported. Leave out --all.")
    viewer = workspace().viewer()
    if not project and viewer.here:
        project = viewer.here.project
    if not project:
        raise WorkloreError("Name a project with --project, or run this in a project's folder.")
    done = export_rules(viewer, project, path)
    emit(done.as_json(), [done], done.remarks)


def _export_entries(format: str, path: Path, project: str | None, past: bool) -> None:
    from worklore.exchange import jsonl, obsidian

    viewer, (entries, problems) = workspace().viewer(), workspace().entries(project or "", past=past)
    data, said = {"path": str(path), "entries": len(entries)}, plural(len(entries), "entry", "entries")
    private = sorted({entry.project or "" for entry in entries if not access.is_shared(viewer.store, entry.project)})
    remarks = [*problems, *[f"It includes what is private: {', '.join(private)}."] * bool(private)]
    if format == "jsonl":
        jsonl.export_jsonl(entries, private, path)
        emit(data, [f"Wrote {said} to {path}."], remarks)
        return
    places = {name: viewer.place(name) for name in viewer.projects(project)}
    written = obsidian.export_obsidian(viewer.store, entries, places, path)
    kept = [f"Left {plural(len(written.kept), 'file')} that worklore did not write: {', '.join(written.kept[:5])}"]
    lines = [f"Wrote {plural(written.notes, 'note')} to {path}; start at worklore.md.", *kept * bool(written.kept)]
    emit({**data, **written._asdict()}, lines, remarks)
