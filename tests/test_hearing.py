"""Entries from what a person says, with no model, and the candidates that wait outside the files."""

import pytest
from claude_talk import Talk
from user import snapshot

DOUBTFUL = "use fnv1a hashes"


def say(user, source, text, name="talk", days_ago=0, before="I have made the change."):
    talk = Talk(user, source, name, days_ago).person("Carry on with the work.").agent(before)
    talk.person(text).agent("Understood.").capture()
    return talk


def suggested(user):
    return [each["text"] for each in user.json("suggestions")["suggestions"]]


@pytest.mark.parametrize(
    ("typed", "kind", "entry"),
    [
        ("don't ever touch dist/", "preference", "Don't ever touch dist/"),
        ("we use pnpm here not npm", "preference", "We use pnpm here not npm"),
        ("no, I told you already, no default exports", "preference", "No default exports"),
        ("Never force-push to v1.x.", "preference", "Never force-push to v1.x."),
        ("please stop adding emoji", "preference", "Stop adding emoji"),
        ("ok let's go with vitest then", "decision", "Let's go with vitest"),
        ("btw never push straight to main", "preference", "Never push straight to main"),
        ("Looks right. also, always sign the tags. can you do the release now?", "preference", "Always sign the tags."),
        ("can you keep replies short in general?", "preference", "Keep replies short in general"),
        ("sleep() has no place in tests", "preference", "sleep() has no place in tests"),
        ("We are blocked on the scanner delivery.", "blocker", "We are blocked on the scanner delivery."),
    ],
)
def test_a_statement_becomes_an_entry_with_its_quote(user, source, typed, kind, entry):
    talk = say(user, source, typed)
    [found] = user.entries()
    assert (found["kind"], found["text"], found["from"]) == (kind, entry, f"{talk.ref}#3")
    assert user.json("history", found["id"])["history"][0]["quote"] in typed


@pytest.mark.parametrize(
    "typed",
    [
        "don't commit yet",
        "should we always squash?",
        "why does it never finish",
        "The kiln cracked overnight",
        "commit, push and open a PR",
        "always use tabs. scratch that",
        "the linter says: never use var",
        "this is the output:\nalways close the client\nnever reuse a session",
        "```\nNever call render twice\n```",
        "> Always pin your versions",
        "# Review\n\n## Rules\nNever approve your own change.\n\n## Steps\nAlways read the diff first.",
        "never do that",
        "never would have guessed the cause",
        "customers report that the till always freezes at noon",
        "yes make that the convention for the whole repo",
    ],
)
def test_passing_talk_gives_nothing(user, source, typed):
    say(user, source, typed)
    assert user.texts() == []


def test_only_the_persons_words_count(user, source):
    talk = Talk(user, source).person("Tidy the loans").agent("Never push straight to main.")
    talk.row("user", isMeta=True, message={"role": "user", "content": "Always write the changelog first."})
    child = talk.subagent().person("Never touch the vendor folder.").agent("Done.")
    talk.capture()
    child.capture()
    assert user.texts() == []


@pytest.mark.parametrize(
    ("before", "reply"),
    [
        ("Which store should the cache use?\n1. Redis\n2. SQLite", "the second one"),
        ("Which store should the cache use?\n1. Redis\n2. SQLite", "2"),
        ("Should the cache use Redis or SQLite?", "the latter"),
        ("Should the cache use Redis or SQLite? I recommend SQLite.", "lets do your recommendation"),
    ],
)
def test_a_choice_takes_its_words_from_the_question(user, source, before, reply):
    say(user, source, reply, before=before)
    [text] = user.texts("--kind", "decision")
    question, _, choice = text.partition(" Chosen: ")
    assert "cache" in question
    assert choice == "SQLite"


def test_an_answer_through_the_hosts_tool_is_a_decision_unless_it_is_about_the_next_step(user, source):
    talk = Talk(user, source).person("Set up the cache").answer("Which store should the cache use?", "SQLite")
    talk.answer("What should I tackle next?", "The importer").capture()
    assert user.texts() == ["Which store should the cache use? Chosen: SQLite"]


def test_words_that_interrupt_the_agent_weigh_more(user, source):
    Talk(user, source).person("Find the twins").queued(DOUBTFUL).agent("Yes.").capture()
    assert user.texts() == ["Use fnv1a hashes"]


def test_a_candidate_stays_outside_the_files_until_it_is_said_again(user, source):
    files = snapshot(user.workspace)
    say(user, source, DOUBTFUL, "first", days_ago=5)
    assert suggested(user) == ["Use fnv1a hashes"]
    assert snapshot(user.workspace) == files
    assert user.inbox() == []
    say(user, source, "use the fnv1a hashes", "second")
    assert user.texts() == ["Use the fnv1a hashes"]
    assert suggested(user) == []


def test_capture_names_suggestions_only_if_a_new_one_waits(user, source):
    first = Talk(user, source, "first", 3).person(DOUBTFUL).agent("Done.")
    assert "lists 1 remark that" in user.run("capture", first.path)
    again = Talk(user, source, "again", 2).person(DOUBTFUL).agent("Done.")
    assert "suggestions" not in user.run("capture", again.path)


def test_start_says_that_suggestions_wait(user, source):
    Talk(user, source, "first", 3).person(DOUBTFUL).agent("Done.")
    assert "`worklore suggestions` lists 1 remark" in user.run("start", source)


def test_a_template_that_comes_again_is_not_a_repeat(user, source):
    for name in ("first", "second"):
        say(user, source, f"Find the twins in the folder. {DOUBTFUL}", name)
    assert user.texts() == []


def test_suggestions_are_kept_and_dropped_in_one_pass(user, source):
    say(user, source, DOUBTFUL, "first", days_ago=2)
    say(user, source, "The app should have a TUI using Spectre.Console", "second", days_ago=1)
    newer, older = (each["id"] for each in user.json("suggestions")["suggestions"])
    assert "no suggestion 'zz'" in user.run("suggestions", "--keep", f"{older},zz", exits=1)
    assert user.texts() == []
    user.run("suggestions", "--keep", older, "--drop", newer)
    assert [(entry["text"], entry["date"]) for entry in user.entries()] == [("Use fnv1a hashes", "2026-03-23")]
    say(user, source, "The app should have a TUI using Spectre.Console", "third")
    assert suggested(user) == []
    assert len(user.texts()) == 1


def test_a_candidate_goes_with_its_turn(user, source):
    say(user, source, DOUBTFUL, days_ago=20)
    user.limit(keep_talk_days=10)
    say(user, source, "thanks", "later")
    assert suggested(user) == []


def test_two_rules_that_differ_in_one_word_both_stand(user, source):
    rules = [
        f"Always run {tool} on the whole monorepo before you open a pull request" for tool in ("prettier", "eslint")
    ]
    for days_ago, rule in zip((2, 1), rules, strict=True):
        say(user, source, rule, rule, days_ago)
    assert sorted(user.texts()) == sorted(rules)
