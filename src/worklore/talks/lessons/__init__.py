"""Lessons: the failures that come back and what the person keeps saying, counted across conversations."""
