"""Commands for the register of projects."""

from pathlib import Path

import click

from worklore.apply.project_edits import RemoveProject, SetProject
from worklore.cli.common import UndoMode, command, emit, project_names, report, workspace
from worklore.common.config import STATUSES
from worklore.workspace.setup import RegisteredProject

Folder = click.Path(path_type=Path)


@command("project add shop ~/code/shop", act=UndoMode.ALWAYS)
@click.argument("name", shell_complete=project_names)
@click.argument("folder", metavar="[DIR]", required=False, type=Folder)
@click.option("--in-repo", is_flag=True, help="Keep its PROJECT.md in DIR/.worklore/.")
@click.option("--private", is_flag=True, help="Keep it from models, and from agents outside its folder.")
def add(name: str, folder: Path | None, in_repo: bool, private: bool) -> None:
    """Register a project, or say where a registered one is on this machine."""
    options = {"private": True} if private else {}
    change = SetProject(name, add=True, folder=folder, in_repo=in_repo or None, options=options)
    report(workspace().setup.change(change))


@command("project scan ~/code", act=UndoMode.ALWAYS)
@click.argument("folder", metavar="DIR", type=click.Path(exists=True, file_okay=False, path_type=Path))
def scan(folder: Path) -> None:
    """Register every git repository up to three levels below DIR."""
    found = workspace().setup.scan(folder)
    data = {"projects": [{"name": outcome.id, "path": outcome.path, "status": outcome.status} for outcome in found]}
    emit(data, [f"{o.status.capitalize()}: {o.id} ({o.path})" for o in found] or [f"No git repository under {folder}."])


@command("project list", name="list")
def list_projects() -> None:
    """List the registered projects."""
    found = workspace().setup.registered().values()
    rows = [
        {**each.settings._asdict(), "path": each.folder and str(each.folder), "in_repo": each.in_repo} for each in found
    ]
    emit({"projects": rows}, [*map(_line, found)] or ["No projects. Run `worklore start` in a project's folder."])


def _line(project: RegisteredProject) -> str:
    flags = {
        "private": project.settings.private,
        "no capture": not project.settings.capture,
        "in repo": project.in_repo,
        "missing": project.folder is not None and not project.folder.is_dir(),
    }
    marks = "".join(f"  [{flag}]" for flag, is_on in flags.items() if is_on)
    return f"{project.settings.name}  {project.folder or '(no folder)'}{marks}"


@command("project set shop --private", name="set", act=UndoMode.ALWAYS)
@click.argument("name", shell_complete=project_names)
@click.option("--path", "folder", type=Folder, metavar="DIR", help="Its folder on this machine.")
@click.option("--private/--no-private", default=None, help="Keep it from models, and from agents outside its folder.")
@click.option("--capture/--no-capture", default=None, help="Whether its conversations are stored.")
@click.option("--share-talks/--no-share-talks", default=None, help="Let `sync talks` take them to your other machines.")
@click.option("--in-repo/--no-in-repo", default=None, help="Keep its PROJECT.md in its repository's .worklore/.")
@click.option(
    "--exclude",
    multiple=True,
    metavar="PATTERN",
    help="Files not to index or review, as in .gitignore; '' clears them.",
)
@click.option(
    "--status", type=click.Choice([*STATUSES, "auto"]), help="Its status in the pulse; auto leaves it to the rules."
)
@click.option("--reason", metavar="TEXT", help="Why it has that status; the pulse shows it.")
@click.option("--until", "--pause-until", metavar="DATE", help="Pause it until this day.")
def set_project(
    name: str,
    folder: Path | None,
    in_repo: bool | None,
    exclude: tuple[str, ...],
    status: str | None,
    reason: str | None,
    until: str | None,
    **flags: bool | None,
) -> None:
    """Change a project's folder or settings."""
    options: dict[str, object] = {key: value for key, value in flags.items() if value is not None}
    if exclude:
        options["exclude"] = [pattern for pattern in exclude if pattern]
    if until and status not in (None, "paused"):
        raise click.UsageError("--until ends a pause, so it goes with --status paused.")
    outcome = None
    if status or until:
        outcome = workspace().portfolio.set_status(name, status or "paused", until or "", reason or "")
    if options or folder or in_repo is not None:
        outcome = workspace().setup.change(SetProject(name, folder=folder, in_repo=in_repo, options=options))
    if outcome is None:
        raise click.UsageError("Say what to change; --help lists the options.")
    report(outcome)


@command("project rename shop studio", act=UndoMode.ALWAYS)
@click.argument("old", shell_complete=project_names)
@click.argument("new")
def rename(old: str, new: str) -> None:
    """Rename a project, with all its memory."""
    report(workspace().setup.rename(old, new))


@command("project remove shop", act=UndoMode.ALWAYS)
@click.argument("name", shell_complete=project_names)
def remove(name: str) -> None:
    """Unregister a project. Its memory stays in the workspace."""
    report(workspace().setup.change(RemoveProject(name)))


project = click.Group(
    "project",
    [add, scan, list_projects, set_project, rename, remove],
    help="Register and change projects.",
    epilog="Example: worklore project add shop ~/code/shop",
)
