"""Where OpenClaw keeps its files."""

from pathlib import Path

from worklore.hosts.places import environment, folder


def home() -> Path:
    if environment().get("OPENCLAW_STATE_DIR"):
        return folder("OPENCLAW_STATE_DIR", "")
    profile = environment().get("OPENCLAW_PROFILE", "").strip()
    if profile.lower() in ("", "default"):
        name = ".openclaw"
    else:
        name = f".openclaw-{profile}"
    return folder("OPENCLAW_HOME", "") / name
