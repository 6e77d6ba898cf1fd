"""Notices, history and costs say what happened, and search finds by day. Over HTTP and on the command line."""

import json
import os
import re
import tomllib

import pytest
from rig import agents, model_server
from rig.model_server import Step
from rig.server import serving

from tests.schedule.test_install import CRONTAB
from tests.web.test_page import notice, words
from worklore.common.errors import UsageError
from worklore.language import periods
from worklore.web import wording
from worklore.workspace import Workspace
from worklore.workspace.mentions import Mentions

CONFIG = ".config/worklore/config.toml"
SAID = "The kiln takes a whole night to cool down after firing."


@pytest.fixture
def server(user):
    with serving(user) as running:
        yield running


@pytest.mark.parametrize(
    ("typed", "first", "last"),
    [
        ("last week", "2026-03-16", "2026-03-22"),
        ("This  Week", "2026-03-23", "2026-03-29"),
        ("last month", "2026-02-01", "2026-02-28"),
        ("last year", "2025-01-01", "2025-12-31"),
        ("the last 3 days", "2026-03-22", "2026-03-25"),
        ("a week ago", "2026-03-18", "2026-03-18"),
        ("7d", "2026-03-18", "2026-03-18"),
        ("friday", "2026-03-20", "2026-03-20"),
        ("last wednesday", "2026-03-18", "2026-03-18"),
        ("March", "2026-03-01", "2026-03-31"),
        ("dec", "2025-12-01", "2025-12-31"),
        ("May 2024", "2024-05-01", "2024-05-31"),
        ("3 March", "2026-03-03", "2026-03-03"),
        ("April 3rd", "2025-04-03", "2025-04-03"),
        ("3 April 2026", "2026-04-03", "2026-04-03"),
        ("2026-02", "2026-02-01", "2026-02-28"),
    ],
)
def test_a_period_in_words_looks_back(typed, first, last):
    assert periods.span(typed, typed, "2026-03-25") == (first, last)


@pytest.mark.parametrize("typed", ["whenever", "03/04/2026", "2026-13", "30 February", "9999 years ago"])
def test_what_is_no_period_is_refused(typed):
    with pytest.raises(UsageError, match="is not a day"):
        periods.span(typed, None, "2026-03-25")


@pytest.mark.parametrize(
    ("said", "shown"),
    [
        (
            "{id} has changed since {change}, so nothing was undone. See `worklore history {id}`, and edit the entry.",
            "“The kiln is hot” has changed since that change, so nothing was undone. Edit the entry.",
        ),
        ("Undo the later change first, or run `worklore task set T-001 x=y`.", "Undo the later change first."),
        ("There is no inbox item 'q012345678'. `worklore inbox` lists those.", "There is no such inbox item."),
        ("Added: T-001 Explain `worklore undo` and the --by flag", None),
        ("There is no project 'backend22'.", "There is no project 'backend22'."),
        ("Saved “Run `worklore list`; then {id}”.", "Saved “Run `worklore list`; then {id}”."),
        ("There is no schedule; `worklore schedule install` sets one.", None),  # no button does that
    ],
)
def test_a_message_on_a_page_has_no_id_and_no_command_for_a_button(user, said, shown):
    saved = user.remember("The kiln is hot")
    assert wording.message(Mentions(Workspace(user.workspace)), said.format(**saved)) == (shown or said).format(**saved)


def test_an_id_is_not_explained_to_someone_who_may_not_see_its_entry(user):
    user.run("project", "add", "diary", "--private")
    id = user.remember("The key is under the heron", project="diary")["id"]
    assert "heron" not in wording.message(Mentions(Workspace(user.workspace, "ben", guest=True)), f"{id} has changed.")


def test_real_notices_and_refusals_hold_no_secret_id_or_command(user, server):
    owner = server.owner()
    secret = "ghp_" + "Zq8x" * 9
    said = notice(owner, owner.submit("/projects/shop", "/entries", text=f"{'Long. ' * 9}The token is {secret}"))
    assert "redacted" in said
    assert "Zq8x" not in said
    ben = server.member("ben", "contributor")
    ben.submit("/global", "/entries", text="The office has moved")
    (entry,) = (each for each in user.entries() if not each["project"])
    assert "Unconfirmed: no person has vouched" in words(owner.get(f"/show?ref={entry['id']}"))
    saved = user.remember("The kiln is hot")
    user.run("close", saved["id"])
    refused = words(owner.post("/undo", data=owner.form("/projects/shop", "/entries")[1] | {"change": saved["change"]}))
    assert "“The kiln is hot”" in refused
    assert not re.search(f"{saved['id']}|{saved['change']}|worklore ", refused)


def test_an_entry_that_an_approver_moves_is_saved_in_its_project(user, server):
    server.member("ben", "contributor").submit("/global", "/entries", text="Always use tabs", kind="rule")
    owner = server.owner()
    said = notice(owner, owner.submit("/inbox", "/inbox/", answer="accept", text="Use tabs in make", project="shop"))
    assert said == "Saved in shop: Use tabs in make"
    assert said in words(owner.get("/answered"))


def test_evidence_stays_however_often_an_entry_is_confirmed(user):
    user.run("capture", user.talk("Remember this: the kiln needs a night to cool."), "-p", "shop")
    (entry,) = user.entries()
    for day in range(1, 13):
        user.at(f"04-{day:02} 09:00").run("confirm", entry["id"])
    assert "quote:" in user.run("show", entry["id"])
    assert "quote:" in user.run("history", entry["id"], "--limit", 2)
    user.swap("projects/shop/PROJECT.md", entry["text"], "Glaze is blue")
    user.at("04-20 09:00").run("confirm", entry["id"])
    assert user.json("show", entry["id"])["edited_from"] == entry["text"]


def test_a_teammates_captured_entry_was_not_typed_by_hand(user, server):
    line = "- 2026-03-20 The kiln is hot <!-- wl id=k3f9x2qa by=codex from=talk:7c1e#4 -->"
    user.write("projects/shop/PROJECT.md", f"## Facts\n{line}\n")
    for said in (words(server.owner().get("/show?ref=k3f9x2qa")), user.run("history", "k3f9x2qa")):
        assert "captured from a conversation by codex" in said
        assert "by hand" not in said


def test_a_conversation_of_another_machine_is_named_and_not_linked(user, server):
    user.run("capture", user.talk(f"Remember this: {SAID}"), "-p", "shop")
    address = f"/show?ref={user.entries()[0]['id']}"
    assert "ref=talk" in server.owner().get(address).text
    (Workspace.open().viewer().store.data / "talks.db").unlink()
    page = server.owner().get(address)
    assert "a conversation that is not on this machine" in words(page)
    assert "ref=talk" not in page.text


def test_an_approver_sees_why_a_review_failed_unless_that_names_what_is_hidden(user, server):
    user.run("project", "add", "heronry", "--private")
    user.remember("The kiln is hot")
    user.model("Sorry", "Sorry, heronry", job="review")
    user.run("review", "run", exits=1)
    approver = server.member("ada", "approver")
    narrow = server.visitor(user.json("token", "add", "bo", "--role", "approver", "--project", "shop")["token"])
    for path in ("/", "/reviews"):
        assert "is not JSON" in words(approver.get(path))
        assert "The owner can see why" in words(narrow.get(path))
    user.run("review", "run", exits=1)
    assert "The owner can see why" in words(approver.get("/"))
    assert "heronry" not in approver.get("/reviews").text


def test_a_confirmed_gap_stays_confirmed_through_a_rename(user, source):
    user.run("review", "run")
    user.cd(user.home)
    source.rename(user.home / "gone")
    user.at("03-26 12:00").run("review", "run")
    user.run("review", "confirm", "app", "--by", "ana")
    assert "its folder is missing (confirmed by ana on 2026-03-26)" in user.run("today")
    user.run("project", "rename", "app", "till")
    assert "confirmed by ana" in user.run("review", "check")


def test_an_overdue_review_names_the_schedule_that_has_not_run(user):
    user.write(user.home / "bin/crontab", CRONTAB).chmod(0o755)
    user.set(PATH=f"{user.home / 'bin'}:{os.environ['PATH']}")
    user.run("schedule", "install", "--system", "cron")
    user.run("tick")
    with serving(user.at("03-27 12:00")) as server:
        owner = server.owner()
        for path in ("/", "/reviews"):
            page = words(owner.get(path))
            assert "The schedule in cron has not run since 2026-03-25 12:00" in page
            assert "worklore " not in page
        user.run("tick")
        assert "is due" not in words(owner.get("/")) + words(owner.get("/reviews"))


# Costs


def cost_of(page, name):
    return float(re.search(rf"{re.escape(name)} \d+ [^$]*\$([\d.]+)", page)[1])


def test_a_price_keyed_as_the_model_is_set_and_one_row_for_a_renamed_project(user, server):
    user.model({"changes": []})
    user.run("capture", user.talk(SAID), "-p", "shop")
    spec = tomllib.loads(user.read(user.home / CONFIG))["model"]
    prices = f'[prices]\n"command:python other.py" = [9000, 0]\n{json.dumps(spec)} = [1000, 0]\n'
    user.write(user.home / CONFIG, user.read(user.home / CONFIG) + prices)
    (ledger,) = user.home.glob(".local/share/worklore/*/usage/*.jsonl")
    with_the_old_name = ledger.read_text()
    user.run("project", "rename", "shop", "studio")
    ledger.write_text(ledger.read_text() + with_the_old_name)  # as 0.2.0 left its rows
    (ledger.parents[1] / "version").unlink()
    page = words(server.owner().get("/usage"))
    assert "shop" not in page
    assert cost_of(page, "studio") == pytest.approx(user.json("usage")["input_tokens"] / 1000, abs=0.005)


@pytest.fixture
def model():
    running = model_server.start()
    answer = {"changes": []}
    running.script = [Step("kiln", lambda _: json.dumps(answer), [("StructuredOutput", answer)], 100_300, early=True)]
    yield running
    running.shutdown()


@pytest.mark.parametrize(
    "spec", ["anthropic:claude-haiku-4-5", pytest.param("host:claude:claude-haiku-4-5", marks=pytest.mark.hosts)]
)
def test_a_cost_is_as_the_api_or_claude_code_reports_it(user, model, spec):
    if spec.startswith("host:"):
        agents.require_isolation()
        agents.Claude(user, model, is_connected=False)
    user.set(ANTHROPIC_BASE_URL=model.url, ANTHROPIC_API_KEY="dummy", WORKLORE_MODEL=spec)
    user.run("capture", user.talk(SAID), "-p", "shop")
    # The list prices of a million tokens: read anew, from the cache, into the cache, and written.
    a_request = (100 * 1 + 100_000 * 0.10 + 200 * 1.25 + 20 * 5) / 1_000_000
    (ledger,) = user.home.glob(".local/share/worklore/*/usage/*.jsonl")
    spent = sum(json.loads(row).get("cost") or 0 for row in ledger.read_text().splitlines())
    assert model.requests
    assert spent == pytest.approx(a_request * len(model.requests))
    with serving(user) as server:
        page = words(server.owner().get("/usage"))
    assert cost_of(page, spec) == cost_of(page, "shop") == round(spent, 2)


# Search


def test_every_hit_is_on_exactly_one_page(user, server):
    lines = "".join(f"- 2026-03-{number % 20 + 1:02} Crate {number} holds clay\n" for number in range(330))
    user.write("projects/shop/PROJECT.md", f"## Facts\n{lines}")
    owner = server.owner()
    address = "/search?q=clay&source=notes"
    seen = []
    while address:
        page = owner.get(address)
        seen += re.findall(r"Crate (\d+)", words(page))
        following = re.search(r'href="([^"]*)">Next', page.text)
        address = following and following[1].replace("&amp;", "&")
    assert sorted(map(int, seen)) == list(range(330))
