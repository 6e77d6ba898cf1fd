"""Finding a person among the owners of tasks, by as much of the name as someone types."""

import re
from collections.abc import Iterable

from worklore.errors import UsageError
from worklore.index.terms import fold
from worklore.tasks.task import Task


def owners_of(task: Task) -> list[str]:
    return [name for part in re.split(r"[,;/&+]| and ", task.get("owner")) if (name := part.strip())]


def _words(name: str) -> frozenset[str]:
    """Of an address, those before the @."""
    return frozenset(re.findall(r"[^\W_]+", re.sub(r"(?<=\w)@.*|\(.*\)", "", fold(name).casefold())))


def meant(typed: str, tasks: Iterable[Task]) -> list[str]:
    """The ways in which the register spells one person, fullest first. If the name fits several people, this asks."""
    wanted = _words(typed)
    names = dict.fromkeys(name for task in tasks for name in owners_of(task))
    fitting = sorted((name for name in names if wanted and wanted <= _words(name)), key=lambda name: -len(_words(name)))
    fullest = {
        _words(name): name for name in reversed(fitting) if not any(_words(name) < _words(each) for each in fitting)
    }
    if len(fullest) <= 1:
        return fitting
    if exact := [name for name in fitting if _words(name) == wanted]:
        return exact
    raise UsageError(f"Which {typed} do you mean: {' or '.join(sorted(fullest.values()))}? Give more of the name.")


def owned_by(typed: str, tasks: list[Task]) -> list[Task]:
    names = set(meant(typed, tasks))
    return [
        task
        for task in tasks
        if names.intersection(owners_of(task)) or task.get("owner").casefold() == typed.casefold()
    ]
