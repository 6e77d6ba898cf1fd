"""Words as search compares them, for a surface that marks them."""

from worklore.language.stemming import content as stems_of

__all__ = ["stems_of"]
