"""How the gate judges labelled pairs of statements.

    python benchmarks/gate.py PAIRS.jsonl [--newer-first]

Pairs are {old, new, label}; a label is conflict, duplicate or distinct. Each pair is stored in a project of its own,
on one day. The weights are fitted to gate_pairs.jsonl; keep gate_pairs_unseen.jsonl out of any tuning.
It prints only totals, so a file can be measured without being read.
"""

import argparse
import time
from pathlib import Path
from typing import NamedTuple

from sandbox import new_home, rows, worklore

from worklore import Workspace


class Judged(NamedTuple):
    label: str
    relation: str | None
    seconds: float  # of CPU, for the second write


def judge(workspace: Workspace, project: str, first: str, second: str, label: str) -> Judged:
    stored = workspace.remember(first, project=project)
    start = time.process_time()
    outcome = workspace.remember(second, project=project)
    seconds = time.process_time() - start
    if outcome.status == "duplicate":
        return Judged(label, "duplicate", seconds)
    return Judged(label, next((each.relation for each in outcome.related if each.id == stored.id), None), seconds)


def share(results: list[Judged], label: str, *relations: str) -> str:
    given = [result.relation in relations for result in results if result.label == label]
    return f"{sum(given)} of {len(given)} ({sum(given) / max(len(given), 1):.0%})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairs", type=Path)
    parser.add_argument("--newer-first", action="store_true", help="store each pair the other way round")
    options = parser.parse_args()
    pairs = rows(options.pairs)
    first, second = ("new", "old") if options.newer_first else ("old", "new")
    with new_home() as home:
        print(worklore("harvest").strip())
        with (home / "worklore/worklore.toml").open("a") as register:
            register.writelines(f"\n[projects.p{number}]\n" for number in range(len(pairs)))
        workspace = Workspace.open()
        results = [
            judge(workspace, f"p{number}", pair[first], pair[second], pair["label"])
            for number, pair in enumerate(pairs)
        ]
    print("conflicts flagged:", share(results, "conflict", "conflict"))
    print("false alarms:", share(results, "distinct", "conflict", "duplicate"))
    print("repeats flagged:", share(results, "duplicate", "duplicate"))
    print("repeats taken for conflicts:", share(results, "duplicate", "conflict"))
    print(f"median write: {sorted(result.seconds for result in results)[len(results) // 2] * 1000:.0f} ms")


if __name__ == "__main__":
    main()
