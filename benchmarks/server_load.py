"""20 agents make 2,000 mixed MCP calls over HTTP, each as fast as it is answered."""

import json
import random
import statistics
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import httpx2
from sandbox import PROGRAM, new_home, word, worklore

MIX = {"memo_search": 45, "memo_brief": 15, "memo_show": 10, "memo_store": 25, "memo_update": 5}


def agent(number: int) -> tuple[list[tuple[str, float]], list[str]]:
    chance = random.Random(number)
    times = []
    stored = []
    ids = []
    headers = {"Authorization": f"Bearer {tokens[number]}", "Accept": "application/json, text/event-stream"}
    with httpx2.Client(headers=headers, timeout=120) as client:
        for tool in ["memo_store", *chance.choices(list(MIX), list(MIX.values()), k=99)]:
            text = f"{word(chance)} {word(chance)} {word(chance)}"
            project = f"p{number % 5}"
            arguments = {
                "memo_search": {"query": chance.choice(stored or [""])},
                "memo_brief": {"project": project},
                "memo_show": {"ref": chance.choice(ids or [""])},
                "memo_store": {"content": text, "project": project},
                "memo_update": {"id": chance.choice(ids or [""]), "action": "confirm"},
            }[tool]
            start = time.monotonic()
            call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": tool, "arguments": arguments}}
            result = client.post(url, json=call).json()["result"]
            times.append((tool, time.monotonic() - start))
            said = result["content"][0]["text"]
            assert not result.get("isError"), said
            assert tool != "memo_search" or arguments["query"] in said, said
            if tool == "memo_store":
                stored.append(text)
                ids.append(said.split()[1])
    return times, stored


with new_home():
    for project in range(5):
        worklore("project", "add", f"p{project}")
    tokens = [worklore("token", "add", f"agent{number}", "--role", "contributor").strip() for number in range(20)]
    with subprocess.Popen(
        [PROGRAM, "serve", "--port", "0"], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as server:
        try:
            url = server.stdout.readline().partition("?")[0] + "mcp"
            began = time.monotonic()
            with ThreadPoolExecutor(20) as pool:
                results = list(pool.map(agent, range(20)))
            took = time.monotonic() - began
        finally:
            server.kill()
    kept = {
        (entry["by"], entry["text"]) for entry in json.loads(worklore("list", "--limit", 5000, "--json"))["entries"]
    }

written = {(f"agent{number}", text) for number, (_, stored) in enumerate(results) for text in stored}
print(
    f"2,000 calls in {took:.0f} s; {len(written & kept)} of {len(written)} writes are there, under their writers' names"
)
for title, tools in (("all", MIX), ("reads", list(MIX)[:3]), ("writes", list(MIX)[3:])):
    cuts = statistics.quantiles([seconds for times, _ in results for tool, seconds in times if tool in tools], n=20)
    print(f"{title}: median {cuts[9] * 1000:.0f} ms, 95th percentile {cuts[18] * 1000:.0f} ms")
