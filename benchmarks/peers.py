"""worklore beside qmd and basic-memory, in one run, on the same 1,000 short notes and by keyword only.

    unshare -n python benchmarks/peers.py --worklore VENV --qmd NPM_PREFIX --basic-memory VENV

Each folder is a fresh install of that tool alone; qmd's also has Node 22 (`npm install node@22 @tobilu/qmd`).
Times are CPU seconds of whole commands.
"""

import argparse
import json
import os
import random
import statistics
import subprocess
import time
from pathlib import Path

from sandbox import measure, new_home, word

chance = random.Random(0)
WORDS = [word(chance) for _ in range(3000)]
NOTES = [" ".join(chance.choices(WORDS, k=20)) for _ in range(1000)]
QUERY = " ".join(NOTES[500].split()[:2])


def mcp_start(command: list[object]) -> tuple[float, list[dict]]:
    """Seconds on the clock until the list of tools has come, and that list."""
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "benchmark", "version": "1"}}
    start = time.monotonic()
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as server:
        for message in (
            {"id": 1, "method": "initialize", "params": hello},
            {"method": "notifications/initialized"},
            {"id": 2, "method": "tools/list"},
        ):
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)
            while "id" in message and (reply := json.loads(server.stdout.readline())).get("id") != message["id"]:
                pass
        took = time.monotonic() - start
        server.terminate()
    return took, reply["result"]["tools"]


def figures(folder: Path, index: list[object], search: list[object], write, serve: list[object]) -> dict[str, str]:
    indexed = measure(index)[0]
    assert NOTES[500].split()[2] in subprocess.run(search, capture_output=True, text=True, check=True).stdout
    searches, writes, starts = (
        [run(number) for number in range(5)] for run in (lambda _: measure(search), write, lambda _: mcp_start(serve))
    )
    size = sum(
        path.stat().st_size
        for path in folder.rglob("*")
        if path.is_file()
        and not path.is_symlink()
        and not {"node", "pip", "setuptools", "__pycache__"} & {*path.relative_to(folder).parts[:4], path.parent.name}
    )
    tools = starts[0][1]
    return {
        "Cold search": f"{statistics.median(run[0] for run in searches):.2f} s",
        "Cold write": f"{statistics.median(run[0] for run in writes):.2f} s",
        "Index 1,000 notes": f"{indexed:.2f} s",
        "MCP start (clock time)": f"{statistics.median(run[0] for run in starts):.2f} s",
        "Tools, schema tokens": f"{len(tools)}, {len(json.dumps(tools, separators=(',', ':')).encode()) // 4:,}",
        "Peak memory of a search": f"{max(run[1] for run in searches):.0f} MB",
        "Install, without runtime and bytecode": f"{size / 1e6:.0f} MB",
    }


def as_files(folder: Path) -> Path:
    folder.mkdir()
    for number, note in enumerate(NOTES):
        (folder / f"note{number}.md").write_text(f"# Note {number}\n\n{note}\n")
    return folder


def of_worklore(folder: Path, home: Path) -> dict[str, str]:
    program = folder / "bin/worklore"
    as_files(home / "worklore/notes")
    return figures(
        folder,
        [program, "harvest"],
        [program, "search", QUERY],
        lambda n: measure([program, "remember", f"New note {WORDS[n]}"]),
        [program, "mcp"],
    )


def of_qmd(folder: Path, home: Path) -> dict[str, str]:
    os.environ["PATH"] = f"{folder}/node_modules/.bin:{os.environ['PATH']}"
    notes = as_files(home / "notes")

    def write(number: int) -> tuple[float, float]:
        (notes / f"new{number}.md").write_text(f"New note {WORDS[number]}\n")
        return measure(["qmd", "update"])

    return figures(folder, ["qmd", "collection", "add", notes], ["qmd", "search", QUERY], write, ["qmd", "mcp"])


def of_basic_memory(folder: Path, home: Path) -> dict[str, str]:
    program = folder / "bin/basic-memory"
    quiet = {"NO_PROMOS": "1", "AUTO_UPDATE": "false", "SEMANTIC_SEARCH_ENABLED": "false"}
    os.environ.update(
        {f"BASIC_MEMORY_{key}": value for key, value in quiet.items()}, BASIC_MEMORY_HOME=str(as_files(home / "notes"))
    )

    def write(number: int) -> tuple[float, float]:
        return measure(
            [
                program,
                "tool",
                "write-note",
                "--title",
                f"New {number}",
                "--folder",
                "new",
                "--content",
                f"New note {WORDS[number]}",
            ]
        )

    return figures(
        folder, [program, "reindex", "--search"], [program, "tool", "search-notes", QUERY], write, [program, "mcp"]
    )


TOOLS = {"worklore": of_worklore, "qmd": of_qmd, "basic-memory": of_basic_memory}
parser = argparse.ArgumentParser(description=__doc__)
for name in TOOLS:
    parser.add_argument(f"--{name}", dest=name, required=True, type=lambda path: Path(path).resolve())
columns = {}
for name, installed in vars(parser.parse_args()).items():
    with new_home() as place:
        columns[name] = TOOLS[name](installed, place)
print(f"| | {' | '.join(columns)} |\n|---|---|---|---|")
for title in columns["worklore"]:
    print(f"| {title} | {' | '.join(column[title] for column in columns.values())} |")
