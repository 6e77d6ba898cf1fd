"""Changing a workspace."""

from worklore.apply.applying import apply

__all__ = ["apply"]
