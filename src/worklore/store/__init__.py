"""The files of a workspace."""

from worklore.store.opened import FORWARDING, IN_REPO, OWED, SHARED_FILES, WHEREABOUTS, Store

__all__ = ["FORWARDING", "IN_REPO", "OWED", "SHARED_FILES", "WHEREABOUTS", "Store"]
