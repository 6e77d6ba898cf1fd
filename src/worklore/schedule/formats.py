"""One command every 15 minutes, as each system's scheduler wants it written."""

import os
import plistlib
import re
import shlex
import shutil
import subprocess
import sys
from html import escape
from pathlib import Path
from typing import NamedTuple

from worklore.common import settings

SYSTEMS = ("systemd", "launchd", "cron", "windows")


class Job(NamedTuple):
    """Files to write, then commands to run. Cron has a line instead."""

    files: dict[str, bytes]
    start: list[list[str]]
    stop: list[list[str]]
    probe: list[str]  # succeeds while the job is in force
    line: str = ""


def job(system: str, name: str, command: list[str], path: str, uid: int) -> Job:
    """`path` is the PATH to run with: a scheduler's own lacks the agents that may serve as the model."""
    if system == "systemd":
        return _systemd(name, command, path)
    if system == "launchd":
        return _launchd(name, command, path, uid)
    if system == "windows":
        return _windows(name, command)
    line = shlex.join(["env", f"PATH={path}", *command]).replace("%", "\\%")
    return Job({}, [], [], [], f"*/15 * * * * {line} >/dev/null 2>&1 # {name}")


def _systemd(name: str, command: list[str], path: str) -> Job:
    def quoted(word: str) -> str:
        return '"' + re.sub(r'["\\]', r"\\\g<0>", word).replace("%", "%%") + '"'

    folder = settings.home("config").parent / "systemd/user"
    control = ["systemctl", "--user"]
    line = " ".join([quoted(command[0]), *(quoted(word).replace("$", "$$") for word in command[1:])])
    service = f"""[Unit]
Description=worklore tick

[Service]
Type=oneshot
Environment={quoted(f"PATH={path}")}
ExecStart={line}
TimeoutStartSec=80min
Nice=10
"""
    timer = """[Unit]
Description=worklore tick, every 15 minutes

[Timer]
OnCalendar=*:0/15
Persistent=true

[Install]
WantedBy=timers.target
"""
    return Job(
        {str(folder / f"{name}.service"): service.encode(), str(folder / f"{name}.timer"): timer.encode()},
        [[*control, "daemon-reload"], [*control, "enable", "--now", f"{name}.timer"]],
        [[*control, "disable", "--now", f"{name}.timer"]],
        [*control, "is-active", f"{name}.timer"],
    )


def _launchd(name: str, command: list[str], path: str, uid: int) -> Job:
    file = str(Path.home() / f"Library/LaunchAgents/{name}.plist")
    agent = {
        "Label": name,
        "ProgramArguments": command,
        "EnvironmentVariables": {"PATH": path},
        "StartCalendarInterval": [{"Minute": minute} for minute in range(0, 60, 15)],
        "RunAtLoad": True,
        "ProcessType": "Background",
    }
    target = f"gui/{uid}/{name}"
    return Job(
        {file: plistlib.dumps(agent)},
        [["launchctl", "bootstrap", f"gui/{uid}", file]],
        [["launchctl", "bootout", target]],
        ["launchctl", "print", target],
    )


def _windows(name: str, command: list[str]) -> Job:
    file = str(settings.home("data") / f"{name}.xml")
    python = shutil.which("pythonw", path=os.path.dirname(sys.executable)) or sys.executable
    arguments = subprocess.list2cmdline(["-P", "-m", "worklore.schedule.windowless", *command])
    task = f"""<?xml version="1.0" encoding="UTF-16"?>
<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
  <Triggers>
    <TimeTrigger>
      <Repetition><Interval>PT15M</Interval></Repetition>
      <StartBoundary>2026-01-01T00:00:00</StartBoundary>
    </TimeTrigger>
  </Triggers>
  <Settings>
    <MultipleInstancesPolicy>IgnoreNew</MultipleInstancesPolicy>
    <DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
    <StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
    <StartWhenAvailable>true</StartWhenAvailable>
  </Settings>
  <Actions>
    <Exec>
      <Command>{escape(python, quote=False)}</Command>
      <Arguments>{escape(arguments, quote=False)}</Arguments>
    </Exec>
  </Actions>
</Task>
"""
    own = ["/TN", name]
    return Job(
        {file: task.encode("utf-16")},
        [["schtasks", "/Create", *own, "/XML", file, "/F"]],
        [["schtasks", "/Delete", *own, "/F"]],
        ["schtasks", "/Query", *own],
    )
