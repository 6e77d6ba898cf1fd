"""The review of all projects, and the daily views."""

from worklore.review.running import COMPLETE, TICK, ReviewResult, Skipped, cancel, close_killed, prepare, run, submit

__all__ = ["COMPLETE", "TICK", "ReviewResult", "Skipped", "cancel", "close_killed", "prepare", "run", "submit"]
