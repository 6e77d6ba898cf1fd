"""A year of heavy use: CPU time and peak memory of whole commands, at a tenth of its size and at full size.

    python benchmarks/scale.py [SHARE...]

Full size is 20 projects with 100,000 entries and a year of logs, and 5,000 conversations of a million parts. One of the
projects has a repository of 40,000 files. All text is generated, with words as unevenly common as they are in speech.
"""

import json
import os
import random
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from itertools import accumulate, count, product
from pathlib import Path
from typing import NamedTuple

from sandbox import PROGRAM, measure, new_home, word, worklore

chance = random.Random(0)
WORDS = [word(chance) for _ in range(20_000)]
SHARES = list(accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))
NOW = datetime.now(UTC)
PROJECTS = [f"p{number}" for number in range(20)]
OURS = PROJECTS[10]  # in which the daily commands run
ROUNDS = 15
KINDS = {"Facts": 0.5, "Decisions": 0.1, "Progress": 0.4}  # each with its share of the entries
EXCHANGES = 10  # in a conversation, each of a prompt, three answers and sixteen tool calls


def sentence(length: int = 15) -> str:
    return " ".join(chance.choices(WORDS, cum_weights=SHARES, k=length))


def day_within(days: int) -> str:
    return str((NOW - timedelta(days=chance.randrange(days))).date())


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def commit(folder: Path) -> None:
    settings = ["-c", "user.name=a", "-c", "user.email=a@example.org", "-c", "gc.auto=0"]
    for args in (["init", "-q"], ["add", "."], [*settings, "commit", "-qm", "Fill"]):
        subprocess.run(["git", "-C", folder, *args], check=True)


def fill_notes(root: Path, share: float) -> None:
    for project in PROJECTS:
        ids = count()
        lines = []
        for heading, part in KINDS.items():
            lines.append(f"## {heading}")
            for _ in range(int(5000 * share * part)):
                day = day_within(30 if heading == "Progress" else 365)
                lines.append(f"- {day} {sentence()} <!-- wl id={project}x{next(ids)} by=claude -->")
        write(root / "projects" / project / "PROJECT.md", "\n".join(lines) + "\n")
    for back in range(31, 396):
        marks = (f"change=c{back}x{n} op=added id=o{back}x{n} kind=fact by=claude" for n in range(int(270 * share)))
        records = "".join(f"- 09:00 added fact: {sentence()} <!-- wl {each} -->\n" for each in marks)
        write(root / f"memory/archive/{(NOW - timedelta(days=back)).date()}.md", records)
    commit(root)


def fill_code(home: Path, share: float) -> None:
    for project in PROJECTS:
        write(home / project / "main.py", f"def {project}(): pass\n")
    for number in range(int(40_000 * share)):
        functions = (f'def {sentence(2).replace(" ", "_")}(value):\n    """{sentence(8)}"""\n\n' for _ in range(8))
        write(home / f"code/part{number % 200}/{WORDS[number % 20_000]}{number}.py", "".join(functions))
    for project in (*PROJECTS, "code"):
        commit(home / project)
        worklore("project", "add", project, home / project)


def exchange(folder: Path) -> Iterator[tuple[str, object]]:
    yield "user", sentence(25)
    for number in range(16):
        if number % 6 == 0:
            yield "assistant", sentence(80 if number == 12 else 15)
        id = word(chance) + word(chance)
        path = str(folder / f"src/{chance.choice(WORDS[:300])}.py")
        tool = chance.choice(["Read", "Edit", "Bash"])
        given = {"command": f"make {sentence(2)}"} if tool == "Bash" else {"file_path": path}
        failed = tool == "Bash" and chance.random() < 0.15
        output = f"Error: {sentence(8)}" if failed else "x" * 500
        yield "assistant", [{"type": "tool_use", "id": id, "name": tool, "input": given}]
        yield "user", [{"type": "tool_result", "tool_use_id": id, "content": output, "is_error": failed}]


def fill_talks(home: Path, share: float) -> None:
    total = int(5000 * share)
    for number in range(total):
        folder = home / PROJECTS[number % len(PROJECTS)]
        began = NOW - timedelta(days=365 * (1 - number / total), hours=1)
        rows = (row for _ in range(EXCHANGES) for row in exchange(folder))
        lines = []
        for at, (role, content) in enumerate(rows):
            place = {"uuid": f"{number}-{at}", "sessionId": f"s{number}", "cwd": str(folder)}
            timestamp = (began + timedelta(seconds=5 * at)).isoformat()
            lines.append(json.dumps({"type": role, **place, "timestamp": timestamp, "message": {"content": content}}))
        write(home / f".claude/projects/{folder.name}/s{number}.jsonl", "\n".join(lines) + "\n")


def fill(home: Path, share: float) -> None:
    fill_code(home, share)
    fill_notes(home / "worklore", share)
    fill_talks(home, share)
    worklore("connect", "claude")


def once(home: Path, *args: object) -> str:
    """For what is done only once. It may use several cores, so the clock counts too."""
    began = time.monotonic()
    seconds, size = measure([PROGRAM, *args], cwd=home)
    return f"{seconds:.1f} s ({time.monotonic() - began:.0f} on the clock), {size:.0f} MB"


class Daily(NamedTuple):
    """A command of every day. `args` and `stdin` are given a number that is new in each round."""

    title: str
    folder: str
    args: Callable[[int], list[object]]
    stdin: Callable[[Path, int], str] = lambda folder, number: ""


def hook(title: str, event: str, fields: Callable[[Path, int], dict[str, object]] = lambda *_: {}) -> Daily:
    def payload(folder: Path, number: int) -> str:
        origin = {"cwd": str(folder), "transcript_path": str(folder / "none.jsonl"), "session_id": f"{event}{number}"}
        return json.dumps({"hook_event_name": event, **origin, **fields(folder, number)})

    return Daily(title, OURS, lambda number: ["hook", "claude"], payload)


def reading(folder: Path, number: int) -> dict[str, object]:
    return {"tool_name": "Read", "tool_input": {"file_path": str(folder / "main.py")}}


def said(number: int, length: int) -> str:
    """The same at each size."""
    return " ".join(random.Random(number).choices(WORDS, cum_weights=SHARES, k=length))


DAILY = [
    hook("Start hook", "SessionStart"),
    hook("Prompt hook", "UserPromptSubmit", lambda folder, number: {"prompt": said(number, 12)}),
    hook("Tool hook", "PostToolUse", reading),
    hook("Stop hook", "Stop"),
    Daily("Search", OURS, lambda number: ["search", " ".join(random.Random(number).sample(WORDS[100:2000], 3))]),
    Daily("Search the repository", "code", lambda number: ["search", f"{WORDS[300]} {WORDS[900]}", "--source", "code"]),
    Daily("`remember`", OURS, lambda number: ["remember", said(number, 15)]),
    Daily("`close`", OURS, lambda number: ["close", f"{OURS}x{number}"]),
    Daily("Idle `tick`", "", lambda number: ["tick"]),
]


def in_turns(command: Daily, homes: list[Path], numbers: range) -> list[str]:
    """The sizes take turns, so that a slow minute of the machine counts against each alike."""
    runs: dict[Path, list[tuple[float, float]]] = {home: [] for home in homes}
    for number, home in product(numbers, homes):
        os.environ["HOME"] = str(home)
        folder = home / command.folder
        runs[home].append(measure([PROGRAM, *command.args(number)], command.stdin(folder, number), folder))
        time.sleep(0.1)
    medians = [statistics.median(seconds for seconds, _ in runs[home]) for home in homes]
    peaks = [max(size for _, size in runs[home]) for home in homes]
    cells = [f"{seconds:.2f} s, {size:.0f} MB" for seconds, size in zip(medians, peaks, strict=True)]
    return [*cells, f"{medians[-1] / medians[0]:.2f}"]


def first_steps(home: Path) -> Iterator[tuple[str, str]]:
    yield "Index the notes and the code", once(home, "harvest")
    yield "Take in the conversations", once(home, "capture", "--past")
    yield "First `tidy`", once(home, "tidy")
    yield "First `tick`", once(home, "tick")
    worklore("harvest")


if __name__ == "__main__":
    with ExitStack() as stack:
        places = []
        for share in map(float, sys.argv[1:] or ["0.1", "1"]):
            places.append(stack.enter_context(new_home()))
            fill(places[-1], share)
            for title, figure in first_steps(places[-1]):
                print(f"{share:g} | {title} | {figure}", flush=True)
        floors = [measure([sys.executable, "-c", "import json, sqlite3"])[0] for _ in range(ROUNDS)]
        print(f"The floor: {statistics.median(floors):.3f} s")
        for each in DAILY:
            print(each.title, *in_turns(each, places, range(ROUNDS)), sep=" | ", flush=True)
