"""worklore works when it is installed outside the checkout."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

pytestmark = pytest.mark.install
ROOT = Path(__file__).parent.parent


@pytest.fixture
def clone(newcomer):
    """The working tree, as a repository of its own."""
    folder = newcomer.home.parent / "clone"
    for name in newcomer.git("ls-files", "-co", "--exclude-standard", cwd=ROOT).splitlines():
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    for args in (["init", "-q"], ["add", "."], ["commit", "-qm", "Copy"]):
        newcomer.git(*args, cwd=folder)
    return folder


def run(user, *command):
    """Only what reaches the package index is taken from the real environment."""
    index = {
        key: value
        for key, value in user.outside.items()
        if key.upper().startswith(("PIP_", "SSL_", "HTTP", "NO_PROXY"))
    }
    done = subprocess.run(command, env={**os.environ, **index}, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_start_works_from(newcomer, clone, way):
    package, venv = f"git+{clone.as_uri()}", clone.parent / "venv"
    if way == "wheel":
        run(newcomer, sys.executable, "-m", "build", "--outdir", clone.parent / "dist", clone)
        (package,) = (clone.parent / "dist").glob("*.whl")
        sources = {str(path.relative_to(clone / "src")) for path in (clone / "src").rglob("*") if path.is_file()}
        assert sources <= set(zipfile.ZipFile(package).namelist())
    run(newcomer, sys.executable, "-m", "venv", venv)
    run(newcomer, venv / "bin/pip", "install", "--quiet", package)
    shutil.rmtree(clone)
    assert "1 file indexed" in run(newcomer, venv / "bin/worklore", "start", newcomer.repository("app"))
    assert "loans.py" in run(newcomer, venv / "bin/worklore", "search", "expire loans")
    assert str(venv / "bin/worklore") in run(newcomer, venv / "bin/worklore", "connect", "claude")


def test_the_start_script_sets_up_a_clean_clone(newcomer, clone):
    assert "# Memory of clone" in run(newcomer, sys.executable, clone / "scripts/start")
    assert newcomer.git("status", "--porcelain", cwd=clone) == ""
