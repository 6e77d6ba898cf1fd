"""What was done about a failure: all that lies between it and the next success of its command."""

from collections.abc import Sequence
from typing import NamedTuple

from worklore.index.passages import cut
from worklore.parts import Action, Author, ToolCall
from worklore.talks import commands, endings, manner
from worklore.talks.record import Recorded

REACH = 120  # parts after a failure within which a success is taken for its fix
FIRST_WORDS = 12  # parts after a failure within which the agent says what it makes of it
NEXT_WORDS = 3  # parts after a failure within which the agent is taken to speak of it


class Fix(NamedTuple):
    failure: Recorded
    success: Recorded | None  # None if it was never fixed
    commands: list[str]
    files: list[str]
    said: str


def of(parts: Sequence[Recorded], signature: list[str]) -> Fix | None:
    """For the last time in a conversation that such a failure was fixed, or else for the last time that it occurred."""
    found = [
        after(parts, at)
        for at, each in enumerate(parts)
        if isinstance(each.part, ToolCall) and _fails_so(each.part, signature)
    ]
    fixed = [fix for fix in found if fix.success]
    if not fixed:
        return found[-1] if found else None
    first_try = next(fix for fix in fixed if fix.success == fixed[-1].success)
    if not _did_something(fixed[-1]):
        return first_try
    return fixed[-1]._replace(said=fixed[-1].said or first_try.said)


def _did_something(fix: Fix) -> bool:
    return bool(fix.commands or fix.files)


def _fails_so(call: ToolCall, signature: list[str]) -> bool:
    return call.failed and bool(call.command) and commands.is_same(commands.signature(call.error), signature)


def after(parts: Sequence[Recorded], at: int) -> Fix:
    failure = parts[at]
    assert isinstance(failure.part, ToolCall)
    tried = commands.core(failure.part.command)
    following = parts[at + 1 : at + REACH]
    for distance, each in enumerate(following):
        call = each.part
        if isinstance(call, ToolCall) and not (call.failed or call.refused) and _runs(call, tried):
            between = following[:distance]
            calls = [each.part for each in between if isinstance(each.part, ToolCall)]
            worked = [call for call in calls if not (call.failed or call.refused)]
            ran = [call.command for call in worked if call.command and not commands.only_looks(call.command)]
            changed = [path for call in worked if call.action is Action.EDIT for path in call.paths]
            afterwards = _said(following[distance + 1 : distance + 2], following)
            said = _said(between[:FIRST_WORDS], following)
            if not said and manner.explains(afterwards):
                said = afterwards
            return Fix(failure, each, list(dict.fromkeys(ran)), list(dict.fromkeys(changed)), said)
    return Fix(failure, None, [], [], _said(following[:NEXT_WORDS], following))


def _runs(call: ToolCall, tried: tuple[str, ...]) -> bool:
    return bool(tried) and commands.core(call.command) == tried


def _said(parts: Sequence[Recorded], following: Sequence[Recorded]) -> str:
    """The first thing that the agent said which explains, or else which is more than an announcement.

    Not what was objected to or taken back in all that is `following` the failure.
    """
    overtaken = endings.of([each for each in following if each.number])
    standing = (each for each in parts if each.is_by(Author.AGENT) and each.id not in overtaken)
    messages = (manner.without_filler(each.text[:3000]) for each in standing)
    passages = [each.text for text in messages for each in cut(text) if not each.is_code]
    explaining = [text for text in passages if manner.explains(text)]
    return next(iter([*explaining, *(text for text in passages if not manner.is_narration(text))]), "")
