"""What a model is shown of a conversation: the person's words, plans, failures with their fixes, and conclusions."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from worklore.parts import Answered, Author, Message, Plan, Todos, ToolCall, Verdict
from worklore.talks import manner
from worklore.talks.lessons import fixes
from worklore.talks.record import Recorded
from worklore.text import one_line, plural, tokens

PASTED = 4000  # characters of a person's message to a coding agent, beyond which the middle is a log or a file
CONCLUSION = 1800
PLAN = 3000
FINDING = 400  # of what the agent finds out on its way
FAILURES = 8  # of one conversation
FRAME_TOKENS = 1500  # of a call, for the instructions and the open entries


class Cost(NamedTuple):
    conversations: int = 0
    calls: int = 0
    tokens: int = 0

    def __str__(self) -> str:
        return f"about {plural(self.calls, 'call')} and {self.tokens:,} tokens"


def gist(parts: Sequence[Recorded], *, whole: bool) -> list[Recorded]:
    """Each as a message with the number of its turn. With `whole`, as for a meeting, no message is cut or left out."""
    ordered = sorted(parts, key=lambda each: (each.place, each.id))
    lessons = _lessons(ordered)
    conclusions = _conclusions(ordered)
    findings = _last_findings(ordered, conclusions)
    shown = []
    for each in ordered:
        if whole and isinstance(each.part, Message) and not each.is_by(Author.PROGRAM):
            message: Message | None = each.part
        else:
            message = lessons.get(each.id) or findings.get(each.id) or _told(each, each.id in conclusions)
        if message and message.text.strip():
            shown.append(each._replace(part=message, number=each.number or each.place))
    return shown


def _told(each: Recorded, is_conclusion: bool) -> Message | None:
    match each.part:
        case Message(author=Author.AGENT, text=text) if is_conclusion:
            return each.part._replace(text=_ends(text, CONCLUSION))
        case Message(author=Author.AGENT | Author.PROGRAM):
            return None
        case Message(text=text):
            return each.part._replace(text=_ends(text, PASTED))
        case Plan(text=text, verdict=verdict):
            room = FINDING if verdict is Verdict.REJECTED else PLAN
            return Message(Author.AGENT, _ends(text, room), speaker=f"plan ({verdict.value})")
        case Answered(choice=choice):
            if not choice:
                return None
            return Message(Author.PERSON, each.text, speaker="user, asked")
        case ToolCall() | Todos():
            return None


def _conclusions(parts: Sequence[Recorded]) -> set[int]:
    """The agent's last message before someone else speaks, or the conversation ends."""
    messages = [each for each in parts if isinstance(each.part, Message)]
    return {
        each.id
        for each, following in zip(messages, [*messages[1:], None], strict=False)
        if not (following and following.is_by(Author.AGENT))
    }


def _last_findings(parts: Sequence[Recorded], conclusions: set[int]) -> dict[int, Message]:
    """By id, the last explanation before each conclusion. Earlier ones were guesses, as often as not."""
    findings: dict[int, Message] = {}
    latest: dict[int, Message] = {}
    for each in parts:
        if each.id in conclusions:
            findings |= latest
            latest = {}
        elif each.is_by(Author.AGENT):
            text = manner.without_filler(each.text[:2000])
            if manner.explains(text[:FINDING]) and not manner.is_narration(text):
                latest = {each.id: Message(Author.AGENT, one_line(text, FINDING))}
    return findings


def _lessons(parts: Sequence[Recorded]) -> dict[int, Message]:
    """By the id of a failure, what came of it. Of the failures before one success, the first is told."""
    lessons: dict[int, Message] = {}
    successes = set()
    for at, each in enumerate(parts):
        call = each.part
        if not (isinstance(call, ToolCall) and call.failed and call.command) or len(lessons) == FAILURES:
            continue
        fix = fixes.after(parts, at)
        if fix and fix.ref not in successes and (fix.steps or fix.files or fix.instead):
            successes.add(fix.ref)
            remedy = ", ".join([*(f"ran {one_line(ran, 100)}" for ran in fix.steps[:3]), *fix.files[:5]])
            outcome = f"It worked as: {fix.instead}" if fix.instead else f"It worked after: {remedy}"
            text = f"{_ends(each.text, 500)}\n{outcome}"
            lessons[each.id] = Message(Author.AGENT, text, speaker="failure")
    return lessons


def _ends(text: str, most: int) -> str:
    if len(text) <= most:
        return text
    return f"{text[: most * 2 // 3]}\n[…]\n{text[-most // 3 :]}"


def batches(turns: Sequence[Recorded], most: int, room: int) -> Iterator[list[Recorded]]:
    """Runs that take at most two thirds of a prompt's room, with at most `most` messages of people."""
    batch: list[Recorded] = []
    size = 0
    spoken = 0
    for turn in _pieces(turns, room // 3):
        by_a_person = not turn.is_by(Author.AGENT)
        needed = len(shown(turn).encode())
        if batch and (spoken + by_a_person > most or size + needed > room * 2 // 3):
            yield batch
            batch = []
            size = spoken = 0
        batch.append(turn)
        size += needed
        spoken += by_a_person
    if batch:
        yield batch


def _pieces(turns: Sequence[Recorded], room: int) -> Iterator[Recorded]:
    """The turns, with one that is too long for a batch in several parts."""
    for turn in turns:
        assert isinstance(turn.part, Message)
        width = max(200, room * len(turn.text) // max(len(turn.text.encode()), 1))
        for at in range(0, len(turn.text), width):
            yield turn._replace(part=turn.part._replace(text=turn.text[at : at + width]))


def shown(turn: Recorded) -> str:
    """Indented, so that no text can pass for the start of another turn."""
    return f"[{turn.number}] {turn.time[:10]} {turn.speaker}: " + turn.text.replace("\n", "\n  ")


def cost(gists: Iterable[Sequence[Recorded]], most: int) -> Cost:
    """Of distilling some conversations, under the default cap on a call."""
    total = Cost()
    for turns in filter(None, gists):
        said = tokens("\n".join(map(shown, turns)))
        spoken = sum(not turn.is_by(Author.AGENT) for turn in turns)
        calls = max(math.ceil(spoken / max(most, 1)), math.ceil(said / 10_000))
        total = Cost(total.conversations + 1, total.calls + calls, total.tokens + said + FRAME_TOKENS * calls)
    return total


def is_read_whole(host: str) -> bool:
    return host in ("meeting", "plain")
