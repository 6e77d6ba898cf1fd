"""The day after a real history: does a new conversation get what it needs?

    python benchmarks/history.py NAME.jsonl ... [--misses FILE] [--model SPEC]
    unshare -n python benchmarks/history.py NAME.jsonl ... --deja-vu PROGRAM

Each history (see transcripts.py) is taken in within a home of its own, and each question opens a new conversation.
The questions are in NAME.questions.jsonl, as {type, text, needs}. `needs` lists groups of words, and an answer holds
one from every group. The type "prompt" is a piece of work and "unrelated" deserves silence; any other is a question,
of which "rule" and "state" have a figure of their own. A token is four bytes.
"""

import argparse
import json
import os
import shlex
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from enum import StrEnum, auto
from pathlib import Path
from statistics import mean
from typing import Protocol, TextIO

from sandbox import PROGRAM, new_home
from transcripts import (
    WORKLORE_HOOK,
    BenchmarkError,
    Command,
    History,
    Row,
    Transcript,
    field,
    lay_out,
    new_project,
    open_output,
    read_history,
    read_records,
    run,
    tokens,
)

# Only so much of each text counts, or the longest answer would win.
BRIEF_BYTES = 6000
REMINDER_BYTES = 1600
SEARCH_BYTES = 4000
ENTRY_CHARACTERS = 400
SEARCH_HITS = 10
TYPING_SECONDS = 5  # between a host starting its MCP server and the first prompt
QUESTIONS_SUFFIX = ".questions.jsonl"


class Figure(StrEnum):
    ANSWERED_UNASKED = auto()
    ANSWERED_BY_ONE_SEARCH = auto()
    ANSWERED_BY_MCP_RECALL = auto()
    LESSON_BROUGHT_UP = auto()
    SILENT_WHEN_UNRELATED = auto()
    STATE_IN_THE_BRIEF = auto()
    RULES_WRITTEN_DOWN = auto()


@dataclass(frozen=True)
class Question:
    type: str
    text: str
    needs: list[list[str]]

    def is_answered_by(self, text: str) -> bool:
        said = plain(text)
        return all(any(plain(words) in said for words in group) for group in self.needs)


@dataclass(frozen=True)
class Case:
    history: History
    questions: list[Question]


@dataclass(frozen=True)
class Outcome:
    question: Question
    reminder: str
    met: dict[Figure, bool]


@dataclass(frozen=True)
class Result:
    name: str
    entries_per_conversation: float | None
    outcomes: list[Outcome]


class Server:
    """An MCP server on standard input and output."""

    def __init__(self, process: subprocess.Popen[str]) -> None:
        self._process = process
        self._requests = 0

    def send(self, method: str, **fields: object) -> None:
        print(json.dumps({"jsonrpc": "2.0", "method": method, **fields}), file=self._process.stdin, flush=True)

    def request(self, method: str, **params: object) -> Row:
        self._requests += 1
        self.send(method, id=self._requests, params=params)
        for line in self._process.stdout or ():
            reply = json.loads(line)
            if reply.get("id") != self._requests:
                continue
            if "error" in reply:
                raise BenchmarkError(f"The MCP server refused {method}: {reply['error']}")
            return reply["result"]
        raise BenchmarkError(f"The MCP server ended before it answered {method}.")


class Memory(Protocol):
    """A tool under measurement."""

    program: Path

    def take_in(self, folder: Path) -> None: ...

    def entries(self, folder: Path) -> list[str] | None:
        """What it wrote down, or None if it writes nothing down."""

    def hook(self, event: str) -> Command: ...

    def searches(self, query: str, folder: Path, server: Server) -> dict[Figure, str]: ...


@dataclass(frozen=True)
class Worklore:
    model: str
    program: Path = PROGRAM

    def take_in(self, folder: Path) -> None:
        run([self.program, "start", folder], Path.home())
        run([self.program, "capture", "--past"], folder, WORKLORE_MODEL=self.model)
        run([self.program, "harvest"], folder)

    def entries(self, folder: Path) -> list[str]:
        listed = run([self.program, "list", "--json", "--limit", "100000"], folder)
        return [entry["text"] for entry in json.loads(listed)["entries"]]

    def hook(self, event: str) -> Command:
        return WORKLORE_HOOK

    def searches(self, query: str, folder: Path, server: Server) -> dict[Figure, str]:
        found = run([self.program, "search", "--limit", str(SEARCH_HITS), "--", query], folder)
        return {Figure.ANSWERED_BY_ONE_SEARCH: found}


@dataclass(frozen=True)
class DejaVu:
    """vshulcz/deja-vu, set up as its README says and left at its defaults, without the optional embedding server."""

    program: Path

    def take_in(self, folder: Path) -> None:
        os.environ.update(DEJA_OFFLINE="1", DEJA_EMBED="off")
        run([self.program, "install", "--auto"], Path.home())
        run([self.program, "index"], folder)

    def entries(self, folder: Path) -> None:
        return None

    def hook(self, event: str) -> Command:
        """The command that its installer gave Claude Code."""
        try:
            settings = json.loads((Path.home() / ".claude/settings.json").read_text("utf-8"))
            return shlex.split(settings["hooks"][event][0]["hooks"][0]["command"])
        except (OSError, LookupError) as error:
            raise BenchmarkError(f"{self.program} installed no {event} hook. Is it deja-vu?") from error

    def searches(self, query: str, folder: Path, server: Server) -> dict[Figure, str]:
        """Its skill tells agents to prefer the MCP tool, whose text differs from the command's, so both are measured."""
        found = run([self.program, "search", "--limit", str(SEARCH_HITS), "--", query], folder)
        recalled = server.request("tools/call", name="recall", arguments={"query": query, "limit": SEARCH_HITS})
        return {
            Figure.ANSWERED_BY_ONE_SEARCH: found,
            Figure.ANSWERED_BY_MCP_RECALL: "\n".join(part["text"] for part in recalled["content"]),
        }


def plain(text: str) -> str:
    """Without case, line breaks and Markdown's emphasis."""
    unmarked = text.replace("`", "").replace("*", "")
    return " ".join(unmarked.lower().split())


def within(budget: int, text: str) -> str:
    return text.encode()[:budget].decode(errors="ignore")


@contextmanager
def serving(memory: Memory, folder: Path) -> Iterator[Server]:
    pipe = subprocess.PIPE
    with subprocess.Popen([memory.program, "mcp"], cwd=folder, stdin=pipe, stdout=pipe, encoding="utf-8") as process:
        try:
            server = Server(process)
            client = {"name": "benchmark", "version": "1"}
            server.request("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
            server.send("notifications/initialized")
            time.sleep(TYPING_SECONDS)
            yield server
        finally:
            process.kill()


def ask(question: Question, talk: Transcript, memory: Memory, server: Server, entries: list[str] | None) -> Outcome:
    brief = within(BRIEF_BYTES, talk.hook(memory.hook("SessionStart"), "SessionStart", source="startup"))
    reminder = talk.hook(memory.hook("UserPromptSubmit"), "UserPromptSubmit", prompt=question.text)
    if question.type == "unrelated":
        return Outcome(question, reminder, {Figure.SILENT_WHEN_UNRELATED: not reminder})
    was_told = question.is_answered_by(f"{brief}\n{within(REMINDER_BYTES, reminder)}")
    if question.type == "prompt":
        return Outcome(question, reminder, {Figure.LESSON_BROUGHT_UP: was_told})
    met = {Figure.ANSWERED_UNASKED: was_told}
    for figure, found in memory.searches(question.text, talk.folder, server).items():
        met[figure] = question.is_answered_by(within(SEARCH_BYTES, found))
    if question.type == "state":
        met[Figure.STATE_IN_THE_BRIEF] = question.is_answered_by(brief)
    if question.type == "rule" and entries is not None:
        met[Figure.RULES_WRITTEN_DOWN] = any(question.is_answered_by(entry[:ENTRY_CHARACTERS]) for entry in entries)
    return Outcome(question, reminder, met)


def measure(case: Case, memory: Memory) -> Result:
    with new_home() as home:
        folder = new_project(home, case.history.name)
        lay_out(case.history, folder)
        memory.take_in(folder)
        entries = memory.entries(folder)
        with serving(memory, folder) as server:
            outcomes = [
                ask(question, Transcript(folder, f"question-{number}"), memory, server, entries)
                for number, question in enumerate(case.questions)
            ]
    if entries is None:
        return Result(case.history.name, None, outcomes)
    return Result(case.history.name, len(entries) / len(case.history.conversations), outcomes)


def pooled(results: list[Result]) -> Result:
    """Each question weighs the same; for the entries, each history does."""
    outcomes = [outcome for result in results for outcome in result.outcomes]
    rates = [result.entries_per_conversation for result in results if result.entries_per_conversation is not None]
    if not rates:
        return Result("all", None, outcomes)
    return Result("all", mean(rates), outcomes)


def column(result: Result) -> dict[str, str]:
    cells: dict[str, str] = {}
    for figure in Figure:
        if marks := [outcome.met[figure] for outcome in result.outcomes if figure in outcome.met]:
            cells[figure] = f"{mean(marks):.3f} ({sum(marks)}/{len(marks)})"
    if result.entries_per_conversation is not None:
        cells["entries_per_conversation"] = f"{result.entries_per_conversation:.2f}"
    sizes = [tokens(outcome.reminder) for outcome in result.outcomes]
    cells["reminder_tokens, mean"] = f"{mean(sizes):.0f}"
    cells["reminder_tokens, largest"] = f"{max(sizes):.0f}"
    return cells


def print_table(results: list[Result]) -> None:
    shown = list(results)
    if len(results) > 1:
        shown.append(pooled(results))
    columns = [column(result) for result in shown]
    print(f"| | {' | '.join(result.name for result in shown)} |")
    print("|---" * (len(shown) + 1) + "|")
    for title in columns[-1]:
        print(f"| {title} | {' | '.join(cells.get(title, '-') for cells in columns)} |")


def write_misses(result: Result, file: TextIO) -> None:
    for outcome in result.outcomes:
        missed = [figure for figure, is_met in outcome.met.items() if not is_met]
        for figure in missed:
            miss = {"figure": figure, "project": result.name, **asdict(outcome.question), "reminder": outcome.reminder}
            print(json.dumps(miss), file=file)


def is_group_of_words(group: object) -> bool:
    if not isinstance(group, list) or not group:
        return False
    return all(isinstance(words, str) and plain(words) for words in group)


def parse_question(row: Row) -> Question:
    question = Question(field(row, "type", str), field(row, "text", str), field(row, "needs", list, []))
    if not question.text.strip():
        raise ValueError('"text" is empty')
    can_be_judged = bool(question.needs) and all(map(is_group_of_words, question.needs))
    if question.type != "unrelated" and not can_be_judged:
        raise ValueError('"needs" must list groups of words, as in [["tsc", "compiler"], ["types"]]')
    return question


def read_cases(paths: list[Path], questions: Path | None) -> list[Case]:
    # A pattern such as *.jsonl matches the questions too.
    histories = [path for path in paths if not path.name.endswith(QUESTIONS_SUFFIX)]
    if not histories:
        raise BenchmarkError(f"Name a history, NAME.jsonl. Its NAME{QUESTIONS_SUFFIX} is found beside it.")
    if questions and len(histories) > 1:
        raise BenchmarkError("--questions goes with one history. For several, put the questions beside each.")
    cases = []
    for path in histories:
        history = read_history(path)
        asked = questions or path.with_suffix(QUESTIONS_SUFFIX)
        cases.append(Case(history, read_records(asked, parse_question)))
    return cases


def choose_memory(model: str, deja_vu: str | None) -> Memory:
    if deja_vu is None:
        return Worklore(model)
    program = shutil.which(deja_vu)
    if program is None:
        raise BenchmarkError(f"{deja_vu} is not a program. Give the path of deja-vu's `deja`.")
    has_network = any(name != "lo" for _, name in socket.if_nameindex())
    if has_network:
        raise BenchmarkError("A peer is run without a network. Put `unshare -n` or `unshare -rn` before the command.")
    return DejaVu(Path(program).resolve())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("histories", nargs="+", type=Path, metavar="NAME.jsonl")
    parser.add_argument("--questions", type=Path, metavar="FILE", help="the questions, if not beside the history")
    parser.add_argument("--misses", type=Path, metavar="FILE", help="write each miss here, as JSON Lines")
    tool = parser.add_mutually_exclusive_group()
    tool.add_argument("--model", default="none", metavar="SPEC", help="capture with this; it sees none of your keys")
    tool.add_argument("--deja-vu", metavar="PROGRAM", help="measure this peer in place of worklore")
    args = parser.parse_args()

    cases = read_cases(args.histories, args.questions)
    memory = choose_memory(args.model, args.deja_vu)
    results = []
    with open_output(args.misses) as misses:
        for case in cases:
            result = measure(case, memory)
            write_misses(result, misses)
            results.append(result)
    print_table(results)


if __name__ == "__main__":
    try:
        main()
    except BenchmarkError as error:
        sys.exit(str(error))
