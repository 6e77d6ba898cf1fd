"""OpenClaw. Its one long chat covers many projects, so it is bound to the whole workspace."""

from worklore.hosts import Traits

TRAITS = Traits(
    "openclaw",
    "OpenClaw",
    "openclaw",
    whole_workspace=True,
    variables=("OPENCLAW_STATE_DIR", "OPENCLAW_CONFIG_PATH", "OPENCLAW_HOME", "OPENCLAW_PROFILE"),
)
DATABASE = "agent/openclaw-agent.sqlite"  # in the folder of each agent
BY_THE_HOST = ("Read HEARTBEAT.md", "HEARTBEAT_OK", "NO_REPLY", "Pre-compaction memory flush", "[cron:", "[OpenClaw ")
