"""A running MCP server answers hooks. With none, or none that answers, a hook does the work, and nothing happens twice."""

import json
import marshal
import os
import shutil
import signal
import socket
import stat
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import chdir, contextmanager
from pathlib import Path

import pytest
from claude_talk import Talk, added
from user import PROGRAM, eventually

from tests.agent.test_reminders import QUESTION, REMARK, past  # noqa: F401
from tests.index.test_semantic import reader  # noqa: F401
from worklore.common import environment, settings
from worklore.hook import client
from worklore.index import meaning
from worklore.index.documents import Scope

BY_THE_SERVER = "the MCP server answers"


@contextmanager
def running(*options, folder=None):
    """As a host starts it: elsewhere, and with next to no environment."""
    before = set(sockets())
    stripped = {name: os.environ[name] for name in ("HOME", "PATH", "LANG")}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([PROGRAM, *options, "mcp"], env=stripped, cwd=folder or stripped["HOME"], **pipes) as process:
        try:
            eventually(lambda: set(sockets()) - before)
            yield process
        finally:
            process.kill()


def sockets():
    return sorted(Path(client.socket_folder()).glob("*"))


def explained(user, act):
    """What a hook says, and the debug log of it."""
    log = user.home / f"{os.urandom(4).hex()}.log"
    user.set(WORKLORE_DEBUG=log)
    return act(), log.read_text()


def asked_anew(user, folder, prompt=QUESTION):
    return explained(user, lambda: Talk(user, folder, os.urandom(4).hex()).prompt(prompt))


def connected():
    line = socket.socket(socket.AF_UNIX)
    with chdir(client.socket_folder()):
        line.connect(sockets()[-1].name)
    return line


def handed_over(line, **payload):
    """Sends an event as a hook does, and returns the reply without saying that it has come."""
    data = json.dumps({"session_id": "s1", "cwd": os.getcwd(), **payload}).encode()
    client.send(line, marshal.dumps(("claude", None, data, dict(os.environ), os.getcwd())))
    assert client.receive(line) == client.TAKEN
    return client.receive(line).decode()


@pytest.fixture
def server(user, past):  # noqa: F811
    """It has answered once, so that a busy machine does not make it late."""
    with running() as process:
        with connected() as line:
            handed_over(line, hook_event_name="UserPromptSubmit", prompt=QUESTION)
        yield process


def reminders(user):
    return sum(each["times"] for each in user.json("usage")["added"] if each["moment"] == "reminder")


def test_the_sockets_are_in_the_data_folder_and_only_for_the_user(user, server):
    assert Path(client.socket_folder()) == settings.home("data") / "sockets"
    assert stat.S_IMODE(os.stat(client.socket_folder()).st_mode) == 0o700
    server.stdin.close()
    server.wait(30)
    assert sockets() == []


@pytest.mark.parametrize(
    ("event", "payload"),
    [
        ("SessionStart", {"source": "startup"}),
        ("UserPromptSubmit", {"prompt": QUESTION}),
        ("PostToolUse", {"tool_name": "Read", "tool_input": {"file_path": "loans.py"}}),
        ("SubagentStart", {"agent_id": "a1"}),
    ],
)
def test_the_server_says_what_the_hook_would(user, past, event, payload):  # noqa: F811
    user.run("remember", "Never edit loans.py without a migration", "--kind", "rule", "-p", "app")
    alone = user.hook(event, session_id="alone", **payload)
    assert added(alone)

    def served():
        reply, log = explained(user, lambda: user.hook(event, session_id=os.urandom(4).hex(), **payload))
        return BY_THE_SERVER in log and reply

    with running():
        assert eventually(served) == alone


def test_what_the_server_says_is_noted_once_and_at_the_hooks_time(user, server):
    assert REMARK in added(user.hook("UserPromptSubmit", prompt=QUESTION))
    assert user.hook("UserPromptSubmit", prompt=QUESTION) == {}
    assert eventually(lambda: reminders(user)) == 1


def test_a_reply_that_the_hook_did_not_get_leaves_no_trace(user, server):
    with connected() as line:
        assert REMARK in handed_over(line, hook_event_name="UserPromptSubmit", prompt=QUESTION)
    assert REMARK in added(user.hook("UserPromptSubmit", prompt=QUESTION))
    assert eventually(lambda: reminders(user)) == 1


def test_a_server_that_is_closed_first_notes_what_it_has_just_said(user, server):
    server.stdin.write(b'{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n')
    server.stdin.flush()
    assert server.stdout.readline()  # one that is still loading would see its input close too late for the hook
    with connected() as line:
        assert REMARK in handed_over(line, hook_event_name="UserPromptSubmit", prompt=QUESTION)
        server.stdin.close()
        eventually(lambda: not sockets())
        client.send(line, client.RECEIVED)
    server.wait(30)
    assert reminders(user) == 1


def test_of_parallel_tool_calls_only_one_says_a_thing(user, server):
    user.run("remember", "Never edit loans.py without a migration", "--kind", "rule", "-p", "app")
    with ThreadPoolExecutor(6) as pool:
        read = {"tool_name": "Read", "tool_input": {"file_path": "loans.py"}}
        replies = list(pool.map(lambda _: user.hook("PostToolUse", **read), range(6)))
    assert len(list(filter(None, replies))) == 1


def test_a_suspended_server_is_waited_for_once_and_says_nothing_again_when_it_wakes(user, server):
    (path,) = sockets()
    server.send_signal(signal.SIGSTOP)
    assert REMARK in added(user.hook("UserPromptSubmit", prompt=QUESTION))
    with pytest.raises(ConnectionRefusedError):
        client._connect()
    server.send_signal(signal.SIGCONT)
    eventually(lambda: sockets() == [path])
    with connected() as line:
        assert handed_over(line, hook_event_name="UserPromptSubmit", prompt=QUESTION) == ""
    assert reminders(user) == 1


def test_a_killed_server_is_passed_over_and_the_next_clears_up(user, source, server):
    server.kill()
    server.wait()
    reminder, log = asked_anew(user, source)
    assert REMARK in reminder
    assert BY_THE_SERVER not in log
    with running():
        assert len(sockets()) == 1


def test_a_server_of_another_version_is_not_asked(user, source, server):
    (path,) = sockets()
    path.rename(path.with_name(f"0.0.1-{path.name}"))
    reminder, log = asked_anew(user, source)
    assert REMARK in reminder
    assert BY_THE_SERVER not in log


def test_a_suspended_server_does_not_hold_up_the_next(user, server):
    server.send_signal(signal.SIGSTOP)
    (path,) = sockets()
    with chdir(path.parent):
        for _ in range(200):  # hooks that gave up
            with socket.socket(socket.AF_UNIX) as line:
                line.setblocking(False)
                line.connect_ex(path.name)
    subprocess.run([PROGRAM, "mcp"], input="", timeout=30, check=True)
    assert sockets() == [path]


def test_the_end_of_a_turn_is_left_to_the_hook(user, server):
    assert BY_THE_SERVER not in explained(user, lambda: user.hook("Stop"))[1]


def test_a_failure_in_the_server_is_reported_by_the_hook(user, source, server):
    user.write("worklore.toml", "format = 99")
    done = user.process("hook", "claude", stdin=json.dumps({"hook_event_name": "SessionStart", "cwd": str(source)}))
    assert (done.returncode, done.stdout) == (0, "")
    assert "Upgrade" in done.stderr


def test_a_hooks_environment_is_borrowed_only_while_no_tool_runs(user, source):
    before = dict(os.environ)
    with environment.borrowed({"ONLY": "this"}, str(user.home)):
        assert (dict(os.environ), Path.cwd()) == ({"ONLY": "this"}, user.home)
    assert (dict(os.environ), Path.cwd()) == (before, source)
    with environment.own(), pytest.raises(environment.InUse), environment.borrowed({}, "/"):
        pass


@pytest.mark.semantic
def test_only_through_a_server_does_a_hook_match_by_meaning(reader, source, past):  # noqa: F811
    prompt = "Why did the printer get stuck on wide product codes?"
    with running():
        eventually(lambda: REMARK in asked_anew(reader, source, prompt)[0])
    assert asked_anew(reader, source, prompt)[0] == ""


def test_a_group_chats_turn_begins_and_ends_once(user, server):
    """The end of a turn may arrive after the next has begun. Memory stays closed for that one."""

    def turns_after(event, trigger="user"):
        user.hook(event, "openclaw", session_key="agent:main:telegram:group:-100", trigger=trigger, prompt="Hello")
        return len(list(settings.home("data").glob("group-turns/*")))

    assert [turns_after("UserPromptSubmit"), turns_after("UserPromptSubmit")] == [1, 2]
    assert [turns_after("Stop"), turns_after("Stop")] == [1, 0]
    assert turns_after("UserPromptSubmit", "cron") == 1


def test_a_request_to_save_is_left_to_the_hook(user, source, server):
    """Its worker may call a model."""
    asked, log = asked_anew(user, source, "Save this: the launch is in May")
    assert "memo_store" in asked
    assert BY_THE_SERVER not in log


def test_a_failure_after_the_reply_is_reported_by_doctor(user, server):
    user.write(settings.folder_for("data", user.workspace) / "sessions", "a file where a folder belongs")
    with connected() as line:
        assert REMARK in handed_over(line, hook_event_name="UserPromptSubmit", prompt=QUESTION)
        client.send(line, client.RECEIVED)
        assert line.recv(1) == b""
    assert "claude: [Errno" in user.run("doctor", exits=(0, 1))


def test_a_rule_with_a_damaged_marker_is_withheld_once_its_project_is_private(user, server):
    def brief():
        with connected() as line:
            return handed_over(line, hook_event_name="SessionStart", source="startup")

    user.remember("Never name the buyer", "--kind", "rule", project="shop")
    user.swap("LEARNINGS.md", "project=shop", "projct=shop")
    assert "the buyer" in brief()
    user.run("project", "set", "shop", "--private")
    assert "the buyer" not in brief()


def test_a_server_answers_after_its_own_folder_is_deleted(user, past):  # noqa: F811
    worktree = user.home / "worktree"
    worktree.mkdir()
    with running(folder=worktree):
        worktree.rmdir()
        with connected() as line:
            assert REMARK in handed_over(line, hook_event_name="UserPromptSubmit", prompt=QUESTION)


def test_a_worker_that_the_server_started_leaves_no_zombie(user, server):
    def children():
        parents = subprocess.run(["ps", "-A", "-o", "ppid="], capture_output=True, text=True, check=True).stdout
        return parents.split().count(str(server.pid))

    shutil.rmtree(settings.folder_for("cache", user.workspace))
    with connected() as line:
        handed_over(line, hook_event_name="UserPromptSubmit", prompt=QUESTION)
        client.send(line, client.RECEIVED)
        assert line.recv(1) == b""
    eventually(lambda: any(settings.folder_for("cache", user.workspace).rglob("talks.db")))
    eventually(lambda: not children())


@pytest.mark.semantic
def test_a_server_holds_only_the_vectors_that_were_last_asked_for(reader, past):  # noqa: F811
    """Each new project gives a chat that covers the whole workspace another scope."""
    reader.run("harvest")
    indexes = list(settings.folder_for("cache", reader.workspace).rglob("talks.db"))
    kept = meaning._KeptInMemory()
    kept.refresh()
    scopes = [Scope(["app", f"new{number}"]) for number in range(2 * meaning.LOADED)]
    for scope in [*scopes, scopes[0]]:
        assert kept.nearest(indexes, scope, QUESTION)[indexes[0]]
    kept.refresh()
    assert [each.scope for each in kept._loaded.values()] == [*scopes[1 - meaning.LOADED :], scopes[0]]
