"""Keeping stored text from closing a host's wrapper around what we add, or from passing for our own frame."""

import re

from worklore.common.parts import OURS

_INVISIBLE = "[\u00ad\u034f\u180e\u200b\u200e\u200f\u202a-\u202e\u2060-\u2064\u2066-\u2069\ufeff\U000e0000-\U000e007f]"
_JOINER = r"(?<=[\x00-\x7f])[\u200c\u200d\ufe00-\ufe0e]+"  # other scripts, and emoji, need theirs
_OF_HOSTS = "system|context|reminder|hook|instruction|notification|function_|tool_|user_|command-"
_TAG_STARTS = (
    r"\s?/\s?[a-z]",  # any closing tag
    r"\|",  # a token of a chat template
    r"(?-i:user|human|assistant|developer)(?=>)",
    rf"[\w:-]{{0,40}}(?:{_OF_HOSTS})",
)
_TAG = rf"(?i)<({'|'.join(_TAG_STARTS)})(?:([^<>]{{0,200}})>)?"  # its end may follow in the next piece of text
_OUR_FRAME = rf"(?i)\[\s*{OURS.strip('[]')}\s*\]"


def escape_tags(text: str) -> str:
    if not text.isascii():
        text = re.sub(_JOINER, "", re.sub(_INVISIBLE, "", text))
    if "<" in text:
        text = re.sub(_TAG, _harmless, text)
    if "[" in text:
        text = re.sub(_OUR_FRAME, "(worklore)", text)
    return text


def _harmless(tag: re.Match[str]) -> str:
    if tag[2] is None:
        return f"‹{tag[1]}"
    return f"‹{tag[1]}{tag[2]}›"
