"""A fictional week, lived through the real commands."""

from worklore.demo.building import build

__all__ = ["build"]
