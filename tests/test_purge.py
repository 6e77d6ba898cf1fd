"""A purge is whole: of a string, a turn or a conversation, on this machine and in other clones."""

import pytest
from claude_talk import Talk, numbered
from rig.notion import TOKEN, Notion
from test_sync_git import clone, exchange, share
from user import snapshot

from worklore import Workspace

WORD = "quokkamarmalade"


def holders(user, text=WORD):
    """The files of worklore's that hold a text."""
    files = snapshot(user.home).items()
    return [name for name, data in files if text.encode() in data.lower() and not name.startswith(".claude/")]


def purge(user, text=WORD, exits=0):
    return user.run("forget", "--text", "-", "--purge", stdin=f"{text}\n", exits=exits)


@pytest.fixture
def talk(user, source):
    """The word is in each kind of part, and in each kind of file."""
    talk = (
        Talk(user, source).person(f"the door opens with {WORD}, and the lamp is green").agent(f"Noted: {WORD.title()}.")
    )
    talk.command(f"doorctl -x{WORD} open", f"refused {WORD}", failed=True).answer(f"Is it {WORD}?", "Yes")
    talk.plan(numbered([f"Type {WORD} at the door", "Oil the hinges", "Paint the frame"])).capture()
    return talk


def test_a_string_leaves_every_place(user, talk):
    user.set(WORKLORE_DEBUG=1)
    user.write(user.home / ".local/share/worklore/debug.log", f"failed: KeyError('{WORD}')\n")
    user.run("edit", user.remember(f"The door opens with {WORD}", project="app")["id"], f"The gate opens with {WORD}")
    user.remember(f"Nobody knows {WORD}", "--kind", "blocker", "--priority", "critical", "--tag", WORD, project="app")
    user.task(f"Change {WORD} at the door", project="app")
    user.run("task", "propose", f"Tell Bo about {WORD}")
    user.run("work", "start", f"Try {WORD}")
    user.write("notes.md", f"---\ncode: {WORD}\n---\nIt is **{WORD}**, I think.\r\n")
    for command in ("review run", "harvest", "pulse", "brief"):
        user.run(*command.split())
    assert len(holders(user)) > 10
    said = purge(user)
    assert holders(user) == []
    assert WORD not in said + user.git("log", "--format=%B")
    assert user.read("notes.md") == "---\ncode: [purged]\n---\nIt is **[purged]**, I think.\r\n"
    assert "The gate opens with [purged]" in user.texts()
    assert user.found("lamp", "--source", "talks")[0] == "the door opens with [purged], and the lamp is green"
    assert user.json("doctor")["problems"] == []
    assert user.json("audit")["unexplained"] == []


def test_it_lists_what_it_cannot_reach(user, talk):
    user.write("door.txt", WORD)
    said = purge(user)
    assert "git filter-repo" in said
    assert str(talk.path) in said
    assert "Files that are not notes: door.txt" in said


def test_a_hand_edit_that_held_it_is_not_committed_on_the_way(user):
    user.remember("Orders ship on Tuesdays")
    user.swap("projects/shop/PROJECT.md", "Tuesdays", WORD)
    purge(user)
    assert WORD not in user.git("log", "-p")


def test_it_is_not_taken_in_again(user, talk):
    purge(user)
    for archive in user.home.glob(".local/share/worklore/*/talks.db"):
        archive.unlink()
    talk.agent(f"Again: {WORD}").capture()
    Workspace(user.workspace, agent="claude").remember(f"It is {WORD}", project="app")
    user.run("harvest")
    assert holders(user) == []
    assert WORD not in talk.compact()


@pytest.mark.parametrize("text", ["p@ss<w0rd>&more", "door 4417", "открой сезам", "芝麻开门吧"])
def test_strings_as_people_have_them(user, text):
    user.run("capture", user.talk(f"Say {text} at the door"), "-p", "shop")
    user.remember(f"Say {text} twice")
    purge(user, text)
    assert sorted(user.found("say")) == ["Say [purged] at the door", "Say [purged] twice"]


@pytest.mark.parametrize("text", ["", "a b", "shop", "Blockers", "about"])
def test_a_string_that_would_wreck_the_files_is_refused(user, text):
    user.remember("About the shop", "--kind", "blocker")
    before = snapshot(user.workspace)
    purge(user, text, exits=2)
    assert snapshot(user.workspace) == before


def test_the_string_is_never_an_argument_and_talk_is_only_ever_purged(user, talk):
    assert "stdin" in user.run("forget", "--text", WORD, "--purge", exits=2)
    assert "--purge" in user.run("forget", f"{talk.ref}#1", exits=2)
    assert "Nothing is stored" in user.run("forget", f"{talk.ref}#99", "--purge", exits=1)


def test_a_turn_takes_its_echoes_and_its_entry_along(user, source):
    talk = Talk(user, source).person("Why is the pump so loud?").agent("Its bearing is worn.")
    talk.person(f"Remember that the door opens with {WORD} or 88417").agent(f"I will use {WORD} for the door.")
    talk.command("doorctl 88417").capture()
    other = Talk(user, source, "other").person("Order 88417 screws for the door")
    other.capture()
    assert user.texts()
    assert "is purged too" in user.run("forget", f"{talk.ref}#3", "--purge")
    talk.agent(f"Still {WORD}.").capture()
    assert holders(user) == []
    assert user.texts("--all") == []
    shown = user.run("show", talk.ref)
    assert "88417" not in shown
    assert "I will use [purged] for the door." in shown
    assert "Its bearing is worn." in shown
    assert user.found("88417") == ["Order 88417 screws for the door"]


def test_a_conversation_goes_with_its_subagents_plan_and_traces_in_the_view(user, talk):
    child = talk.subagent().person(f"Look for {WORD}").agent(f"I found {WORD}.")
    child.capture()
    user.run("review", "run")
    user.run("forget", talk.ref, "--purge")
    talk.person(f"And {WORD} again").capture()
    child.capture()
    assert holders(user) == holders(user, "lamp is green") == holders(user, "oil the hinges") == []
    assert user.json("talks")["total"] == 0
    assert "hinges" not in user.run("brief") + talk.compact()


def test_an_entry_leaves_the_checkpoint_and_the_view_that_shortened_it(user):
    long = f"Nobody knows {WORD} " + "and the locksmith is away " * 30
    id = user.remember(long, "--kind", "blocker")["id"]
    user.run("review", "run")
    user.run("forget", id, "--purge")
    assert holders(user) == []


@pytest.mark.parametrize("is_behind", [False, True])
def test_other_clones_drop_it_at_their_next_sync_and_it_does_not_travel(user, is_behind):
    share(user)
    other = clone(user, "laptop")
    other.run("capture", talk := other.talk(f"the door opens with {WORD}"), "-p", "shop")
    talk.unlink()
    other.run("search", "door")
    other.remember(f"Say {WORD}")
    if is_behind:
        other.run("sync", "git")
    purge(user)
    assert WORD not in user.git("log", "-p")
    exchange(user, other)
    assert holders(user) == holders(other) == []
    assert other.found("door") == ["the door opens with [purged]"]
    assert user.texts() == ["Say [purged]"]


def test_the_next_sync_corrects_notion(user):
    with Notion() as notion:
        user.set(NOTION_TOKEN=TOKEN, WORKLORE_NOTION_URL=notion.url)
        user.run("sync", "notion", "--setup", notion.page)
        user.remember(f"The door opens with {WORD}")
        gone = user.remember(f"The gate used to take {WORD}")["id"]
        user.run("sync", "notion")
        user.run("close", gone)
        assert "worklore sync notion" in purge(user)
        user.run("sync", "notion")
        assert WORD not in str(notion.rows())
    assert holders(user) == []


def test_no_commit_quotes_what_was_written(user):
    user.run("close", user.remember(f"Say {WORD}")["id"])
    user.task(f"Change {WORD}")
    user.run("work", "start", f"Try {WORD}")
    user.run("reject", Workspace(user.workspace, agent="claude").remember(f"Always {WORD}", "rule").id)
    assert WORD not in user.git("log", "--format=%B")
