"""What is said at the moment of work: about a file, about a command, and about a failure that has been seen before."""

from collections.abc import Iterator

from worklore import debug
from worklore.agent import frame
from worklore.agent.at_work import file_key
from worklore.agent.told import Addition
from worklore.agent.visit import Visit
from worklore.errors import WorkloreError
from worklore.parts import ToolCall
from worklore.recall import stops
from worklore.recall.first_look import Lead
from worklore.recall.in_hand import InHand, Pertinent
from worklore.recall.pack import Offer, cost, pack
from worklore.recall.retrieve import retrieve
from worklore.talks import archive, fixes
from worklore.talks.fixes import Fix

ABOUT_A_FILE = 800  # bytes
ABOUT_A_FAILURE = 1200
LINE = 300
CONVERSATIONS = 5  # that are looked through for a fix


def about(visit: Visit, leads: list[Lead]) -> Addition | None:
    found = retrieve(visit.viewer, InHand(visit.project_in_hand, leads, set(visit.context.told)))
    opening = frame.opening(f"About {frame.inert(', '.join(lead.subject for lead in leads), 120)}")
    taken = pack((Offer(each, _line(each)) for each in found), ABOUT_A_FILE - cost(opening)).taken
    if not taken:
        return None
    keys = (*(offer.item.key for offer in taken), *(file_key(visit, lead.subject) for lead in leads))
    moment = "command" if all(lead.is_command for lead in leads) else "file"
    text = "\n".join([opening, *(offer.text for offer in taken)])
    return Addition(moment, text, keys, tuple(offer.item.document.ref for offer in taken))


def _line(found: Pertinent) -> str:
    document = found.document
    ending = f" — {frame.inert(document.ending)} [{document.ending_ref}]" if document.ending else ""
    return f"{frame.heading(document)} {frame.marked(document.text, found.mark, LINE)}{ending}"


def about_a_failure(visit: Visit, signature: list[str], conversations: list[str]) -> Addition | None:
    found = []
    stopped = stops.read(visit.data)
    with debug.passed_over(WorkloreError), archive.opened(visit.store, patience=0.3, may_upgrade=False) as talks:
        for id in conversations[:CONVERSATIONS]:
            if (fix := fixes.of(talks.parts(id), signature)) and fix.failure.ref not in stopped:
                found.append(fix)
                if fix.commands or fix.files:
                    break
    if not found:
        return None
    best = max(found, key=lambda fix: (bool(fix.commands or fix.files), fix.success is not None))
    opening = frame.opening(f"This failed the same way on {best.failure.day} [{best.failure.ref}]")
    taken = pack((Offer(None, line) for line in _story(best)), ABOUT_A_FAILURE - cost(opening)).taken
    text = "\n".join([opening, *(offer.text for offer in taken)])
    return Addition("failure", text, (f"failure {signature[0]}",), (best.failure.ref,))


def _story(fix: Fix) -> Iterator[str]:
    assert isinstance(fix.failure.part, ToolCall)
    if fix.success is None:
        yield "- It was never fixed there: the command did not succeed again in that conversation."
    else:
        assert isinstance(fix.success.part, ToolCall)
        worked = fix.success.part.command
        if fix.commands:
            yield f"- Run before it worked: {frame.inert('; '.join(_ends(fix.commands, 4, 150)), 500)}"
        if fix.files:
            yield f"- Changed before it worked: {frame.inert(', '.join(_ends(fix.files, 6, 100)), 300)}"
        if worked != fix.failure.part.command:
            yield f"- It worked as: {frame.inert(worked, 200)}"
        elif not (fix.commands or fix.files):
            yield "- It worked when it was run again, with nothing changed by the agent."
    if fix.said:
        yield f"- The agent said: {frame.inert(fix.said, 380)}"


def _ends(texts: list[str], most: int, width: int) -> list[str]:
    """The first and the last few, since the fix is mostly the first thing tried or the last."""
    short = [frame.inert(text, width) for text in texts]
    if len(short) <= most:
        return short
    return [short[0], f"({len(short) - most} more)", *short[1 - most :]]
