"""The whole story, with real hosts from npm and a scripted model."""

import pytest
from rig import agents, model_server
from rig.model_server import Step
from user import eventually


@pytest.fixture
def model(user):
    agents.require_isolation()
    user.monkeypatch.delenv("WORKLORE_NOW")
    server = model_server.start()
    yield server
    server.shutdown()


@pytest.mark.hosts
def test_claude_code_keeps_a_decision_and_a_plan_through_compaction(user, source, model):
    decision, plan = "Use SQLite because there is one small computer", "First migrate the ledger, then reindex"
    model.script = [
        Step("Which database?", tools=[("memo_store", {"content": decision, "kind": "decision"})]),
        Step("Where do loans run out?", tools=[("memo_search", {"query": "expire loans", "source": "code"})]),
        Step("Make a plan.", say=plan),
        Step("Save this: ", say="Very well."),
    ]
    user.run("remember", "Waiting for the scanner", "--kind", "blocker")
    claude = agents.Claude(user, model)
    assert "Waiting for the scanner" in claude.say("Which database?")[0]
    assert "loans.py:1" in claude.say("Where do loans run out?")[-1]
    claude.say("Save this: the launch is in May")
    claude.say("Make a plan.")
    claude.say("/compact")
    after = claude.say("Go on.")[-1]
    assert model_server.SUMMARY in after and decision in after and f"assistant: {plan}" in after
    assert decision in claude.say("Hello again.", fresh=True)[-1]
    assert f"{decision} <!-- wl id=" in user.git("show", "HEAD:projects/app/PROJECT.md")
    assert user.entries("--kind", "decision")[0]["by"] == "claude"
    eventually(lambda: "the launch is in May" in user.texts() and plan in user.found("migrate", "--source", "talks"))
    assert user.json("doctor")["problems"] == [] and user.git("status", "--porcelain", cwd=source) == ""
