"""Repeats and contradictions: noticed at the gate, shown with care, and settled."""

import pytest

from worklore.notes.relations import relation

OLD, NEW = "Orders ship on Tuesdays", "Orders ship on Fridays"


@pytest.mark.parametrize(
    ("older", "newer", "expected"),
    [
        ("The ferry takes 40 minutes", "The ferry takes 55 minutes", "conflict"),
        ("Ana owns the label printer", "Bo owns the label printer", "conflict"),
        ("Members can renew online", "Members can't renew online", "conflict"),
        ("Seed photos are stored in Dropbox", "We switched from Dropbox to Nextcloud for seed photos", "conflict"),
        ("Use tabs for indentation", "Use spaces for indentation", "conflict"),
        ("The staging queue has 2 workers", "The production queue has 6 workers", "similar"),
        ("Tracing is enabled on staging", "Tracing is enabled on production", "similar"),
        ("Room 4 seats ten people", "Room 5 seats twenty people", "similar"),
        ("Ana likes tea", "Ana likes coffee", "similar"),
        ("Loans last for two weeks", "A loan lasts 14 days", "duplicate"),
        ("The choir meets in the old library", "Invoices are paid by transfer", None),
    ],
)
def test_a_changed_value_is_told_from_a_changed_subject(older, newer, expected):
    assert relation(older, newer) == expected


@pytest.fixture
def pair(user):
    user.remember("The kiln needs a new lid")
    older = user.remember(OLD)["id"]
    newer = user.remember(NEW)
    assert newer["status"] == "saved" and newer["related"] == [{"id": older, "text": OLD, "relation": "conflict"}]
    return older, newer["id"]


def test_until_it_is_settled_the_newer_leads_and_is_marked(user, pair):
    brief = user.run("brief", "--project", "shop")
    assert f"{NEW} (may contradict {pair[0]})" in brief and OLD not in brief
    hits = user.hits("tuesdays")
    assert [hit["text"] for hit in hits] == [NEW, OLD] and all(hit["marks"] for hit in hits)


def test_confirming_the_older_says_that_both_hold(user, pair):
    user.run("confirm", pair[0])
    user.run("tidy")
    assert OLD in user.run("brief", "--project", "shop") and user.json("inbox")["total"] == 0


def test_things_to_do_never_contradict_and_projects_may_differ(user):
    for text in ("Order 5 boxes", "Order 9 boxes"):
        related = user.remember(text, "--kind", "action")["related"]
    user.remember(OLD, project=None)
    assert [other["relation"] for other in (*related, *user.remember(NEW)["related"])] == ["similar", "similar"]


@pytest.mark.parametrize(
    ("answer", "left"),
    [("keep-newer", [NEW]), ("keep-older", [OLD]), ("keep-both", [OLD, NEW]), ("reject", [OLD, NEW])],
)
def test_a_person_settles_it_once(user, pair, answer, left):
    user.run("tidy")
    (item,) = user.json("inbox")["items"]
    user.run("approve", item["id"], "--as", answer, "--by", "ana")
    user.run("tidy")
    assert user.texts()[1:] == left and user.json("inbox")["total"] == 0
    assert all(f"{text} [" in user.run("brief", "--project", "shop") for text in left)


def test_the_question_lapses_when_an_agent_settles_it(user, pair):
    user.run("tidy")
    user.run("close", pair[0])
    assert user.json("inbox")["total"] == 0


def test_the_model_replaces_the_clear_ones_in_one_call_and_undo_reverses_it(user, pair):
    for text in ("The van takes 8 crates", "The van takes 12 crates", "Tea is at 3", "Tea is at 4"):
        user.remember(text)
    user.model({"pairs": [{"number": 1, "verdict": "replaces"}, {"number": 2, "verdict": "distinct"}]})
    assert user.json("tidy", "--dry-run")["model_calls"] == 0
    assert [user.json("tidy")["model_calls"] for _ in range(2)] == [1, 0]
    assert OLD not in user.found("orders") and OLD in user.run("history", pair[1])
    assert ["Tea" in item["summary"] for item in user.json("inbox")["items"]] == [True]
    user.run("undo")
    assert OLD in user.texts() and user.json("tidy")["model_calls"] == 0 and OLD in user.texts()


def test_a_private_pair_is_never_judged_and_a_failure_still_tidies(user, pair):
    user.model("Sorry")
    user.run("project", "set", "shop", "--private")
    assert user.json("tidy")["model_calls"] == 0
    user.run("project", "set", "shop", "--no-private")
    assert "not JSON" in user.run("tidy", exits=1) and user.json("inbox")["total"] == 1
