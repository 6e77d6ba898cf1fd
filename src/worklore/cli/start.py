"""Commands that set worklore up, check it, and take it away."""

import shlex
from pathlib import Path

import click

from worklore import hosts
from worklore.cli.agents import carry_out
from worklore.cli.common import UndoMode, command, emit, on_terminal, progress, root, wants_json, workspace
from worklore.cli.recall import harvest_json, usual_agent
from worklore.common import settings
from worklore.common.errors import WorkloreError
from worklore.common.json_output import as_json
from worklore.doctor import checks
from worklore.hosts import connection
from worklore.schedule import system
from worklore.services import team
from worklore.workspace import Workspace, first_run, setup
from worklore.workspace.first_run import FirstRun

BRIEF_LINES = 22
WITH_A_MODEL = "With a model, each conversation is digested and PROJECT.md stays current by itself."


def _say(*lines: object) -> None:
    click.echo("\n".join(map(str, lines)), err=wants_json())


@command("start ~/code/shop --connect", act=UndoMode.OUTSIDE)
@click.argument(
    "folder", metavar="[DIR]", required=False, type=click.Path(exists=True, file_okay=False, path_type=Path)
)
@click.option("--connect", is_flag=True, help="Connect every agent that is installed, without asking.")
@click.option("--model", metavar="MODEL", help="Use this model, such as host:claude, and have it read the past.")
@click.option("--in-repo", is_flag=True, help="Keep the project's PROJECT.md in DIR/.worklore/, to share it by git.")
@click.option("--no-past", is_flag=True, help="Do not take in the conversations that the project has had so far.")
@click.option("--verbose", "-v", is_flag=True, help="Show each change to an agent's settings, and the whole brief.")
def start(folder: Path | None, connect: bool, model: str | None, in_repo: bool, no_past: bool, verbose: bool) -> None:
    """Set up memory for a project, take in its past conversations, and print its brief."""
    named = None if model is None else first_run.checked_model(model)
    if not workspace().exists():
        made = setup.init(root())
        _say(f"{made.status.capitalize()} the workspace {root()}.", *made.notes)
    project = workspace().setup.enrol(folder or Path.cwd(), in_repo, exact=folder is not None)
    verb = "Found" if project.status == "known" else "Registered"
    _say(f"{verb} the project {project.id} at {project.path}.", *project.notes)
    if workspace().setup.registered()[project.id].has_ignored_memory:
        _say(
            "Its repository has shared memory in .worklore/, which is ignored until you run `worklore start --in-repo`."
        )
    in_it = Workspace(root(), folder=Path(project.path or "."))
    first = FirstRun(in_it, project.id)
    with progress() as step:
        harvested = in_it.indexing.harvest(project.id, step)
        past = first.take_in_past(step, declined=no_past)
    _say(harvested if verbose else harvested.in_short(), past)
    connected = _offer_agents(connect, verbose)
    _offer_model(first, connected, named)
    _offer_schedule()
    text = in_it.recall.brief(project.id, reader=usual_agent())
    search = first.search_to_try()
    data = {
        "workspace": str(root()),
        "project": project.id,
        "connected": connected,
        "harvest": harvest_json(harvested),
    }
    shown = text if verbose else _first_lines(text)
    lines = ["", shown, "", f"Try: worklore search {shlex.quote(search)}"]
    emit({**data, "conversations": past.conversations, "brief": text, "search": search}, lines)


def _first_lines(brief: str) -> str:
    """As much as leaves room on one screen for what came before."""
    lines = brief.split("\n")
    if len(lines) <= BRIEF_LINES:
        return brief
    return "\n".join([*lines[: BRIEF_LINES - 1], f"… and {len(lines) - BRIEF_LINES + 1} more lines: worklore brief"])


def _offer_agents(connect: bool, verbose: bool) -> list[str]:
    installed = [host for host in map(hosts.installer, hosts.NAMES) if host.is_installed()]
    unconnected = []
    for host in installed:
        plan = connection.plan_connect(host, root())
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
        _say(f"No agent was found. Once you have one: worklore connect {'|'.join(hosts.NAMES)}")
    return connection.connected(root())


def _offer_model(first: FirstRun, connected: list[str], named: str | None) -> None:
    """Nothing is sent to a model unless the person says so here."""
    if not named and (state := first.state_of_past()):
        _say(state)
        return
    if settings.model_for("capture") and not named:
        _offer_past(first)
        return
    if not named and "model" in settings.user_config():
        return
    if not (named or on_terminal()):
        example = next((offer.spec for offer in first_run.model_offers(connected)), "host:claude")
        _say(f"No model is set. {WITH_A_MODEL} To choose one: worklore start --model {example}")
        return
    cost = first.cost_of_past()
    if named not in (None, first_run.NO_MODEL) and cost.calls:
        _say(cost)
    chosen = named or _ask_for_a_model(first_run.model_offers(connected), cost)
    setup.set_user_config("model", chosen)
    if chosen != first_run.NO_MODEL:
        _switch_on(chosen, first, cost)


def _ask_for_a_model(offers: list[first_run.ModelOffer], cost: first_run.PastCost) -> str:
    _say(WITH_A_MODEL, *(f"  {offer.spec:<14}{offer.meaning}" for offer in offers))
    _say(f"  {'none':<14}send nothing; or name an API as PROVIDER:NAME")
    if cost.calls:
        _say(cost)
    default = next((offer.spec for offer in offers if offer.is_small), first_run.NO_MODEL)
    short_answers = {"y": default, "yes": default, "n": first_run.NO_MODEL, "no": first_run.NO_MODEL}
    while True:
        answer = click.prompt("Model", default=default)
        try:
            return first_run.checked_model(short_answers.get(answer.strip().lower(), answer))
        except WorkloreError as error:
            _say(error)


def _switch_on(model: str, first: FirstRun, cost: first_run.PastCost) -> None:
    key = first_run.key_needed(model) if on_terminal() else None
    if key and click.confirm(f"That agent is not logged in. Bill the calls to {key}?", default=False):
        first_run.allow_billing()
    _say("The model is set. `worklore usage` shows its calls.")
    if obstacle := first_run.obstacle_to(model):
        _say(f"Nothing was sent. {obstacle} Then run `worklore start` again.")
    elif cost.calls:
        _read_past(first, cost)


def _offer_past(first: FirstRun) -> None:
    """The model was chosen earlier, with no word of what this project would cost."""
    cost = first.cost_of_past()
    if not cost.calls:
        return
    _say(cost)
    if on_terminal() and click.confirm("Have your model read them?", default=True):
        _read_past(first, cost)
    else:
        _say(f"To have your model read them: worklore capture --past --project {first.project}")


def _read_past(first: FirstRun, cost: first_run.PastCost) -> None:
    first.read_past(cost)
    _say("They are read in the background. `worklore doctor` says how far; `worklore capture --past --stop` stops it.")


def _offer_schedule() -> None:
    if str(root()) in system.records():
        return
    what = "a morning and an evening view of your projects"
    if not (on_terminal() and click.confirm(f"Check every 15 minutes what is due, for {what}?", default=True)):
        _say(f"For {what}: worklore schedule install")
        return
    try:
        system.install(system.plan(root(), None))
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
    scheduled = list(system.records())  # a damaged record stops this before anything is undone
    team.tokens()
    connected = filter(connection.is_connected, map(hosts.installer, hosts.NAMES))
    undone = [carry_out(connection.plan_disconnect(host)) for host in connected]
    unscheduled = [name for name in scheduled if system.remove(Path(name))]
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
@click.option("--refused", type=click.Choice(["retry", "drop"]), help="What to do about writes that a server refused.")
@click.option("--live", is_flag=True, help="Also send each service and model one harmless request.")
def check(fix: bool, live: bool, secrets: str | None, refused: str | None) -> None:
    """Check the files, the hooks, capture, reviews and syncs."""
    fixed, checkup = checks.run(workspace(), fix=fix, ask_services=live, secrets=secrets, refused=refused)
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
