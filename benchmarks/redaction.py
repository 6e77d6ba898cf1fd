"""What redaction finds in invented secrets, and how much of a real history it changes.

    python benchmarks/redaction.py [HISTORY.jsonl ...] [--forms FILE] [--detect-secrets PROGRAM] [--show]

Each line of the forms is a way to write a secret, with {N} for N random letters and digits, {Nx} for hexadecimal ones,
and {word} for a password that a person made up. The history's format is in transcripts.py.
"""

import argparse
import json
import random
import re
import string
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from transcripts import ToolCall, read_history

from worklore import secrets

FORMS = Path(__file__).with_name("secret_forms.txt")
DRAWS = 5  # values for each form
WORDS = ("Marigold", "kiln", "Tuesday", "harbour", "Pepper")


class Sample(NamedTuple):
    form: str
    text: str
    value: str


def drawn(kind: str, chance: random.Random) -> str:
    if kind == "word":
        return f"{chance.choice(WORDS)}{chance.randint(10, 9999)}{chance.choice(('', '!'))}"
    alphabet = "0123456789abcdef" if kind.endswith("x") else string.ascii_letters + string.digits
    return "".join(chance.choices(alphabet, k=int(kind.removesuffix("x"))))


def samples(path: Path) -> Iterator[Sample]:
    chance = random.Random(0)
    for form in path.read_text("utf-8").splitlines() * DRAWS:
        if gap := re.search(r"\{(\d+x?|word)\}", form):
            value = drawn(gap[1], chance)
            yield Sample(form, form.replace(gap[0], value), value)


def flagged_by(scanner: str, texts: list[str]) -> set[int]:
    """The places in the list of the texts in which detect-secrets reports something. It verifies nothing online."""
    with tempfile.TemporaryDirectory() as folder:
        for number, text in enumerate(texts):
            Path(folder, f"{number}.txt").write_text(f"{text}\n", "utf-8", "replace")
        done = subprocess.run(
            [scanner, "scan", "--all-files", "--no-verify"], cwd=folder, check=True, capture_output=True
        )
    return {int(Path(file).stem) for file in json.loads(done.stdout)["results"]}


def report_forms(path: Path, scanner: str | None, show: bool) -> None:
    tried = list(samples(path))
    missed = [each for each in tried if each.value in secrets.redact(each.text)]
    print(f"{path.name}: {len(tried) - len(missed)} of {len(tried)} masked")
    if scanner:
        theirs = flagged_by(scanner, [each.text for each in tried])
        only = [tried[number] for number in theirs if tried[number] in missed]
        print(f"  detect-secrets flags {len(theirs)}, of which {len(only)} are missed here")
    for each in missed if show else ():
        print(f"  missed: {each.text}")


def report_history(path: Path, scanner: str | None, show: bool) -> None:
    acts = [step.act for conversation in read_history(path).conversations for step in conversation.steps]
    turns = [act.text for act in acts if not isinstance(act, ToolCall)]
    calls = [
        "\n".join((act.path, act.command, act.plan, act.output if act.failed else ""))
        for act in acts
        if isinstance(act, ToolCall)
    ]
    for name, texts in (("turns", turns), ("tool calls", calls)):
        changed = [text for text in texts if secrets.redact(text) != text]
        print(f"{path.stem}: {len(changed)} of {len(texts):,} {name} changed ({len(changed) / len(texts):.2%})")
        for text in changed if show else ():
            for start, end in secrets.find(text):
                print(f"  {text[max(0, start - 60) : start]!r} >>{text[start:end]}<<")
        if scanner:
            theirs = [texts[number] for number in sorted(flagged_by(scanner, texts))]
            print(f"  detect-secrets flags {len(theirs)}")
            for text in theirs if show else ():
                print(f"  flagged: {text[:2000]!r}")


parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
parser.add_argument("histories", nargs="*", type=Path)
parser.add_argument("--forms", type=Path, default=FORMS)
parser.add_argument("--detect-secrets", metavar="PROGRAM")
parser.add_argument("--show", action="store_true", help="print each miss and each hit; they may be real secrets")
options = parser.parse_args()
report_forms(options.forms, options.detect_secrets, options.show)
for history in options.histories:
    report_history(history, options.detect_secrets, options.show)
