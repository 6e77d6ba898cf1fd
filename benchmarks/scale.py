"""CPU time and peak memory of whole commands, at a tenth of the large sizes and at the large sizes.

The large sizes are 100,000 entries in 200 projects with a year of logs, 40,000 files, and a transcript of 200 MB.
"""

import json
import random
import statistics
import subprocess
from datetime import UTC, datetime, timedelta
from itertools import accumulate
from pathlib import Path

from sandbox import PROGRAM, measure, new_home, word, worklore

chance = random.Random(0)
WORDS = [word(chance) for _ in range(20_000)]
SHARES = list(accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))
TODAY = datetime.now(UTC).date()


def sentence(length: int = 15) -> str:
    """Words as unevenly common as they are in speech."""
    return " ".join(chance.choices(WORDS, cum_weights=SHARES, k=length))


def fill(home: Path, share: float) -> None:
    root, names = home / "worklore", ["code", *(f"p{number}" for number in range(int(200 * share) - 1))]
    with (root / "worklore.toml").open("a") as file:
        file.writelines(f'[projects.{name}]\nadded = "2026-01-01"\n' for name in names)
    for name in names:
        (root / "projects" / name).mkdir(parents=True)
        lines = (f"- {TODAY} {sentence()} <!-- wl id={name}x{number} by=claude -->\n" for number in range(500))
        (root / "projects" / name / "PROJECT.md").write_text("## Facts\n" + "".join(lines))
    (root / "memory/archive").mkdir(parents=True)
    for back in range(31, 31 + int(365 * share)):
        records = (
            f"- 09:00 added fact: {sentence()} <!-- wl change=c{back}x{n} op=added id=o{back}x{n} kind=fact by=claude -->\n"
            for n in range(270)
        )
        (root / f"memory/archive/{TODAY - timedelta(days=back)}.md").write_text("".join(records))
    for number in range(int(40_000 * share)):
        path = home / f"code/part{number % 200}/{WORDS[number % 20_000]}{number}.py"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(
            "".join(
                f'def {sentence(2).replace(" ", "_")}(value):\n    """{sentence(8)}"""\n    return value\n\n'
                for _ in range(8)
            )
        )
    with (home / "talk.jsonl").open("w") as file:
        while file.tell() < 200e6 * share:  # as in real transcripts, most bytes are the output of tools
            for role, content in (
                ("user", sentence(30)),
                ("assistant", sentence(120)),
                ("user", [{"type": "tool_result", "content": "x" * 20_000}]),
            ):
                row = {"type": role, "uuid": word(chance) + word(chance), "sessionId": "s", "cwd": str(home / "code")}
                print(json.dumps({**row, "message": {"role": role, "content": content}}), file=file)
    subprocess.run(["git", "init", "-q", home / "code"], check=True)
    for folder in (root, home / "code"):
        for args in (
            ["add", "."],
            ["-c", "user.name=a", "-c", "user.email=a@example.org", "-c", "gc.auto=0", "commit", "-qm", "Fill"],
        ):
            subprocess.run(["git", "-C", folder, *args], check=True)
    worklore("project", "add", "code", home / "code")


def figures(share: float) -> dict[str, str]:
    with new_home() as home:
        fill(home, share)

        def run(*args: object, times: int = 5, stdin: str = "") -> str:
            runs = [
                measure([PROGRAM, *(arg() if callable(arg) else arg for arg in args)], stdin, home / "code")
                for _ in range(times)
            ]
            return f"{statistics.median(seconds for seconds, _ in runs):.2f} s, {max(size for _, size in runs):.0f} MB"

        def hook(event: str) -> str:
            payload = {
                "hook_event_name": event,
                "session_id": "s",
                "cwd": str(home / "code"),
                "transcript_path": str(home / "talk.jsonl"),
            }
            return run("hook", "claude", stdin=json.dumps(payload))

        ids = (f"p1x{number}" for number in range(500))
        return {
            "index the notes": run("search", WORDS[500], "--source", "notes", times=1),
            "index the code": run("harvest", times=1),
            "capture the transcript": run("capture", home / "talk.jsonl", times=1),
            "search notes": run("search", f"{WORDS[300]} {WORDS[900]}", "--source", "notes", "-p", ""),
            "search code": run("search", f"{WORDS[300]} {WORDS[900]}", "--source", "code"),
            "first review": run("review", "run", times=1),
            "pulse": run("pulse", times=1),
            "remember": run("remember", sentence),
            "remember a blocker": run("remember", sentence, "-k", "blocker"),
            "close": run("close", lambda: next(ids)),
            "show an entry": run("show", lambda: next(ids), times=1),
            "brief hook": hook("SessionStart"),
            "stop hook": hook("Stop"),
            "first tick": run("tick", times=1),
            "idle tick": run("tick", times=1),
        }


small, large = figures(0.1), figures(1)
print("| | A tenth | Large |\n|---|---|---|")
for title, figure in small.items():
    print(f"| {title} | {figure} | {large[title]} |")
