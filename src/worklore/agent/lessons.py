"""What is said at the moment of work: about a file, about a command, and about a failure that has been seen before."""

from collections.abc import Iterator, Sequence

from worklore.agent import frame
from worklore.agent.at_work import Lead, file_key
from worklore.agent.told import Addition
from worklore.agent.visit import Visit
from worklore.entry import Entry
from worklore.index.documents import passage_key
from worklore.parts import ToolCall
from worklore.recall import lessons, naming, stops
from worklore.recall.brief import current_entries, is_a_rule
from worklore.recall.pack import Offer, cost, pack
from worklore.recall.passage import content, overlap
from worklore.recall.policy import Policy, Purpose
from worklore.recall.withdrawn import Saying
from worklore.talks.lessons.lesson import Lesson, Setback

ABOUT_A_FILE = 800  # bytes
ABOUT_A_FAILURE = 1200
LINE = 300


def about(visit: Visit, leads: list[Lead]) -> Addition | None:
    entries = [
        each for each in current_entries(visit.viewer, visit.project_in_hand) if each.id not in visit.context.told
    ]
    offers = list({offer.item: offer for lead in leads for offer in _offers(visit, lead, entries)}.values())
    stopped = stops.read(visit.data)
    offers = [offer for offer in offers if offer.item[1] not in stopped]
    opening = frame.opening(f"About {frame.inert(', '.join(lead.subject for lead in leads), 120)}")
    taken = pack(offers, ABOUT_A_FILE - cost(opening)).taken
    if not taken:
        return None
    keys = (*(key for key, _ in (offer.item for offer in taken)), *(file_key(visit, lead.subject) for lead in leads))
    moment = "command" if all(lead.is_command for lead in leads) else "file"
    text = "\n".join([opening, *(offer.text for offer in taken)])
    return Addition(moment, text, keys, tuple(offer.item[1] for offer in taken))


def _offers(visit: Visit, lead: Lead, entries: list[Entry]) -> Iterator[Offer[tuple[str, str]]]:
    """Each with its key and its ref: entries before remarks, and what names the thing itself before what is wider."""
    named = [entry for entry in entries if _is_about(entry, lead)]
    named.sort(key=lambda entry: naming.first_in(entry.text, lead.names.exact) is None)
    for entry in named:
        about = " ".join(filter(None, (entry.date, entry.kind)))
        yield Offer((entry.id, entry.id), f"- {about} [{frame.inert(entry.id)}]: {frame.inert(entry.text, LINE)}")
    every = current_entries(visit.viewer, visit.project_in_hand) if lead.remarks else []
    said = [content(entry.text) for entry in every if naming.first_in(entry.text, lead.names.all)]
    policy = Policy(visit.viewer, Purpose.REMINDER)
    sayings = (Saying(each.ref, each.text, visit.project_in_hand, each.day, is_persons=True) for each in lead.remarks)
    gone = {each.ref for each in sayings if policy.verdict(each).hides}
    for remark in lead.remarks:
        words = content(remark.text)
        key = passage_key(remark.text)
        is_known = key in visit.context.told or any(overlap(other, words) > 0.8 for other in said)
        if not is_known and remark.ref not in gone:
            said.append(words)
            yield Offer((key, remark.ref), f"- {remark.day} user said [{remark.ref}]: {frame.inert(remark.text, LINE)}")


def _is_about(entry: Entry, lead: Lead) -> bool:
    """That a file was changed once is no news. A command brings up only rules."""
    if lead.is_command:
        return is_a_rule(entry) and naming.first_in(entry.text.lower(), lead.names.all) is not None
    return entry.kind != "progress" and naming.first_in(entry.text, lead.names.all) is not None


def about_a_failure(visit: Visit, call: ToolCall) -> Addition | None:
    known = lessons.of_a_failure(visit.viewer, visit.project_in_hand or "", call, visit.is_news)
    if known is None or f"failure {known.key}" in visit.context.told:
        return None
    if isinstance(known, Lesson):
        lines = [frame.opening(f"This has failed before [{known.ref}]"), f"- {frame.inert(known.line)}"]
    else:
        lines = [frame.opening(f"This failed the same way on {known.time[:10]} [{known.ref}]"), *_story(known)]
    taken = pack((Offer(None, line) for line in lines), ABOUT_A_FAILURE).taken
    return Addition("failure", "\n".join(offer.text for offer in taken), (f"failure {known.key}",), (known.ref,))


def _story(setback: Setback) -> Iterator[str]:
    fix = setback.fix
    assert fix
    if fix.steps:
        yield f"- Run before it worked: {frame.inert('; '.join(_ends(fix.steps, 4, 150)), 500)}"
    if fix.files:
        yield f"- Changed before it worked: {frame.inert(', '.join(_ends(fix.files, 6, 100)), 300)}"
    if fix.instead:
        yield f"- It worked as: {frame.inert(fix.instead, 200)}"
    elif not (fix.steps or fix.files):
        yield "- It worked when it was run again, with nothing changed by the agent."
    if setback.said:
        yield f"- The agent said: {frame.inert(setback.said)}"


def _ends(texts: Sequence[str], most: int, width: int) -> list[str]:
    """The first and the last few, since the fix is mostly the first thing tried or the last."""
    short = [frame.inert(text, width) for text in texts]
    if len(short) <= most:
        return short
    return [short[0], f"({len(short) - most} more)", *short[1 - most :]]
