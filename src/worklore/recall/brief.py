"""The brief: what an agent should know before it starts, within a budget."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from typing import NamedTuple

from worklore.common import health, settings
from worklore.common.entry import Entry, in_context
from worklore.common.errors import Problem, WorkloreError
from worklore.common.text import clip, one_line, plural
from worklore.notes import about, files, state_block, working
from worklore.notes.page import Page
from worklore.notes.state_block import Basis, StateTopic
from worklore.recall import already_told
from worklore.recall.dormant import dormant
from worklore.recall.entries import in_brief_order, is_a_rule
from worklore.recall.escaping import escape_tags
from worklore.recall.pack import Offer, cost, pack
from worklore.recall.policy import Policy, Purpose
from worklore.recall.viewer import Viewer
from worklore.secrets import redact
from worklore.store import IN_REPO, Store
from worklore.talks import search as talks
from worklore.talks.sent import SentLine

TOOLS = (
    "Search memory with memo_search before you explore files or ask again; memo_show opens a [ref].\n"
    "Store what you settle with memo_store, and close or replace what has changed with memo_update."
)
LINE = 360  # bytes of one entry
SHORTEST_LINE = 16  # with its id
FEW_DECISIONS = 12  # so many all fit, and go by date
USUAL = 2600  # bytes, past which a brief takes only what is likely to be needed
LIKELY = 1  # the last turn of such a line
FAILURES = 1250  # bytes
SAYINGS = 420
LASTING_KINDS = ("rule", "preference", "decision", "fact", "risk")  # the kinds that can state a lesson
MOST_LESSONS = 30  # that are looked at
DORMANT = "dormant"
HOSTS_CAP = 9800  # bytes; hosts cut what a hook adds at 10,000 characters


class Group(NamedTuple):
    """Groups fill in step: a line's turn comes at `start + position / pace`, so none crowds out the rest."""

    title: str
    start: float
    pace: float
    most: int = 1000
    label: str = ""  # for what is left out, if not its title


GROUPS = {
    "state": Group("The project", -0.4, 10, label="lines on the project"),
    "critical": Group("Critical", -100, 100),
    about.GOAL: Group("Goal", -0.3, 2, 4),
    about.NON_GOAL: Group("Out of scope", 0.1, 4, 6, label="lines on what is out of scope"),
    "rule": Group("Rules", 0, 5),
    "preference": Group("Preferences", 0, 5),
    "lesson": Group("Lessons", -0.1, 12),
    "work": Group("In the middle of", -0.2, 10),
    "open": Group("Left open (from conversations)", 0, 5, label="left open"),
    "blocker": Group("Blockers", 0, 8),
    "action": Group("Next actions", 0.1, 5),
    "task": Group("Open tasks", 0.1, 5),
    "question": Group("Open questions", 0.15, 4, 10),
    "decision": Group("Decisions", 0.2, 4),
    about.PEOPLE: Group("People", 0.25, 4, 10),
    "risk": Group("Risks", 1, 2, 10),
    "fact": Group("Facts", 0.8, 3),
    "progress": Group("Recent progress", 1.1, 2, 3),
    "recurring": Group("Recurring", 2, 1, 5),
    "metric": Group("Numbers to watch", 2, 1, 5),
    "idea": Group("Ideas", 3, 1, 3),
    DORMANT: Group("Old decisions", 9, 1, 0),
    "project": Group("Projects", -0.5, 40),
    "lately": Group("Latest work (from conversations, newest first)", 0.05, 2, label="from conversations"),
}


class Line(NamedTuple):
    group: str
    text: str
    ref: str = ""  # of the entry, task or turn that it gives
    keys: tuple[str, ...] | None = None  # of the passages that it quotes, if it is not the whole of its ref
    stops: tuple[str, ...] = ()  # what a mark on it would stop; with none, a line of the same words
    quote: str = ""  # of an entry

    @property
    def covers(self) -> tuple[str, ...]:
        return (self.ref,) if self.keys is None else self.keys


class Brief(NamedTuple):
    text: str
    refs: frozenset[str] = frozenset()
    keys: frozenset[str] = frozenset()  # of what it holds, so that no reminder repeats it
    lines: tuple[SentLine, ...] = ()


def brief(
    viewer: Viewer, project: str | None, budget: int | None = None, portfolio: bool = True, without: str = ""
) -> Brief:
    """With no project: what is global, and unless `portfolio` is off a line for each project.

    `without` is the ref of the conversation whose hook asks, which need not be told of itself.
    """
    store = viewer.store
    projects = viewer.projects(project) if project or portfolio else []
    pages, loaded = files.load_pages(store, projects)
    policy = Policy(viewer, Purpose.BRIEF)
    entries = policy.entries(loaded.entries)
    if not (project or portfolio or entries):
        return Brief("")
    entries = in_brief_order(entries)
    lines: list[Line] = []
    if project:
        own = [page for page in pages if page.project == project]
        lines += _state(viewer, own, entries)
        lines += (Line(each.topic, f"- {one_line(each.text, LINE)}") for page in own for each in about.read(page))
    try:
        lines += _tasks(viewer, project)
        lines += _work(viewer, project, projects, without)
    except (WorkloreError, OSError) as error:
        loaded.problems.append(Problem("", str(error)))
    shown = [entry for entry in entries if entry.project in (None, project) or _is_for_all(store, entry)]
    unworded: Counter[str] = Counter()  # by group: what is only counted, since it cannot be given
    if project:
        at_hand = _at_hand(shown, lines)
        asleep = dormant(shown, at_hand, store.today())
        unworded[DORMANT] = len(asleep)
        shown = _weightiest_decisions_first(viewer, project, [each for each in shown if each.id not in asleep], at_hand)
    else:
        lines += _portfolio(projects, entries)
    marks = policy.marks(shown)
    known = already_told.among(viewer, project, [entry for entry in shown if entry.id not in marks])
    if budget is None:
        size = min(4 * store.config.limits.brief_tokens, HOSTS_CAP)
    else:
        size = 4 * budget
    learned = _lessons(viewer, project, shown, known.ids, marks) if talks.has_any(store) else []
    lines += learned
    given = known.ids | {line.ref for line in learned}
    for group, members in _by_group(entry for entry in shown if entry.id not in given).items():
        could_fit = members[: min(GROUPS[group].most, size // SHORTEST_LINE)]
        lines += (_line(entry, project, marks.get(entry.id)) for entry in could_fit)
        unworded[group] += len(members) - len(could_fit)
    title = f"# Memory of {project or 'this workspace'}, {store.today()}"
    head = [title, TOOLS, *_warnings(viewer, len(loaded.problems)), *known.remarks()]
    if not (lines or known.ids or unworded.total()):
        head.append("Nothing is stored yet.")
    lines = [line for line in lines if policy.lines(escape_tags(line.text), project)]
    fitted = _fitted(head, lines, unworded, size, USUAL if project and not budget else size)
    return fitted._replace(keys=fitted.keys | known.ids)


def _state(viewer: Viewer, pages: list[Page], entries: list[Entry]) -> Iterator[Line]:
    """What it is and where it stands, from the page's block. What that takes from the workspace is told further down."""
    bases = (Basis.README, Basis.MODEL, Basis.EPISODES) if viewer.hears_talks else (Basis.README,)
    current = {entry.id for entry in entries}
    written = [line for page in pages for line in state_block.read(page.document.to_bytes()) if line.basis in bases]
    for topic in (StateTopic.ABOUT, StateTopic.STANDS):
        if line := next((each for each in written if each.topic is topic and current >= {*each.needs[1:]}), None):
            dated = f" ({line.made[:10]})" if line.basis is Basis.MODEL and topic is StateTopic.STANDS else ""
            yield Line("state", one_line(f"- {topic}{dated}: {redact(line.text)}", state_block.LINE + 40))


def awaits_a_capture(store: Store) -> bool:
    """Whether briefs lack lessons and earlier work, since none has run after an upgrade."""
    if not talks.has_any(store):
        return False
    from worklore.talks import archive

    return archive.awaits_a_capture(store)


def _lessons(
    viewer: Viewer, project: str | None, entries: list[Entry], known: Container[str], marks: dict[str, str]
) -> list[Line]:
    """Weightiest first. An entry that states a lesson is told in its place."""
    from worklore.recall import lessons
    from worklore.talks.lessons.lesson import Cause

    lasting = [entry for entry in entries if entry.kind in LASTING_KINDS][:300]
    lines: dict[Line, bool] = {}  # with whether it quotes the person
    for lesson in lessons.ranked(viewer, project)[:MOST_LESSONS]:
        entry = next((each for each in lasting if lessons.is_worded_by(lesson, each)), None)
        if entry is None:
            line = Line("lesson", f"- {lesson.line}", lesson.ref, (lesson.told_as,), lesson.stop_keys)
            lines[line] = lesson.cause is Cause.SAID
        elif entry.id not in known and entry.priority != "critical":
            line = _line(entry, entry.project, marks.get(entry.id))
            lines[line if is_a_rule(entry) else line._replace(group="lesson")] = False
    rules = [line for line in lines if line.group != "lesson"]
    told = [Offer(line, line.text) for line in lines if line.group == "lesson"]
    failures = pack((offer for offer in told if not lines[offer.item]), FAILURES).taken
    sayings = pack((offer for offer in told if lines[offer.item]), SAYINGS).taken
    return [*rules, *(offer.item for offer in (*failures, *sayings))]


def _is_for_all(store: Store, entry: Entry) -> bool:
    """Anyone who commits to a repository can mark an entry in its .worklore/ as critical, and that passes no gate."""
    return entry.priority == "critical" and entry.path != _in_repo(store, entry.project or "")


def _in_repo(store: Store, project: str) -> str | None:
    if not store.folders.in_repo(project):
        return None
    return store.shown(IN_REPO + project)


def _at_hand(entries: list[Entry], lines: list[Line]) -> list[str]:
    """What is going on: the goal, what is open, and what was last asked."""
    still_open = [entry.text for entry in entries if entry.kind in ("blocker", "action")]
    return [*still_open[:6], *(line.text for line in lines[:10])]


def _weightiest_decisions_first(viewer: Viewer, project: str, entries: list[Entry], at_hand: list[str]) -> list[Entry]:
    decided = [entry for entry in entries if entry.kind == "decision"]
    if len(decided) <= FEW_DECISIONS:
        return entries
    from worklore.recall.decisions import by_weight

    return [*by_weight(viewer, project, decided, at_hand), *(entry for entry in entries if entry.kind != "decision")]


def _work(viewer: Viewer, project: str | None, projects: list[str], without: str) -> list[Line]:
    """Working memory, and for one project its latest conversations, which tell of the plans in it too."""
    items = viewer.work(projects)
    if project or not projects:
        items = [item for item in items if item.project or _is_vouched_for(viewer, item)]
    told = []
    if project and viewer.hears_talks and (talks.has_any(viewer.store) or any(item.plan is not None for item in items)):
        from worklore.recall import earlier_work, latest_work

        episodes = earlier_work.for_a_view(viewer, project, in_a_hook=bool(without))
        told = latest_work.lines([each for each in episodes if each.talk != without], viewer.store.today())
        items = [item for item in items if item.plan is None]
    lines = [Line("work", f"- {item}") for item in items]
    return [
        *lines,
        *(Line("open" if each.is_open else "lately", each.text, each.ref, each.keys, each.stops) for each in told),
    ]


def _is_vouched_for(viewer: Viewer, item: working.Work) -> bool:
    """Work that belongs to no project would reach every brief, and nobody approves it."""
    person = str(settings.user_config().get("name") or "person")
    reader = viewer.agent or viewer.reading_as
    return item.agent in ("", person, reader, *viewer.store.config.trusted_writers)


def _tasks(viewer: Viewer, project: str | None) -> list[Line]:
    data = viewer.store.read("TASKS.md") if project else None
    if not data:
        return []
    from worklore.tasks.register import Register

    tasks = Register(viewer.store, data, project).tasks.values()
    own = sorted((task for task in tasks if task.project == project and task.is_open), key=lambda task: task.urgency)
    return [Line("task", f"- {one_line(str(task), LINE)}", task.label) for task in own]


def _by_group(entries: Iterable[Entry]) -> dict[str, list[Entry]]:
    groups = defaultdict(list)
    for entry in entries:
        groups[_group_of(entry)].append(entry)
    return groups


def _group_of(entry: Entry) -> str:
    return "critical" if entry.priority == "critical" else entry.kind


def _line(entry: Entry, project: str | None, mark: str | None) -> Line:
    text = entry.told
    if len(entry.text) > LINE and entry.meta.get("summary"):
        text = in_context(redact(entry.meta["summary"]), entry.under, "")
    date_matters = mark or entry.kind in ("blocker", "decision", "progress")
    dated = f"{entry.date} " if entry.date and date_matters else ""
    scope = f"{entry.project}: " if entry.project and not project else ""
    marked = f" ({mark})" if mark else ""
    told = f"- {dated}{scope}{one_line(text, LINE)}{marked} [{one_line(entry.id)}]"
    return Line(_group_of(entry), told, entry.id, stops=(entry.id,), quote=one_line(text, LINE))


def _portfolio(projects: Sequence[str], entries: Sequence[Entry]) -> Iterator[Line]:
    own: dict[str | None, list[Entry]] = {}
    for entry in entries:
        own.setdefault(entry.project, []).append(entry)

    def latest(name: str) -> str:
        return max((entry.date or "" for entry in own.get(name, [])), default="")

    for name in sorted(projects, key=latest, reverse=True):
        parts: list[str] = []
        for kind, label in (("blocker", "blocked"), ("action", "next"), ("decision", "decided"), ("fact", "fact")):
            found = [entry for entry in own.get(name, []) if entry.kind == kind]
            if found and (kind != "fact" or not parts):
                more = f" (+{len(found) - 1})" if len(found) > 1 else ""
                parts.append(f"{label}: {one_line(found[0].told, 90)}{more}")
        yield Line("project", f"- {name}: {'; '.join(parts) or 'nothing open'}")


def _warnings(viewer: Viewer, problems: int) -> Iterator[str]:
    capture = health.read(viewer.store.data, "capture")
    if capture.error:
        if capture.succeeded:
            since = f"last success {capture.succeeded[:10]}"
        else:
            since = "no success yet"
        yield f"Warning: capture is failing ({since}), so talk may be missing. Ask the user to run `worklore doctor`."
    if problems:
        yield f"Warning: {plural(problems, 'problem')} in the memory files; `worklore doctor` lists them."


def _fitted(head: list[str], lines: list[Line], unworded: Counter[str], size: int, usual: int) -> Brief:
    if size < 600:
        head = [*(text for text in head if text != TOOLS), "Tools: memo_search first, then memo_store."]
    total = unworded + Counter(line.group for line in lines)
    lines = [line._replace(text=escape_tags(line.text)) for line in lines if line.text]
    room = size - sum(map(cost, head)) - cost(_left_out(total))
    in_turn = _in_turn(lines, size, usual - (size - room))
    packed = pack((Offer(line, line.text, _heading(line.group)) for line in in_turn), room)
    chosen = packed.by_heading()
    body = []
    for heading in map(_heading, GROUPS):
        if heading in chosen:
            body += [heading, *(offer.text for offer in chosen[heading])]
    if left := total - Counter(offer.item.group for offer in packed.taken):
        body.append(_left_out(left))
    taken = [offer.item for offer in packed.taken if offer.item.ref]
    keys = frozenset(key for line in taken for key in line.covers)
    described = tuple(SentLine(line.text, (line.ref,), line.stops, line.quote) for line in taken if line.stops)
    return Brief(clip("\n".join([*head, *body]), size - 1), frozenset(line.ref for line in taken), keys, described)


def _in_turn(lines: list[Line], size: int, usual: int) -> list[Line]:
    """Critical lines go first, until they would fill most of the brief. What is unlikely to be needed ends at `usual`."""
    order = list(GROUPS)
    positions: Counter[str] = Counter()
    critical = 0
    turns = []
    for line in lines:
        group = GROUPS[line.group]
        position = positions[line.group]
        positions[line.group] += 1
        turn = group.start + position / group.pace
        if line.group == "critical":
            critical += cost(line.text)
            if position and critical > size * 0.6:
                turn = 0.3
        if position < group.most:
            turns.append((turn, order.index(line.group), line))
    offered = []
    for turn, _, line in sorted(turns, key=lambda row: row[:2]):
        if turn <= LIKELY or GROUPS[line.group].start <= 0 or cost(line.text) <= usual:
            offered.append(line)
            usual -= cost(line.text)
    return offered


def _heading(group: str) -> str:
    return f"## {GROUPS[group].title}"


def _counted(count: int, group: Group) -> str:
    name = group.label or group.title.lower()
    if count == 1 and not name.endswith("ss"):
        name = name.removesuffix("s")
    return f"{count} {name}"


def _left_out(counts: Counter[str]) -> str:
    listed = ", ".join(_counted(counts[group], GROUPS[group]) for group in GROUPS if counts[group])
    return f"Left out: {listed}. Use memo_search or `worklore list`."
