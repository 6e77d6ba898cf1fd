"""Curating: a model keeps a project's entries few and true, and words its current state."""
