"""Live through a fortnight of projects that are not code, and print each morning's view beside what it should have.

    python benchmarks/fortnight.py FILE [--model SPEC]

FILE has the projects and, for each day, its events, what a careful assistant would raise that morning, and what is
settled by then. Each evening the person accepts every proposal, and answers no other question. The output is for a
judge to read.
"""

import argparse
import json
import os
import subprocess
import uuid
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from sandbox import PROGRAM, new_home

Event = dict[str, Any]
LEFT_UNANSWERED = ("quiet-project",)


class Person:
    def __init__(self, home: Path) -> None:
        self._home = home
        self._now = datetime.now(UTC)

    def at(self, day: str, time: str) -> None:
        self._now = datetime.fromisoformat(f"{day}T{time}:00+00:00")
        os.environ["WORKLORE_NOW"] = self._now.isoformat()

    def run(self, *args: object) -> str:
        done = subprocess.run([PROGRAM, *map(str, args)], capture_output=True, text=True, check=False)
        if done.returncode:
            print(f"(`{args[0]}` failed: {(done.stderr or done.stdout).strip()})")
        return done.stdout

    def add_project(self, name: str) -> None:
        (self._home / name).mkdir()
        self.run("project", "add", name, self._home / name)

    def do(self, event: Event) -> None:
        project = event.get("project")
        match event["type"]:
            case "file":
                self._write(self._home / event["project"] / event["path"], event["text"])
            case "chat":
                self.run("capture", self._transcript(self._home / (project or ""), event["turns"]))
            case "meeting":
                notes = self._write(self._home / f"meeting {self._now:%Y-%m-%d %H%M}.md", event["text"])
                self.run("import", "meeting", notes, "--project", project)
            case "task":
                fields = ["--owner", event["owner"], "--due", event["due"], "--project", project]
                self.run("task", "add", event["title"], *fields, "--by", "me", "--anyway")
            case "note":
                self.run("remember", event["text"], "--kind", event["kind"], "--project", project)

    def accept_proposals(self) -> None:
        for item in json.loads(self.run("inbox", "--json", "--limit", 100))["items"]:
            if item["type"] not in LEFT_UNANSWERED:
                print(f"Accepted in the evening: {item['summary']}")
                self.run("approve", item["id"], "--by", "me")

    def _write(self, path: Path, text: str) -> Path:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, "utf-8")
        os.utime(path, (self._now.timestamp(), self._now.timestamp()))
        return path

    def _transcript(self, folder: Path, turns: list[dict[str, str]]) -> Path:
        """As Claude Code writes it."""
        session = str(uuid.uuid5(uuid.NAMESPACE_URL, f"{folder.name}{self._now}"))
        rows = [
            {
                "type": turn["role"],
                "uuid": f"{session}-{number}",
                "sessionId": session,
                "cwd": str(folder),
                "timestamp": (self._now - timedelta(seconds=len(turns) - number)).isoformat(),
                "message": {"role": turn["role"], "content": [{"type": "text", "text": turn["text"]}]},
            }
            for number, turn in enumerate(turns)
        ]
        return self._write(self._home / f"{session}.jsonl", "".join(json.dumps(row) + "\n" for row in rows))


def play(person: Person, day: Event) -> None:
    person.at(day["date"], "08:00")
    person.run("review", "run")
    print(f"\n===== Morning of {day['date']}\n{person.run('today')}")
    for title, key in (("To raise", "morning"), ("Settled", "settled")):
        for each in day[key]:
            print(f"{title}: {each['project']}: {each['what']}")
    for event in day["events"]:
        person.at(day["date"], event["time"])
        person.do(event)
    person.at(day["date"], "18:00")
    person.run("review", "run")
    person.at(day["date"], "18:30")
    person.accept_proposals()
    if datetime.fromisoformat(day["date"]).weekday() == 6:
        print(f"\n===== Report\n{person.run('report')}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("file", type=Path)
    parser.add_argument("--model", help="as for WORKLORE_MODEL")
    options = parser.parse_args()
    fortnight = json.loads(options.file.read_text("utf-8"))
    with new_home() as home:
        if options.model:
            os.environ["WORKLORE_MODEL"] = options.model
            with (home / ".config/worklore/config.toml").open("a") as config:
                config.write("\n[model_limits]\ntimeout_seconds = 1800\n")
        person = Person(home)
        person.at(fortnight["days"][0]["date"], "07:00")
        for project in fortnight["projects"]:
            person.add_project(project["name"])
        for day in fortnight["days"]:
            play(person, day)


if __name__ == "__main__":
    main()
