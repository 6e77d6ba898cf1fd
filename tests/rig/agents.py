"""Real agent hosts, run offline against the scripted model, in a network namespace that has only loopback."""

import fcntl
import json
import os
import signal
import socket
import struct
import subprocess
import threading
import uuid
from pathlib import Path

from user import eventually

from worklore.hosts.codex.installer import list_hooks

PROGRAMS = Path(__file__).parents[2] / ".cache/hosts/node_modules/.bin"


def require_isolation():
    assert [name for _, name in socket.if_nameindex()] == ["lo"], "run these with scripts/check --all"
    with socket.socket() as handle:
        fcntl.ioctl(handle, 0x8914, struct.pack("16sH14x", b"lo", 0x41))  # SIOCSIFFLAGS: up and running


class Agent:
    """`say` continues one conversation, and returns all that the model was sent meanwhile."""

    name = ""
    full = 95_000  # reported tokens at which the host compacts
    options = ()
    is_attended = False
    for_commands = ()  # the options with which it runs the scripted model's commands unasked

    def __init__(self, user, model, is_connected=True):
        self.user = user
        self.model = model
        self.session = None
        user.set(PATH=f"{PROGRAMS}:{os.environ['PATH']}", DO_NOT_TRACK=1)
        self.configure()
        if is_connected:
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
        seen = len(self.model.requests)
        self.session = None if fresh else self.session
        self.send(prompt)
        return [json.dumps(request) for request in self.model.requests[seen:]]

    def converse(self, args, exchange):
        """Run the host as an editor would. `exchange` writes rows with `send`, and reads up to one with `until`."""
        with self.spawn(*args, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
            watchdog = threading.Timer(400, os.killpg, (child.pid, signal.SIGKILL))
            watchdog.start()
            try:
                exchange(
                    lambda **row: print(json.dumps(row), file=child.stdin, flush=True),
                    lambda key, value: next(row for row in map(json.loads, child.stdout) if row.get(key) == value),
                )
                child.communicate()
            finally:
                watchdog.cancel()

    def attended(self):
        """From now on a person is at the other end, as far as the host's hooks can tell."""
        self.is_attended = True
        return self

    def allow_commands(self):
        self.options = (*self.options, *self.for_commands)
        return self

    def stop(self):
        pass


class Claude(Agent):
    name = "claude"
    full = 190_000
    options = ("--autocompact", "100k")
    for_commands = ("--allowedTools", "Bash")

    def configure(self):
        self.user.set(ANTHROPIC_BASE_URL=self.model.url, ANTHROPIC_API_KEY="dummy", ANTHROPIC_MODEL="claude-sonnet-4-5")
        self.user.set(DISABLE_AUTOUPDATER=1, DISABLE_TELEMETRY=1, CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1)
        self.log_in()

    def log_in(self):
        login = {"accessToken": "subscription", "expiresAt": 4102444800000, "scopes": ["user:inference"]}
        self.write(".claude/.credentials.json", {"claudeAiOauth": login})

    def attended(self):
        self.user.set(CLAUDE_CODE_ENTRYPOINT="claude-vscode")
        return self

    def send(self, prompt):
        flag = "--resume" if self.session else "--session-id"
        self.session = self.session or str(uuid.uuid4())
        self.run("-p", "--permission-mode", "dontAsk", *self.options, flag, self.session, stdin=prompt)


class Codex(Agent):
    name = "codex"
    for_commands = ("--sandbox", "danger-full-access")

    def configure(self):
        self.user.set(RIG_API_KEY="dummy")
        lines = [
            'model = "scripted"\nmodel_provider = "rig"\nmodel_context_window = 100000',
            "check_for_update_on_startup = false\nanalytics.enabled = false\nfeedback.enabled = false",
            "[features]\nplugins = false\napps = false\ndaemon_auto_start = false\ndaemon_updates = false",
            f'[model_providers.rig]\nname = "rig"\nbase_url = "{self.model.url}/v1"',
            'env_key = "RIG_API_KEY"\nwire_api = "responses"\n',
        ]
        self.write(".codex/config.toml", "\n".join(lines))

    def trust(self):
        """Record what the user's review under /hooks would."""
        with (self.user.home / ".codex/config.toml").open("a") as config:
            for hook in list_hooks():
                own, _, of_its_plugin = hook["currentHash"].partition("/")
                config.write(f'\n[hooks.state.{json.dumps(hook["key"])}]\ntrusted_hash = "{own}"\n')
                config.write(f'trusted_content_hash = "{of_its_plugin}"\n' if of_its_plugin else "")
        return self

    def send(self, prompt):
        def as_an_editor(send, until):
            send(id=1, method="initialize", params={"clientInfo": {"name": "rig", "version": "1"}})
            until("id", 1)
            send(method="initialized")
            if self.session:
                send(id=2, method="thread/resume", params={"threadId": self.session})
            else:
                send(id=2, method="thread/start", params={"cwd": os.getcwd()})
            self.session = until("id", 2)["result"]["thread"]["id"]
            turn = {"threadId": self.session, "input": [{"type": "text", "text": prompt}]}
            send(id=3, method="turn/start", params=turn)
            until("method", "turn/completed")

        if self.is_attended:
            self.converse(["app-server"], as_an_editor)
            return
        which = ["resume", self.session] if self.session else []
        out = self.run("exec", "--json", *self.options, *which, "-", stdin=prompt)
        self.session = json.loads(out.splitlines()[0])["thread_id"]


class Pi(Agent):
    name = "pi"

    def configure(self):
        self.user.set(PI_OFFLINE=1, PI_TELEMETRY=0, PI_SKIP_VERSION_CHECK=1)
        self.write(".pi/agent/models.json", {"providers": {"rig": provider(self.model)}})
        chosen = {"defaultProvider": "rig", "defaultModel": "scripted", "compaction": {"keepRecentTokens": 1}}
        self.write(".pi/agent/settings.json", chosen)

    def send(self, prompt):
        def as_an_editor(send, until):
            send(type="prompt", message=prompt)
            until("type", "agent_settled")

        which = ["--continue"] if self.session else []
        if self.is_attended:
            self.converse(["--mode", "rpc", *which], as_an_editor)
        else:
            self.run("-p", *which, prompt)
        self.session = True


class Copilot(Agent):
    name = "copilot"

    def configure(self):
        self.user.set(COPILOT_OFFLINE="true", COPILOT_AUTO_UPDATE="false", COPILOT_MODEL="scripted")
        self.user.set(COPILOT_PROVIDER_BASE_URL=f"{self.model.url}/v1", COPILOT_PROVIDER_API_KEY="dummy")

    def send(self, prompt):
        self.run("-s", "--allow-all-tools", *(["--continue"] if self.session else []), "-p", prompt)
        self.session = True


class Gemini(Agent):
    name = "gemini"
    full = 900_000
    for_commands = ("--approval-mode", "yolo")

    def configure(self):
        self.user.set(GEMINI_API_KEY="dummy", GOOGLE_GEMINI_BASE_URL=self.model.url, GEMINI_MODEL="gemini-2.5-flash")
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            "privacy": {"usageStatisticsEnabled": False},
            "telemetry": {"enabled": False},
        }
        self.write(".gemini/settings.json", settings)
        self.write(".gemini/trustedFolders.json", {os.getcwd(): "TRUST_FOLDER"})

    def send(self, prompt):
        self.run("-o", "json", *self.options, *(["--resume", "latest"] if self.session else []), "-p", prompt)
        self.session = True


class OpenCode(Agent):
    name = "opencode"
    full = 99_000
    server = None

    def configure(self):
        off = ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD")
        self.user.set(npm_config_offline="true", **{f"OPENCODE_DISABLE_{name}": 1 for name in off})
        rig = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": self.model.url + "/v1", "apiKey": "dummy"},
            "models": {"scripted": {"limit": {"context": 100_000, "output": 4000}}},
        }
        config = {"model": "rig/scripted", "enabled_providers": ["rig"], "share": "disabled", "provider": {"rig": rig}}
        self.write(".config/opencode/opencode.json", config)

    def send(self, prompt):
        which = ["--session", self.session] if self.session else ["--title", "Test"]
        if self.is_attended:
            if not self.server:
                self.server = self.spawn("serve", "--hostname", "127.0.0.1", "--port", "4096", stdout=subprocess.PIPE)
                next(line for line in self.server.stdout if "listening" in line)
            which += ["--attach", "http://127.0.0.1:4096"]
        out = self.run("run", "--format", "json", *which, stdin=prompt)
        self.session = json.loads(out.splitlines()[0])["sessionID"]

    def stop(self):
        if self.server:
            os.killpg(self.server.pid, signal.SIGKILL)
            self.server.communicate()


class OpenClaw(Agent):
    name = "openclaw"
    gateway = None

    def configure(self):
        self.user.set(OPENCLAW_NO_AUTO_UPDATE=1, OPENCLAW_DISABLE_BONJOUR=1)
        defaults = {
            "model": {"primary": "rig/scripted"},
            "workspace": str(self.user.home / "claw"),
            "skipBootstrap": True,
        }
        defaults |= {"heartbeat": {"every": "0m"}, "compaction": {"keepRecentTokens": 20, "mode": "default"}}
        config = {
            "update": {"checkOnStart": False},
            "logging": {"file": str(self.user.home / "openclaw.log")},
            "gateway": {"mode": "local", "bind": "loopback", "auth": {"mode": "token", "token": "dummy-for-the-rig"}},
            "models": {"providers": {"rig": provider(self.model)}},
            "agents": {"defaults": defaults},
            "tools": {"toolSearch": False},
            "plugins": {"allow": ["memory-core"]},
        }
        self.write(".openclaw/openclaw.json", config)

    def send(self, prompt):
        if not self.gateway:
            log = self.user.home / "gateway.log"
            with log.open("w") as file:
                self.gateway = self.spawn("gateway", "run", stdin=subprocess.DEVNULL, stdout=file, stderr=file)
            eventually(lambda: "] ready" in log.read_text() or self.gateway.poll() is not None, 600)
        self.session = self.session or f"agent:main:{uuid.uuid4().hex}"
        self.run("agent", "--json", "--session-key", self.session, "-m", prompt)

    def stop(self):
        if self.gateway:
            self.gateway.terminate()
            self.gateway.wait(60)


def provider(model):
    scripted = {"id": "scripted", "name": "scripted", "contextWindow": 100_000, "maxTokens": 4000}
    return {"baseUrl": model.url + "/v1", "api": "openai-completions", "apiKey": "dummy", "models": [scripted]}
