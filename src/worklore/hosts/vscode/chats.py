"""The chats that VS Code saves for its own list: one JSON value, or a snapshot that is followed by changes to it."""

import re
from pathlib import Path
from typing import Any

from worklore.common import debug, limits
from worklore.common.loose_json import Row, blocks, dig, first_text, listed, mapping, number, parse_row, text
from worklore.common.parts import Author, Message
from worklore.hosts import editors
from worklore.hosts.base_reader import Reader, Reading, Transcript
from worklore.hosts.collector import PartCollector
from worklore.hosts.formats import whole_files
from worklore.hosts.positions import Position, ReaderState, Unread
from worklore.hosts.tools import ToolOutput, ToolRequest
from worklore.hosts.vscode import TRAITS, user_folder

_SNAPSHOT, _SET, _PUSH, _DELETE = range(4)
_OPENING = r'\{"kind":0,"v":\{|\{.*"(?:responderUsername":|requests":\[\{)'
_DENIED = (0, 5)  # the kinds of confirmation that mean refused and skipped
_STILL_ANSWERING = (0, 4)  # the model's states: pending, and waiting for input


class ChatReader(Reader):
    name = "vscode-chat"

    def transcripts(self) -> list[Transcript]:
        found: list[Transcript] = []
        for path in sorted(user_folder().glob("workspaceStorage/*/chatSessions/*.json*")):
            with debug.passed_over(OSError):
                found += self.identify(path)
        return found

    def identify(self, path: Path) -> list[Transcript]:
        if not re.match(_OPENING, whole_files.opening(path)):
            return []
        cwd = editors.opened_folder(path.parent.parent) or None
        return [Transcript.of_file(TRAITS.name, path, path.stem, self.name)._replace(cwd=cwd)]

    def read(self, transcript: Transcript, position: Position) -> Reading:
        collector = PartCollector(transcript, ReaderState())
        for exchange in blocks(listed(_chat(transcript.path), "requests")):
            _take(exchange, collector)
        return collector.reading(Unread.START)


def _chat(path: Path) -> object:
    if not whole_files.opening(path).startswith('{"kind":0'):
        return whole_files.value(path)
    chat: object = {}
    with path.open("rb") as file:
        for line in limits.lines(file, limits.TRANSCRIPT_LINE):
            change = parse_row(line.data) or {}
            if change.get("kind") == _SNAPSHOT:
                chat = change.get("v")
            else:
                with debug.passed_over(LookupError, TypeError, AttributeError, ValueError):
                    _change(chat, change)
    return chat


def _change(chat: Any, change: Row) -> None:
    *above, key = change["k"]
    for step in above:
        chat = chat[step]
    if change["kind"] == _SET:
        chat[key] = change.get("v")
    elif change["kind"] == _PUSH:
        kept = chat.setdefault(key, [])[: change.get("i")]
        chat[key] = kept + listed(change, "v")
    elif change["kind"] == _DELETE:
        del chat[key]


def _take(exchange: Row, collector: PartCollector) -> None:
    id = text(exchange, "requestId")
    time = str(number(exchange, "timestamp") or "")
    collector.say(Message(Author.PERSON, text(exchange, "message", "text"), id, time))
    if dig(exchange, "modelState", "value") in _STILL_ANSWERING:
        return
    said: list[str] = []
    for place, piece in enumerate([*blocks(listed(exchange, "response")), {"kind": "end"}]):
        call = _call(piece, f"{id}:{place}", time)
        if call or piece.get("kind") == "end":
            collector.say(Message(Author.AGENT, _without_empty_fences("".join(said)), f"{id}:{place}", time))
            said.clear()
        if call:
            collector.close_once(*call)
        else:
            said.append(_words(piece))
    if exchange.get("isCanceled"):
        collector.interrupt()


def _words(piece: Row) -> str:
    kind = text(piece, "kind")
    if kind == "inlineReference":
        path = text(piece, "inlineReference", "path") or text(piece, "inlineReference", "uri", "path")
        return f"`{text(piece, 'name') or text(piece, 'inlineReference', 'name') or path.rpartition('/')[2]}`"
    if kind == "markdownContent":
        return text(piece, "content", "value")
    return "" if kind else text(piece, "value")


def _without_empty_fences(said: str) -> str:
    """An edit is shown inside a code fence, whose two halves are then left at the ends of two texts."""
    lines = said.strip().split("\n")
    fences = [at for at, line in enumerate(lines) if line.startswith("```")]
    if fences and fences[0] == 0 and (len(fences) % 2 or fences[-1] == len(lines) - 1):
        lines[0] = ""
    if fences and fences[-1] == len(lines) - 1 and sum(line.startswith("```") for line in lines) % 2:
        lines[-1] = ""
    return "\n".join(lines).strip()


def _call(piece: Row, id: str, time: str) -> tuple[ToolRequest, ToolOutput] | None:
    if piece.get("kind") == "textEditGroup":
        return ToolRequest("edit", {"path": _path(piece.get("uri"))}, id, time), ToolOutput()
    if piece.get("kind") != "toolInvocationSerialized":
        return None
    name = text(piece, "toolId")
    details = mapping(piece, "toolSpecificData")
    confirmation = piece.get("isConfirmed")
    refused = confirmation is False or dig(confirmation, "type") in _DENIED
    if details.get("kind") == "terminal":
        command = first_text(details.get("commandLine"), "userEdited", "original") or text(details, "command")
        failed = number(details, "terminalCommandState", "exitCode") != 0
        output = text(details, "terminalCommandOutput", "text")
        return ToolRequest("run_in_terminal", {"command": command}, id, time), ToolOutput(output, failed, refused)
    if details.get("kind") == "todoList":
        return ToolRequest("manage_todo_list", details, id, time), ToolOutput(time=time)
    if name == "copilot_readFile":
        paths = [_path(uri) for uri in mapping(piece, "invocationMessage", "uris").values()]
        return ToolRequest("read_file", {"paths": paths}, id, time), ToolOutput(refused=refused)
    if piece.get("presentation") == "hidden":
        return None  # an edit, which follows as a piece of its own
    return ToolRequest(name, {}, id, time), ToolOutput(refused=refused)


def _path(uri: object) -> str:
    return first_text(uri, "fsPath", "path")


READER = ChatReader()
