"""Names and records of the layers beneath that a surface needs for its options and its output."""

from worklore.recall.brief import TOOLS as ADVICE_ON_TOOLS
from worklore.recall.search import SOURCES
from worklore.tasks.task import STATUSES as TASK_STATUSES

__all__ = ["ADVICE_ON_TOOLS", "SOURCES", "TASK_STATUSES"]
