"""The exports of ChatGPT and claude.ai: a list of conversations in JSON, or the ZIP file that it came in."""

import re
import zipfile
import zlib
from abc import abstractmethod
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from worklore.common import clock, limits
from worklore.common.errors import WorkloreError
from worklore.common.loose_json import (
    Row,
    blocks,
    dig,
    first_text,
    listed,
    mapping,
    number,
    text,
    without_elements,
    words,
)
from worklore.common.parts import Author, Message
from worklore.hosts.base_reader import Reader, Reading, Transcript
from worklore.hosts.collector import PartCollector
from worklore.hosts.formats import whole_files
from worklore.hosts.positions import Position, ReaderState, Unread

_MEMBER = r"(?:^|/)conversations(?:-\d+)?\.json$"
_IDS = ("conversation_id", "id", "uuid")
_IN_JSON = (
    r'\[\{.*"(?:title|name|mapping|chat_messages)":|\{.*(?:"mapping":\{|"chat_messages":\[)'  # a list of them, or one
)


class ExportHeading(NamedTuple):
    title: str
    modified: float


class ExportReader(Reader):
    @abstractmethod
    def heading(self, conversation: Row) -> ExportHeading | None:
        """None if the conversation is another service's."""

    @abstractmethod
    def messages(self, conversation: Row) -> Iterator[Message]:
        """What the person and the assistant said, in order."""

    def transcripts(self) -> list[Transcript]:
        return []

    def identify(self, path: Path) -> list[Transcript]:
        found = []
        for id, conversation in _conversations(path).items():
            if heading := self.heading(conversation):
                transcript = Transcript.of_file(self.name, path, id, self.name)
                found.append(transcript._replace(title=heading.title, modified=heading.modified))
        return sorted(found, key=lambda transcript: transcript.modified)

    def read(self, transcript: Transcript, position: Position) -> Reading:
        collector = PartCollector(transcript, ReaderState())
        for message in self.messages(_conversations(transcript.path).get(transcript.session, {})):
            collector.say(message)
        return collector.reading(Unread.START)


def _conversations(path: Path) -> dict[str, Row]:
    return _parsed_once(path, path.stat().st_mtime_ns, path.stat().st_size)


@lru_cache(maxsize=1)
def _parsed_once(path: Path, modified: int, size: int) -> dict[str, Row]:
    """By id. One file holds thousands, and each is read by itself."""
    found = {}
    for value in _values(path):
        conversations = [value] if isinstance(value, dict) else blocks(value)
        for conversation in conversations:
            if id := first_text(conversation, *_IDS):
                found[id] = conversation
    return found


def _values(path: Path) -> Iterator[object]:
    opening = whole_files.opening(path)
    if opening.startswith("PK"):
        yield from _unpacked(path)
    elif re.match(_IN_JSON, opening):
        yield whole_files.value(path)


def _unpacked(path: Path) -> Iterator[object]:
    try:
        with zipfile.ZipFile(path) as packed:
            members = [member for member in packed.infolist() if re.search(_MEMBER, member.filename)]
            step = "Unpack it, and capture its conversations a file at a time."
            limits.WHOLE_TRANSCRIPT.check(sum(member.file_size for member in members), f"Unpacked, {path}", step)
            for member in members:
                yield whole_files.parsed(
                    packed.read(member).decode("utf-8-sig", "replace"), f"{member.filename} in {path}"
                )
    except (zipfile.BadZipFile, zlib.error, RuntimeError) as error:
        raise WorkloreError(f"{path} cannot be unpacked: {error}. Download it again.") from None


_CHATGPT_AUTHORS = {"user": Author.PERSON, "assistant": Author.AGENT}
_CHATGPT_TEXT_TYPES = ("text", "multimodal_text")
_CHATGPT_CITATION = "\ue200[^\ue200\ue201]*\ue201|[\ue203\ue204\ue206]"


class ChatGPTReader(ExportReader):
    """A conversation is a tree, with a branch for each edited prompt and each answer asked for again."""

    name = "chatgpt"

    def heading(self, conversation: Row) -> ExportHeading | None:
        if not mapping(conversation, "mapping"):
            return None
        return ExportHeading(text(conversation, "title"), number(conversation, "update_time"))

    def messages(self, conversation: Row) -> Iterator[Message]:
        for message in _shown_branch(conversation):
            author = _CHATGPT_AUTHORS.get(text(message, "author", "role"))
            if author and _is_spoken(message):
                time = number(message, "create_time") or number(conversation, "create_time")
                yield Message(author, _words(message), text(message, "id"), str(time or ""))


def _shown_branch(conversation: Row) -> list[Row]:
    nodes = dict(mapping(conversation, "mapping"))
    id = text(conversation, "current_node") or next(reversed(nodes), "")
    branch = []
    while node := nodes.pop(id, None):
        branch.append(mapping(node, "message"))
        id = text(node, "parent")
    return branch[::-1]


def _is_spoken(message: Row) -> bool:
    is_hidden = dig(message, "metadata", "is_visually_hidden_from_conversation")
    is_for_a_tool = text(message, "recipient") not in ("", "all")
    return text(message, "content", "content_type") in _CHATGPT_TEXT_TYPES and not (is_hidden or is_for_a_tool)


def _words(message: Row) -> str:
    pieces = (text(piece) or text(piece, "text") for piece in listed(message, "content", "parts"))
    return re.sub(_CHATGPT_CITATION, "", "\n\n".join(filter(None, pieces))).strip()


_CLAUDE_AUTHORS = {"human": Author.PERSON, "assistant": Author.AGENT}
_FILES_AND_THOUGHTS = r"<(antArtifact|antThinking)\b"


class ClaudeAIReader(ExportReader):
    name = "claude.ai"

    def heading(self, conversation: Row) -> ExportHeading | None:
        if "chat_messages" not in conversation:
            return None
        updated = clock.parse(text(conversation, "updated_at"))
        return ExportHeading(text(conversation, "name"), updated.timestamp() if updated else 0)

    def messages(self, conversation: Row) -> Iterator[Message]:
        listed_in_any_order = blocks(listed(conversation, "chat_messages"))
        for message in sorted(listed_in_any_order, key=lambda each: text(each, "created_at")):
            if author := _CLAUDE_AUTHORS.get(text(message, "sender")):
                said = words(listed(message, "content")) or text(message, "text")
                said = without_elements(said, _FILES_AND_THOUGHTS).strip()
                yield Message(author, said, text(message, "uuid"), text(message, "created_at"))


CHATGPT = ChatGPTReader()
CLAUDE_AI = ClaudeAIReader()
