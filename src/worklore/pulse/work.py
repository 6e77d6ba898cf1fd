"""The one account of how a project's work stands: its episodes, after all that has happened since.

The brief, the handover, `talks`, `why`, the pulse, the reviews and the page all read it here.
"""

from collections.abc import Sequence

from worklore.common import debug
from worklore.common.errors import WorkloreError
from worklore.common.parts import Author, ToolCall
from worklore.language import phrasing
from worklore.pulse import corrections, outdated_plans, shared_plans
from worklore.store import Store
from worklore.talks import archive, digests, sent
from worklore.talks.archive import Archive
from worklore.talks.episodes import later_work, repository
from worklore.talks.episodes.episode import Episode, WorkOutcome
from worklore.talks.record import Conversation, Recorded, split_ref

CONVERSATIONS = 20
LAST_TURNS = 3000  # of one conversation
SEQUELS = 40  # conversations after an old one, which are looked at for what became of it


def of_project(store: Store, project: str | None, *, in_a_hook: bool = False) -> list[Episode]:
    """Of its latest conversations, and the plans that other machines have shared. Newest first."""
    if not archive.exists(store):
        return _with_the_last_word(store, project, shared_plans.of_project(store, project))
    with archive.opened(store, patience=0.3 if in_a_hook else 120, may_upgrade=not in_a_hook) as talks:
        planning = (talks.conversation(split_ref(each.talk)[0]) for each in shared_plans.of_project(store, project))
        held = [*talks.latest(project, CONVERSATIONS), *(talk for talk in planning if talk and talk.project == project)]
        return _as_it_stands(store, talks, project, list(dict.fromkeys(held)))


def quietly(store: Store, project: str | None, *, in_a_hook: bool = False) -> list[Episode]:
    """For a view that must appear whatever state the archive is in. `doctor` reports that state."""
    try:
        return of_project(store, project, in_a_hook=in_a_hook)
    except (WorkloreError, OSError):
        return []


def of_conversations(store: Store, talks: Archive, wanted: Sequence[Conversation]) -> list[Episode]:
    """Of any age and project. Newest first."""
    found: list[Episode] = []
    refs = {talk.ref for talk in wanted}
    for project in {talk.project for talk in wanted}:
        own = talks.latest(project, -1)
        places = [at for at, talk in enumerate(own) if talk.ref in refs]
        unsettled = [at for at in places if _may_have_a_sequel(talks, own[at])]
        near = {at for place in unsettled for at in range(max(place - SEQUELS, 0), place)}
        reverting = talks.episodes.reverting(project)
        held = [talk for at, talk in enumerate(own) if at in near or talk.ref in refs or talk.id in reverting]
        subagents = [talk for talk in wanted if talk.project == project and talk.parent]
        around = _as_it_stands(store, talks, project, [*held, *subagents])
        found += (each for each in around if each.talk in refs)
    return sorted(found, key=lambda each: each.last, reverse=True)


def _may_have_a_sequel(talks: Archive, talk: Conversation) -> bool:
    stored = talks.episodes.of(talk.id)
    if stored is None:
        return True
    outcomes = [*(each.outcome for each in stored), *(each.outcome for each in talks.digests.of(talk.id))]
    return WorkOutcome.OPEN in outcomes or WorkOutcome.UNKNOWN in outcomes


def _as_it_stands(store: Store, talks: Archive, project: str | None, held: list[Conversation]) -> list[Episode]:
    shared = shared_plans.of_project(store, project)
    foreign = [each for each in shared if talks.conversation(split_ref(each.talk)[0]) is None]
    own = [episode._replace(project=talk.project) for talk in held for episode in as_recorded(store, talks, talk)]
    by_ref = {each.ref: each for talk in held for each in talks.digests.of(talk.id)}
    finishers = talks.digests.finishers(project)
    own = [digests.with_outcome(each, by_ref.get(each.ref), finishers.get(each.ref)) for each in own]
    episodes = later_work.settled([*own, *foreign])
    episodes = repository.settled(episodes, store.folders.path(project or ""))
    episodes = [digests.with_wording(each, by_ref.get(each.ref)) for each in episodes]
    return _with_the_last_word(store, project, episodes)


def _with_the_last_word(store: Store, project: str | None, episodes: list[Episode]) -> list[Episode]:
    """Which other machines have over the record, and a person over all."""
    corrected = corrections.applied(store.data, shared_plans.with_news(store, project, episodes))
    return outdated_plans.marked(store, project, corrected)


def _stored_or_own(talks: Archive, talk: Conversation) -> list[Episode]:
    """Without what it took over itself, if that is not known yet."""
    from worklore.talks.episodes import cutting

    stored = talks.episodes.of(talk.id)
    if stored is None:
        return cutting.episodes_of(talk, parts_of(talks, talk))
    return stored


def as_recorded(store: Store, talks: Archive, talk: Conversation) -> list[Episode]:
    """By its own record alone, oldest first."""
    stored = talks.episodes.of(talk.id)
    if stored is None:
        return _cut(store, talks, talk)[0]
    return stored


def store_missing_episodes(store: Store, talks: Archive) -> None:
    """So that no hook has to read a whole conversation."""
    for batch in talks.in_batches(talks.episodes.missing()):
        talks.episodes.put_all((talk, *_cut(store, talks, talk)) for talk in batch)


def _cut(store: Store, talks: Archive, talk: Conversation) -> tuple[list[Episode], bool]:
    """With whether they hold words of another conversation."""
    from worklore.talks.episodes import cutting

    if talk.host == "meeting":
        return [], False
    parts = parts_of(talks, talk)
    source = _taken_over(store, talks, talk, parts)
    delegated = [each for child in talks.subagents(talk.id) for each in talks.parts(child.id)]
    episodes = cutting.episodes_of(talk, parts, [each for each in delegated if isinstance(each.part, ToolCall)], source)
    own = [each for each in episodes if not talk.forked_from or each.last >= (talk.first or "")]
    return own, bool(source or talk.forked_from)


def of_live(store: Store, project: str | None, talk: Conversation, parts: Sequence[Recorded]) -> list[Episode]:
    """Of a conversation as it is this moment, oldest first."""
    from worklore.talks.episodes import cutting

    source = None
    with (
        debug.passed_over(WorkloreError),
        archive.opened(store, patience=0.3, may_upgrade=not archive.exists(store)) as talks,
    ):
        source = _taken_over(store, talks, talk._replace(project=project), parts)
    episodes = [each._replace(project=project) for each in cutting.episodes_of(talk, parts, source=source)]
    return _with_the_last_word(store, project, episodes)


def parts_of(talks: Archive, talk: Conversation) -> list[Recorded]:
    """With the parts that a fork has in common with its origin."""
    own = talks.between(talk.id, talk.turns - LAST_TURNS, talk.turns)
    origin = talks.parts(talk.forked_from) if talk.forked_from else []
    return [*(each for each in origin if each.time <= (talk.first or "")), *own]


def _taken_over(store: Store, talks: Archive, talk: Conversation, parts: Sequence[Recorded]) -> Episode | None:
    """The episode whose plan it was handed. Or it opens with "continue", and only one plan is open there."""
    handed = sent.handovers(store.data).get(talk.ref)
    opening = next((each.text for each in parts if each.is_by(Author.PERSON)), "")
    if not (handed or phrasing.asks_to_go_on(opening)):
        return None
    earlier = [each for each in talks.latest(talk.project, -1) if (each.first or "") < (talk.first or "9")]
    stored = [episode for each in earlier[:CONVERSATIONS] for episode in _stored_or_own(talks, each)]
    shared = shared_plans.of_project(store, talk.project)
    others = [each for each in shared if talks.conversation(split_ref(each.ref)[0]) is None]  # from other machines
    current = corrections.applied(store.data, later_work.settled([*stored, *others]))
    with_a_plan = [each for each in current if each.plan and each.plan.left]
    if handed:
        return next((each for each in with_a_plan if each.plan and each.plan.ref == handed), None)
    here = [each for each in with_a_plan if each.is_open and each.folder in ("", talk.folder)]
    return here[0] if len(here) == 1 else None
