"""Whether a model has read the whole prompt.

Ollama drops what does not fit its context and answers as usual. Only the count of prompt tokens shows it.
"""

import re

# No usual tokenizer joins two of these: a few characters of a script without spaces, a word, digits, punctuation.
_UNSPACED = r"\u3040-\u30ff\u3400-\u9fff"
_PIECE = re.compile(rf"[{_UNSPACED}]{{1,2}}|[\W_]?[^\W\d_{_UNSPACED}]+|\d{{1,3}}|[^\w\s]+")
_MARGIN = 0.8
SMALLEST = (
    256  # tokens of any context. A lower count from a host or an API is a proxy's stand-in, or leaves out a cache
)


def was_cut(prompt: str, tokens_read: int) -> bool:
    """A server that gives no count is believed."""
    return 0 < tokens_read < _MARGIN * len(_PIECE.findall(prompt))
