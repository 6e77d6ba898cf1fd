"""Search, show and the brief."""

import os
import shutil

import pytest
from user import snapshot

from worklore import WorkloreError, Workspace

PAGE = "projects/shop/PROJECT.md"


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("why did we choose sqlite?", "We chose SQLite for the small computer"),
        ("T-038", "T-038 waits for the printer"),
        ("retry count", "Raise maxRetryCount to five"),
        ("max_retry_count", "Raise maxRetryCount to five"),
        ("雨水", "安装雨水收集桶"),
        ("桶", "安装雨水收集桶"),
        ("ПЕЧЬ", "Новая печь готова"),
        ("schlussel", "Der Schlüssel liegt im Büro"),
        ("भट्ठी", "नई भट्ठी तैयार है"),
        ("เตาเผา", "ซื้อเตาเผาใหม่แล้ว"),
        ("가마", "새 가마가 도착했다"),
    ],
)
def test_questions_and_identifiers_in_any_script(user, query, text):
    user.write(PAGE, f"## Facts\n- T-380 and 038 wait too\n- We count the stock\n- 水电费\n- {text}\n")
    assert user.found(query)[0] == text


@pytest.mark.parametrize("query", ['"', "a AND OR *", "NEAR(", "x:y", "'; DROP TABLE", "???", "\u0301"])
def test_no_query_is_syntax(user, query):
    user.remember("Something")
    assert user.hits(query) == []


def test_a_hand_edit_shows_even_with_the_same_size_and_time(user):
    path = user.write(PAGE, "## Facts\n- Ships from Leeds\n")
    os.utime(path, (1000, 1000))
    assert user.found("Leeds")
    os.utime(user.write(PAGE, "## Facts\n- Ships from Derby\n"), (1000, 1000))
    assert user.found("Leeds") == [] and user.found("Derby")
    path.unlink()
    assert user.found("Derby") == []


@pytest.mark.parametrize("damage", ["garbage", "truncate", "middle", "delete", "a file in its place"])
def test_the_index_heals(user, source, damage):
    user.run("remember", "Loans expire")
    user.run("capture", user.talk("When do loans expire?"))
    before, cache = user.hits("expire loans"), user.home / ".cache/worklore"
    assert [hit["source"] for hit in before] == ["notes", "code", "talks"]
    for name, data in snapshot(cache).items():
        broken = {"truncate": data[:5000], "middle": data[:8192] + b"\xff" * (len(data) - 8192)}
        (cache / name).write_bytes(broken.get(damage, b"damaged" * 999))
    if damage in ("delete", "a file in its place"):
        shutil.rmtree(cache)
    if damage == "a file in its place":
        cache.write_text("")
    assert user.hits("expire loans") == before


def test_filters_and_every_ref_opens(user, source):
    user.run("remember", "Loans last 90 days", "--tag", "policy", "--kind", "decision")
    user.remember("Loans of tools need a deposit")
    user.write("notes/bank.md", "# Bank\n\nThe bank declined the loans.\n")
    user.run("capture", user.talk("First", "Are loans free?", "Third"))
    hits = user.hits("loans", "--limit", 20)
    assert {hit["source"] for hit in hits} == {"notes", "code", "talks"} and all(
        "oans" in user.run("show", hit["ref"]) for hit in hits
    )
    assert user.found("--tag", "POLICY") == user.found("loans", "--kind", "decision") == ["Loans last 90 days"]
    assert user.json("search", "loans", "--limit", 2)["more"]


def test_a_long_turn_is_shown_where_it_matches(user):
    user.run("capture", user.talk("filler " * 500 + "the teapots broke " + "filler " * 500))
    (text,) = user.found("teapots")
    assert "teapots broke" in text and len(text) <= 400


def test_a_private_project_is_hidden_from_agents_outside_its_folder(user, source):
    id = user.json("remember", "The merger is secret", "--priority", "critical")["id"]
    user.run("close", user.json("remember", "The merger was a rumour")["id"])
    user.run("capture", user.talk("About the merger"))
    user.run("project", "set", "app", "--private")
    refs = [hit["ref"] for hit in user.hits("merger loans", "--all")]
    outside = Workspace(user.workspace, agent="claude")
    assert outside.search("merger loans", past=True) == [] and "merger" not in outside.brief()
    for ref in [*refs, "projects/app/PROJECT.md", "memory/2026-03-25.md"]:
        with pytest.raises(WorkloreError):
            outside.show(ref)
    with pytest.raises(WorkloreError, match="private"):
        outside.close(id)
    assert len(refs) == 4 and "merger" in Workspace(user.workspace, "claude", source).brief()


@pytest.mark.parametrize("budget", [20, 100, 300, 1500])
def test_the_brief_keeps_its_budget_and_what_matters(user, budget):
    many = "".join(f"- 2026-03-01 包装订单 number {n}\n" for n in range(500))
    user.write(PAGE, f"## Progress\n{many}## Facts\n{many}## Preferences\n{many}## Blockers\n- The courier strikes\n")
    user.remember("Never open a hot kiln", "--priority", "critical", project=None)
    brief = user.run("brief", "--project", "shop", "--budget", budget)
    assert len(brief.encode()) <= budget * 4
    if budget >= 100:
        assert "hot kiln" in brief and "Left out:" in brief and "memo_search" in brief
    if budget >= 300:
        assert "courier strikes" in brief


def test_the_brief_leaves_out_what_is_not_for_this_reader(user):
    user.run("project", "add", "other")
    user.remember("Of another project", "--kind", "rule", project="other")
    user.remember("Only for Codex", "--for", "codex")
    user.remember("Ran out", "--expires", "2026-03-24")
    user.remember("Runs out tonight", "--expires", "2026-03-25")
    brief = Workspace(user.workspace, agent="claude").brief("shop")
    assert [text for text in user.texts() if text in brief] == ["Runs out tonight"]
    assert "Only for Codex" in Workspace(user.workspace, agent="codex").brief("shop")
    assert user.hits("ran out")[0]["marks"] == ["expired 2026-03-24"]
