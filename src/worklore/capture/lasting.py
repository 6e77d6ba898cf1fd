"""How likely a sentence is to hold beyond the task at hand: a logistic regression over its words and turns of phrase.

`benchmarks/hearing_fit.py` writes the weights. They need no model, so every machine hears the same.
"""

import re
from functools import cache
from importlib.resources import files
from itertools import pairwise

from worklore.capture import cues

WEIGHTS = "lasting.tsv"
_FORMS = {
    "standing": cues.STANDING,
    "decision": cues.DECISION,
    "wish": cues.WISH,
    "faint wish": cues.FAINT_WISH,
    "contrast": (cues.CONTRAST,),
    "reason": (cues.REASON,),
    "general": (cues.GENERAL,),
    "insists": (cues.INSISTS,),
    "at hand": (cues.AT_HAND,),
    "chore": (cues.CHORE,),
    "task": (cues.TASK,),
    "complaint": (cues.COMPLAINT,),
    "leans": (cues.LEANS,),
}
FORM = 2.0  # what a turn of phrase counts for, beside a word


def odds(plain: str) -> float:
    """Log-odds, for a sentence in lower case."""
    weights = _weights()
    return sum(value * weights.get(name, 0) for name, value in features(plain).items())


def features(plain: str) -> dict[str, float]:
    typed = re.findall(r"\S*\w[./_]\w\S*|[^\W\d]+|\d+|[?`,:]", plain.replace("'", ""))
    words = ["^", *map(_generalised, typed), "$"]
    found = dict.fromkeys([*words, *map(" ".join, pairwise(words))], 1.0)
    for place, word in enumerate(words[1:4]):
        if ending := re.search(r"(?<=\w\w)(?:ing|ed|(?<!s)s)$", word):
            found[f"<{place} -{ending[0]}>"] = 1.0
    found[f"<length {min(len(typed) // 4, 6)}>"] = 1.0
    return found | {f"<{name}>": FORM for name, patterns in _FORMS.items() if cues.has(patterns, plain)}


def _generalised(word: str) -> str:
    if word.isdecimal():
        return "<number>"
    return "<path>" if re.search(r"[./_]", word) else word


@cache
def _weights() -> dict[str, float]:
    lines = files(__package__).joinpath(WEIGHTS).read_text("utf-8").splitlines()
    return {name: float(weight) for weight, name in (line.split("\t") for line in lines)}
