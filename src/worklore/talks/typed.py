"""Which words of a person's message they typed themselves, as against what they pasted or quoted into it."""

import re


def own_words(text: str) -> str:
    """A message without what was pasted or quoted into it."""
    text = re.sub(r"(?ms)^[ \t]*(```|~~~).*?(?:^[ \t]*\1|\Z)", "", text.replace("\u00a0", " "))
    return re.sub(r"(?m)^[ \t]*>.*$", "", text)
