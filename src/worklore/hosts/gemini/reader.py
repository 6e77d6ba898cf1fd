"""Gemini CLI's transcripts. A file is a change log: a row is written again whenever one of its calls moves on.

Older versions keep the same rows as the `messages` of one JSON object, and rewrite that file.
"""

import re
from collections.abc import Iterator
from pathlib import Path

from worklore.common import clock, debug, limits
from worklore.common.loose_json import Row, blocks, dig, listed, mapping, text
from worklore.common.parts import Author, Message, Part
from worklore.hosts.base_reader import UNKNOWN_PARENT, Reading, RepositoryHints, Transcript
from worklore.hosts.collector import PartCollector
from worklore.hosts.formats import whole_files
from worklore.hosts.gemini import TRAITS, home, is_replay, result_of, typed
from worklore.hosts.jsonl import Identity, JsonlReader
from worklore.hosts.positions import Position, ReaderState, Unread
from worklore.hosts.tools import ToolOutput, ToolRequest

_SAME_INSTANT = 0.02  # seconds
_ENDED = ("success", "error", "cancelled")
_PLAN_IS_AT = "plan is stored at: "
_LAST_WARNING = "You have one final chance to complete the task"


class GeminiReader(JsonlReader):
    name = TRAITS.name

    def transcripts(self) -> list[Transcript]:
        under_the_macos_sandbox = home().parent / ".cache" / ".gemini"
        folders = (home(), under_the_macos_sandbox)
        patterns = ("tmp/*/chats/**/*.jsonl", "tmp/*/chats/session-*.json")
        return self.among(path for folder in folders for pattern in patterns for path in folder.glob(pattern))

    def identify(self, path: Path) -> list[Transcript]:
        if not _is_one_object(path):
            return super().identify(path)
        header = dict(re.findall(r'"(sessionId|projectHash|kind)":"([^"]*)"', whole_files.opening(path))[::-1])
        found = self.identity(iter([header]), path)
        return [self.transcript(path, found)] if found else []

    def read(self, transcript: Transcript, position: Position) -> Reading:
        if not _is_one_object(transcript.path):
            return super().read(transcript, position)
        collector = PartCollector(transcript, ReaderState())
        for row in blocks(listed(whole_files.value(transcript.path), "messages")):
            self.take(row, collector)
        return collector.reading(Unread.START, is_whole=True)

    def near(self, transcript: Transcript) -> list[Transcript]:
        return self.among((transcript.path.parent / transcript.session).glob("*.jsonl"))

    def identity(self, rows: Iterator[Row], path: Path) -> Identity | None:
        first = next(rows, {})
        session = text(first, "sessionId")
        if not session or "projectHash" not in first:
            return None
        chats = path.parent
        if first.get("kind") != "subagent":
            return Identity(
                session, _project_root(chats), hints=RepositoryHints(folder_hash=text(first, "projectHash"))
            )
        if chats.parent.name == "chats":  # it lies in a folder that is named for the parent
            return Identity(session, _project_root(chats.parent), parent=chats.name)
        return Identity(session, _project_root(chats), UNKNOWN_PARENT)

    def take(self, row: Row, collector: PartCollector) -> None:
        kind = text(row, "type")
        is_bookkeeping = "projectHash" in row or any(key.startswith("$") for key in row)
        collector.branches.begin_turn(text(row, "id"))
        if "$rewindTo" in row:
            collector.branches.rewind_from(text(row, "$rewindTo"))
        elif is_replay(row):
            _take_replay(row, collector)
        elif kind == "user":
            _take_prompt(row, collector)
        elif kind == "gemini":
            _take_answer(row, collector)
        elif kind == "info" and _said(row).startswith("Request cancelled"):
            collector.interrupt()
        elif kind not in ("info", "warning", "error") and not is_bookkeeping:
            collector.skip(kind)


def _is_one_object(path: Path) -> bool:
    return path.suffix.lower() == ".json" and bool(re.match(r'\{[^{}]*"messages":\[', whole_files.opening(path)))


def _project_root(chats: Path) -> str:
    with debug.passed_over(OSError, ValueError):
        return (chats.parent / ".project_root").read_text("utf-8").strip()
    return ""


def _said(row: Row) -> str:
    return typed("\n".join(text(part, "text") for part in blocks(row.get("content")) if not part.get("thought")))


def _seconds(time: str) -> float:
    moment = clock.parse(time)
    return moment.timestamp() if moment else 0


def _is_replayed(part: Part, replayed_at: float) -> bool:
    """The summary and the prompts that a compression repeats are written in the same instant as its replays."""
    if not replayed_at or not isinstance(part, Message) or part.author is Author.AGENT:
        return False
    return abs(_seconds(part.time) - replayed_at) < _SAME_INSTANT


def _take_replay(row: Row, collector: PartCollector) -> None:
    replayed_at = _seconds(text(row, "timestamp"))
    collector.state = collector.state._replace(replayed_at=replayed_at)
    while collector.parts and _is_replayed(collector.parts[-1], replayed_at):
        collector.parts.pop()


def _take_prompt(row: Row, collector: PartCollector) -> None:
    said = _said(row)
    if collector.transcript.parent:
        said = _task_in(said)
    message = Message(Author.PERSON, said, text(row, "id"), text(row, "timestamp"))
    if not _is_replayed(message, collector.state.replayed_at):
        collector.say(message)


def _task_in(prompt: str) -> str:
    """A subagent's prompt starts with the instruction files, and its last one may come from the host."""
    if _LAST_WARNING in prompt:
        return ""
    return prompt.rpartition("</loaded_context>")[2].strip()


def _texts_in(value: object) -> list[str]:
    """A subagent hands in its report as the arguments of a call, whose shape depends on the subagent."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return [found for item in value for found in _texts_in(item)]
    return [text(value)] if text(value) else []


def _take_answer(row: Row, collector: PartCollector) -> None:
    time = text(row, "timestamp")
    collector.say(Message(Author.AGENT, _said(row), text(row, "id"), time))
    for call in blocks(listed(row, "toolCalls")):
        request = ToolRequest(text(call, "name"), mapping(call, "args"), text(call, "id"), time)
        if call.get("status") not in _ENDED:
            collector.open(request)
            continue
        result = _result(call)._replace(time=text(call, "timestamp") or time)
        if request.name == "complete_task" and call.get("status") == "success":
            collector.say(Message(Author.AGENT, "\n\n".join(_texts_in(request.arguments)), request.id, result.time))
            collector.open_calls.pop(request.id, None)
            continue
        if request.name == "exit_plan_mode":
            request = request._replace(arguments={"plan": _plan_text(request, result, collector.transcript)})
            result = _verdict(result)
        collector.close_once(request, result)


def _result(call: Row) -> ToolOutput:
    responses = [dig(part, "functionResponse", "response") for part in listed(call, "result")]
    output = "\n".join(text(response, "output") for response in responses)
    error = "\n".join(text(response, "error") for response in responses)
    result = result_of(text(call, "name"), output.strip(), error.strip())
    if call.get("status") == "cancelled":
        return result._replace(refused=True)
    return result._replace(failed=result.failed or call.get("status") == "error")


def _verdict(result: ToolOutput) -> ToolOutput:
    if result.output.startswith("Plan approved"):
        return result
    feedback = result.output.partition("User feedback: ")[2].partition(f"\n\nThe {_PLAN_IS_AT}")[0]
    return result._replace(refused=result.refused or not result.failed, feedback=feedback)


def _plan_text(request: ToolRequest, result: ToolOutput, transcript: Transcript) -> str:
    """The plan is in a file. A transcript may not make us read any but Gemini CLI's own."""
    usual = transcript.path.parent.parent / transcript.session / "plans" / text(request.arguments, "plan_filename")
    reported = ""
    if _PLAN_IS_AT in result.output:
        reported = result.output.rpartition(_PLAN_IS_AT)[2].partition("\n")[0]
    with debug.passed_over(OSError, ValueError, RuntimeError):
        path = Path(reported or text(request.arguments, "plan_path") or usual).resolve()
        if path.suffix == ".md" and path.is_relative_to((home() / "tmp").resolve()) and path.is_file():
            with path.open(encoding="utf-8", errors="replace") as file:
                return file.read(limits.TRANSCRIPT_LINE.most)
    return ""


READER = GeminiReader()
