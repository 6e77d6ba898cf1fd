"""What became of something that the agent said: the person objected to it, or the agent took it back."""

from collections.abc import Sequence
from functools import lru_cache

from worklore.common.parts import Author, Message
from worklore.language import phrasing
from worklore.talks import typed
from worklore.talks.episodes import steps
from worklore.talks.record import Recorded

OPENING = 300  # characters of a reply in which an objection is looked for
REACH = 30  # turns before it that a retraction may be about


def objects(reply: Recorded, answer: Recorded | None) -> bool:
    """For certain: the person stopped the agent or opened with a no, or the agent's `answer` gives way."""
    if not (isinstance(reply.part, Message) and reply.part.author is Author.PERSON):
        return False
    said = typed.own_words(reply.text)[:OPENING]
    if phrasing.only_urges(said):
        return False
    return reply.part.interrupts or phrasing.dissents(said) or bool(answer and phrasing.gives_way(answer.text))


@lru_cache(maxsize=500)  # each failure asks about the turns that follow it
def may_object(reply: Recorded, answer: Recorded | None) -> bool:
    """A reply too many costs a line, and one too few passes on advice that was turned down."""
    said = typed.own_words(reply.text)[:OPENING] if reply.is_by(Author.PERSON) else ""
    return objects(reply, answer) or phrasing.may_disagree(said)


def of(spoken: Sequence[Recorded]) -> dict[int, Recorded]:
    """By the id of what the agent said, the turn that must be told with it."""
    found: dict[int, Recorded] = {}
    unanswered: list[Recorded] = []  # what the agent has said since the person last spoke
    doubted: list[Recorded] = []  # and what it said before that, on the same request
    for at, each in enumerate(spoken):
        if isinstance(each.part, Message) and each.part.author is not Author.AGENT:
            answer = next((later for later in spoken[at + 1 : at + 2] if later.is_by(Author.AGENT)), None)
            if may_object(each, answer):
                found = dict.fromkeys((said.id for said in unanswered), each) | found
            doubted = unanswered if phrasing.is_a_request(each.text) else [*doubted, *unanswered][-REACH:]
            unanswered = []
            continue
        if each.is_by(Author.AGENT) and phrasing.takes_back(each.text):
            taken_back = [*unanswered, *doubted, *_on_the_same_matter(each, spoken[max(at - REACH, 0) : at])]
            found |= {said.id: each for said in taken_back if not _is_objected_to(found.get(said.id))}
        unanswered.append(each)
    return found


def _on_the_same_matter(retraction: Recorded, earlier: Sequence[Recorded]) -> list[Recorded]:
    words = steps.about(retraction.text)
    return [each for each in earlier if each.is_by(Author.AGENT) and len(words & steps.about(each.text, 1000)) > 1]


def _is_objected_to(ending: Recorded | None) -> bool:
    """With a reason. After a bare "Are you sure?", what the agent then found says more."""
    return ending is not None and phrasing.is_a_request(ending.text) and not ending.text.endswith("?")
