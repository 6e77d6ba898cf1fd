"""OpenClaw as a model."""

import json

from worklore.hosts.openclaw import TRAITS
from worklore.hosts.running import Answer, Call, Runner


class OpenClawRunner(Runner):
    program = TRAITS.program

    def headless(self, prompt: str, schema: str) -> Call:
        return Call(["infer", "model", "run", "--local", "--json", "--prompt", prompt])

    def answer(self, output: str) -> Answer:
        result = json.loads(output[output.index("{") :])
        return Answer(result["outputs"][0]["text"])


RUNNER = OpenClawRunner()
