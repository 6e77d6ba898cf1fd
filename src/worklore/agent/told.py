"""What was added to agents' contexts: when, where and at what cost. It holds refs, and no text."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from worklore import clock, debug, state
from worklore.store import Store

# The moments at which memory speaks by its own choice.
REMINDERS = ("reminder", "where to look", "file", "command", "failure")


class Addition(NamedTuple):
    """What a moment has to say."""

    moment: str
    text: str
    keys: tuple[str, ...] = ()  # by which its context remembers it
    refs: tuple[str, ...] = ()  # of the entries and turns that it quotes, for the page


class Told(NamedTuple):
    at: str
    moment: str
    tokens: int
    conversation: str = ""
    project: str | None = None
    refs: tuple[str, ...] = ()
    keys: tuple[str, ...] = ()  # of a reminder's passages


class MomentCost(NamedTuple):
    moment: str
    times: int
    tokens: int


def note(store: Store, told: Told) -> None:
    with debug.passed_over(OSError):  # the agent gets its text even if the disk is full
        state.append(store.data / "told" / f"{told.at[:7]}.jsonl", told)


def since(store: Store, day: str) -> Iterator[Told]:
    for path in sorted(store.data.glob("told/*.jsonl")):
        if path.stem >= day[:7]:
            yield from (told for told in state.rows(path, Told) if day <= told.at[:10] <= store.today())


def costs(store: Store, days: int) -> list[MomentCost]:
    times: Counter[str] = Counter()
    tokens: Counter[str] = Counter()
    for told in since(store, clock.later(store.today(), 1 - days)):
        times[told.moment] += 1
        tokens[told.moment] += told.tokens
    return [MomentCost(moment, times[moment], count) for moment, count in tokens.most_common()]
