"""Episodes: where a conversation is cut, what each piece is called, and how it ended."""

import json
import os
from datetime import timedelta

import pytest
from claude_talk import Talk, numbered
from user import eventually

from tests.agent.test_handover import items
from worklore.store import Store
from worklore.talks import archive
from worklore.talks.episodes import git_log

STEPS = ["Add a fines column to the loan table", "Convert the stored fines", "Drop the old column"]
PLAN = f"# Keep fines in pence\n\n{numbered(STEPS)}"
REPORT = "Fines are whole pence now, and the old column is gone."
REFUSAL = "The user doesn't want to proceed with this tool use."


def listed(user, talk):
    return next(each for each in user.json("talks")["talks"] if each["ref"] == talk.ref)


def outcome(user, talk):
    talk.capture()
    return listed(user, talk)["outcome"]


def begun(user, source, name="fines", days_ago=1):
    return Talk(user, source, name, days_ago).plan(PLAN).edit("fines.py")


def commit(user, source, talk, subject, *paths, author="Test <test@example.org>"):
    """By hand, an hour after the conversation."""
    for path in paths:
        (source / path).write_text(subject)
    talk.time += timedelta(hours=1)
    os.environ["GIT_COMMITTER_DATE"] = os.environ["GIT_AUTHOR_DATE"] = talk.time.isoformat()
    user.git("add", ".", cwd=source)
    user.git(
        "commit", "--allow-empty", "-m", subject, *(["--author", author] if "Test" not in author else []), cwd=source
    )
    return user.git("rev-parse", "HEAD", cwd=source).strip()


@pytest.fixture(autouse=True)
def _git_dates(monkeypatch):
    for name in ("GIT_COMMITTER_DATE", "GIT_AUTHOR_DATE"):
        monkeypatch.setenv(name, "2026-03-01T00:00:00Z")


# Evidence in the conversation

ENDINGS = {
    "edits and a report": (lambda talk: talk.edit("fines.py").agent(REPORT), "done"),
    "a report with an offer": (lambda talk: talk.edit("fines.py").agent(f"{REPORT} Shall I push?"), "done"),
    "thanks after a report": (lambda talk: talk.edit("fines.py").agent(REPORT).person("thanks"), "done"),
    "a report in Japanese": (lambda talk: talk.edit("fines.py").agent("罰金はペンス単位になりました。"), "done"),
    "a commit": (lambda talk: talk.edit("fines.py").command("git commit -am 'Keep fines in pence'"), "done"),
    "a commit that failed": (
        lambda talk: talk.edit("fines.py").command("git commit -am x", "hook", failed=True),
        "open",
    ),
    "a call and no more": (lambda talk: talk.edit("fines.py"), "open"),
    "an announcement": (lambda talk: talk.edit("fines.py").agent("Now let me convert the rest."), "open"),
    "a failing command": (
        lambda talk: talk.edit("fines.py").command("pytest", "2 failed", failed=True).agent("Two are red."),
        "open",
    ),
    "a question": (lambda talk: talk.agent("Should half pence round up or down?"), "open"),
    "a request with no answer": (
        lambda talk: talk.edit("a.py").agent(REPORT).person("Now do the deposits too"),
        "open",
    ),
    "a report that holds back": (lambda talk: talk.edit("fines.py").agent("I couldn't convert them all."), "unknown"),
    "only words": (lambda talk: talk.agent("That sounds sensible."), "unknown"),
    "a discarded change": (
        lambda talk: (
            talk.edit("fines.py").agent(REPORT).person("no, undo it").command("git checkout -- .").agent("Gone.")
        ),
        "dropped",
    ),
    "a revert": (
        lambda talk: (
            talk.edit("fines.py").command("git commit -am x").command("git revert --no-edit HEAD").agent("Gone.")
        ),
        "dropped",
    ),
}


@pytest.mark.parametrize("ending", ENDINGS)
def test_the_outcome_comes_from_evidence(user, source, ending):
    go_on, expected = ENDINGS[ending]
    assert outcome(user, go_on(Talk(user, source).person("Keep the library fines in pence."))) == expected


@pytest.mark.parametrize(
    ("commands", "evidence"),
    [
        (["git push"], "pushed"),
        (["gh pr create --fill"], "a pull request was opened"),
        (["git commit -am 'Keep fines in pence'", "git push"], "committed"),
        (["git push", "gh release create v2"], "released"),
        (["gh pr create --fill", "gh pr merge --squash"], "merged"),
    ],
)
def test_the_evidence_says_how_the_work_was_shipped(user, source, commands, evidence):
    talk = Talk(user, source).person("Keep the library fines in pence.").edit("fines.py")
    for command in commands:
        talk.command(command)
    talk.agent(REPORT).capture()
    assert user.json("talks")["talks"][0]["evidence"] == evidence


@pytest.mark.parametrize(
    ("asked", "answer", "expected"),
    [
        ("please help me fix the tests", "They fail because the fixture still has pounds.", "unknown"),
        ("can you update the fixture?", "It is in the tests folder, and has pounds.", "unknown"),
        ("please help me fix the tests", "I have changed the fixture to pence.", "done"),
        ("please help me fix the tests", "I changed the fixture to pence.", "done"),
        ("update the fixtures", "Updated all twelve to pence.", "done"),
        ("update the fixtures", "Nothing has been changed, as they are read-only.", "unknown"),
        ("update the fixtures", "I have made no changes, as they are read-only.", "unknown"),
        ("fix the import", "That function has been removed upstream, so the import fails.", "unknown"),
        ("fix the import", "It has been renamed in version 4 of the library.", "unknown"),
        ("fix the import", "It has been fixed by renaming the module.", "done"),
        ("How do I build and update the fixtures?", "With the script in the top folder.", "done"),
        ("why do the tests fail?", "They fail because the fixture still has pounds.", "done"),
    ],
)
def test_an_answer_settles_a_question_but_no_request_for_a_change(user, source, asked, answer, expected):
    assert outcome(user, Talk(user, source).person(asked).command("./mend fixtures").agent(answer)) == expected


def test_a_change_that_the_record_does_not_show_is_told_as_only_reported(user, source):
    Talk(user, source).person("Fix the tests").command("./mend fixtures").agent("I have fixed them.").capture()
    assert "(done: only reported)" in user.run("brief", "--project", "app")


def test_a_plan_that_nobody_ticked_off_is_done_with_its_report(user, source):
    talk = begun(user, source).agent(REPORT)
    assert outcome(user, talk) == "done"
    assert items(user) == []
    assert user.texts("--kind", "progress") == ["Finished the plan: Keep fines in pence"]
    assert STEPS[0] not in Talk(user, source, "next").start() + user.run("today")


def test_no_ticks_are_not_counted_as_none_done(user, source):
    talk = begun(user, source)
    talk.capture()
    told = user.run("resume") + user.run("pulse") + talk.compact()
    assert "0 of" not in told
    assert "does not show which of these steps were done" in told
    assert STEPS[2] in told


def test_without_evidence_nobody_hears_of_unfinished_work(user, source):
    talk = Talk(user, source).plan(PLAN).command("alembic upgrade head").agent("The database has the new shape.")
    assert outcome(user, talk) == "unknown"
    assert user.json("resume")["plan"] == []
    assert items(user) == []
    assert "Unfinished" not in Talk(user, source, "next").start()


def test_a_report_on_the_step_that_was_asked_for_leaves_the_rest(user, source):
    talk = Talk(user, source).plan(PLAN).person("Do only step 1 today").edit("fines.py")
    assert outcome(user, talk.agent(f"The table has its new field. {'It is indexed. ' * 30}")) == "open"


def test_a_half_done_plan_outlasts_an_aside_and_a_commit(user, source):
    talk = begun(user, source).agent("Step 1 is done.").person("commit that").command("git commit -am 'Add fines'")
    talk.agent("Committed.").person("The footer has a spelling mistake, please correct it").edit("footer.html")
    assert outcome(user, talk.agent("The footer is spelt right.")) == "open"
    assert [step["status"] for step in user.json("resume")["plan"]] == ["done", "todo", "todo"]


@pytest.mark.parametrize(
    "report",
    [
        "Please look it over, and I can do the rest afterwards.",
        "Schritt 1 ist fertig. Soll ich weitermachen?",
        "The conversion is not done yet, and the tests are failing.",
    ],
)
def test_a_report_that_holds_back_finishes_no_plan(user, source, report):
    talk = begun(user, source).agent(report)
    assert outcome(user, talk) != "done"
    assert STEPS[2] in talk.compact()


def test_a_commit_does_not_outweigh_the_agents_word(user, source):
    talk = begun(user, source).command("git commit -am 'Add fines'").agent("The conversion is not done yet.")
    assert outcome(user, talk) == "open"


def test_edits_do_not_finish_what_a_to_do_list_has_as_to_do(user, source):
    talk = begun(user, source).todos(*zip(STEPS, ["completed", "in_progress", "pending"], strict=True))
    assert outcome(user, talk.edit("a.py").edit("b.py").agent("The script is written. Try it on a copy.")) == "open"


def test_a_half_done_plan_outlasts_a_plan_for_something_else(user, source):
    talk = begun(user, source).agent("Step 1 is done.").person("First give the library its new logo")
    talk.plan("# New logo\n1. Draw the owl\n2. Swap the image").edit("logo.svg").agent("The owl is up.")
    assert outcome(user, talk) == "open"
    assert listed(user, talk)["subject"] == "Keep fines in pence"
    assert outcome(user, talk.person("Back to the fines").edit("b.py").agent("Steps 2 and 3 are done.")) == "done"


def test_what_subagents_changed_counts(user, source):
    talk = Talk(user, source).person("Keep the library fines in pence.")
    child = talk.subagent().person("Convert them").edit("fines.py").agent("Converted.")
    talk.time = child.time
    talk.agent(REPORT)
    user.run("capture", talk.path, child.path)
    assert user.json("resume", talk.ref)["files"] == ["fines.py"]


# What happened afterwards


def test_a_plan_that_a_later_conversation_carried_out_is_done(user, source):
    first = Talk(user, source, "first", 2).person("Plan the change to pence")
    assert outcome(user, first.tool("ExitPlanMode", {"plan": PLAN}, REFUSAL, failed=True)) == "open"
    second = Talk(user, source, "second", 1).person(f"Implement the following plan:\n\n{PLAN}")
    second.edit("fines.py").agent(REPORT).capture()
    assert listed(user, first)["outcome"] == "done"
    assert listed(user, first)["evidence"] == f"in {second.ref}"


def test_later_work_on_its_files_makes_an_interruption_unknown(user, source):
    first = Talk(user, source, "first", 3).person("Keep the library fines in pence.").edit("fines.py")
    first.capture()
    Talk(user, source, "other", 2).person("Tidy the footer").edit("footer.html").agent("Tidied.").capture()
    assert listed(user, first)["outcome"] == "open"
    Talk(user, source, "third", 1).person("Round the charges").edit("fines.py").agent("Rounded.").capture()
    assert listed(user, first)["outcome"] == "unknown"


def test_a_commit_by_hand_finishes_the_work_in_every_view(user, source):
    talk = begun(user, source)
    talk.capture()
    assert len(items(user)) == 1
    id = commit(user, source, talk, "Pence", "fines.py")
    user.run("review", "run")
    assert "In the middle of" not in user.run("today")
    for view in (["talks"], ["resume"], ["brief"], ["pulse"], ["report"], ["why", "fines.py"]):
        assert f"done: committed as {id[:7]}" in user.run(*view), view
    user.run("capture")
    assert items(user) == []


@pytest.mark.parametrize("branch", ["main", "fines/pence"])
def test_a_process_that_has_read_the_log_sees_the_next_commit(user, source, branch):
    user.git("switch", "-C", branch, cwd=source)
    talk = begun(user, source)
    stretch = git_log.Stretch(0, 2**31 - 1, 100)
    eventually(lambda: git_log.covering(source, stretch) is git_log.covering(source, stretch._replace(since=1)))
    id = commit(user, source, talk, "Pence", "fines.py")
    assert id in [each.id for each in git_log.covering(source, stretch).within(stretch)]
    earlier = stretch._replace(until=int(talk.time.timestamp()) - 1)
    assert id not in [each.id for each in git_log.covering(source, earlier).within(earlier)]


def test_what_is_purged_while_a_batch_is_worked_out_is_not_written_with_it(user, source):
    first = begun(user, source)
    first.capture()
    Talk(user, source, "sequel").person("Go on").agent("I will.").capture()
    store = Store(user.workspace)

    def worked_out(talks):
        origin, sequel = talks.conversations().values()
        yield sequel, talks.episodes.of(origin.id), True
        user.run("forget", first.ref, "--purge")

    with archive.opened(store) as talks:
        talks.episodes.put_all(worked_out(talks))
    assert STEPS[0].encode() not in archive.path(store).read_bytes()


def test_a_half_done_plan_is_done_when_later_work_has_its_name(user, source):
    first = begun(user, source, days_ago=2).agent("Step 1 is done.")
    first.capture()
    second = Talk(user, source, "second", 1).person("See the change to the charges through").edit("fines.py")
    second.command("git commit -am 'Keep fines in pence'").agent("It is in.").capture()
    assert listed(user, first)["outcome"] == "done"


def test_a_commit_of_work_in_progress_finishes_nothing(user, source):
    talk = begun(user, source)
    commit(user, source, talk, "WIP: does not work yet", "fines.py")
    assert outcome(user, talk) == "unknown"


def test_a_plan_that_was_taken_over_and_then_rewound_is_not_handed_on(user, source):
    first = Talk(user, source, "first", 2).person("How are fines kept?").agent("As pounds.")
    before = first.rows[-1]["uuid"]
    first.row("user", parentUuid=before, message={"content": "Plan the change"}).plan(PLAN).capture()
    second = Talk(user, source, "second", 1)
    second.prompt("continue")
    second.person("continue").agent("Step 1 is done.").capture()
    first.row("user", parentUuid=before, message={"content": "Leave them as pounds"}).agent("Very well.").capture()
    assert items(user) == []
    assert STEPS[2] not in user.run("resume", second.ref)


def test_a_colleagues_commit_finishes_nothing(user, source):
    talk = begun(user, source)
    commit(user, source, talk, "Sort the imports", "fines.py", author="Someone Else <else@example.org>")
    assert outcome(user, talk) == "open"


def test_a_commit_does_not_finish_steps_that_are_still_to_begin(user, source):
    talk = begun(user, source).agent("Step 1 is done.")
    commit(user, source, talk, "So far", "fines.py")
    assert outcome(user, talk) == "open"


def test_a_merged_branch_finishes_its_work(user, source):
    talk = begun(user, source).row("assistant", gitBranch="pence", message={"content": "Let me convert them:"})
    commit(user, source, talk, "Merge pull request #7 from library/pence")
    assert outcome(user, talk) == "done"


def test_a_revert_in_the_log_takes_the_progress_back(user, source):
    talk = begun(user, source).agent(REPORT)
    id = commit(user, source, talk, "Pence", "fines.py")
    talk.capture()
    assert len(user.texts("--kind", "progress")) == 1
    user.git("revert", "--no-edit", id, cwd=source)
    assert listed(user, talk)["outcome"] == "dropped"
    Talk(user, source, "later").person("Tidy the footer").agent("Tidied.").capture()
    assert user.texts("--kind", "progress") == []


def test_a_later_entry_is_shown_with_the_plan_that_it_overtakes(user, source):
    user.at("03-20 09:00").remember("The reading room opens on 2 May", project="app")
    user.at("03-25 09:00")
    plan = numbered(["Order the shelves", "Open the reading room on 9 May", "Invite the mayor"])
    Talk(user, source, days_ago=1).person("Plan the opening").plan(plan).capture()
    user.remember("The opening of the reading room has moved to 16 June", "--kind", "decision", project="app")
    user.remember("The cellar has 3 windows, and room for shelves", project="app")
    user.run("review", "run")
    for told in (user.run("resume"), user.run("today"), Talk(user, source, "next").prompt("continue")):
        assert "moved to 16 June" in told
        assert "2 May" not in told
        assert "cellar has 3" not in told


# Cutting and naming


def test_a_conversation_is_cut_where_other_work_begins(user, source):
    talk = Talk(user, source).person("Keep the library fines in pence.").edit("fines.py").agent(REPORT)
    talk.person("No, round half pence down").edit("rounding.py").agent("You're right. They round down.")
    talk.person("commit").command("git commit -am 'Round fines down'").agent("Committed as 4be81c2.")
    talk.person("Print opening hours on every receipt").edit("receipt.py").agent("Receipts show the hours.").capture()
    lines = [line for line in user.run("brief").split("\n") if talk.ref in line]
    assert len(lines) == 2
    assert "Print opening hours on every receipt" in lines[0]
    assert "(done: committed) Agent: You're right. They round down." in lines[1]
    assert user.json("resume")["ruled_out"] == ["No, round half pence down"]


def test_a_titled_plan_names_its_conversation(user, source):
    talk = begun(user, source).agent(REPORT).person("commit").command("git commit -am wip").agent("Committed.")
    talk.capture()
    assert listed(user, talk)["subject"] == "Keep fines in pence"


def test_a_request_that_says_nothing_gives_way_to_the_commit(user, source):
    talk = Talk(user, source).person("fix it").edit("fines.py")
    talk.command("git commit -m \"$(cat <<'EOF'\nCap overdue fines at the price\n\nMore.\nEOF\n)\"").agent(
        "Done."
    ).capture()
    assert listed(user, talk)["subject"] == "Cap overdue fines at the price"


# A quote comes with its ending

ADVICE = "Keep the member's address in a cookie, so that it survives a reload."
PROMPT = "make the member's address survive a reload"


def advised(user, source):
    for number, chore in enumerate(["sort the shelves", "print the labels", "count the loans"]):
        Talk(user, source, f"chore-{number}", 50).person(f"Please {chore}").agent(f"I did {chore}.").capture()
    return Talk(user, source, "past", 40).person("The member's address is lost after a reload.").agent(ADVICE)


@pytest.mark.parametrize(
    ("reply", "answer", "ending"),
    [
        ("We can't have personal data on a shared terminal", "It is on the server now.", "shared terminal"),
        ("Our terminals are shared between members.", "Good point. It is on the server now.", "terminals are shared"),
        ("Bitte keine Adressen auf dem Gerät speichern", "Erledigt.", "keine Adressen"),
        ("That would expose them on the shared terminals.", "It is on the server now.", "expose them"),
        ("Are you sure?", "I was wrong: the form clears it on purpose.", "clears it on purpose"),
    ],
)
def test_advice_is_told_only_with_its_ending(user, source, reply, answer, ending):
    advised(user, source).person(reply).agent(answer).capture()
    reminder = Talk(user, source, "now").prompt(PROMPT)
    hit = next(line for line in user.run("search", "address cookie").split("\n") if "cookie" in line)
    assert ending in reminder
    assert ending in hit


def test_a_retraction_reaches_back_over_several_turns(user, source):
    talk = advised(user, source).person("ok go on").agent("Looking.").person("and?")
    talk.agent("I was wrong earlier: the form clears it on purpose.").capture()
    assert "clears it on purpose" in Talk(user, source, "now").prompt(PROMPT)


def test_an_objection_that_is_stored_later_reaches_the_advice(user, source):
    talk = advised(user, source)
    talk.capture()
    talk.person("No cookies, the terminals are shared").capture()
    assert "terminals are shared" in json.dumps(user.json("search", "address survives")["results"][0:2])


def test_advice_that_was_taken_needs_no_ending(user, source):
    advised(user, source).person("Good, please commit that").agent("Committed.").capture()
    assert "Then the user" not in Talk(user, source, "now").prompt(PROMPT)


def test_an_objection_is_told_in_the_middle_of_work(user, source):
    advised(user, source).person("No, nothing personal on the device").agent("It is gone.").capture()
    talk = Talk(user, source, "now")
    talk.prompt("Tidy the footer")
    assert "nothing personal" in talk.prompt(PROMPT)


# After 0.2.0


def test_a_finished_plan_leaves_the_working_memory_that_an_earlier_release_wrote(user, source):
    talk = begun(user, source)
    talk.capture()
    stale = user.read("memory/qmd/current.json")
    talk.agent(REPORT).capture()
    user.write("memory/qmd/current.json", stale)
    user.run("tidy")
    assert items(user) == []
