"""How long a server delays a prompt: one that answers, one that is gone, and one that accepts and never answers.

Usage: python benchmarks/team_delay.py
"""

import json
import os
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from urllib.parse import urlsplit

PROGRAM = str(Path(sys.executable).with_name("worklore"))
RUNS = 20


def run(home: Path, *args: str, stdin: str = "", **more: str) -> str:
    env = {"HOME": str(home), "PATH": os.environ["PATH"], **more}
    return subprocess.check_output([PROGRAM, *args], input=stdin, env=env, text=True, stderr=subprocess.DEVNULL)


def report(title: str, home: Path, folder: Path, *options: str) -> None:
    prompt = {
        "hook_event_name": "UserPromptSubmit",
        "session_id": "s",
        "cwd": str(folder),
        "prompt": "Is the kiln hot?",
    }
    times = []
    for _ in range(RUNS):
        began = time.perf_counter()
        run(home, *options, "hook", "claude", stdin=json.dumps(prompt))
        times.append(1000 * (time.perf_counter() - began))
        time.sleep(0.5)
    print(f"{title}: median {statistics.median(times):.0f} ms, longest {max(times):.0f} ms")


with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
    owner, mate, shop = (Path(scratch, name) for name in ("owner", "mate", "shop"))
    for folder in (owner, mate, shop):
        folder.mkdir()
    run(owner, "start", str(shop))
    run(owner, "remember", "The kiln is hot on Mondays", "-p", "shop")
    report("No server", owner, shop)
    token = run(owner, "token", "add", "ben", "--role", "contributor").strip()
    serving = [PROGRAM, "serve", "--port", "0"]
    with subprocess.Popen(serving, env={"HOME": str(owner)}, stdout=subprocess.PIPE, text=True) as server:
        port = urlsplit(server.stdout.readline()).port
        url = f"http://127.0.0.1:{port}"
        run(mate, "connect", "claude", "--url", url, WORKLORE_TOKEN=token)
        report("It answers", mate, shop, "--url", url)
        server.kill()
    report("It is gone", mate, shop, "--url", url)
    with socket.create_server(("127.0.0.1", port), backlog=100):
        report("It never answers", mate, shop, "--url", url)
