"""The clone's own virtual environment, made on first use and kept in step with the lock file."""

import hashlib
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PIP = "pip>=25.2"  # an older one writes a launcher that imports `re`, which every hook would wait for


def prepare(extras: str = "", folder: str = ".venv") -> Path:
    """Install the clone with some extras, and return the folder of its programs."""
    if sys.version_info < (3, 11):  # noqa: UP036 (this runs before anything is installed)
        sys.exit("worklore needs Python 3.11 or newer. Run this script with one: python3.11 " + sys.argv[0])
    venv = ROOT / folder
    programs = venv / ("Scripts" if os.name == "nt" else "bin")
    wanted = hashlib.sha256(b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "requirements.lock")))
    wanted.update(bytes(ROOT))
    done = venv / f"installed-{extras or 'base'}"
    if not done.exists() or done.read_text() != wanted.hexdigest():
        print(f"Installing into {venv} ...", file=sys.stderr, flush=True)
        project = f"{ROOT}[{extras}]" if extras else str(ROOT)
        install = ["-m", "pip", "install", "--quiet", "--disable-pip-version-check", "-c", "requirements.lock"]
        steps = (
            [sys.executable, "-m", "venv", venv],
            [programs / "python", *install, PIP],
            [programs / "python", *install, "--editable", project],
        )
        for step in steps:
            if subprocess.run(step, cwd=ROOT, check=False).returncode:
                sys.exit("The set-up failed; see above. On Debian and Ubuntu, Python needs the package python3-venv.")
        done.write_text(wanted.hexdigest())
    return programs
