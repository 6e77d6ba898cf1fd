"""How a chore was done, such as a release: the files that were changed for it, and the commands that worked."""

import re
from typing import NamedTuple

from worklore.common.text import one_line
from worklore.language import phrasing
from worklore.talks import commands
from worklore.talks.archive import Archive
from worklore.talks.episodes import exchanges
from worklore.talks.record import Recorded

TURNS = 60  # after its request, within which a chore is done
MOST_FILES = 6  # work that changes more is no chore
MOST_COMMANDS = 10
_ANY_WORK_ENDS_SO = (
    "git add",
    "git commit",
    "git push",
    "git checkout",
    "git switch",
    "git fetch",
    "git pull",
    "gh pr",
)


class Recipe(NamedTuple):
    files: list[str]
    commands: list[str]

    def __str__(self) -> str:
        changed = [f"changed {', '.join(self.files)}"] if self.files else []
        return "; ".join([*changed, *(f"`{command}`" for command in self.commands)])


def recipe(talks: Archive, request: Recorded) -> Recipe | None:
    """None if it was not seen through, or took nothing that any work does not."""
    parts = talks.between(request.conversation, request.place, request.place + TURNS)
    first, *later = exchanges.of(parts)
    run = [first]
    for exchange in later:
        if phrasing.is_a_request(exchange.asked):
            break
        run.append(exchange)
    if run[-1].closing is None or phrasing.leaves_work(run[-1].closing.text):
        return None
    files = list(dict.fromkeys(path for exchange in run for path in exchange.files))
    ran = [call.command for exchange in run for call in exchange.succeeded if exchanges.acts(call)]
    by_program = {commands.core(command): _in_short(command) for command in ran}
    programs = {" ".join(program[:2]) for command in ran for program in commands.programs(command)}
    special = programs.difference(_ANY_WORK_ENDS_SO)
    is_more_than_a_check = len(special) > 1 or (special and len(by_program) > 1)
    if len(files) > MOST_FILES or len(by_program) > MOST_COMMANDS or not is_more_than_a_check:
        return None
    return Recipe(files, list(by_program.values()))


def _in_short(command: str) -> str:
    """Its first line, without the opening of a text that goes on in the next."""
    return one_line(re.sub(r""""?(?:\$\(cat )?<<-?\s*['"]?\w+['"]?$""", "…", command.partition("\n")[0]), 110)
