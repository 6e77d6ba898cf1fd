"""The stored conversations, and a whole one in pages, for a person to read."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from worklore.common.errors import WorkloreError
from worklore.common.parts import Message, Plan, Todos, ToolCall
from worklore.recall import talks as reading
from worklore.recall.policy import Policy, Purpose
from worklore.recall.withdrawn import Utterance
from worklore.talks import archive
from worklore.talks.episodes.episode import Episode
from worklore.talks.record import Conversation, Recorded
from worklore.workspace.caller import Component

TURNS_A_PAGE = 50
CHARACTERS_A_PAGE = 150_000  # a longer turn has a page to itself


class PartGroup(NamedTuple):
    """A turn, a plan, or all that the agent did between two turns."""

    parts: list[Recorded]

    @property
    def kind(self) -> str:
        return _kind_of(self.parts[0])

    @property
    def failures(self) -> list[Recorded]:
        return [each for each in self.parts if isinstance(each.part, ToolCall) and each.part.failed]

    @property
    def commands(self) -> list[Recorded]:
        return [each for each in self.parts if isinstance(each.part, ToolCall) and each.part.command]


class TalkPage(NamedTuple):
    talk: Conversation
    subject: str
    groups: list[PartGroup]
    number: int
    pages: int
    episodes: list[Episode]
    subagents: dict[str, str]  # their subjects, by id
    marks: dict[str, str]  # of the turns on this page that have one, by ref


class Conversations(Component):
    @property
    def are_shared(self) -> bool:
        return self._viewer.hears_talks

    def may_quote(self, evidence: str) -> bool:
        return bool(self._viewer.quoted(evidence))

    def listing(
        self, project: str | None, since: str | None, until: str | None, shown: slice, host: str | None = None
    ) -> reading.Listing:
        return reading.listing(self._viewer, self._viewer.project_or_current(project), since, until, shown, host)

    def is_readable(self, ref: str) -> bool:
        """An entry travels to other machines, and the conversation that it came from does not."""
        if not (self._viewer.hears_talks and archive.exists(self._store)):
            return False
        with archive.opened(self._store) as talks:
            talk = talks.conversation(re.split("[#@]", ref.removeprefix("talk:"))[0])
        return talk is not None and self._viewer.sees(talk.project)

    def page(self, id: str, number: int = 1, holding: str = "") -> TalkPage:
        """With `holding`, the page that has the part of this label."""
        missing = WorkloreError(
            "There is no such conversation here. It may have been held on another machine, or removed."
        )
        if not (self._viewer.hears_talks and archive.exists(self._store)):
            raise missing
        policy = Policy(self._viewer, Purpose.RECORD)
        with archive.opened(self._store) as talks:
            talk = talks.conversation(id)
            if talk is None or not self._viewer.sees(talk.project):
                raise missing
            hidden = reading.hidden_parts(self._viewer, talks, talk)
            parts = [each for each in talks.parts(id) if each.id not in hidden]
            episodes = reading.episodes(self._viewer, talks, [talk], Purpose.RECORD).get(talk.ref, [])
            subject = reading.subject(policy, talks, talk, episodes, hidden)
            subagents = {each.id: reading.subject(policy, talks, each) for each in talks.subagents(id)[:50]}
        if not parts or (holding and all(each.label != holding for each in parts)):
            raise missing
        pages = list(_pages(parts))
        if holding:
            number = next(at for at, own in enumerate(pages, 1) if any(each.label == holding for each in own))
        number = min(max(number, 1), len(pages))
        shown = pages[number - 1]
        marks = {
            each.ref: mark
            for each in shown
            if each.number and (mark := policy.verdict(Utterance.of(each, talk.project)).mark)
        }
        return TalkPage(talk, subject, list(_groups(shown)), number, len(pages), episodes, subagents, marks)


def _pages(parts: list[Recorded]) -> Iterator[list[Recorded]]:
    own: list[Recorded] = []
    turns = size = 0
    for each in parts:
        is_full = size + len(each.text) > CHARACTERS_A_PAGE or (each.number and turns == TURNS_A_PAGE)
        if own and is_full:
            yield own
            own = []
            turns = size = 0
        own.append(each)
        turns += bool(each.number)
        size += len(each.text)
    yield own


def _kind_of(each: Recorded) -> str:
    match each.part:
        case Plan():
            return "plan"
        case ToolCall() | Todos():
            return "work"
        case Message():
            return "turn"
        case _:
            return "answer"


def _groups(parts: list[Recorded]) -> Iterator[PartGroup]:
    for kind, own in groupby(parts, _kind_of):
        if kind == "work":
            yield PartGroup(list(own))
        else:
            yield from (PartGroup([each]) for each in own)
