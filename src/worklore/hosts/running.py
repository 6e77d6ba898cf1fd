"""Running a host headless, as a model."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import NamedTuple


class Call(NamedTuple):
    """The prompt goes on stdin unless it is in `args`."""

    args: list[str]
    env: Mapping[str, str] = {}
    files: Mapping[str, str] = {}  # to put in the scratch folder that it runs in


class Answer(NamedTuple):
    text: str
    tokens_in: int = 0  # 0 when the host does not say
    tokens_out: int = 0


class Runner(ABC):
    program: str

    @abstractmethod
    def headless(self, prompt: str, schema: str) -> Call:
        """A run that fires no hooks, uses no tools and leaves no conversation in a project."""

    def answer(self, output: str) -> Answer:
        return Answer(output)
