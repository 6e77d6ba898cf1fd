"""What a user explicitly asks to have kept: "save this: ..." and "remember that ..."."""

import re
from collections.abc import Iterator

from worklore.talks.typed import own_words

_LEAD = (
    r"(?im)(?:^|(?<=[.!?;。,]))[ \t]*(?:[-*] )?(?:(?:ok(?:ay)?|also|and|oh|btw|now|just|please|pls)[, ]+)*"
    r"(?P<polite>(?:can|could|would) you (?:please )?)?"
)
_FOR_LATER = r"(?: (?:please|for (?:later|next time|the future)|(?:to|in) (?:your |the |project )?memory))*"
_CUE = (
    rf"(?:(?:(?:save|remember|memori[sz]e) (?:this|that|the following)|remember|note for later|merk dir){_FOR_LATER}"
    r" *(?:[:：]|[-–—]+ )|记住[:：]|覚えて(?:おいて)?[:：]"
    rf"|(?P<bare>(?:save|remember) (?:all )?(?:this|that){_FOR_LATER} *(?:[.!?]|$))"
    r"|(?P<clause>remember,? that ))"
)
_PLAIN_WORDS = ("save ", "remember", "memori", "note for", "merk dir", "记住", "覚えて")


def sentences(text: str) -> list[str]:
    end = r"(?<=[.!?])(?<!\b[A-Z]\.)(?<!\b(?:Dr|Mr|Ms|St|vs)\.)(?<!\b(?:Mrs|e\.g|i\.e|Inc|Ltd)\.)\s+|\n"
    return [part.strip() for part in re.split(end, text) if part.strip()]


def asks_to_save(text: str) -> bool:
    return any(word in text.lower() for word in _PLAIN_WORDS) and bool(re.search(_LEAD + _CUE, own_words(text)))


def requested(message: str) -> Iterator[tuple[str, str]]:
    """Each text to keep, and the words that asked for it."""
    if not asks_to_save(message):
        return
    text = own_words(message)
    cues = list(re.finditer(_LEAD + _CUE, text))
    for cue, end in zip(cues, [*(cue.start() for cue in cues[1:]), len(text)], strict=True):
        start = cue.start()
        rest = text[cue.end() : end]
        if cue["bare"]:  # "The launch is in May. Remember this."
            before = text[:start].rstrip().rpartition("\n\n")[2] if len(cues) == 1 else ""
            is_statement = len(before.split()) > 3 and "?" not in before and not before.endswith(",")
            kept = before if is_statement else ""
            start = start - len(before)
        elif cue["clause"]:
            kept = sentences(rest.partition("\n")[0])[0] if rest.partition("\n")[0].strip() else ""
            reminisces = re.match(r"(?i)(?:one )?(?:time|day|night|thing) (?:we|i|you|when)\b", kept)
            is_question = kept.endswith("?") and not cue["polite"]
            if is_question or reminisces or len(kept.split()) < 3:
                kept = ""
            kept = kept.rstrip("?")
        else:  # with its code, which `own_words` has taken out
            if len(cues) == 1 and cue[0] in message:
                rest = message.partition(cue[0])[2]
            paragraph = re.match(r"(?s)(?:\s*```.*?```|(?!\n\s*\n).)*", rest)
            starts_below = rest.lstrip(" ").startswith("\n")
            if paragraph and not starts_below:
                rest = paragraph[0]
            kept = rest.strip()
        if kept := kept.rstrip(",; "):
            quote_end = cue.end() if cue["bare"] else cue.end() + len(kept) + 1
            yield kept, text[max(start, 0) : quote_end].strip()
