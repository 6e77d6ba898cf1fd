"""The one way to a model."""

from worklore.model.gateway import JOBS, Caps, Model, ModelError, Prompt, framed, validated

__all__ = ["JOBS", "Caps", "Model", "ModelError", "Prompt", "framed", "validated"]
