"""Where a sentence ends."""

import re

_NOT_AN_END = r"(?<!\b[A-Z]\.)(?<!\b(?:Dr|Mr|Ms|St|vs)\.)(?<!\b(?:Mrs|e\.g|i\.e|etc|Inc|Ltd|z\.B|bzw|т\.е)\.)(?<!^\d\.)"
_END = rf"(?m)(?<=[.!?]){_NOT_AN_END}\s+|(?<=[.!?][*_]{{2}})\s+|(?<=[。！？])(?![。！？」』）”])|\n"
_CLAUSE_END = r"(?<=;)\s+|(?<=；)|\s[—–]\s"


def sentences(text: str) -> list[str]:
    """A line break ends one too."""
    return list(filter(None, map(str.strip, re.split(_END, text))))


def clauses(text: str) -> list[str]:
    """Its sentences, each cut where a semicolon or a dash sets off a statement of its own."""
    return [clause for sentence in sentences(text) for clause in re.split(_CLAUSE_END, sentence) if clause]
