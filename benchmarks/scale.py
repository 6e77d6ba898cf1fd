"""A year of heavy use: CPU time and peak memory of whole commands, at a tenth of its size and at full size.

    python benchmarks/scale.py [SHARE...]

Full size is 20 projects with 100,000 entries and a year of logs, and 5,000 conversations of a million parts. One of the
projects has a repository of 40,000 files. All text is generated, with words as unevenly common as they are in speech.
"""

import json
import random
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from itertools import accumulate, count
from pathlib import Path

from sandbox import PROGRAM, measure, new_home, word, worklore

chance = random.Random(0)
WORDS = [word(chance) for _ in range(20_000)]
SHARES = list(accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))
NOW = datetime.now(UTC)
PROJECTS = [f"p{number}" for number in range(20)]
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


def often(folder: Path, args: Callable[[], list[object]], stdin: Callable[[], str] = str) -> str:
    runs = []
    for _ in range(7):
        runs.append(measure([PROGRAM, *args()], stdin(), folder))
        time.sleep(0.1)
    return f"{statistics.median(seconds for seconds, _ in runs):.2f} s, {max(size for _, size in runs):.0f} MB"


def daily(home: Path) -> Iterator[tuple[str, str]]:
    folder = home / PROJECTS[1]
    sessions = count()
    ids = count()

    def hook(event: str, fields: Callable[[], dict[str, object]] = dict) -> str:
        origin = {"hook_event_name": event, "cwd": str(folder), "transcript_path": str(home / "none.jsonl")}
        return often(
            folder, lambda: ["hook", "claude"], lambda: json.dumps({**origin, "session_id": next(sessions), **fields()})
        )

    read = {"tool_name": "Read", "tool_input": {"file_path": str(folder / "main.py")}}
    yield "Start hook", hook("SessionStart")
    yield "Prompt hook", hook("UserPromptSubmit", lambda: {"prompt": sentence(12)})
    yield "Tool hook", hook("PostToolUse", lambda: read)
    yield "Stop hook", hook("Stop")
    yield "Search", often(folder, lambda: ["search", " ".join(chance.sample(WORDS[100:2000], 3))])
    yield (
        "Search 40,000 files",
        often(home / "code", lambda: ["search", f"{WORDS[300]} {WORDS[900]}", "--source", "code"]),
    )
    yield "`remember`", often(folder, lambda: ["remember", sentence()])
    yield "`close`", often(folder, lambda: ["close", f"{PROJECTS[1]}x{next(ids)}"])
    yield "Idle `tick`", often(home, lambda: ["tick"])


def figures(home: Path) -> Iterator[tuple[str, str]]:
    yield "Index the notes and the code", once(home, "harvest")
    yield "Take in the conversations", once(home, "capture", "--past")
    yield "First `tidy`", once(home, "tidy")
    yield "First `tick`", once(home, "tick")
    worklore("harvest")
    yield from daily(home)


if __name__ == "__main__":
    floors = [measure([sys.executable, "-c", "import json, sqlite3"])[0] for _ in range(9)]
    print(f"The floor: {statistics.median(floors):.3f} s")
    for share in map(float, sys.argv[1:] or ["0.1", "1"]):
        with new_home() as place:
            fill(place, share)
            for title, figure in figures(place):
                print(f"{share:g} | {title} | {figure}", flush=True)
