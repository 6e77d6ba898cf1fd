"""pi as a model."""

from worklore.hosts.pi import TRAITS
from worklore.hosts.running import Invocation, Query, Runner


class PiRunner(Runner):
    program = TRAITS.program

    def headless(self, prompt: str, schema: str, query: Query) -> Invocation:
        quiet = ["--no-session", "--no-extensions", "--no-tools", "--no-skills", "--no-context-files"]
        return Invocation(["-p", *quiet, "--system-prompt", "Answer as asked."], prompt)


RUNNER = PiRunner()
