"""A `command:` model that notes each prompt and gives the next scripted answer. See `User.model`."""

import json
import sys
import time
from pathlib import Path

home = Path(sys.argv[1])
answers = json.loads((home / "answers.json").read_text())
prompts = home / "prompts.jsonl"
answer = answers[min(len(prompts.read_text().splitlines()), len(answers) - 1)]
with prompts.open("a") as file:
    print(json.dumps(sys.stdin.read()), file=file)
if answer == "FAIL":
    sys.exit("not logged in")
if answer == "HANG":
    time.sleep(60)
print(answer)
