"""A throwaway user: an empty home folder, a clean environment, and ways to run worklore as that user."""

import copy
import json
import os
import shlex
import subprocess
import sys
import time
from pathlib import Path

from click.testing import CliRunner
from rig import preloaded

from worklore import Workspace
from worklore.cli.main import cli
from worklore.mcp import tools

SAMPLES = Path(__file__).parent / "samples"
SCRIPTED = Path(__file__).parent / "rig/scripted_command.py"
PROGRAM = Path(sys.executable).with_name("worklore")
NOW = "2026-03-25T12:00:00Z"


class User:
    starts_hooks_afresh = False

    def __init__(self, folder, monkeypatch):
        self.home = folder.resolve() / "home of ana"
        self.workspace = self.home / "worklore"
        self.home.mkdir()
        self.monkeypatch = monkeypatch
        self.outside = dict(os.environ)
        for name in list(os.environ):
            monkeypatch.delenv(name)
        self.set(HOME=self.home, PATH=f"{PROGRAM.parent}:/usr/bin:/bin", LANG="C.UTF-8", TZ="UTC", WORKLORE_NOW=NOW)
        self.set(GIT_CONFIG_NOSYSTEM=1)
        self.write(self.home / ".gitconfig", "[user]\nname = Test\nemail = test@example.org\n")
        monkeypatch.chdir(self.home)

    def set(self, **variables):
        for name, value in variables.items():
            self.monkeypatch.setenv(name, str(value))

    def cd(self, folder):
        self.monkeypatch.chdir(folder)

    def at(self, time):
        """Set the clock: a whole ISO time, or MM-DD HH:MM of 2026 in UTC."""
        self.set(WORKLORE_NOW=time if time.startswith("20") else f"2026-{time}:00Z")
        return self

    def machine(self, name):
        """The same person on another machine."""
        other = copy.copy(self)
        other.home = self.home.with_name(name)
        other.workspace = other.home / "worklore"
        other.write(other.home / ".gitconfig", (self.home / ".gitconfig").read_text())
        return other

    def _invoke(self, args, exits, stdin=None):
        result = CliRunner().invoke(cli, list(map(str, args)), stdin, {"HOME": str(self.home)}, catch_exceptions=False)
        assert result.exit_code in (exits if isinstance(exits, tuple) else (exits,)), result.output
        return result

    def run(self, *args, exits=0, stdin=None):
        return self._invoke(args, exits, stdin).output

    def json(self, *args, exits=0):
        return json.loads(self._invoke([*args, "--json"], exits).stdout)

    def process(self, *args, stdin="", env=None):
        """Run the installed program."""
        command = [PROGRAM, *map(str, args)]
        env = {**os.environ, **(env or {})}
        return subprocess.run(
            command, input=stdin, env=env, capture_output=True, encoding="utf-8", check=False, timeout=120
        )

    def hook(self, event, host="claude", **payload):
        payload = {"hook_event_name": event, "session_id": "s1", "cwd": os.getcwd(), **payload}
        done = (self.process if self.starts_hooks_afresh else preloaded.run)(
            "hook", host, stdin=json.dumps(payload, default=str)
        )
        assert (done.returncode, done.stderr) == (0, "")
        return json.loads(done.stdout or "{}")

    def git(self, *args, cwd=None):
        command = ["git", *map(str, args)]
        return subprocess.run(command, cwd=cwd or self.workspace, check=True, capture_output=True, text=True).stdout

    def write(self, name, content):
        path = self.workspace / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def read(self, name):
        return (self.workspace / name).read_bytes().decode()

    def swap(self, name, old, new):
        """Edit a file by hand."""
        assert old in self.read(name), self.read(name)
        self.write(name, self.read(name).replace(old, new))

    def commit(self, folder, files, message):
        """Commit some files in a project, at the time of the clock."""
        for path, content in files.items():
            self.write(folder / path, content)
        self.set(GIT_AUTHOR_DATE=os.environ["WORKLORE_NOW"], GIT_COMMITTER_DATE=os.environ["WORKLORE_NOW"])
        self.git("add", "-f", "--", *files, cwd=folder)
        self.git("commit", "-qm", message, cwd=folder)

    def task(self, title, *fields, project="shop"):
        """Propose a task and approve it."""
        settings = (part for field in fields for part in ("--set", field))
        self.run(
            "approve",
            self.json("task", "propose", *([title] if " " in title else ["--task", title]), "-p", project, *settings)[
                "id"
            ],
            "--by",
            "ana",
        )

    def inbox(self):
        return self.json("inbox", "--limit", 1000)["items"]

    def limit(self, **limits):
        with (self.workspace / "worklore.toml").open("a") as file:
            file.write("\n[limits]\n" + "".join(f"{key} = {value}\n" for key, value in limits.items()))

    def model(self, *answers, job=None, **limits):
        """Choose a real program as the model. It gives these answers in turn, and then the last again."""
        self.write(
            self.home / "answers.json", json.dumps([a if isinstance(a, str) else json.dumps(a) for a in answers])
        )
        self.write(self.home / "prompts.jsonl", "")
        spec = json.dumps("command:" + shlex.join([sys.executable, "-S", str(SCRIPTED), str(self.home)]))
        caps = "".join(f"{key} = {value}\n" for key, value in limits.items())
        chosen = f"[models]\n{job} = {spec}" if job else f"model = {spec}"
        self.write(self.home / ".config/worklore/config.toml", f"{chosen}\n[model_limits]\n{caps}")

    @property
    def prompts(self):
        return [json.loads(line) for line in (self.home / "prompts.jsonl").read_text().splitlines()]

    def repository(self, name, files=None):
        folder = self.home / name
        for path, content in (files or {"loans.py": f"def expire_loans():\n    return '{name}'\n"}).items():
            self.write(folder / path, content)
        for args in (["init", "-q"], ["add", "-f", "."], ["commit", "-qm", f"Start {name}"]):
            self.git(*args, cwd=folder)
        return folder

    def remember(self, text, *options, project="shop"):
        return self.json("remember", text, *(["--project", project] if project else ["--global"]), *options)

    def entries(self, *options):
        return self.json("list", "--limit", 100000, *options)["entries"]

    def texts(self, *options):
        return [entry["text"] for entry in self.entries(*options)]

    def hits(self, *args):
        return self.json("search", *args)["results"]

    def found(self, *args):
        return [hit["text"] for hit in self.hits(*args)]

    def talk(self, *texts, name="talk"):
        """Add turns to a plain conversation. A text is the user's; a dict is a whole row."""
        rows = [{"role": "user", "text": text} if isinstance(text, str) else text for text in texts]
        return append(self.home / f"{name}.jsonl", rows)


def append(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        file.writelines(json.dumps(row) + "\n" for row in rows)
    return path


def claude_row(role, content, **more):
    """A row as Claude Code writes it."""
    row = {"type": role, "uuid": os.urandom(8).hex(), "sessionId": "s1", "cwd": os.getcwd(), "timestamp": NOW}
    return {**row, "message": {"role": role, "content": content, **more}}


def snapshot(folder):
    files = (path for path in Path(folder).rglob("*") if path.is_file() and ".git" not in path.parts)
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


def eventually(condition, patience=60):
    """Wait for a detached worker."""
    deadline = time.monotonic() + patience
    while not (result := condition()):
        assert time.monotonic() < deadline, "it did not happen"
        time.sleep(0.1)
    return result


def brief_of(agent, project=""):
    """What an agent gets when it asks for a brief."""
    return tools.run(agent, "memo_brief", {"project": project})


def mark_line(ref, reason=None):
    """Mark an entry or a turn as on the page. With no reason, take the mark back."""
    told = Workspace.open().agents_told
    line, project, _ = told.line_of(ref)
    return told.mark(line, project, reason) if reason else told.unmark(line, project)
