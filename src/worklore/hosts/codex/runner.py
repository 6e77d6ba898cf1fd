"""Codex as a model."""

from worklore import settings
from worklore.hosts.codex import TRAITS, home
from worklore.hosts.running import Answer, Call, Runner
from worklore.hosts.shapes import dig, mapping, number, rows_in, text


class CodexRunner(Runner):
    program = TRAITS.program

    def headless(self, prompt: str, schema: str) -> Call:
        args = ["exec", "--json", "--ephemeral", "--disable", "hooks", "--skip-git-repo-check", "-s", "read-only"]
        args += ["-c", "project_doc_max_bytes=0"]
        for server in mapping(settings.read_toml(home() / "config.toml"), "mcp_servers"):
            args += ["-c", f"mcp_servers.{server}.enabled=false"]
        return Call([*args, "--output-schema", "schema.json", "-"], files={"schema.json": schema})

    def answer(self, output: str) -> Answer:
        rows = rows_in(output)
        answers = (row for row in reversed(rows) if dig(row, "item", "type") == "agent_message")
        return Answer(
            text(next(answers, None), "item", "text"),
            tokens_in=sum(number(row, "usage", "input_tokens") for row in rows),
            tokens_out=sum(number(row, "usage", "output_tokens") for row in rows),
        )


RUNNER = CodexRunner()
