"""The Markdown in which SpecStory copies the conversations of several hosts."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from worklore.common import clock
from worklore.common.loose_json import Row, without_elements
from worklore.common.parts import Action, Author, Message
from worklore.common.text import digest
from worklore.hosts import cursor
from worklore.hosts.base_reader import Reader, Reading, Transcript
from worklore.hosts.claude import reader as claude
from worklore.hosts.collector import PartCollector
from worklore.hosts.formats import whole_files
from worklore.hosts.positions import Position, ReaderState, Unread
from worklore.hosts.tools import ToolOutput, ToolRequest, action_of

_HOSTS = {"claude": "claude", "codex": "codex", "cursor": "cursor", "gemini": "gemini"}  # by the first word of its name
_SESSION = r"(?m)^<!-- (\w+)[\w ]* Session (\S+)"
_SPEAKER = r"(?m)^_\*\*(User|Agent|Assistant)\b([^*\n]*)\*\*_[ \t]*$"
_TIME = r"(\d{4}-\d\d-\d\d)[ T_](\d\d)[:-](\d\d)(?:[:-](\d\d))?(?:\.\d+)?(Z|[+-]\d\d:?\d\d)?"
_CALL = r'(?m)^(?:<tool-use [^>\n]*data-tool-name="([^"\n]*)"[^\n]*|Tool use: \*\*([^*\n]+)\*\*)'
_CALL_END = r"^(?:</details>)?</tool-use>[ \t]*$"
_OPENING = r"<!--(?:GeneratedbySpecStory|\w+Session)|#.{0,300}?<!--\w+Session"  # without white space
_NOT_SAID = "sidechain|<synthetic>"
_STATUSES = {"⚡": "in_progress", "x": "completed", "X": "completed"}
_HEAD = 2000


class _Turn(NamedTuple):
    is_the_persons: bool
    about: str  # the model and the time
    body: str


class SpecStoryReader(Reader):
    name = "specstory"

    def transcripts(self) -> list[Transcript]:
        return []

    def identify(self, path: Path) -> list[Transcript]:
        if not re.match(_OPENING, whole_files.opening(path)):
            return []
        head = whole_files.text_of(path)[:_HEAD]
        named = re.search(_SESSION, head)
        host = _HOSTS.get(named[1].lower(), self.name) if named else self.name
        session = named[2] if named else digest(path.name, size=24)
        project = next((str(above.parent) for above in path.parents if above.name == ".specstory"), None)
        began = clock.parse(_time_in(head) or _time_in(path.name))
        title = re.search("(?m)^# (.*)", head)
        found = Transcript.of_file(host, path, session, self.name)._replace(
            cwd=project, title=title[1] if title else ""
        )
        if began:
            found = found._replace(modified=began.timestamp())
        return [found]

    def read(self, transcript: Transcript, position: Position) -> Reading:
        collector = PartCollector(transcript, ReaderState())
        turns = [turn for turn in _turns(whole_files.text_of(transcript.path)) if not re.search(_NOT_SAID, turn.about)]
        for place, turn in enumerate(turns):
            time = _time_in(turn.about)
            id = "" if time else str(place)  # a resumed conversation repeats earlier turns at other places
            if not turn.is_the_persons:
                _take_answer(turn.body, id, time, collector)
            elif not (place and _is_a_template(turn, turns[place - 1])):
                claude.take_said(_typed(turn.body), id, time, collector)
        return collector.reading(Unread.START)


def _is_a_template(turn: _Turn, before: _Turn) -> bool:
    """A slash command's text follows it as if the person had said that too."""
    return before.body.startswith("<command-message>") and before.about == turn.about


def _typed(body: str) -> str:
    if "<user_query>" in body:
        return cursor.typed(body)
    if body.startswith(("[Image: ", "Caveat: ", "Base directory for this skill:")):
        return ""
    return body


def _time_in(written: str) -> str:
    found = re.search(_TIME, written)
    if not found:
        return ""
    day, hour, minute, second, zone = found.groups("")
    return f"{day}T{hour}:{minute}:{second or '00'}{zone}"


def _turns(markdown: str) -> Iterator[_Turn]:
    """What looks like a turn inside a call is the content of a file."""
    speakers = []
    in_a_call = False
    for mark in re.finditer(rf"{_SPEAKER}|(?P<opens>^<tool-use )|{_CALL_END}", markdown):
        if not mark[1]:
            in_a_call = bool(mark["opens"])
        elif not in_a_call:
            speakers.append(mark)
    ends = [*(speaker.start() for speaker in speakers[1:]), len(markdown)]
    for speaker, end in zip(speakers, ends, strict=False):
        body = markdown[speaker.end() : end].strip().removesuffix("---").strip()
        yield _Turn(speaker[1] == "User", speaker[2], body)


def _take_answer(body: str, id: str, time: str, collector: PartCollector) -> None:
    rest = without_elements(body, "<(think)>")
    at = 0
    while call := re.compile(_CALL).search(rest, at):
        _say(rest[at : call.start()], id, time, collector)
        closing = _CALL_END if call[1] else "^---$"
        ending = re.compile(closing, re.MULTILINE).search(rest, call.end())
        end, at = ending.span() if ending else (len(rest), len(rest))
        name = call[1] or call[2]
        shown = rest[call.end() : end]
        request = ToolRequest(name, _arguments(name, shown), id and f"{id}:{call.start()}", time)
        collector.open(request)
        collector.close(request.id, _result(shown)._replace(time=time))
    _say(rest[at:], id, time, collector)


def _say(said: str, id: str, time: str, collector: PartCollector) -> None:
    words = without_elements(said, "<(details)>").strip().removeprefix("---").removesuffix("---").strip()
    collector.say(Message(Author.AGENT, words, id, time))


def _arguments(name: str, shown: str) -> Row:
    """As far as the Markdown shows them."""
    before_the_output = re.split(r"(?m)^(?:```(?!bash|sh\b)|\**(?:Result|Error):)", shown, maxsplit=1)[0]
    quoted = re.search(r"(?s)```(?:bash|sh)\n(.*)|`([^`]+)`", before_the_output)
    argument = (quoted[1] or quoted[2]).strip() if quoted else ""
    if action_of(name) is Action.RUN:
        return {"command": argument}
    if action_of(name) in (Action.READ, Action.EDIT):
        reported = re.search(r"(?m)^(?:The file (\S.*?) has been updated|File created successfully at: (.+))", shown)
        return {"path": argument or (reported and (reported[1] or reported[2])), "patch": shown}
    steps = re.findall(r"(?m)^- \[(.)\] (?:[^\w\s`]+ )?(.+)", shown)
    todos = [{"content": step, "status": _STATUSES.get(mark, "pending")} for mark, step in steps]
    return {"todos": todos} if todos else {}


def _result(shown: str) -> ToolOutput:
    if "\nThe user doesn't want to " in shown:
        feedback = shown.partition("the user said:")[2].partition("```")[0]
        return ToolOutput(refused=True, feedback=feedback.partition("\n\nNote: The user's next message")[0])
    failure = re.search(r"(?m)^\**Error:\**\s*```\w*\n|^```\w*\n(?=Exit code [1-9]|<tool_use_error>)", shown)
    if not failure:
        return ToolOutput()
    output = shown[failure.end() :].partition("\n```")[0]
    return ToolOutput(re.sub("</?tool_use_error>", "", output), failed=True)


READER = SpecStoryReader()
