"""The demo's week, from an empty home folder to the last morning."""

import pytest
from rig.server import serving


@pytest.mark.slow
def test_a_week_in_three_projects(newcomer):
    user = newcomer.at("03-25 09:10")
    user.run("demo", user.workspace)
    assert (
        not (user.home / ".config").exists()
        and user.json("doctor")["problems"] == []
        and user.git("status", "--porcelain") == ""
    )
    today = user.json("today")
    assert [each["name"] for each in today["escalations"]] == ["ferry-timetable"] and today["warnings"] == []
    assert "Overdue: T-002" in today["view"] and "Copy existing loans" in today["view"] and today["inbox"] == 2
    brief = user.run("brief", "--project", "tool-library")
    assert "Use Postgres" in brief and "small commits" in brief
    assert "decided to use SQLite" not in brief and "SQLite needs no server" not in brief
    assert {"claude", "codex"} <= {entry["by"] for entry in user.entries()}
    assert "We decided to use SQLite" in user.run("show", user.hits("postgres ledger", "--kind", "decision")[0]["ref"])
    assert (
        user.hits("church hall")
        and user.hits("insurer", "--source", "talks")
        and user.hits("renew a loan", "--source", "code")
    )
    assert user.json("audit")["unexplained"] == [] and "fictional" in user.read("README.md")
    with serving(user) as server:
        assert "harbour office" in server.owner().get("/").text
    assert "not empty" in user.run("demo", user.workspace, exits=1)
