"""An archive of 0.2.0 has no lessons. Nobody has to run a capture to get them."""

import pytest
from claude_talk import Talk
from old_archive import downgrade
from user import eventually

from worklore.common import settings

LESSON = "`just check` works"


@pytest.fixture(autouse=True)
def upgraded(user, source):
    for days_ago in (9, 8):
        talk = Talk(user, source, f"past-{days_ago}", days_ago).person("Print the labels")
        talk.command("make test", "Exit code 2\nmake: *** No rule to make target 'test'.  Stop.", failed=True)
        talk.command("just check").agent("They are printed.").capture()
    downgrade(user)


def test_after_doctors_fix_the_first_brief_has_them(user, source):
    assert "Brought the stored conversations up to date." in user.run("doctor", "--fix")
    assert LESSON in Talk(user, source).start()
    assert "Brought the stored" not in user.run("doctor", "--fix")


def test_a_purged_conversation_does_not_keep_the_upgrade_from_ending(user):
    user.run("forget", user.json("talks")["talks"][0]["ref"], "--purge")
    assert "was purged" in user.run("doctor", "--fix")
    assert user.json("doctor", "--fix")["fixed"] == []


def test_a_capture_that_fails_is_a_problem_and_no_fix(user):
    (settings.folder_for("data", user.workspace) / "extract.lock").unlink()
    (settings.folder_for("data", user.workspace) / "extract.lock").mkdir()
    checkup = user.json("doctor", "--fix")
    assert checkup["fixed"] == []
    assert "Capture failed" in str(checkup["problems"])


def test_otherwise_the_first_start_has_a_worker_count_them(user, source):
    assert LESSON not in Talk(user, source).start()
    assert eventually(lambda: LESSON in user.run("usage"))
    assert LESSON in Talk(user, source, "next").start()
