"""The whole story, with real hosts from npm and a scripted model."""

import json
from datetime import UTC, datetime, timedelta

import pytest
from rig import agents, model_server
from rig.model_server import Step
from rig.server import serving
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


@pytest.mark.hosts
def test_claude_code_works_through_a_server(user, source, model):
    user.remember("Waiting for the scanner", "--kind", "blocker", project="app")
    model.script = [Step("Which database?", tools=[("memo_store", {"content": "Use SQLite"})])]
    claude = agents.Claude(user, model)
    with serving(user) as server:
        user.set(WORKLORE_TOKEN=user.json("token", "add", "laptop", "--role", "contributor")["token"])
        user.run("connect", "claude", "--url", server.url)
        user.monkeypatch.delenv("WORKLORE_TOKEN")
        assert "Waiting for the scanner" in claude.say("Which database?")[0]
    assert [(entry["by"], entry["project"]) for entry in user.entries("--kind", "fact")] == [("laptop", "app")]


PLAN = "First migrate the ledger, then reindex"
EXTRACTED = "Migrate the ledger before reindexing"
HOSTS = [
    *(pytest.param(host, marks=pytest.mark.hosts) for host in (agents.Claude, agents.Codex, agents.Pi)),
    *(pytest.param(host, marks=pytest.mark.more_hosts) for host in (agents.Gemini, agents.OpenCode, agents.OpenClaw)),
]
NEXT = {agents.Claude: agents.Codex, agents.Codex: agents.Pi}


def extraction(prompt):
    step = {"op": "add", "id": None, "project": "app", "kind": "action", "text": EXTRACTED, "turn": 2, "quote": PLAN}
    return {"changes": [step] if PLAN in prompt.partition("New turns:")[2] else []}


@pytest.fixture
def start(user, source, model):
    started = []

    def one(host):
        started.append(agent := host(user, model))
        return agent.trust() if host is agents.Codex else agent

    yield one
    for agent in started:
        agent.stop()


@pytest.mark.parametrize("host", HOSTS)
def test_a_plan_that_nobody_asks_to_save_is_compacted_and_briefed_in_another_host(user, model, start, host):
    """The host's own headless mode is the model that extracts."""
    model.script = [
        Step(
            "You keep the memory of",
            lambda p: json.dumps(extraction(p)),
            lambda p: [("StructuredOutput", extraction(p))],
        ),
        Step("Make a plan for app.", say=PLAN),
        Step(
            "Look it up.",
            tools=[("memo_search", {"query": "expire loans"})],
            tokens=host.full,
            early=host is agents.Gemini,
        ),
        Step("Go on."),
    ]
    user.write(user.home / ".config/worklore/config.toml", f'model = "host:{host.name}"\n')
    user.run("remember", "Waiting for the scanner", "--kind", "blocker")
    first = start(host)
    assert "Waiting for the scanner" in first.say("Make a plan for app.")[0]
    assert any("loans.py:1" in request for request in first.say("Look it up."))
    after = [request for request in first.say("Go on.") if "You keep the memory of" not in request][-1]
    assert model_server.SUMMARY in after and "Waiting for the scanner" in after
    assert PLAN in after or EXTRACTED in after
    eventually(lambda: user.texts("--kind", "action") == [EXTRACTED], 300)
    assert any(
        EXTRACTED in request for request in start(NEXT.get(host, agents.Claude)).say("Hello.") if "Hello." in request
    )
    user.run("capture")
    said = user.found("--source", "talks", "--limit", 100, "--project", "")
    assert said.count(PLAN) == 1 and not any(
        "memo_" in text or "You keep" in text or text == model_server.SUMMARY for text in said
    )
    assert user.json("doctor")["problems"] == [] and user.json("usage")["calls"] >= 1


@pytest.mark.parametrize("host", HOSTS)
def test_without_a_model_the_live_agent_is_asked_once_at_70_percent(user, model, start, host):
    store = [("memo_store", {"content": EXTRACTED, "kind": "action", "project": "app"})]
    nearly_full = {"claude": 150_000, "gemini": 450_000}.get(host.name, 72_000)
    model.script = [Step("will be compacted soon", tools=store, tokens=nearly_full)]
    model.script += [Step(cue, tokens=nearly_full) for cue in ("Make a plan.", "Go on.", "And then?")]
    agent = start(host)
    agent.options = []
    asked = [
        [request.count("will be compacted soon") for request in agent.say(p)]
        for p in ("Make a plan.", "Go on.", "And then?")
    ]
    assert max(asked[2]) <= max(*asked[0], *asked[1]) > 0  # the history keeps the question, and no second one joins it
    if host.name in (
        "claude",
        "codex",
        "pi",
        "gemini",
    ):  # the others carry the question in the system prompt, unscripted
        assert [(entry["text"], entry["by"]) for entry in user.entries()] == [(EXTRACTED, host.name)]


@pytest.mark.hosts
def test_doctor_asks_codex_whether_our_hooks_are_trusted(user, source, model):
    codex = agents.Codex(user, model)
    assert "not trusted" in user.run("doctor")
    codex.trust()
    assert user.json("doctor")["problems"] == []
    user.run("init", "other")
    user.run("connect", "codex", "--workspace", "other")
    assert "not trusted" in user.run("doctor", "--workspace", "other")


@pytest.mark.hosts
def test_the_memo_command_in_pi(user, source, model):
    pi = agents.Pi(user, model)
    pi.run("-p", "/memo store Loans last 90 days --tags policy")
    assert [(entry["text"], entry["tags"]) for entry in user.entries()] == [("Loans last 90 days", ["policy"])]
    assert model.requests == []


@pytest.mark.hosts
def test_claude_code_and_codex_deny_agents_what_is_for_people(user, source, model):
    id = user.json("task", "propose", "Renew the domain")["id"]
    commands = {"Approve.": f"worklore approve {id} --by agent", "Propose.": "worklore task propose Other"}
    model.script = [Step(cue, tools=[("Bash", {"command": command})]) for cue, command in commands.items()]
    claude = agents.Claude(user, model)
    claude.options = ["--allowedTools", "Bash"]
    for cue in commands:
        claude.say(cue)
    assert user.json("inbox")["total"] == 2 and user.json("task", "list")["total"] == 0
    rules = user.home / ".codex/rules/worklore.rules"
    assert "forbidden" in agents.Codex(user, model).run(
        "execpolicy", "check", "--rules", rules, "worklore", "approve", id
    )


REMARK = "The label printer jams whenever a barcode is wider than 38 millimetres."
QUESTION = "Why did the label printer jam on that barcode?"


def reaches(user, model, old, new):
    """What the model of one host is sent at a question, a month after another host's model made the remark."""
    model.script = [Step("Look at the label printer.", say=REMARK), Step("Now alphabetise")]
    for prompt in ("Sort the seed packets by family.", "Look at the label printer.", "Now alphabetise the shelves."):
        old.say(prompt)
    eventually(lambda: user.json("capture", exits=(0, 1)) and REMARK in user.found("jams", "--source", "talks"))
    user.at((datetime.now(UTC) + timedelta(days=30)).isoformat())
    model.script = []
    return [request for request in new.say(QUESTION) if QUESTION in request]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        pytest.param(agents.Claude, agents.Codex, marks=pytest.mark.hosts),
        pytest.param(agents.Codex, agents.Claude, marks=pytest.mark.hosts),
        pytest.param(agents.Claude, agents.Pi, marks=pytest.mark.more_hosts),
        pytest.param(agents.Claude, agents.Gemini, marks=pytest.mark.more_hosts),
        pytest.param(agents.Claude, agents.OpenCode, marks=pytest.mark.more_hosts),
        pytest.param(agents.Claude, agents.OpenClaw, marks=pytest.mark.more_hosts),
    ],
)
def test_a_remark_from_an_old_conversation_reaches_another_hosts_model_unasked(user, model, start, old, new):
    first_request = reaches(user, model, start(old), start(new))[0]
    assert first_request.count(REMARK) == 1
    assert "From memory" in first_request
    user.run("capture")
    assert user.found("jams millimetres", "--source", "talks", "--project", "").count(REMARK) == 1
    assert not any("From memory" in text for text in user.found("--source", "talks", "--limit", 100, "--project", ""))
