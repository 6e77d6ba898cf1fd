"""Words as search compares them, for a surface that marks them."""

from worklore.index.terms import STOP_WORDS, stem, terms


def stems_of(text: str) -> frozenset[str]:
    return frozenset(stem(word) for word in terms(text).split() if word not in STOP_WORDS)
