"""Collects the parts of a conversation while a reader goes through its host's rows."""

from collections import Counter

from worklore.hosts import planning
from worklore.hosts.positions import Carried, Position
from worklore.hosts.reading import Reading, Transcript
from worklore.hosts.tools import Ending, Request, tool_call
from worklore.limits import PastLimit
from worklore.parts import OURS, Author, Message, Part
from worklore.shapes import Row

_ENDED_CALLS_KEPT = 16


class Scribe:
    """A reader saves a position only where `open_calls` is empty, since a call's arguments may not be saved."""

    def __init__(self, transcript: Transcript, carried: Carried) -> None:
        self.transcript = transcript
        self.carried = carried
        self.parts: list[Part] = []
        self.open_calls: dict[str, Request] = {}
        self.skipped: Counter[str] = Counter()
        self.branch = ""
        self.header: Row = {}  # the first row of a file
        self.offset = 0  # of the row at hand

    def say(self, message: Message) -> None:
        if message.author is not Author.AGENT:
            message = message._replace(text=_before_ours(message.text))
        if not message.text.strip() or message.text.lstrip().startswith(OURS):
            return
        if message.author is Author.PERSON:
            message = self._as_prompt(message)
        self.carried = self.carried._replace(interrupted=False)
        self.parts.append(message)

    def interrupt(self) -> None:
        self.carried = self.carried._replace(interrupted=True)

    def open(self, request: Request) -> None:
        self.open_calls[request.id] = request

    def close(self, id: str, result: Ending) -> None:
        request = self.open_calls.pop(id, None)
        if request is None:
            return
        if planning.is_planning(request):
            self.parts += planning.parts_of(request, result)
        else:
            self.parts.append(tool_call(request, result))
        if result.refused:
            self.interrupt()
            self.say(Message(Author.PERSON, result.feedback.strip(), id, result.time, interrupts=True))

    def close_once(self, request: Request, result: Ending) -> None:
        """For a host that may report the same ending again."""
        if request.id and request.id in self.carried.ended:
            return
        self.open_calls[request.id] = request
        self.close(request.id, result)
        ended = (*self.carried.ended, request.id)
        self.carried = self.carried._replace(ended=ended[-_ENDED_CALLS_KEPT:])

    def skip(self, kind: str) -> None:
        """Count a row of a type that the reader has never seen."""
        self.skipped[kind[:40] or "untyped"] += 1

    def leave_out(self, refusal: PastLimit) -> None:
        """Count a row that is past a limit."""
        self.skipped[refusal.limit.passed] += 1

    def reading(self, position: Position) -> Reading:
        self._abandon_calls()
        return Reading(list(dict.fromkeys(self.parts)), position, self.skipped, self.branch)

    def _as_prompt(self, message: Message) -> Message:
        if not message.interrupts:
            self._abandon_calls()
        if self.transcript.parent:
            return message._replace(author=Author.PARENT, interrupts=False)
        return message._replace(interrupts=message.interrupts or self.carried.interrupted)

    def _abandon_calls(self) -> None:
        for request in filter(planning.is_planning, self.open_calls.values()):
            self.parts += planning.parts_of(request, None)
        self.open_calls.clear()


def _before_ours(prompt: str) -> str:
    """Our text starts a line. A person who only mentions its mark keeps their words."""
    typed, ours, _ = prompt.partition(f"\n{OURS}")
    return typed.rstrip() if ours else prompt
