"""Agent hosts, and the formats of conversations."""

from worklore.hosts.registry import (
    AS_MODELS,
    NAMES,
    Traits,
    hooks,
    installer,
    reader,
    reader_of,
    runner,
    traits,
    transcripts_in,
)

__all__ = [
    "AS_MODELS",
    "NAMES",
    "Traits",
    "hooks",
    "installer",
    "reader",
    "reader_of",
    "runner",
    "traits",
    "transcripts_in",
]
