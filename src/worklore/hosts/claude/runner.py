"""Claude Code as a model."""

import json

from worklore.hosts.claude import TRAITS, input_tokens
from worklore.hosts.running import Answer, Call, Runner
from worklore.hosts.shapes import dig, number, text


class ClaudeRunner(Runner):
    program = TRAITS.program

    def headless(self, prompt: str, schema: str) -> Call:
        quiet = ["--safe-mode", "--no-session-persistence", "--tools", "", "--system-prompt", "Answer as asked."]
        return Call(["-p", *quiet, "--output-format", "json", "--json-schema", schema])

    def answer(self, output: str) -> Answer:
        result = json.loads(output)
        said = text(result, "result")
        if structured := dig(result, "structured_output"):
            said = json.dumps(structured)
        return Answer(said, input_tokens(result), number(result, "usage", "output_tokens"))


RUNNER = ClaudeRunner()
