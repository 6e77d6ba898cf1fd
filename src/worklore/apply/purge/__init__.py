"""Deleting for good."""

from worklore.apply.purge.collateral import HitsDatesOrIds
from worklore.apply.purge.purging import follow, purge, purge_secrets, purge_text

__all__ = ["HitsDatesOrIds", "follow", "purge", "purge_secrets", "purge_text"]
