"""OpenCode as a model."""

import json

from worklore.hosts.opencode import TRAITS
from worklore.hosts.running import Answer, Call, Runner
from worklore.hosts.shapes import number, rows_in, words


class OpenCodeRunner(Runner):
    program = TRAITS.program

    def headless(self, prompt: str, schema: str) -> Call:
        config = json.dumps({"mcp": {"worklore": {"enabled": False}}, "permission": {"*": "deny"}})
        env = {"OPENCODE_DB": ":memory:", "OPENCODE_CONFIG_CONTENT": config}
        return Call(["run", "--pure", "--title", "worklore", "--format", "json"], env)

    def answer(self, output: str) -> Answer:
        parts = [row.get("part") for row in rows_in(output)]
        return Answer(
            words(parts),
            tokens_in=sum(number(part, "tokens", "input") for part in parts),
            tokens_out=sum(number(part, "tokens", "output") for part in parts),
        )


RUNNER = OpenCodeRunner()
