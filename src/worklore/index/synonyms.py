"""Words that people who build software use for one another. Without vectors, this is all that bridges a paraphrase."""

from functools import cache

from worklore.index.terms import stem

_GROUPS = """
    doc documentation | repo repository | dep dependency | config configuration setting | env environment
    db database | dir directory folder | app application | lib library | auth authentication login
    param parameter arg argument flag option | ui interface | spec specification | perf performance
    error failure fail crash broken | bug issue problem | fix solve resolve solution | hang timeout
    delete remove drop | create generate | show display | rename name | disable skip | overwrite replace
    release publish ship | upgrade update | increase raise bump | begin start | finish complete | check verify
    choose chose chosen pick select | ask prompt | mock fake stub | ci actions workflow pipeline | fast quick
    big large | message wording | font typeface | image picture | prod production | build built | write wrote written
    color colour colorful colourful | gray grey | behavior behaviour | license licence | center centre
"""


@cache
def _by_stem() -> dict[str, list[str]]:
    groups = [group.split() for line in _GROUPS.split("\n") for group in line.split("|")]
    return {stem(word): group for group in groups for word in group}


def of(word: str) -> list[str]:
    own = stem(word)
    return [other for other in _by_stem().get(own, ()) if stem(other) != own]
