"""Whether a statement says again what another said. By words alone, so that every machine gives the same answer."""

from worklore.index.wording import wording
from worklore.notes.relations import relation

ECHO = 0.5  # shares of the words of both
RESTATED = 0.6


def echoes(earlier: str, later: str) -> bool:
    """Much the same, perhaps in other words."""
    shared = wording(earlier).about & wording(later).about
    is_enough = len(shared) >= 2 or wording(earlier).about == wording(later).about
    return is_enough and _agree(earlier, later, ECHO)


def restates(earlier: str, later: str) -> bool:
    """The same, with no word of the earlier lost."""
    return wording(earlier).about <= wording(later).about and _agree(earlier, later, RESTATED)


def _agree(earlier: str, later: str, least: float) -> bool:
    old = wording(earlier)
    new = wording(later)
    if not old.about or len(old.about & new.about) < least * len(old.about | new.about):
        return False
    return old.denies == new.denies and old.values == new.values and relation(earlier, later) != "conflict"
