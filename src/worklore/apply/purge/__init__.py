"""Deleting for good."""

from worklore.apply.purge.purging import follow, purge, purge_secrets, purge_text

__all__ = ["follow", "purge", "purge_secrets", "purge_text"]
