"""Is everything working? Each problem comes with its fix."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from worklore import hosts, inbox
from worklore.capture import sweep
from worklore.capture.run import capture
from worklore.common import clock, debug, disk, health, settings, state
from worklore.common.errors import Problem, WorkloreError
from worklore.common.text import left_to_json, plural
from worklore.doctor import damage, git_health, leaks
from worklore.hosts import connection, places
from worklore.model import JOBS, Model
from worklore.notes import files, reviews, working
from worklore.review import outbox, record
from worklore.schedule import backfill, system, tick
from worklore.services import team
from worklore.store import Store, machine, markdown
from worklore.sync import conflict_markers
from worklore.talks import archive
from worklore.tasks.register import Register
from worklore.team import deliveries, sync
from worklore.workspace.caller import Caller


class Checkup(NamedTuple):
    facts: list[str]
    problems: list[Problem]

    def __str__(self) -> str:
        shown = [f"- {str(problem).strip()}" for problem in self.problems[:50]]
        more = left_to_json(self.problems, shown=50)
        verdict = f"{plural(len(self.problems), 'problem')}:" if shown else "No problems."
        return "\n".join([*self.facts, verdict, *shown, *more])


def run(
    caller: Caller, *, fix: bool, ask_services: bool, secrets: str | None, refused: str | None
) -> tuple[list[str], Checkup]:
    """What was repaired or settled, and what is found after that."""
    fixed = list(settle_refused(retry=refused == "retry")) if refused else []
    if not caller.exists():
        checkup = examine_servers()
        if checkup.facts or checkup.problems:
            return fixed, checkup
    store = caller.owners_store()
    fixed += repair(store) if fix else []
    if secrets == "purge":
        outcome = leaks.purge_all(store, caller.writer)
        fixed += [str(outcome._replace(notes=())), *outcome.notes]
    elif secrets == "keep":
        leaks.accept(store)
    return fixed, examine(store, ask_services=ask_services)


def examine(store: Store, *, ask_services: bool = False) -> Checkup:
    checkup = Checkup([f"Workspace: {store.root}, {plural(len(store.config.projects), 'project')}"], [])
    if any(record.workspace.startswith("http") for record in _connections()):
        of_servers = examine_servers()
        checkup.facts.extend(of_servers.facts)
        checkup.problems.extend(of_servers.problems)
    checks = [damage.check, _files, git_health.check, _folders, _hosts, _capture, _schedule, leaks.check]
    if ask_services:
        from worklore.doctor import live  # which loads pydantic

        checks.append(live.check)
    for check in checks:
        try:
            for finding in check(store):
                if isinstance(finding, Problem):
                    checkup.problems.append(finding)
                else:
                    checkup.facts.append(finding)
        except state.Damaged as error:
            if damage.problem(error) not in checkup.problems:
                checkup.problems.append(damage.problem(error))
        except WorkloreError as error:
            checkup.problems.append(Problem("A check could not finish.", str(error)))
    return checkup


def _connections() -> list[connection.Connection]:
    try:
        return list(connection.records().values())
    except state.Damaged:
        return []  # another check reports it


def examine_servers() -> Checkup:
    """For a machine whose agents use a server."""
    if damaged := damage.on_this_machine():
        return Checkup([], damaged)
    urls = {
        name: record.workspace for name, record in connection.records().items() if record.workspace.startswith("http")
    }
    faults = {url: team.why_unreachable(url) for url in set(urls.values())}
    problems = [
        Problem(fault, "Check the server, or connect again with a new token.") for fault in faults.values() if fault
    ]
    for name, url in urls.items():
        if name in hosts.NAMES:
            problems += _outdated(name, f"Run `worklore connect {name} --url {url}`.")
    checkup = Checkup([f"Connected: {name} to {url}" for name, url in urls.items()], problems)
    for url in faults:
        root = settings.mirror_of(url)
        if waiting := len(deliveries.waiting(root)):
            checkup.facts.append(f"Waiting for {url}: {plural(waiting, 'delivery', 'deliveries')}")
        for kept in deliveries.refused(root):
            what = f"{url} refused {kept.delivery.words}: {kept.reason}"
            checkup.problems.append(Problem(what, "Run `worklore doctor --refused retry`, or `--refused drop`."))
        for job in (deliveries.HEALTH, "capture", "hook"):
            if error := health.read(settings.folder_for("data", root), job).error:
                checkup.problems.append(Problem(error, f"Once that is put right, run `worklore --url {url} capture`."))
    return checkup


def settle_refused(*, retry: bool) -> Iterator[str]:
    """Send again, or drop, the writes that servers have refused."""
    for url in {each.workspace for each in _connections() if each.workspace.startswith("http")}:
        root = settings.mirror_of(url)
        if count := deliveries.settle_refused(root, retry=retry):
            yield f"{'Queued again' if retry else 'Dropped'}: {plural(count, 'refused write')}."
            yield from sync.run(root)


def repair(store: Store) -> list[str]:
    """Do the fixes that need no decision, and say what was done."""
    done: list[str] = []
    for fix in (conflict_markers.resolve, _fix_webhooks, git_health.repair, _fix_hosts, _fix_models, _fix_archive):
        with debug.passed_over(state.Damaged):  # `examine` reports it
            done.extend(fix(store))
    return done


def _fix_webhooks(store: Store) -> Iterator[str]:
    if outbox.revive(store):
        yield "A webhook that was gone will be tried again."


def _fix_hosts(store: Store) -> Iterator[str]:
    for name in connection.connected(store.root):
        plan = connection.plan_connect(hosts.installer(name), store.root, repairing=True)
        if elsewhere := [other for other in plan.shared_with if other not in connection.connected(store.root)]:
            yield (
                f"Left {name} as it is: it shares its settings with {elsewhere[0]}, which uses another workspace. "
                f"`worklore connect {name}` brings both here."
            )
        elif plan.changes:
            connection.apply_plan(plan)
            yield f"Connected {name} again."


def _fix_models(store: Store) -> Iterator[str]:
    for model in _models(store):
        if model.paused():
            model.resume()
            yield f"Ended the pause of {model.name}."


def _fix_archive(store: Store) -> Iterator[str]:
    """Not while a secret is stored: a capture would mask it in the files, and nobody would hear that git has it."""
    if archive.awaits_a_capture(store) and not any(leaks.check(store)):
        report = capture(store, [], calls_model=False)
        if not report.errors:  # `examine` reports a failure
            yield from ["Brought the stored conversations up to date.", *report.notes]


def _files(store: Store) -> Iterator[Problem | str]:
    yield f"Today: {store.today()} ({store.config.timezone})"
    entries, problems = files.load(store)
    items, damaged = inbox.waiting(store)
    current = sum(entry.state == "current" for entry in entries)
    yield f"Memory: {plural(current, 'entry', 'entries')}, {plural(len(items), 'inbox item')} waiting"
    if unconfirmed := [entry.id for entry in entries if entry.is_unconfirmed and entry.state == "current"]:
        count = plural(len(unconfirmed), "global entry", "global entries")
        yield f"Left out of other agents' briefs: {count} that no person has confirmed (`worklore confirm {unconfirmed[0]}`)"
    yield from (*problems, *damaged, *Register.of(store).problems)
    if (lines := len((store.read("MEMORY.md") or b"").splitlines())) > store.config.limits.memory_lines:
        yield f"MEMORY.md has {lines} lines, over its cap; `worklore tidy` proposes what to move"
    try:
        working.read(store)
    except WorkloreError as error:
        yield Problem("", str(error))
    for name, file in store.walk(suffix=""):
        if name.endswith(disk.INTERRUPTED):
            message = "A change was cut short, and its file was edited by hand before it could finish."
            yield Problem(message, "Copy over what you want from this version, then delete it.", name)
        elif name.endswith(".md") and not files.holds_entries(store, name):
            if file.stat().st_size > store.config.limits.note_file_bytes or not os.access(file, os.R_OK):
                yield Problem(
                    "It is too large or unreadable, so it is not searched.", "Split it, or allow reading.", name
                )
            elif (line := markdown.conflict_line(store.read(name) or b"")) is not None:
                yield Problem("A merge conflict starts here.", "Run `worklore doctor --fix`.", name, line)


def _folders(store: Store) -> Iterator[Problem | str]:
    for name in store.config.projects:
        folder = store.folders.path(name)
        if folder and not folder.is_dir():
            fix = f"Run any command in its new place, or `worklore project set {name} --path DIR`."
            yield Problem(f"The folder of {name}, {folder}, is missing.", fix)
        elif not folder and store.project(name).has_folder:
            yield f"{name}: its folder is not known on this machine; `worklore project add {name} DIR` says where it is"
        elif folder and not store.folders.in_repo(name) and (folder / ".worklore" / "PROJECT.md").exists():
            yield f"{name}: its repository's .worklore/ is ignored; `worklore project set {name} --in-repo` opts in"


def _hosts(store: Store) -> Iterator[Problem | str]:
    names = connection.connected(store.root)
    yield f"Connected: {', '.join(names) or 'no agent; `worklore connect HOST` connects one'}"
    for name in names:
        host = hosts.installer(name)
        launcher = connection.records()[name].command[0]
        if not os.access(launcher, os.X_OK):
            yield Problem(f"{host.title} starts {launcher}, which is gone.", f"Run `worklore connect {name}`.")
        for file in connection.missing(host):
            yield Problem(
                f"Our hooks or server for {host.title} are missing or changed.",
                f"Run `worklore connect {name}`.",
                str(file),
            )
        yield from _outdated(name, f"Run `worklore connect {name}` or `worklore doctor --fix`.")
        for place in connection.places_of(host):
            with places.within(name, place):
                problems = list(host.problems())
            yield from problems
    if error := health.read(store.data, "hook").error:
        yield Problem(f"A hook failed: {error}", "Once that is put right, the next conversation clears this.")


def _outdated(name: str, fix: str) -> Iterator[Problem]:
    host = hosts.installer(name)
    if lacking := connection.lacks(host):
        yield Problem(f"{host.title} was connected by an earlier release, and goes without: {', '.join(lacking)}.", fix)


def _models(store: Store) -> list[Model]:
    return list({model.spec: model for job in JOBS if (model := Model.for_job(store, job))}.values())


def _capture(store: Store) -> Iterator[Problem | str]:
    last = health.read(store.data, "capture")
    waiting = 0
    if archive.exists(store):
        with archive.opened(store) as talks:
            waiting = sum(talks.backlog().values())
    unread = sum(1 for _ in sweep.changed(store)) if connection.connected(store.root) else 0
    backlog = f"{plural(waiting, 'turn')} to extract, {plural(unread, 'transcript')} to read"
    if waiting or unread:
        backlog += " (`worklore capture`)"
    yield f"Last capture: {last.succeeded or 'none yet'}; backlog: {backlog}"
    yield from (backfill.status(store, project) for project in backfill.unfinished(store))
    models = _models(store)
    yield f"Model: {', '.join(model.name for model in models) or 'none, so only plain statements are extracted'}"
    for paused in filter(None, (model.paused() for model in models)):
        yield Problem(f"{paused}.", "Put that right, then run `worklore doctor --fix`.")
    if last.error:
        yield Problem(f"Capture failed at {last.at}: {last.error}", "Then run `worklore capture`.")


def _schedule(store: Store) -> Iterator[Problem | str]:
    scheduler, active = system.status(store.root)
    ticks = tick.history(store)
    latest = reviews.latest(store, 1)
    last_tick = clock.ago(ticks[-1].at) if ticks else "none yet"
    last_review = clock.ago(latest[0].started) if latest and latest[0].started else "none yet"
    yield f"Schedule: {scheduler or 'none (`worklore schedule install`)'}; last tick: {last_tick}; last review: {last_review}"
    if scheduler and not active:
        yield Problem(f"The schedule is not in force in {scheduler}.", "Run `worklore schedule install`.")
    if failed := reviews.trouble(store):
        yield Problem(
            f"The last review is marked {failed.status.lower()}: {failed.reason}",
            "Then run `worklore review run`.",
            failed.file,
        )
    if killed := record.killed(store):
        yield Problem(f"The last review: {record.CUT_SHORT}", "Run `worklore review run`.", killed.review.file)
    for stale in record.pending(store)[1]:
        yield Problem(
            f"This review was opened {clock.ago(stale.started)}, and never closed.",
            "Run `worklore review run`.",
            stale.file,
        )
    for job, error in tick.failures(store).items():
        if job not in ("capture", "review", *tick.SYNCS):  # these say so themselves, and clear it when run by hand
            yield Problem(f"The tick's job `{job}` failed: {error}", "A later tick tries again.")
    for job in tick.SYNCS:
        if (last := health.read(store.data, job)).error:
            yield Problem(
                f"The sync with {job} failed {clock.ago(last.at)}: {last.error}", f"Then run `worklore sync {job}`."
            )
    plan = store.config.schedule
    heard = max([plan.runner_since, *(review.started for review in reviews.latest(store) if review.trigger == "tick")])
    if not machine.is_runner(store) and clock.minutes_since(heard) > 36 * 60:
        yield Problem(
            f"The runner, {plan.runner}, has gone quiet: its last sign was {clock.ago(heard)}.",
            "Check its schedule, or take over here with `worklore sync git --runner`.",
        )
