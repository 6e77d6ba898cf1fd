"""The hook program, run as a host runs it."""

import json
import subprocess
import sys

import pytest
from user import PROGRAM, append, claude_row, eventually, snapshot


def context(reply):
    return reply["hookSpecificOutput"]["additionalContext"]


@pytest.mark.parametrize(
    "stdin",
    ["", "{", "[]", '{"hook_event_name": 3}', '{"hook_event_name": "PreCompact", "cwd": 7, "transcript_path": []}'],
)
def test_nonsense_never_fails_the_host(user, stdin):
    done = user.process("hook", "claude", stdin=stdin)
    assert (done.returncode, done.stdout) == (0, "")


def test_a_broken_workspace_never_fails_the_host(user, source):
    user.write("worklore.toml", "format = 99")
    done = user.process("hook", "claude", stdin=json.dumps({"hook_event_name": "SessionStart", "cwd": str(source)}))
    assert done.returncode == 0
    assert "Upgrade" in done.stderr


def test_a_hand_edit_of_the_settings_shows_at_the_next_event(user, source):
    def brief():
        return context(user.hook("SessionStart", source="startup"))

    user.remember("Never name the buyer", "--kind", "rule", project="app")
    user.run("harvest")
    assert "Tools: " not in brief() + brief()
    user.write("worklore.toml", user.read("worklore.toml") + "\n[limits]\nbrief_tokens = 100\n")
    assert "Tools: " in brief()


@pytest.mark.parametrize("edit", ['why = ""\nsince = 2026-03-01', "why = "])
def test_what_is_edited_out_of_the_settings_leaves_the_cache(user, source, edit):
    def cached():
        user.process("project", "list")
        return b"".join(snapshot(user.home / ".cache").values())

    user.run("harvest")
    user.run("project", "set", "app", "--status", "paused", "--reason", "Zanzibar")
    assert b"Zanzibar" in cached()
    user.write("worklore.toml", f"[projects.app]\n{edit}\n")
    assert b"Zanzibar" not in cached()


def test_a_prompt_loads_nothing_that_only_writers_need(user, source):
    user.run("harvest")
    payload = json.dumps({"hook_event_name": "UserPromptSubmit", "cwd": str(source), "prompt": "Why do loans expire?"})
    command = [sys.executable, "-X", "importtime", PROGRAM, "--workspace", user.workspace, "hook", "claude"]
    for _ in range(2):  # the first may have to read the settings
        listing = subprocess.run(command, input=payload, capture_output=True, text=True, check=True).stderr
    loaded = set(listing.split())
    assert "worklore.recall.retrieve" in loaded
    assert not loaded & {"tomllib", "hashlib", "click", "worklore.apply", "worklore.talks.transcripts"}


def test_after_a_compaction_the_latest_turns_come_straight_from_the_transcript(user, source):
    user.write("projects/app/PROJECT.md", "## Facts\n" + "".join(f"- Fact {n} {'word ' * 30}\n" for n in range(200)))
    rows = [claude_row("user", f"Earlier turn {n} {'word ' * 30}") for n in range(100)]
    rows += [claude_row("assistant", "The plan: migrate, then reindex. DB_PASSWORD=correcthorse")]
    path = append(user.home / "t.jsonl", rows)
    assert "The plan" not in context(user.hook("SessionStart", source="startup", transcript_path=path))
    text = context(user.hook("SessionStart", source="compact", transcript_path=path))
    assert text.endswith("The plan: migrate, then reindex. DB_PASSWORD=[redacted]")
    assert "Earlier turn 99" in text
    assert "Earlier turns are left out" in text
    assert 9000 < len(text) < 10000


@pytest.mark.parametrize("event", ["PreCompact", "SessionEnd"])
def test_a_worker_captures_in_the_background(user, source, event):
    path = append(user.home / "t.jsonl", [claude_row("user", "Remember that loans last 90 days")])
    for _ in range(3):
        assert user.hook(event, transcript_path=path) == {}
    assert eventually(user.texts) == ["loans last 90 days"]


def test_save_this_is_kept_when_the_turn_ends(user, source):
    path = user.home / "t.jsonl"
    user.hook("UserPromptSubmit", prompt="Save this: ship on Fridays", transcript_path=path)
    append(path, [claude_row("user", "Save this: ship on Fridays"), claude_row("assistant", "Sure.")])
    user.hook("Stop", transcript_path=path, stop_hook_active=True)
    assert eventually(user.texts) == ["ship on Fridays"]


def test_outside_a_project_nothing_is_stored(user):
    user.remember("Of the shop")
    path = append(user.home / "t.jsonl", [claude_row("user", "Save this: nowhere")])
    before = snapshot(user.home)
    for event in ("SessionStart", "UserPromptSubmit", "Stop", "PreCompact", "SessionEnd"):
        assert user.hook(event, prompt="Save this: nowhere", transcript_path=path) == {}
    assert snapshot(user.home) == before


def filled(path, tokens):
    return append(path, [claude_row("assistant", "Working.", usage={"input_tokens": tokens})])


def test_at_70_percent_the_agent_is_asked_once_per_fill(user, source):
    path = user.home / "t.jsonl"
    asked = [
        "memo_store" in str(user.hook("Stop", transcript_path=filled(path, tokens)))
        for tokens in (100_000, 145_000, 150_000, 20_000, 141_000)
    ]
    assert asked == [False, True, False, False, True]


def test_a_host_that_compacts_early_is_captured_early(user, source):
    user.set(CLAUDE_AUTOCOMPACT_PCT_OVERRIDE=50)
    assert "memo_store" in str(user.hook("Stop", transcript_path=filled(user.home / "t.jsonl", 85_000)))


@pytest.mark.parametrize(
    ("own", "projects", "is_asked"),
    [
        ({}, {}, False),
        ({"autoCompactWindow": 100_000}, {}, True),
        ({"modelSettings": {"opus": {"autoCompactWindow": 100_000}}}, {}, True),
        ({"modelSettings": {"haiku": {"autoCompactWindow": 100_000}}}, {}, False),
        ({"autoCompactWindow": 100_000, "modelSettings": {"opus": {"autoCompactWindow": "auto"}}}, {}, False),
        ({"autoCompactWindow": 100_000}, {"autoCompactWindow": 180_000}, False),
        ({"autoCompactWindow": [], "modelSettings": 3}, {}, False),
    ],
)
def test_the_window_that_claude_code_is_set_to_compact_at_counts(user, source, own, projects, is_asked):
    user.write(user.home / ".claude/settings.json", json.dumps(own))
    user.write(source / ".claude/settings.local.json", json.dumps(projects))
    reply = user.hook("Stop", transcript_path=filled(user.home / "t.jsonl", 60_000), model="opus[1m]")
    assert ("memo_store" in str(reply)) == is_asked


@pytest.mark.parametrize(("version", "key"), [("2.1.163", "hookSpecificOutput"), ("2.1.99", "decision")])
def test_claude_code_is_asked_without_an_error_where_its_release_can_be(user, source, version, key):
    path = append(user.home / "t.jsonl", [claude_row("user", "Go on") | {"version": version}])
    assert next(iter(user.hook("Stop", transcript_path=filled(path, 150_000)))) == key


@pytest.mark.parametrize("entrypoint", ["sdk-cli", "sdk-ts", "sdk-py"])
def test_a_headless_run_is_captured_and_not_asked(user, source, entrypoint):
    path = append(user.home / "t.jsonl", [claude_row("user", "Rename the price field") | {"entrypoint": entrypoint}])
    assert user.hook("Stop", transcript_path=filled(path, 150_000)) == {}
    assert "memo_store" not in str(user.hook("UserPromptSubmit", prompt="Go on", transcript_path=path))
    eventually(lambda: user.json("talks")["total"] or user.found("Working", "--source", "talks"))


def test_with_a_model_the_agent_is_left_alone_at_70_percent(user, source):
    user.model({"changes": []})
    path = append(user.home / "t.jsonl", [claude_row("user", "Let us plan the loan expiry job")])
    assert user.hook("Stop", transcript_path=filled(path, 150_000)) == {}
    assert "loan expiry" in eventually(lambda: user.prompts)[0]


def test_a_host_that_runs_as_our_model_gets_nothing(user, source):
    user.set(WORKLORE_MODEL_RUN=1)
    assert user.hook("SessionStart") == {}


def test_openclaw_is_briefed_on_every_project(user, source):
    user.remember("The scanner is late", "--kind", "blocker")
    said = str(user.hook("UserPromptSubmit", "openclaw", prompt="Hello")) + str(user.hook("SessionStart", "openclaw"))
    assert "- shop: blocked: The scanner is late" in said
    assert "- app: nothing open" in said


@pytest.mark.parametrize("event", ["SessionStart", "UserPromptSubmit", "PostToolUse", "Stop"])
def test_a_hook_loads_no_slow_library(user, source, event):
    user.remember("Loans in loans.py last 90 days", project="app")
    call = {"tool_name": "Read", "tool_input": {"file_path": "loans.py"}, "prompt": "How long do loans last?"}
    payload = json.dumps({"hook_event_name": event, "session_id": "s1", "cwd": str(source), **call})
    done = user.process("hook", "claude", stdin=payload, env={"PYTHONPROFILEIMPORTTIME": "1"})
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "worklore.agent.moments" in loaded
    assert bool(done.stdout) is (event != "Stop")
    assert loaded.isdisjoint({"dataclasses", "click", "pydantic", "httpx2", "logging", "random", "tomlkit"})
