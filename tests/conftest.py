import gc
import os
import shutil

import pytest
from hypothesis import HealthCheck, settings
from rig import prepared
from user import User

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

IN_MEMORY = "/dev/shm"
ROOM = 2_000_000_000  # bytes


def pytest_configure():
    """Each save waits for the disk several times, so the tests' folders lie in memory where the system has room."""
    if os.access(IN_MEMORY, os.W_OK) and shutil.disk_usage(IN_MEMORY).free > ROOM:
        runs_programs = not os.statvfs(IN_MEMORY).f_flag & os.ST_NOEXEC
        if runs_programs:
            os.environ.setdefault("PYTEST_DEBUG_TEMPROOT", IN_MEMORY)


def pytest_collection_finish():
    """The collector need not walk through all that has been loaded, again and again."""
    gc.freeze()
    gc.set_threshold(100_000)  # as the program does


@pytest.fixture(autouse=True)
def newcomer(tmp_path, monkeypatch):
    """Someone who has never run worklore. Automatic, so that no test can see the real home folder."""
    return User(tmp_path, monkeypatch)


@pytest.fixture(scope="session")
def new_workspace(tmp_path_factory):
    """Made once and copied, which is several times quicker than making it for each test."""
    with pytest.MonkeyPatch.context() as monkeypatch:
        first = User(tmp_path_factory.mktemp("first"), monkeypatch)
        first.run("init")
        first.run("project", "add", "shop")
    return first.workspace


@pytest.fixture
def user(newcomer, new_workspace):
    """Someone with a workspace and a project, `shop`, that has no folder."""
    return _given(newcomer, new_workspace)


def _given(newcomer, workspace):
    shutil.copytree(workspace, newcomer.workspace, ignore=shutil.ignore_patterns("*.sample"))
    newcomer.write(newcomer.home / ".config/worklore/config.toml", f'workspace = "{newcomer.workspace}"\n')
    return newcomer


def _start_app(user):
    user.run("start", user.repository("app"))


@pytest.fixture(scope="session")
def started_app(tmp_path_factory, new_workspace):
    with pytest.MonkeyPatch.context() as monkeypatch:
        first = _given(User(tmp_path_factory.mktemp("started"), monkeypatch), new_workspace)
        return prepared.Step(first, _start_app, "app")


@pytest.fixture
def source(user, started_app):
    """The repository of the project `app`, which is the current folder."""
    started_app.take(user)
    user.cd(user.home / "app")
    return user.home / "app"
