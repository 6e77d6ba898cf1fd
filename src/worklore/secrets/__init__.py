"""Finding and masking credentials."""

from worklore.secrets.redaction import MASK, RULES, find, masked, redact, values

__all__ = ["MASK", "RULES", "find", "masked", "redact", "values"]
