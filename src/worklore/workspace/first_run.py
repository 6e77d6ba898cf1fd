"""What `start` does after registering: it takes in past conversations, offers a model, and suggests a search."""

import math
from collections import Counter
from itertools import islice
from typing import NamedTuple

from worklore import access, hosts
from worklore.capture import host_notes, run, suggestions, sweep
from worklore.capture.worker_job import Trigger, WorkerJob
from worklore.code.harvest import code_map
from worklore.common import settings
from worklore.common.errors import UsageError, WorkloreError
from worklore.common.text import plural
from worklore.hosts.runners import RUNNERS
from worklore.index.vectors import Progress
from worklore.language import phrasing
from worklore.model import Model, backends
from worklore.recall import query_intent
from worklore.schedule import backfill
from worklore.talks import archive
from worklore.workspace import setup
from worklore.workspace.caller import Caller, Component


class PastImport(NamedTuple):
    conversations: int
    lines: list[str]

    def __str__(self) -> str:
        return "\n".join(self.lines)


NO_MODEL = "none"


class ModelOffer(NamedTuple):
    spec: str
    meaning: str
    is_small: bool


class PastCost(NamedTuple):
    conversations: int = 0
    calls: int = 0
    tokens: int = 0
    days: int = 0  # of the daily budget

    def __str__(self) -> str:
        size = f"about {plural(self.calls, 'call')} and {self.tokens:,} tokens"
        spread = f", over {self.days} days at your daily cap" if self.days > 1 else ""
        return f"Reading the {plural(self.conversations, 'past conversation')} takes {size}{spread}."


def model_offers(connected: list[str]) -> list[ModelOffer]:
    """The connected agents that can be run as a model. Those with a small one come first."""
    usable = [name for name in connected if name in RUNNERS and not backends.obstacle(f"host:{name}", {})]
    return sorted(map(_offer, usable), key=lambda offer: not offer.is_small)


def _offer(host: str) -> ModelOffer:
    title = hosts.traits(host).title
    if RUNNERS[host].has_small_model:
        return ModelOffer(f"host:{host}", f"{title}'s small model, on the plan that you have", is_small=True)
    meaning = f"the model that {title} is set to; host:{host}:MODEL names a cheaper one"
    return ModelOffer(f"host:{host}", meaning, is_small=False)


def checked_model(spec: str) -> str:
    spec = spec.strip()
    if spec.lower() == NO_MODEL:
        return NO_MODEL
    if not backends.is_well_formed(spec):
        raise UsageError(f"{spec!r} is not a model. Use {backends.FORMS}.")
    return spec


def key_needed(spec: str) -> str | None:
    """The variable with the API key that an agent with no login would have to be handed."""
    host = backends.host_of(spec)
    if host is None or backends.obstacle(spec, {}):
        return None
    return backends.key_needed_by(host)


def obstacle_to(spec: str) -> str | None:
    """Why the model that was just chosen cannot begin, as far as that can be told without sending anything."""
    if (in_force := settings.model_for("capture")) != spec:
        return f"WORKLORE_MODEL or [models] in {settings.user_config_path()} sets {in_force or NO_MODEL} in its place."
    if obstacle := backends.obstacle(spec, settings.user_config()):
        return f"It cannot be reached: {obstacle}."
    if (host := backends.host_of(spec)) and (key := key_needed(spec)):
        return backends.how_to_pay(host, key)
    return None


class FirstRun(Component):
    def __init__(self, caller: Caller, project: str) -> None:
        super().__init__(caller)
        self.project = project

    def take_in_past(self, progress: Progress | None, *, declined: bool) -> PastImport:
        """From every host that is installed, on this machine and with no model. One host's failure stops no other."""
        if declined:
            self._store.folders.decline_past(self.project)
        of_memories = [line for each in host_notes.take_in(self._store) for line in each.lines()]
        taken = self._take_in_conversations(progress)
        return taken._replace(lines=[*taken.lines, *of_memories])

    def _take_in_conversations(self, progress: Progress | None) -> PastImport:
        later = f"`worklore capture --past --project {self.project}`"
        if self._store.folders.declined_until(self.project) or not self._store.project(self.project).capture:
            return PastImport(0, [f"Past conversations were left alone. {later} takes them in."])
        sources = []
        problems = []
        for host in hosts.NAMES:
            try:
                sources += sweep.unread(self._store, sweep.of_project(self._store, self.project, host))
            except (WorkloreError, OSError) as error:
                problems.append(f"The past conversations of {hosts.traits(host).title} were not read: {error}")
        if not sources:
            return PastImport(0, problems or ["There are no past conversations to take in."])
        sources.sort(key=lambda source: source.transcript.modified)
        report = run.capture(self._store, [source._replace(for_model=False) for source in sources], progress=progress)
        counts = Counter(hosts.traits(each.transcript.host).title for each in sources if not each.transcript.parent)
        where = ", ".join(f"{count:,} in {title}" for title, count in counts.most_common())
        found = f"Took in {plural(counts.total(), 'past conversation')} ({where}): {plural(report.turns, 'turn')}"
        lines = [f"{found}, {plural(report.changes, 'entry', 'entries')}. The conversations stay on this machine."]
        if candidates := suggestions.waiting(self._store, [self.project]):
            lines.append(suggestions.hint(len(candidates)))
        return PastImport(counts.total(), [*lines, *problems, *report.errors])

    def search_to_try(self) -> str:
        """A few words of something that the person asked lately; else of the code."""
        if archive.exists(self._store):
            with archive.opened(self._store) as talks:
                for talk in talks.latest(self.project, 10):
                    for prompt in islice(talks.prompts(talk.id), 1):
                        words = [word.text for word in query_intent.read(prompt.text, is_prompt=True).words]
                        if phrasing.is_prose(prompt.text[:200]) and len(words) >= 3:
                            return " ".join(words[:4])
        place = self._viewer.place(self.project)
        if place:
            for line in code_map(self._store, place, 2000)[:1]:
                return line.rpartition(": ")[2].partition(",")[0]
        return "what is this project?"

    def cost_of_past(self) -> PastCost:
        """Nothing, for a past that no model may read."""
        if self._store.folders.declined_until(self.project) or not access.is_shared(self._store, self.project):
            return PastCost()
        try:
            unread = sweep.past(self._store, self.project, for_model=True)
        except (WorkloreError, OSError):
            return PastCost()  # taking in the past has said what could not be read
        conversations = sum(not source.transcript.parent for source in unread.sources)
        budget = Model(self._store, "capture", NO_MODEL).caps.daily_tokens
        return PastCost(conversations, unread.calls, unread.tokens, math.ceil(unread.tokens / max(budget, 1)))

    def read_past(self, cost: PastCost) -> None:
        """In the background."""
        backfill.begin(self._store, self.project, cost.conversations)
        WorkerJob(Trigger.PAST).start(self._store.root)

    def state_of_past(self) -> str | None:
        """If the model has begun on it, and has not finished."""
        return backfill.status(self._store, self.project) if self.project in backfill.unfinished(self._store) else None


def allow_billing() -> None:
    setup.set_user_config(backends.MAY_BILL_KEY, True)
