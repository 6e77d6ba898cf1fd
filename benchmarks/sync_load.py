"""Five clones with 1,000 interleaved writes; and the requests that Notion needs for 5,000 entries.

python benchmarks/sync_load.py git|notion
"""

import json
import os
import random
import statistics
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from sandbox import new_home, word, worklore

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))
from rig.notion import TOKEN, Notion


def git(folder: Path, *args: object) -> str:
    return subprocess.run(["git", "-C", folder, *map(str, args)], check=True, capture_output=True, text=True).stdout


def clones(home: Path) -> None:
    folders = [home / "worklore", *(home / f"clone{number}" for number in range(4))]
    times = []
    worklore("project", "add", "shop")
    git(home, "init", "--bare", "remote.git")
    git(folders[0], "remote", "add", "origin", home / "remote.git")
    worklore("sync", "git")
    for folder in folders[1:]:
        git(home, "clone", "remote.git", folder)

    def work(number: int) -> list[str]:
        chance = random.Random(number)
        texts = []
        for _ in range(200):
            texts.append(f"{word(chance)} {word(chance)} {word(chance)}")
            worklore(
                "--workspace",
                folders[number],
                "remember",
                texts[-1],
                "-p",
                "shop",
                "-k",
                chance.choice(["fact", "decision", "risk"]),
            )
            if chance.random() < 0.15:
                start = time.monotonic()
                worklore("--workspace", folders[number], "sync", "git")
                times.append(time.monotonic() - start)
        return texts

    with ThreadPoolExecutor(5) as pool:
        written = {text for texts in pool.map(work, range(5)) for text in texts}
    for folder in folders * 2:
        worklore("--workspace", folder, "sync", "git")
    held = [
        [
            entry["text"]
            for entry in json.loads(worklore("--workspace", folder, "list", "--limit", 2000, "--json"))["entries"]
        ]
        for folder in folders
    ]
    print(f"{len(written)} writes, {len(times)} syncs while all five wrote (median {statistics.median(times):.1f} s)")
    print(
        "Identical:",
        len({git(folder, "rev-parse", "HEAD") + git(folder, "status", "--porcelain") for folder in folders}) == 1,
    )
    print(
        "Present in each:", [len(written.intersection(texts)) for texts in held], "of", [len(texts) for texts in held]
    )
    print("Questions:", json.loads(worklore("inbox", "--json"))["total"])


class Paced(Notion):
    """Its clock moves as it would at Notion's 180 requests a minute."""

    def handle(self, *request):
        self.advance(1 / 3)
        return super().handle(*request)


def notion(home: Path) -> None:
    chance = random.Random(0)
    with Paced() as service:
        os.environ.update(NOTION_TOKEN=TOKEN, WORKLORE_NOTION_URL=service.url)
        for number in range(20):
            worklore("project", "add", f"p{number}")
            (home / f"worklore/projects/p{number}").mkdir(parents=True)
            lines = (
                f"- 2026-03-01 {word(chance)} {word(chance)} <!-- wl id=e{number}x{line} -->\n" for line in range(250)
            )
            (home / f"worklore/projects/p{number}/PROJECT.md").write_text("## Facts\n" + "".join(lines))
        worklore("sync", "notion", "--setup", service.page)

        def run(title: str, *options: str) -> None:
            service.advance(900)
            os.environ["WORKLORE_NOW"] = service.now.isoformat()
            done = json.loads(worklore("sync", "notion", "--json", *options))
            print(f"{title}: {done['requests']:,} requests, {done['counts']}")

        run("First run")
        for number in range(2, 7):
            run(f"Run {number}, no change")
        for number, row in enumerate(service.rows()[1000:1010]):
            service.edit(row["id"], {"Content": word(chance)})
            worklore("edit", f"e0x{number}", word(chance))
        run("Ten edits on each side")
        run("No change")
        run("--full", "--full")
        print("Rows:", len(service.rows()))


with new_home() as folder:
    {"git": clones, "notion": notion}[sys.argv[1]](folder)
