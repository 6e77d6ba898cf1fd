"""Real agent hosts, run offline against the scripted model, in a network namespace that has only loopback."""

import fcntl
import json
import os
import signal
import socket
import struct
import subprocess
import uuid
from pathlib import Path

PROGRAMS = Path(__file__).parents[2] / ".cache/hosts/node_modules/.bin"


def require_isolation():
    assert [name for _, name in socket.if_nameindex()] == ["lo"], "run these with scripts/check --all"
    with socket.socket() as handle:
        fcntl.ioctl(handle, 0x8914, struct.pack("16sH14x", b"lo", 0x41))  # SIOCSIFFLAGS: up and running


class Agent:
    """`say` continues one conversation, and returns all that the model was sent meanwhile."""

    name = ""
    full = 95_000  # reported tokens at which the host compacts

    def __init__(self, user, model):
        self.user, self.model, self.session = user, model, None
        user.set(PATH=f"{PROGRAMS}:{os.environ['PATH']}", DO_NOT_TRACK=1)
        self.configure()
        user.run("connect", self.name)

    def write(self, name, content):
        self.user.write(self.user.home / name, content if isinstance(content, str) else json.dumps(content, indent=2))

    def spawn(self, *args, **options):
        return subprocess.Popen([PROGRAMS / self.name, *args], text=True, start_new_session=True, **options)

    def run(self, *args, stdin=""):
        child = self.spawn(*args, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        try:
            out, errors = child.communicate(stdin, 400)
        except subprocess.TimeoutExpired:
            os.killpg(child.pid, signal.SIGKILL)
            raise
        assert child.returncode == 0, out[-1000:] + errors[-2000:]
        return out

    def say(self, prompt, fresh=False):
        seen, self.session = len(self.model.requests), None if fresh else self.session
        self.send(prompt)
        return [json.dumps(request) for request in self.model.requests[seen:]]

    def stop(self):
        pass


class Claude(Agent):
    name, full = "claude", 190_000

    def configure(self):
        self.user.set(ANTHROPIC_BASE_URL=self.model.url, ANTHROPIC_API_KEY="dummy", ANTHROPIC_MODEL="claude-sonnet-4-5")
        self.user.set(DISABLE_AUTOUPDATER=1, DISABLE_TELEMETRY=1, CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1)

    def send(self, prompt):
        flag, self.session = "--resume" if self.session else "--session-id", self.session or str(uuid.uuid4())
        self.run("-p", "--permission-mode", "dontAsk", "--autocompact", "100k", flag, self.session, stdin=prompt)
