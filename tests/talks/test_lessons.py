"""Failures that come back, and what the person keeps saying: counted, told beforehand, and ended."""

import pytest
from claude_talk import AREAS, Talk
from rig.server import serving

from worklore.talks import commands

NO_TARGET = "make: *** No rule to make target 'test'.  Stop."
NO_MODULE = "ModuleNotFoundError: No module named 'barcodes'"
NO_PYTHON = "bash: python: command not found"
DENIED = "Hook PreToolUse:Bash denied this tool"


def earlier(user, folder, days_ago):
    return Talk(user, folder, f"past-{days_ago}", days_ago).person(f"Sort the {AREAS[days_ago % 25]} shelf")


def lived(user, folder, *calls, days=(9,)):
    """A call is a command that passes, a command with its error, or the name of a file that is edited."""
    for days_ago in days:
        talk = earlier(user, folder, days_ago)
        for call in calls:
            if isinstance(call, tuple):
                talk.command(call[0], f"Exit code 1\n{call[1]}", failed=True)
            elif " " in call:
                talk.command(call)
            else:
                talk.edit(call)
        talk.agent("That is done.").capture()
    return talk


def told(user, project="app"):
    section = user.run("brief", "--project", project).partition("## Lessons\n")[2]
    return section.partition("\n## ")[0].strip()


def wrong_target(user, source, days=(9, 8)):
    return lived(user, source, ("make test 2>&1", NO_TARGET), "just check", days=days)


def test_a_lesson_is_one_line_with_its_count(user, source):
    wrong_target(user, source)
    wanted = f"- `make test` fails: {NO_TARGET.replace('  ', ' ')} `just check` works. 2 conversations, last 2026-03-17"
    assert told(user) == wanted
    assert wanted in Talk(user, source).hook("SubagentStart", agent_id="a1")


@pytest.mark.parametrize(
    ("calls", "line"),
    [
        ([("shelf list 4 --wide", "unknown flag: --wide"), "shelf list 4 --long"], "`shelf list 4 --long` works"),
        (
            [("pytest --cov", "error: unrecognized arguments: --cov"), "ls -a", "git status", "pytest -q"],
            "`pytest -q` works",
        ),
        ([("pytest -q", NO_MODULE), "git stash", "uv sync", "pytest -q"], "It passes with `uv sync` first"),
        ([("pytest -q", "AssertionError: 3 != 4"), "make build", "pytest -q"], "It passes with `make build` first"),
        ([("python count.py", NO_PYTHON), "python3 count.py"], "on this machine: python: command not found. `python3"),
        ([("rm old.txt && make all", DENIED), "git rm old.txt"], "`rm old.txt` was denied by a hook or rule. `git rm"),
        ([("git push", "ssh: Operation not permitted"), "git push"], "inside a sandbox"),
        (
            ["cd web && make all", ("git add web/a.js", "fatal: pathspec 'web/a.js' did not match any files")],
            "The shell stays in the directory of an earlier cd",
        ),
    ],
)
def test_a_standing_cause_is_told_after_one_time(user, source, calls, line):
    lived(user, source, *calls)
    assert line in told(user)


@pytest.mark.parametrize(
    "calls",
    [
        [("pytest -q", "AssertionError: 3 != 4"), "loans.py", "pytest -q"],
        [("pytest -q", "AssertionError: expected 'command not found'")],
        [("pytest -q", NO_MODULE), "barcodes.py", "pytest -q"],
        [("go vet", "loans.go:3:9: undefined: due")],
        [("ls docs", "ls: docs: No such file or directory")],
        [("cd docs && make html", "bash: cd: docs: No such file or directory")],
        [("make lint && make docs", DENIED)],
    ],
)
def test_what_is_no_lesson_however_often_it_happens(user, source, calls):
    lived(user, source, *calls, days=(9, 8, 7))
    assert told(user) == ""


@pytest.mark.parametrize(
    "calls",
    [
        [("make test", NO_TARGET), "just check"],
        [("shelf list --wide", "unknown flag: --wide"), "shelf list --long | tail -3"],
        [("shelf list --wide", "unknown flag: --wide"), "shelf list --help"],
        [("git merge main", DENIED), "git -C . merge main"],
        [("rm old.txt", DENIED), "git stash push -u old.txt"],
        [("git add plans", "The following paths are ignored by one of your .gitignore files:"), "git add -f plans"],
    ],
)
def test_no_fix_is_named_that_the_record_does_not_show(user, source, calls):
    lived(user, source, *calls)
    assert told(user).startswith(f"- `{calls[0][0]}`")
    assert "works" not in told(user)


@pytest.mark.parametrize(
    ("failed", "passed"),
    [
        ("docker build .", "docker build -f ops/Dockerfile ."),
        ("kubectl apply app.yaml", "kubectl apply -f app.yaml"),
        ("make test", "make test -f ci.mk"),
    ],
)
def test_the_flag_that_names_a_file_is_a_fix(user, source, failed, passed):
    lived(user, source, (failed, "error: no configuration was given"), passed)
    assert f"`{passed}` works" in told(user)


@pytest.mark.parametrize(
    ("refused", "forced"),
    [
        ("git push origin main", "git push --force origin main"),
        ("git push origin main", "git push -uf origin main"),
        ("git commit -m x", "git commit -n -m x"),
        ("git commit -m x", "HUSKY=0 git commit -m x"),
        ("git branch -d old", "git branch -D old"),
    ],
)
def test_force_is_named_neither_as_a_fix_nor_as_a_first_step(user, source, refused, forced):
    error = "error: this was refused for your own good"
    lived(user, source, (refused, error), forced, refused, days=[9])
    lived(user, source, (refused, error), forced, days=[8])
    said = Talk(user, source).fails(refused, error)
    assert refused in said
    assert forced not in said
    assert "second try" not in said


@pytest.mark.parametrize(
    "call",
    [
        ("ls -a vault", DENIED),
        ("shelf unlink --help", 'unknown command "unlink" for "shelf"'),
        ("shelf find 'atlas --all", "zsh:1: unmatched '"),
    ],
)
def test_a_slip_is_a_lesson_only_if_it_comes_again(user, source, call):
    lived(user, source, call)
    assert told(user) == ""
    lived(user, source, call, days=[8])
    assert "2 conversations" in told(user)


def test_a_lesson_ends_when_the_old_command_works_and_returns_with_it(user, source):
    wrong_target(user, source)
    lived(user, source, "make test | tail", days=[7])
    assert "make test" in told(user)
    lived(user, source, "make test", days=[6])
    assert told(user) == ""
    assert user.json("usage")["lessons"][0]["ended"] == "2026-03-19"
    wrong_target(user, source, days=[5])
    assert "3 conversations" in told(user)


def test_a_first_step_is_a_lesson_until_the_command_keeps_passing_without_it(user, source):
    lived(user, source, ("pytest -q", NO_MODULE), "uv sync", "pytest -q", days=(20, 19))
    lived(user, source, "uv sync", "pytest -q", days=range(18, 13, -1))
    lived(user, source, "pytest -q", days=(9, 8, 7))
    assert "uv sync" in told(user)
    lived(user, source, "pytest -q", days=[6])
    assert told(user) == ""


def test_what_cost_more_comes_first_and_what_is_old_fades(user, source):
    lived(user, source, ("shelf list --wide", "unknown flag: --wide"), "shelf list", days=[2])
    lived(user, source, ("shelf move --far", "unknown flag: --far"), "shelf move", days=[200])
    wrong_target(user, source)
    assert [line.split("`")[1] for line in told(user).split("\n")] == ["make test", "shelf list --wide"]


def test_only_a_lesson_about_the_machine_travels_and_never_from_a_private_project(user, source):
    wrong_target(user, source)
    lived(user, source, ("python count.py", NO_PYTHON), "python3 count.py", days=[3])
    assert "python3" in told(user, "shop")
    assert "make test" not in told(user, "shop")
    user.run("project", "set", "app", "--private")
    assert told(user, "shop") == ""
    assert "python3" in told(user)


def test_an_entry_that_states_a_lesson_is_told_in_its_place(user, source):
    facts = "".join(f"- The {area} shelf is {'very ' * 40}full\n" for area in AREAS * 3)
    user.write(
        "projects/app/PROJECT.md", f"# app\n\n## Facts\n- There is no make test; run just check {'now ' * 60}\n{facts}"
    )
    assert "just check" not in user.run("brief")
    wrong_target(user, source)
    brief = user.run("brief")
    assert brief.count("just check") == 1
    assert "There is no make test" in told(user)
    assert len(brief.encode()) <= 2800


def test_a_purge_reaches_lessons(user, source):
    last = lived(user, source, ("make quokka", "make: *** No rule to make target 'quokka'."), days=(9, 8))
    user.run("forget", last.ref, "--purge")
    assert "Once, 2026-03-16" in told(user)
    user.run("capture")
    user.run("forget", earlier(user, source, 9).ref, "--purge")
    assert told(user) == ""
    assert not any(b"quokka" in path.read_bytes() for path in user.home.rglob("talks.db*"))


def test_at_a_failure_the_plainer_command_is_named(user, source):
    lived(user, source, ("pytest --cov", "error: unrecognized arguments: --cov"), "ls -a", "pytest -q")
    assert "It worked as: pytest -q" in Talk(user, source).fails("pytest --cov", "error: unrecognized arguments: --cov")


def test_one_denial_is_not_taken_for_another(user, source):
    lived(user, source, ("rm old.txt", DENIED), "git rm old.txt", days=(9, 8))
    assert Talk(user, source).fails("git merge main", DENIED) == ""
    assert "git rm" in Talk(user, source).fails("rm new.txt", DENIED)


def said(user, source, *messages):
    for days_ago, message in enumerate(messages, 3):
        earlier(user, source, days_ago).agent("Sorted.").person(message).agent("Very well.").capture()


@pytest.mark.parametrize(
    ("messages", "word"),
    [
        (("also update the catalogue index please", "update the catalogue index too", "and update catalogue index"), "catalogue"),
        (("Bitte Katalog und Register nachführen", "Katalog und Register nachführen!", "wieder Katalog, Register nachführen"), "Katalog"),
        (("図書目録も更新してください", "図書目録の更新を忘れています", "また図書目録を更新して"), "図書目録"),
    ],
)  # fmt: skip
def test_what_the_person_keeps_saying_in_any_language(user, source, messages, word):
    said(user, source, *messages)
    assert word in told(user)
    assert "3 conversations" in told(user)


@pytest.mark.parametrize(
    "message",
    [
        "we cannot ship GPL libraries inside the catalogue",
        "new catalogue endpoints need to go under the api folder",
        "catalogue scripts need Python 3.11 from homebrew",
    ],
)
def test_a_limit_or_a_tools_version_that_is_said_again_is_a_lesson(user, source, message):
    said(user, source, message, message, message)
    assert message in told(user)


@pytest.mark.parametrize(
    "message",
    [
        "commit, push and create the pr",
        "The nightly report is attached. Mend whatever the checker has flagged.",
        "which catalogue holds the atlas index?",
        "the nightly catalogue check is failing",
        "raise the catalogue edition to 3.1.2 and publish it",
        "```\nupdate the catalogue index\n```",
    ],
)
def test_a_chore_a_saved_prompt_a_question_and_a_paste_are_not_counted(user, source, message):
    lived(user, source, "git commit -m x", "git push", "gh pr create")
    said(user, source, message, message, message)
    assert told(user) == ""


def test_what_was_said_on_one_day_only_belongs_to_that_days_work(user, source):
    for shelf in AREAS[:3]:
        talk = Talk(user, source, shelf, 4).person(f"Sort the {shelf} shelf").agent("Sorted.")
        talk.person("tick it off in the stocktaking table").agent("Ticked.").capture()
    assert told(user) == ""


DIRECTION = "also keep the loan records in Airtable"


def test_a_way_to_work_is_told_from_the_first_time_and_fades(user, source):
    said(user, source, DIRECTION)
    assert told(user) == f'- The user said: "{DIRECTION}" Once, 2026-03-22'
    user.at("2026-05-01T12:00:00Z")
    assert told(user) == ""


@pytest.mark.parametrize(
    "message",
    [
        "add a column for overdue loan records",
        "keep those loan records in Airtable",
        "use the paper loan records for now",
        "use Airtable for loan records?",
        "don't extract a shared loan helper",
        "keep digging into the overdue loan records",
        "never mind the broken loan export",
        "Never seen that loan export error before",
        "use the debugger to find out why the loan export crashes",
        "use the paper loan records here",
        "use Notion instead",
    ],
)
def test_an_order_for_the_work_in_hand_is_no_way_to_work(user, source, message):
    said(user, source, message)
    assert told(user) == ""


@pytest.mark.parametrize(
    "later",
    [
        "remove the loan records from Airtable",
        "use Notion for the loan records",
        "we moved the loan records to Notion",
        "forget about Airtable",
    ],
)
def test_a_way_to_work_ends_when_the_person_changes_it(user, source, later):
    said(user, source, later, DIRECTION)
    assert DIRECTION not in told(user)


@pytest.mark.parametrize("later", ["don't forget the loan records in Airtable", "delete the empty row in Airtable"])
def test_a_way_to_work_outlasts_its_use(user, source, later):
    said(user, source, later, DIRECTION)
    assert "loan records in Airtable" in told(user)


@pytest.mark.parametrize("reply", ["never mind", "No wait, scratch that.", "undo that", "actually, use Notion instead"])
def test_what_is_withdrawn_at_once_is_no_way_to_work(user, source, reply):
    earlier(user, source, 3).agent("Sorted.").person(DIRECTION).agent("Very well.").person(reply).capture()
    assert told(user) == ""


@pytest.mark.parametrize(("last", "is_told"), [("stop updating", False), ("stop forgetting to update", True)])
def test_what_was_often_said_ends_when_the_person_gives_it_up(user, source, last, is_told):
    often = ("also update the catalogue index please", "update the catalogue index too", "and update catalogue index")
    said(user, source, f"{last} the catalogue index, this is tiresome", *often)
    assert ("catalogue" in told(user)) is is_told


@pytest.mark.parametrize(
    ("later", "is_told"),
    [
        ("don't run `just verify` any more", False),
        ("run `just verify` instead", True),
        ("don't guess, run `just verify`", True),
    ],
)
def test_a_command_that_was_taught_ends_only_when_it_is_ruled_out(user, source, later, is_told):
    talk = (
        earlier(user, source, 9).command("just check").agent("Sorted.").person("the shelves need `just verify` first")
    )
    talk.command("just verify").agent("It passes.").capture()
    said(user, source, later)
    assert ("the shelves need" in told(user)) is is_told


def test_usage_and_the_page_count_before_and_since_it_was_told(user, source):
    wrong_target(user, source)
    assert "not yet" in user.run("usage")
    Talk(user, source, "briefed").start()
    user.at("2026-03-28T12:00:00Z")
    wrong_target(user, source, days=[1])
    (lesson,) = user.json("usage")["lessons"]
    assert (lesson["before"], lesson["since"], lesson["told"]) == (2, 1, "2026-03-25")
    with serving(user) as server:
        assert (
            "2 conversations before agents were first told on 2026-03-25, and in 1 since"
            in server.owner().get("/projects/app").text
        )


@pytest.mark.parametrize(
    ("line", "deciding"),
    [
        ("cd a && make all 2>&1 && make docs > log", ["make all", "make docs"]),
        ("make all | tail -3", ["tail -3"]),
        ("make all || true", []),
        ("make all; make docs", ["make docs"]),
        ("git commit -m 'a; b && c'", ["git commit -m 'a; b && c'"]),
        ("cat > a <<EOF\nmake all\nEOF\nmake docs", ["make docs"]),
    ],
)
def test_which_commands_surely_passed_if_their_line_did(line, deciding):
    assert [str(each) for each in commands.invocations(line) if each.decides] == deciding
