"""Commands that set worklore up, check it, and take it away."""

import shlex
from pathlib import Path

import click

from worklore import settings
from worklore.cli.agents import carry_out
from worklore.cli.common import Undoing, command, emit, on_terminal, progress, root, wants_json, workspace
from worklore.errors import WorkloreError
from worklore.plain import as_json
from worklore.workspace import Workspace, connecting, doctor, first_run, leaks, printed, scheduling, setup

BRIEF_LINES = 22


def _say(*lines: object) -> None:
    click.echo("\n".join(map(str, lines)), err=wants_json())


@command("start ~/code/shop --connect", act=Undoing.OUTSIDE)
@click.argument(
    "folder", metavar="[DIR]", required=False, type=click.Path(exists=True, file_okay=False, path_type=Path)
)
@click.option("--connect", is_flag=True, help="Connect every agent that is installed, without asking.")
@click.option("--in-repo", is_flag=True, help="Keep the project's PROJECT.md in DIR/.worklore/, to share it by git.")
@click.option("--no-past", is_flag=True, help="Do not take in the conversations that the project has had so far.")
@click.option("--verbose", "-v", is_flag=True, help="Show each change to an agent's settings, and the whole brief.")
def start(folder: Path | None, connect: bool, in_repo: bool, no_past: bool, verbose: bool) -> None:
    """Set up memory for a project, take in its past conversations, and print its brief."""
    if not workspace().exists():
        made = setup.init(root())
        _say(f"{made.status.capitalize()} the workspace {root()}.", *made.notes)
    project = setup.enrol(root(), folder or Path.cwd(), in_repo, exact=folder is not None)
    verb = "Found" if project.status == "known" else "Registered"
    _say(f"{verb} the project {project.id} at {project.path}.", *project.notes)
    if workspace().projects().named(project.id).has_ignored_memory:
        _say(
            "Its repository has shared memory in .worklore/, which is ignored until you run `worklore start --in-repo`."
        )
    in_it = Workspace(root(), folder=Path(project.path or "."))
    with progress() as step:
        harvested = in_it.harvest(project.id, step)
        past = first_run.take_in_past(in_it.viewer(), project.id, step, declined=no_past)
    _say(harvested if verbose else harvested.in_short(), past)
    connected = _offer_agents(connect, verbose)
    _offer_model(connected)
    _offer_schedule()
    brief = in_it.brief(project.id, reader=setup.usual_agent(root()))
    search = first_run.search_to_try(in_it.viewer(), project.id)
    data = {
        "workspace": str(root()),
        "project": project.id,
        "connected": connected,
        "harvest": as_json(printed.harvest(harvested)),
    }
    shown = brief if verbose else _first_lines(brief)
    lines = ["", shown, "", f"Try: worklore search {shlex.quote(search)}"]
    emit({**data, "conversations": past.conversations, "brief": brief, "search": search}, lines)


def _first_lines(brief: str) -> str:
    """As much as leaves room on one screen for what came before."""
    lines = brief.split("\n")
    if len(lines) <= BRIEF_LINES:
        return brief
    return "\n".join([*lines[: BRIEF_LINES - 1], f"… and {len(lines) - BRIEF_LINES + 1} more lines: worklore brief"])


def _offer_agents(connect: bool, verbose: bool) -> list[str]:
    installed = connecting.installed()
    unconnected = []
    for host in installed:
        plan = connecting.plan_connect(host.name, root())
        if not plan.changes:
            continue
        if connect or (on_terminal() and click.confirm(f"Connect {host.title}?", default=True)):
            carry_out(plan, verbose=verbose)
        else:
            unconnected.append(host)
    if unconnected:
        titles = ", ".join(host.title for host in unconnected)
        _say(f"To give {titles} this memory: worklore connect {'|'.join(host.name for host in unconnected)}")
    if not installed:
        _say(f"No agent was found. Once you have one: worklore connect {'|'.join(connecting.HOSTS)}")
    return connecting.connected_to(root())


def _offer_model(connected: list[str]) -> None:
    if "model" in settings.user_config() or settings.model_for("capture"):
        return
    what = "A model would also turn each conversation into decisions, next actions and blockers, unasked."
    if not on_terminal():
        _say(f'No model is set. {what} Set model = "host:claude" or the like in {settings.user_config_path()}.')
        return
    _say(
        f"{what}\nAn agent's own login needs no API key, and its calls count against that plan. `worklore usage` shows them."
    )
    choices = ", ".join(["none", *(f"host:{name}" for name in connected if name in connecting.MODELS), "PROVIDER:NAME"])
    while (chosen := click.prompt(f"Model ({choices})", default="none").strip()) != "none" and ":" not in chosen:
        _say("Type one of those forms.")
    setup.set_user_config("model", chosen)


def _offer_schedule() -> None:
    if workspace().scheduling().is_installed():
        return
    what = "a morning and an evening view of your projects"
    if not (on_terminal() and click.confirm(f"Check every 15 minutes what is due, for {what}?", default=True)):
        _say(f"For {what}: worklore schedule install")
        return
    try:
        workspace().scheduling().install()
        _say("Scheduled. `worklore today` shows the view, and `worklore schedule remove` undoes this.")
    except WorkloreError as error:
        _say(f"Nothing was scheduled. {error}")


@command("init ~/worklore")
@click.argument("folder", metavar="[DIR]", required=False)
def init(folder: str | None) -> None:
    """Make a workspace, or adopt a folder of notes as it is."""
    made = setup.init(settings.workspace_path(folder) if folder else root())
    emit({"status": made.status, "path": made.id}, [f"{made.status.capitalize()} the workspace {made.id}."], made.notes)


@command("uninstall")
def uninstall() -> None:
    """Undo every connection and schedule. All data stays."""
    scheduled = scheduling.scheduled_workspaces()  # a damaged record stops this before anything is undone
    undone = [carry_out(plan) for plan in connecting.plans_to_disconnect_all()]
    unscheduled = [name for name in scheduled if scheduling.unschedule(name)]
    kept = [str(path) for path in (root(), *map(settings.home, settings.XDG)) if path.exists()]
    emit(
        {"disconnected": undone, "unscheduled": unscheduled, "kept": kept},
        ["No agent is connected now, and nothing is scheduled. These were kept:", *(f"  {path}" for path in kept)],
    )


@command("doctor --fix", name="doctor")
@click.option("--fix", is_flag=True, help="First do the repairs that need no decision.")
@click.option(
    "--secrets", type=click.Choice(["purge", "keep"]), help="What to do about the stored secrets that it has found."
)
@click.option("--live", is_flag=True, help="Also send each service and model one harmless request.")
def check(fix: bool, live: bool, secrets: str | None) -> None:
    """Check the files, the hooks, capture, reviews and syncs."""
    if not workspace().exists():
        checkup = doctor.examine_servers()
        if checkup.facts or checkup.problems:
            emit({**as_json(checkup), "fixed": []}, [checkup])
            return
    store = workspace().owners_store()
    fixed = doctor.repair(store) if fix else []
    if secrets == "purge":
        outcome = leaks.purge_all(store, workspace().writer)
        fixed += [str(outcome._replace(notes=())), *outcome.notes]
    elif secrets == "keep":
        leaks.accept(store)
    checkup = doctor.examine(store, live=live)
    emit({**as_json(checkup), "fixed": fixed}, [*fixed, checkup])


@command("demo ~/worklore-demo")
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
def demo(folder: Path) -> None:
    """Build a workspace with a week of fictional work, to look around in. Nothing is connected."""
    from worklore.demo import build

    with progress() as step:
        made = build(settings.workspace_path(folder), step)
    tries = ("today", "inbox", 'search "why postgres?"', "serve")
    lines = [f"  worklore --workspace {shlex.quote(str(made))} {each}" for each in tries]
    emit({"workspace": str(made)}, [f"Built a fictional week in {made}. Try:", *lines])
