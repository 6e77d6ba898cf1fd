"""A recorded history as Claude Code would have kept it: its transcripts, and the payloads of its hooks.

A history is JSON Lines of {session, time, role, text, tools}. The role is user or assistant. A tool call is
{name, path or command or plan, output, failed}, and its name is read, edit, run or plan.
"""

import json
import os
import re
import subprocess
import uuid
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, TextIO, TypeVar

from sandbox import PROGRAM

Row = dict[str, Any]
Command = Sequence[str | Path]
T = TypeVar("T")

CLAUDE_TOOLS = {"read": "Read", "edit": "Edit", "run": "Bash", "plan": "ExitPlanMode"}
WORKLORE_HOOK = (PROGRAM, "hook", "claude")
BYTES_A_TOKEN = 4
TICK = timedelta(seconds=1)  # between two steps that the history gives one time


class BenchmarkError(Exception):
    """Bad input, or a measured program that failed. The message is for the person who runs the benchmark."""


@dataclass(frozen=True)
class Request:
    text: str


@dataclass(frozen=True)
class Reply:
    text: str


@dataclass(frozen=True)
class ToolCall:
    name: str
    path: str
    command: str
    plan: str
    output: str
    failed: bool


Act = Request | Reply | ToolCall


@dataclass(frozen=True)
class Message:
    session: str
    time: datetime
    acts: list[Act]


@dataclass(frozen=True)
class Step:
    time: datetime
    act: Act


@dataclass(frozen=True)
class Conversation:
    name: str
    steps: list[Step]


@dataclass(frozen=True)
class History:
    name: str
    conversations: list[Conversation]  # by their start


def read_history(path: Path) -> History:
    steps_of: dict[str, list[Step]] = {}
    for message in read_records(path, message_of):
        for act in message.acts:
            steps = steps_of.setdefault(message.session, [])
            time = message.time
            if steps:
                time = max(time, steps[-1].time + TICK)
            steps.append(Step(time, act))
    if not steps_of:
        raise BenchmarkError(f"{path}: no row has text or a tool call.")
    conversations = [Conversation(name, steps) for name, steps in steps_of.items()]
    conversations.sort(key=lambda conversation: conversation.steps[0].time)
    return History(path.stem, conversations)


def read_records(path: Path, parse: Callable[[Row], T]) -> list[T]:
    """One record a line. `parse` raises ValueError to say what is wrong with a row."""
    try:
        lines = path.read_text("utf-8-sig").split("\n")
    except OSError as error:
        raise BenchmarkError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise BenchmarkError(f"{path} is not UTF-8 text.") from error
    records = []
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            records.append(parse(_object(json.loads(line), "a row")))
        except json.JSONDecodeError as error:
            raise BenchmarkError(f"{path}:{number}: not JSON ({error.msg}).") from error
        except ValueError as error:
            raise BenchmarkError(f"{path}:{number}: {error}.") from error
    if not records:
        raise BenchmarkError(f"{path} is empty.")
    return records


def field(row: Row, key: str, kind: type[T], default: T | None = None) -> T:
    value = row.get(key, default)
    if key not in row and default is None:
        raise ValueError(f'"{key}" is missing')
    if not isinstance(value, kind):
        raise ValueError(f'"{key}" must be a {kind.__name__}')
    return value


def one_of(row: Row, key: str, allowed: Sequence[str]) -> str:
    value = field(row, key, str)
    if value not in allowed:
        raise ValueError(f'"{key}" is {value!r}, but must be one of {", ".join(allowed)}')
    return value


def _object(value: object, what: str) -> Row:
    if not isinstance(value, dict):
        raise ValueError(f"{what} must be a JSON object")
    return value


def message_of(row: Row) -> Message:
    session = field(row, "session", str)
    time = datetime.fromisoformat(field(row, "time", str))
    if time.tzinfo is None:
        raise ValueError('"time" needs an offset, as in 2026-03-25T09:00:00Z')
    role = one_of(row, "role", ["user", "assistant"])
    text = field(row, "text", str)
    acts: list[Act] = []
    if text and role == "user":
        acts.append(Request(text))
    elif text:
        acts.append(Reply(text))
    acts.extend(_tool_call(_object(call, "a tool call")) for call in field(row, "tools", list, []))
    return Message(session, time.astimezone(UTC), acts)


def _tool_call(row: Row) -> ToolCall:
    return ToolCall(
        name=CLAUDE_TOOLS[one_of(row, "name", list(CLAUDE_TOOLS))],
        path=field(row, "path", str, ""),
        command=field(row, "command", str, ""),
        plan=field(row, "plan", str, ""),
        output=field(row, "output", str, ""),
        failed=field(row, "failed", bool, False),
    )


def open_output(path: Path | None) -> TextIO:
    """Called before the work, so that a bad path does not cost a whole run. With no path, the output is dropped."""
    try:
        return open(path or os.devnull, "w", encoding="utf-8", buffering=1)
    except OSError as error:
        raise BenchmarkError(f"Cannot write {path}: {error.strerror}.") from error


def tokens(text: str) -> float:
    return len(text.encode()) / BYTES_A_TOKEN


def run(command: Command, folder: Path, stdin: str = "", **variables: str) -> str:
    done = subprocess.run(
        command,
        input=stdin,
        cwd=folder,
        env=os.environ | variables,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        check=False,
    )
    # worklore's hook exits with 0 whatever happens. Its failure must not be counted as silence.
    hook_failed = command == WORKLORE_HOOK and bool(done.stderr)
    if done.returncode or hook_failed:
        raise BenchmarkError(f"`{' '.join(map(str, command))}` failed: {done.stderr.strip()[-500:]}")
    return done.stdout


def new_project(home: Path, name: str) -> Path:
    """A repository that holds only a title, in a home that reaches no model and none of the user's own programs."""
    os.environ.update(PATH=f"{PROGRAM.parent}{os.pathsep}{os.defpath}", WORKLORE_MODEL="none")
    (home / ".gitconfig").write_text("[user]\nname = Benchmark\nemail = benchmark@example.org\n")
    folder = home / "code" / name
    folder.mkdir(parents=True)
    (folder / "README.md").write_text(f"# {name}\n", "utf-8")
    run(["git", "init", "--initial-branch", "main"], folder)
    run(["git", "add", "."], folder)
    run(["git", "commit", "-m", "Start"], folder)
    return folder


class Transcript:
    """One conversation in `folder`, written where Claude Code keeps it."""

    def __init__(self, folder: Path, name: str) -> None:
        self.folder = folder
        self.session = str(uuid.uuid5(uuid.NAMESPACE_URL, f"{folder.name}/{name}"))
        project = re.sub(r"[^A-Za-z0-9]", "-", str(folder))
        self.path = Path.home() / ".claude/projects" / project / f"{self.session}.jsonl"
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self._last_row: str | None = None
        self._calls = 0

    def add(self, act: Act, time: datetime) -> None:
        match act:
            case Request(text):
                self._append("user", text, time, promptSource="typed")
            case Reply(text):
                self._append("assistant", [{"type": "text", "text": text}], time)
            case ToolCall():
                self.finish_call(self.begin_call(act, time), act, time)

    def begin_call(self, call: ToolCall, time: datetime) -> str:
        """Returns the id that the result must carry."""
        self._calls += 1
        call_id = f"toolu_{self.session[:8]}{self._calls:012}"
        use = {"type": "tool_use", "id": call_id, "name": call.name, "input": self.tool_input(call)}
        self._append("assistant", [use], time)
        return call_id

    def finish_call(self, call_id: str, call: ToolCall, time: datetime) -> None:
        result = {"type": "tool_result", "tool_use_id": call_id, "content": call.output, "is_error": call.failed}
        self._append("user", [result], time, toolUseResult=call.output)

    def tool_input(self, call: ToolCall) -> Row:
        given = {}
        if call.path.startswith("~/"):
            given["file_path"] = str(Path.home() / call.path.removeprefix("~/"))
        elif call.path:
            given["file_path"] = str(self.folder / call.path)
        if call.command:
            given["command"] = call.command
        if call.plan:
            given["plan"] = call.plan
        return given

    def hook(self, command: Command, event: str, **fields: object) -> str:
        """Run a hook, and return the text that it adds to the agent's context."""
        payload = {
            "session_id": self.session,
            "transcript_path": str(self.path),
            "cwd": str(self.folder),
            "hook_event_name": event,
            **fields,
        }
        output = run(command, self.folder, json.dumps(payload), CLAUDE_PROJECT_DIR=str(self.folder))
        try:
            reply = json.loads(output)
        except json.JSONDecodeError:
            return output.strip()  # Claude Code takes plain output as context too
        return reply.get("hookSpecificOutput", {}).get("additionalContext", "")

    def _append(self, role: str, content: object, time: datetime, **fields: object) -> None:
        row_id = str(uuid.uuid5(uuid.UUID(self.session), self._last_row or "first"))
        row = {
            "type": role,
            "uuid": row_id,
            "parentUuid": self._last_row,
            "isSidechain": False,
            "sessionId": self.session,
            "cwd": str(self.folder),
            "gitBranch": "main",
            "timestamp": time.isoformat(timespec="milliseconds").replace("+00:00", "Z"),
            "message": {"role": role, "content": content},
            **fields,
        }
        with self.path.open("a", encoding="utf-8") as file:
            print(json.dumps(row, separators=(",", ":")), file=file)
        os.utime(self.path, (time.timestamp(), time.timestamp()))
        self._last_row = row_id


def lay_out(history: History, folder: Path) -> None:
    """Write every transcript, moved by whole days so that the history ended a day or two ago."""
    end = max(conversation.steps[-1].time for conversation in history.conversations)
    days_since = (datetime.now(UTC) - end).days
    shift = timedelta(days=days_since - 1)
    for conversation in history.conversations:
        transcript = Transcript(folder, conversation.name)
        for step in conversation.steps:
            transcript.add(step.act, step.time + shift)
