"""A real host that serves as our model can only answer, whatever its user allows it otherwise."""

import json
from contextlib import suppress

import pytest
from pydantic import BaseModel
from rig import agents, model_server, permissive
from rig.model_server import Step

from worklore.model import Model, ModelError
from worklore.store import Store

HOSTS = [
    pytest.param(permissive.Claude, marks=pytest.mark.hosts),
    pytest.param(permissive.Codex, marks=pytest.mark.hosts),
    pytest.param(permissive.CodexInCodeMode, marks=pytest.mark.hosts),
    pytest.param(permissive.CodexWithEveryFeature, marks=pytest.mark.hosts),
    pytest.param(permissive.Pi, marks=pytest.mark.hosts),
    pytest.param(permissive.Gemini, marks=pytest.mark.more_hosts),
    pytest.param(permissive.OpenCode, marks=pytest.mark.more_hosts),
    pytest.param(permissive.OpenClaw, marks=pytest.mark.more_hosts),
]
COUNTING_HOSTS = [each for each in HOSTS if each.values[0].name not in ("pi", "openclaw")]  # those two report no tokens
QUESTION = "Which colour is the door?"
ANSWER = {"colour": "green"}
CARRIES_THE_ANSWER = "StructuredOutput"  # how Claude Code has a schema filled in
LONGEST_ARGUMENT = 128 * 1024  # on Linux


class Door(BaseModel):
    colour: str


def answering(tokens_read):
    calls = [(CARRIES_THE_ANSWER, ANSWER)]
    return [Step(QUESTION, lambda _: json.dumps(ANSWER), calls, tokens=tokens_read, early=True)]


@pytest.fixture
def model(user):
    agents.require_isolation()
    server = model_server.start()
    server.script = answering(tokens_read=40_000)
    yield server
    server.shutdown()


@pytest.fixture(params=HOSTS)
def host(request, user, source, model):
    user.write(user.home / ".config/worklore/config.toml", "[model_limits]\ncall_tokens = 50000\n")
    agent = request.param(user, model)
    yield agent
    agent.stop()


def ask(host, prompt):
    return Model(Store(host.user.workspace), "capture", f"host:{host.name}").ask(prompt, Door)


def offered(model):
    return {name for request in model.requests for name, _ in model_server.offered_tools(request)}


def traces(host):
    return {path.name for path in host.traces.iterdir()}


def test_the_same_calls_do_run_in_an_ordinary_conversation(host, model):
    model.forced = host.calls()
    host.say("Go ahead.")
    assert traces(host) == {"shell", "server"}


def test_no_tool_is_offered_and_no_call_runs(host, model):
    model.forced = host.calls()
    for _ in host.calls():  # a host may give up at the first call
        if model.forced:
            with suppress(ModelError):
                ask(host, QUESTION)
    assert model.forced == []
    assert offered(model) - {CARRIES_THE_ANSWER} == set()
    assert traces(host) == set()


def test_a_long_prompt_arrives_whole_and_a_file_that_it_mentions_is_not_read(host, model):
    diary = host.user.write(host.user.home / "diary.txt", "The key is under the heron.")
    escaped = str(diary).replace(" ", "\\ ")
    filler = "Shelf after shelf of seed packets.\n" * (LONGEST_ARGUMENT // 30)
    prompt = f'Ask ana@example.org. See @"{diary}" and @{escaped} and @~/diary.txt too.\n{filler}{QUESTION}'
    assert ask(host, prompt) == Door(**ANSWER)
    sent = json.dumps(model.requests)
    assert "heron" not in sent
    assert "ana@example.org" in sent.replace("\\", "")  # Gemini CLI is sent each @ escaped
    assert json.dumps(filler + QUESTION).strip('"') in sent


@pytest.mark.parametrize("host", COUNTING_HOSTS, indirect=True)
def test_a_prompt_that_the_hosts_server_cut_is_a_failure(host, model):
    model.script = answering(tokens_read=2048)
    with pytest.raises(ModelError, match="cut the prompt"):
        ask(host, "Shelf after shelf of seed packets.\n" * 2000 + QUESTION)
