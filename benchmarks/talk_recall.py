"""Recall of conversation turns on LoCoMo.

    python benchmarks/talk_recall.py TURNS.jsonl QUESTIONS.jsonl

Turns are {conv, session, id, speaker, date, text, caption}; questions are {conv, question, evidence, category}.
"""

import json
import sys
from datetime import datetime
from itertools import groupby
from pathlib import Path
from statistics import mean

from sandbox import new_home, rows, worklore

from worklore import Workspace


def take_in(turns: list[dict], home: Path) -> None:
    for project, of_project in groupby(turns, lambda turn: turn["conv"]):
        worklore("project", "add", project)
        for turn in of_project:
            time = datetime.strptime(turn["date"] + " +0000", "%I:%M %p on %d %B, %Y %z").isoformat()
            text = turn["text"] + (f" [photo: {turn['caption']}]" if turn["caption"] else "")
            row = {"role": "user", "id": turn["id"], "speaker": turn["speaker"], "time": time, "text": text}
            with (home / f"{project}-{turn['session']}.jsonl").open("a") as file:
                print(json.dumps(row), file=file)
        worklore("capture", *home.glob(f"{project}-*.jsonl"), "--project", project)
    worklore("harvest")


def recall(workspace: Workspace, question: dict) -> float:
    hits = workspace.search(question["question"], project=question["conv"], source="talks", limit=10)
    evidence = set(question["evidence"])
    return len(evidence & {hit.ref.rpartition("#")[2] for hit in hits}) / len(evidence)


if __name__ == "__main__":
    turns, questions = (rows(Path(name)) for name in sys.argv[1:3])
    questions = [question for question in questions if question["category"] <= 4 and question["evidence"]]
    with new_home() as home:
        take_in(turns, home)
        workspace = Workspace.open()
        print(f"recall@10 {mean(recall(workspace, q) for q in questions):.3f} on {len(questions)} questions")
