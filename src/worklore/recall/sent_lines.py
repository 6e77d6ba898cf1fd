"""A text for an agent, line by line: where each line is from, and what a person's mark on it would stop."""

import re
from collections.abc import Iterable, Sequence

from worklore.index.documents import Document, passage_key
from worklore.recall import stops
from worklore.talks.sent import SentLine

_REF = r"\[(talk:[\w#.-]+|\w{6,12})[\];]"
_FRAME = r"#|Left out: |Search memory with |Store what you settle |Tools: |(?!- |\d)(?:\]: |(?!: ).)*:$|$"


def key_of(document: Document) -> str:
    """A passage of a file goes by its words, since its ref is a line's number."""
    if document.kind or document.ref.startswith("talk:"):
        return document.ref
    return f"passage:{passage_key(document.text)}"


def quoting(text: str, documents: Sequence[Document], quote: str) -> SentLine:
    refs = tuple(dict.fromkeys(each.ref for each in documents))
    return SentLine(text, refs, tuple(dict.fromkeys(map(key_of, documents))), quote)


def is_frame(line: str) -> bool:
    """A heading or the like, which states nothing."""
    return bool(re.match(_FRAME, line))


def split(text: str, project: str | None, known: Iterable[SentLine], refs: Sequence[str] = ()) -> list[SentLine]:
    """If no line is `known`, each may be from any of `refs`."""
    by_text = {line.text: line for line in known}
    shared = () if by_text else refs

    def described(words: str) -> SentLine:
        if words not in by_text and is_frame(words):
            return SentLine(words)
        line = by_text.get(words) or SentLine(words, keys=(stops.line_key(project, words),), quote=_stated(words))
        return line._replace(refs=tuple(dict.fromkeys([*line.refs, *re.findall(_REF, words), *shared])))

    return list(map(described, text.split("\n")))


def is_quoted_from(quote: str, text: str) -> bool:
    """Whether a text still has all of its words, but those that a cut may have broken."""
    whole = re.sub(r"\w*…\w*", " ", quote)
    return set(re.findall(r"\w+", whole)) <= set(re.findall(r"\w+", text))


def _stated(line: str) -> str:
    return re.sub(r"^(?:- |\d+\. )?(?:[^:]{1,40}: )?|\[[^\]]*\]", "", line).strip()
