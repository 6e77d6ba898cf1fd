"""What a context is told when it starts, and when it starts again after a compaction."""

from pathlib import Path

from worklore.agent import frame
from worklore.agent.told import Addition
from worklore.agent.visit import Visit
from worklore.capture.worker_job import Trigger
from worklore.recall.brief import HOSTS_CAP, awaits_a_capture, brief
from worklore.recall.entries import standing_rules
from worklore.recall.escaping import escape_tags
from worklore.recall.pack import Offer, cost, pack
from worklore.recall.policy import Policy, Purpose
from worklore.talks.sent import SentLine

SUBAGENT = 1200  # bytes


def additions(visit: Visit, compacted: bool) -> list[Addition]:
    earlier = _before_the_compaction(visit) if compacted else Addition("", "")
    budget = None
    if earlier.text:
        budget = min(visit.store.config.limits.brief_tokens, (HOSTS_CAP - len(earlier.text.encode())) // 4)
    own = f"talk:{visit.conversation}"
    made = brief(visit.viewer, visit.project, budget, portfolio=visit.whole_workspace, without=own)
    visit.afterwards(visit.note_success)
    if visit.is_kept and awaits_a_capture(visit.store):
        visit.start_worker(Trigger.UPGRADE, None)
    return [Addition("brief", made.text, tuple(sorted(made.keys)), tuple(sorted(made.refs)), made.lines), earlier]


def _before_the_compaction(visit: Visit) -> Addition:
    """The plan, and in the room that it leaves the latest turns."""
    from worklore.agent import handover
    from worklore.recall import live
    from worklore.talks.episodes.episode import where_it_stands

    path = Path(visit.origin.transcript)
    if not ((visit.project or visit.whole_workspace) and path.is_file()):
        return Addition("", "")
    now = live.read(visit.store, visit.origin.host, path, visit.origin.session)
    if not (now and now.parts):
        return Addition("", "")
    episodes, parts = live.to_be_told(visit.viewer, visit.project, now)
    current = where_it_stands(episodes) if episodes else None
    plan = ""
    if current and (current.plan or current.ruled_out or current.files or current.failure):
        plan = handover.text(current, handover.SIZE, is_own=True)
    room = min(4 * visit.store.config.limits.recent_turn_tokens, handover.SIZE - len(plan.encode()) - 1)
    text = "\n".join(filter(None, (plan, escape_tags(live.recent_turns(parts, room)))))
    return Addition("after compaction", text, refs=(now.talk.ref,))


def for_a_subagent(visit: Visit) -> Addition | None:
    """It gets no brief, so it gets what it must not go against, and the failures that it would run into."""
    from worklore.recall import lessons

    lasting = standing_rules(visit.viewer, visit.project)
    rules = [entry for entry in lasting if entry.id not in visit.context.told]
    opening = frame.opening(f"The standing rules and lessons of {visit.project or 'this workspace'}")
    room = SUBAGENT - cost(opening) - cost(f"({len(rules)} more; memo_brief has them.)")
    marks = Policy(visit.viewer, Purpose.BRIEF).marks(rules)
    ruled = [Offer(entry.id, f"- {frame.marked(entry.told, marks.get(entry.id), 240)}") for entry in rules]
    failures = lessons.for_a_subagent(visit.viewer, visit.project, [entry.text for entry in lasting])
    left_by_rules = room - sum(cost(offer.text) for offer in ruled)
    offers = (Offer(lesson.ref, f"- {frame.escaped(lesson.line)}") for lesson in failures)
    learned = pack(offers, max(left_by_rules, room // 2)).taken
    packed = pack(ruled, room - sum(cost(offer.text) for offer in learned))
    taken = [*packed.taken, *learned]
    if not taken:
        return None
    lines = [opening, *(offer.text for offer in taken)]
    if packed.left:
        lines.append(f"({len(packed.left)} more; memo_brief has them.)")
    refs = tuple(offer.item for offer in taken)
    keys = {lesson.ref: lesson.stop_keys for lesson in failures}
    quotes = {entry.id: frame.escaped(entry.told, 240) for entry in rules}
    told = tuple(SentLine(text, (ref,), keys.get(ref, (ref,)), quotes.get(ref, "")) for ref, text, _ in taken)
    return Addition("subagent", "\n".join(lines), refs, refs, told)
