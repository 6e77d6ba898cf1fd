"""A token for some projects: it stays with them, and learns nothing of the others."""

import pytest
from rig.server import serving

from worklore.access import accounts
from worklore.apply.answers import Reply
from worklore.common.change import Confirm, Edit
from worklore.model import ledger
from worklore.notes import files, pairs
from worklore.store import Store
from worklore.workspace import Workspace, members, receiving

OUTSIDE = "Renew the zanzibar domain name"


@pytest.fixture
def owner(user):
    owner = Workspace(user.workspace)
    user.run("project", "add", "depot")
    return owner


def holder(owner, role="contributor", project="shop"):
    key = accounts.hashed(owner.tokens.add(role[:3], role, [project])[0])
    return lambda: members.workspace_of(owner.root, members.with_token(owner.root, key), "web")


def opened(workspace):
    return workspace.viewer().projects(None)


@pytest.mark.parametrize("is_of_0_2_0", [False, True])
def test_a_token_and_its_spend_follow_renames_and_pass_to_no_namesake(user, owner, is_of_0_2_0):
    if is_of_0_2_0:
        user.write("worklore.toml", "[projects.shop]\n[projects.depot]\n")
    ben = holder(owner)
    assert not is_of_0_2_0 or [each.projects for each in accounts.known(Store(owner.root)).values()] == [("shop",)]
    for project, tokens in (("shop", 1), ("depot", 20), (None, 300)):
        ledger.add(Store(owner.root), "capture", tokens=(tokens, 0), project=project)
    for old, new in (("shop", "spare"), ("depot", "shop"), ("spare", "depot")):
        user.run("project", "rename", old, new)
    user.run("project", "add", "spare")
    assert opened(ben()) == ["depot"]
    assert owner.tokens.listed()[0].projects == ("depot",)
    spent = ben().spending.costs()
    assert [each.tokens for each in (*spent.by_month.values(), spent.by_project["depot"])] == [1, 1]
    user.run("project", "remove", "depot")
    user.run("project", "add", "depot")
    assert opened(ben()) == []


@pytest.mark.parametrize("home", ["depot", ""])
@pytest.mark.parametrize("is_registered", [True, False])
def test_no_outside_task_is_named_as_a_twin(owner, home, is_registered):
    (owner.tasks.decide if is_registered else owner.tasks.propose)({"title": OUTSIDE}, project=home)
    ben, cleo = holder(owner), holder(owner, "approver")
    own = ben().tasks.propose({"title": OUTSIDE}, project="shop")
    assert own.similar == ()
    assert [item.id for item in cleo().inbox.waiting().items] == [own.id]
    owner.inbox.answer([own.id], Reply("reject"))
    flagged = owner.tasks.propose({"title": OUTSIDE, "owner": "Ana"}, project="shop")
    assert any(each.reason for each in flagged.similar)
    assert cleo().inbox.find(flagged.id) is None


def test_no_page_or_tool_tells_of_what_is_outside(user, owner):
    for home in ("depot", ""):
        owner.tasks.decide({"title": f"{OUTSIDE} {home}", "due": "2020-01-01"}, project=home, despite_twins=True)
        owner.tasks.propose({"title": f"Paint the zanzibar shed {home}"}, project=home)
        owner.work.change("start", None, f"Visit zanzibar {home}", home)
    owner.remember("The kiln in zanzibar is hot", "blocker", "depot")
    owner.tasks.decide({"title": "Fire the kiln", "depends": "T-001, T-002"}, project="shop")
    owner.tasks.propose({"title": "Renew the domain name"}, project="shop")
    owner.tasks.propose({"title": "Paint the shed"}, project="shop")
    owner.reviews.run()
    pages = "/ /reviews /usage /projects/shop /projects/shop/told /global /global/closed /inbox /answered /talks"
    pages += " /tasks?status=all /show?ref=T-003 /show?ref=T-002 /search?q=kiln+domain+shed+visit&all"
    with serving(user) as server:
        cleo = server.visitor(owner.tokens.add("cleo", "approver", ["shop"])[0])
        told = {page: cleo.get(page).text for page in pages.split()}
        told["mirror"] = cleo.post("/team/memory", json={}).text
        for tool, arguments in [
            ("memo_brief", {}),
            ("memo_brief", {"project": "shop"}),
            ("memo_search", {"query": "kiln domain shed visit", "all": True}),
            ("memo_show", {"ref": "tasks"}),
            ("memo_show", {"ref": "T-003"}),
            ("memo_work", {"action": "list"}),
            ("memo_store", {"content": "The kiln is hot", "kind": "blocker", "project": "shop"}),
            ("memo_propose", {"title": "Renew the domain name now", "project": "shop"}),
        ]:
            told[f"{tool} {arguments}"] = cleo.tool(tool, **arguments)[0]
    assert "Fire the kiln" in told["/tasks?status=all"]
    lines = [(where, line) for where, text in told.items() for line in text.splitlines()]
    assert [(where, line) for where, line in lines if "zanzibar" in line or "depot" in line] == []


def test_only_an_approver_settles_a_contradiction_by_confirming(user, owner):
    older, newer = (owner.remember(text, project="shop").id for text in ("Glaze is blue", "We fire on Mondays"))
    store = Store(owner.root)
    user.write(pairs.FILE, pairs.Pair(files.find(store, older), files.find(store, newer), "conflict").row.decode())
    ben, cleo = holder(owner), holder(owner, "approver")

    def is_open():
        return bool(pairs.unsettled(store, owner.entries.matching("shop").entries))

    ben().apply([Confirm(older)])
    row = {"op": "confirm", "id": older, "said": "2099-01-01T00:00:00"}
    assert receiving.receive(ben(), receiving.Delivery("d1", changes=[row])).refused == []
    ben().apply([Edit(older, "Glaze is blue!")])
    assert is_open()
    cleo().apply([Confirm(older)])
    assert not is_open()
