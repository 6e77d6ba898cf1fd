import pytest
from hypothesis import HealthCheck, settings
from user import User

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def newcomer(tmp_path, monkeypatch):
    """Someone who has never run worklore. Automatic, so that no test can see the real home folder."""
    return User(tmp_path, monkeypatch)


@pytest.fixture
def user(newcomer):
    """Someone with a workspace and a project, `shop`, that has no folder."""
    newcomer.run("init")
    newcomer.run("project", "add", "shop")
    return newcomer


@pytest.fixture
def source(user):
    """The repository of the project `app`, which is the current folder."""
    folder = user.repository("app")
    user.run("start", folder)
    user.cd(folder)
    return folder
