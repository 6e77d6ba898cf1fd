"""Gemini CLI as a model."""

import json

from worklore.hosts.gemini import TRAITS
from worklore.hosts.running import Answer, Call, Runner
from worklore.hosts.shapes import mapping, number


class GeminiRunner(Runner):
    program = TRAITS.program

    def headless(self, prompt: str, schema: str) -> Call:
        quiet = json.dumps({"hooksConfig": {"enabled": False}, "tools": {"core": ["none"]}})
        args = ["-o", "json", "-e", "none", "--allowed-mcp-server-names", "none", "-p", "Answer as asked above."]
        return Call(args, env={"GEMINI_CLI_TRUST_WORKSPACE": "true"}, files={".gemini/settings.json": quiet})

    def answer(self, output: str) -> Answer:
        result = json.loads(output)
        models = mapping(result, "stats", "models").values()
        return Answer(
            result["response"],
            tokens_in=sum(number(model, "tokens", "prompt") for model in models),
            tokens_out=sum(number(model, "tokens", "candidates") for model in models),
        )


RUNNER = GeminiRunner()
