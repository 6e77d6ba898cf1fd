"""The review of all projects, and the daily views."""

from worklore.review.running import COMPLETE, TICK, ReviewResult, Skipped, close_killed, run

__all__ = ["COMPLETE", "TICK", "ReviewResult", "Skipped", "close_killed", "run"]
