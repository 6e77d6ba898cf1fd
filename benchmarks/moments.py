"""How often worklore speaks unasked, and at what cost, when a real history is played through its hooks as if live.

    python benchmarks/moments.py NAME.jsonl [--said FILE] [--conversations N]

The history's format is in transcripts.py. Conversations that overlapped are played interleaved, and each is captured
after its last step, so none is told what had not happened yet. A token is four bytes.
"""

import argparse
import json
import os
import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from datetime import datetime
from enum import StrEnum, auto
from pathlib import Path
from statistics import mean, median

from sandbox import PROGRAM, new_home
from transcripts import (
    WORKLORE_HOOK,
    BenchmarkError,
    Conversation,
    Reply,
    Request,
    Step,
    ToolCall,
    Transcript,
    new_project,
    open_output,
    read_history,
    run,
    tokens,
)


class Moment(StrEnum):
    START = auto()
    PROMPT = auto()
    FILE = auto()
    FAILURE = auto()
    OTHER_TOOL = auto()  # a call that worked and named no file


@dataclass(frozen=True)
class Firing:
    conversation: str
    time: str
    moment: Moment
    trigger: dict[str, str]
    request: str  # the person's latest
    text: str


class Player:
    """One conversation under way. As in Claude Code, a hook runs before the prompt or the result is written."""

    def __init__(self, conversation: Conversation, folder: Path) -> None:
        self.conversation = conversation
        self._transcript = Transcript(folder, conversation.name)
        self._request = ""

    def play(self, step: Step) -> Iterator[Firing]:
        set_clock(step.time)
        if step is self.conversation.steps[0]:
            text = self._transcript.hook(WORKLORE_HOOK, "SessionStart", source="startup")
            yield self._firing(step.time, Moment.START, {}, text)
        match step.act:
            case Request():
                yield self._prompt(step.act, step.time)
            case ToolCall():
                yield self._call(step.act, step.time)
            case Reply():
                self._transcript.add(step.act, step.time)
        if step is self.conversation.steps[-1]:
            self._capture()

    def _prompt(self, request: Request, time: datetime) -> Firing:
        self._request = request.text
        text = self._transcript.hook(WORKLORE_HOOK, "UserPromptSubmit", prompt=request.text)
        self._transcript.add(request, time)
        return self._firing(time, Moment.PROMPT, {"prompt": request.text}, text)

    def _call(self, call: ToolCall, time: datetime) -> Firing:
        transcript = self._transcript
        call_id = transcript.begin_call(call, time)
        fields = {"tool_name": call.name, "tool_input": transcript.tool_input(call), "tool_use_id": call_id}
        if call.failed:
            text = transcript.hook(WORKLORE_HOOK, "PostToolUseFailure", **fields, error=call.output)
        else:
            text = transcript.hook(WORKLORE_HOOK, "PostToolUse", **fields, tool_response={"stdout": call.output})
        transcript.finish_call(call_id, call, time)
        return self._firing(time, moment_of(call), trigger_of(call), text)

    def _capture(self) -> None:
        run([PROGRAM, "capture", self._transcript.path], self._transcript.folder)
        # Otherwise the next prompt could find the index behind, and race with the worker that it starts.
        run([PROGRAM, "harvest"], self._transcript.folder)

    def _firing(self, time: datetime, moment: Moment, trigger: dict[str, str], text: str) -> Firing:
        return Firing(self.conversation.name, time.isoformat(), moment, trigger, self._request, text)


def moment_of(call: ToolCall) -> Moment:
    if call.failed:
        return Moment.FAILURE
    if call.path:
        return Moment.FILE
    return Moment.OTHER_TOOL


def trigger_of(call: ToolCall) -> dict[str, str]:
    trigger = {"tool": call.name}
    if call.path:
        trigger["path"] = call.path
    if call.command:
        trigger["command"] = call.command
    if call.failed:
        trigger["error"] = call.output
    return trigger


def set_clock(time: datetime) -> None:
    os.environ["WORKLORE_NOW"] = time.isoformat()


def replay(conversations: list[Conversation], folder: Path) -> Iterator[Firing]:
    set_clock(conversations[0].steps[0].time)
    run([PROGRAM, "start", folder], Path.home())
    players = [Player(conversation, folder) for conversation in conversations]
    timeline = [(step, player) for player in players for step in player.conversation.steps]
    timeline.sort(key=lambda pair: pair[0].time)
    for step, player in timeline:
        yield from player.play(step)


def print_moments(firings: list[Firing]) -> None:
    print("| Moment | Fired | Spoke | Tokens added | Mean when it spoke | Largest |")
    print("|---|---|---|---|---|---|")
    for moment in Moment:
        fired = [firing for firing in firings if firing.moment is moment]
        sizes = [tokens(firing.text) for firing in fired if firing.text]
        if not sizes:
            print(f"| {moment} | {len(fired)} | 0 | 0 | - | - |")
            continue
        spoke = f"{len(sizes)} ({len(sizes) / len(fired):.0%})"
        print(f"| {moment} | {len(fired)} | {spoke} | {sum(sizes):.0f} | {mean(sizes):.0f} | {max(sizes):.0f} |")


def print_conversations(firings: list[Firing]) -> None:
    added: dict[str, float] = defaultdict(float)
    for firing in firings:
        added[firing.conversation] += tokens(firing.text)
    sizes = list(added.values())
    spread = f"mean {mean(sizes):.0f}, median {median(sizes):.0f}, largest {max(sizes):.0f}"
    print(f"\nTokens added per conversation, over {len(sizes)}: {spread}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("history", type=Path, metavar="NAME.jsonl")
    parser.add_argument("--said", type=Path, metavar="FILE", help="write each thing said here, as JSON Lines")
    parser.add_argument("--conversations", type=int, metavar="N", help="play only the first N")
    args = parser.parse_args()
    if args.conversations is not None and args.conversations < 1:
        parser.error("--conversations must be 1 or more")

    history = read_history(args.history)
    firings = []
    with open_output(args.said) as said, new_home() as home:
        folder = new_project(home, history.name)
        for firing in replay(history.conversations[: args.conversations], folder):
            firings.append(firing)
            if firing.text:
                print(json.dumps(asdict(firing)), file=said)
    print_moments(firings)
    print_conversations(firings)


if __name__ == "__main__":
    try:
        main()
    except BenchmarkError as error:
        sys.exit(str(error))
