"""The page in Chromium. With SCREENSHOTS set to a folder, every page is saved there."""

import shutil
from pathlib import Path

import pytest
from rig.server import serving

pytestmark = pytest.mark.browser
QUIET = ["--no-sandbox", "--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]


@pytest.fixture
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)


@pytest.fixture
def server(newcomer):
    newcomer.at("03-25 09:10").run("demo", newcomer.workspace)
    with serving(newcomer) as running:
        yield running


def test_sign_in_search_and_settle_a_duplicate_by_keyboard(newcomer, server, browser):
    from playwright.sync_api import expect

    page = browser.new_page()
    page.goto(server.url)
    page.get_by_label("Token").fill(newcomer.json("token", "add", "cleo", "--role", "approver")["token"])
    page.keyboard.press("Enter")
    expect(page.locator(".pulse").first).to_contain_text("Escalated")
    page.get_by_role("link", name="Search").click()
    page.get_by_label("Question or name").fill("why postgres for the ledger?")
    page.keyboard.press("Enter")
    page.get_by_role("link", name="Use Postgres").click()
    expect(page.locator("main")).to_contain_text("We decided to use SQLite")
    before = newcomer.read("TASKS.md")
    page.get_by_role("link", name="Inbox").click()
    expect(page.locator(".item").first).to_be_focused()
    page.keyboard.press("j")
    page.keyboard.press("2")
    expect(page.get_by_role("status")).to_contain_text("Approved")
    assert "Also%20proposed" in newcomer.read("TASKS.md") and newcomer.read("TASKS.md").count("\n") == before.count(
        "\n"
    )
    page.keyboard.press("1")
    expect(page.locator("main")).to_contain_text("Nothing waits for you")
    assert "Print labels for the shelves" in newcomer.read("TASKS.md")


def test_every_page_fits_and_loads_nothing_else(newcomer, server, browser):
    newcomer.model({"changes": []})
    newcomer.run(
        "capture", newcomer.talk("Let us rename the ledger table to loans before the opening"), "-p", "tool-library"
    )
    newcomer.remember("The hall costs 40 a day", project="seed-swap")
    newcomer.run("review", "run", exits=1)
    newcomer.monkeypatch.setenv("WORKLORE_MODEL", "none")
    newcomer.run("review", "run")
    refs = {
        name: newcomer.hits(words, "--source", source)[0]["ref"].replace("#", "%23")
        for name, words, source in (
            ("entry", "postgres", "notes"),
            ("talk", "postgres", "talks"),
            ("code", "renew", "code"),
        )
    }
    pages = {
        "home": "/",
        "project": "/projects/tool-library",
        "search": "/search?q=loans",
        "task": "/show?ref=T-002",
        "missing": "/nothing",
    }
    pages |= {name: f"/{name}" for name in ("inbox", "tasks", "reviews", "usage", "global")} | {
        name: f"/show?ref={ref}" for name, ref in refs.items()
    }
    complaints, folder = [], newcomer.outside.get("SCREENSHOTS")
    for width, scheme in ((1200, "light"), (390, "dark")):
        page = browser.new_page(viewport={"width": width, "height": 800}, color_scheme=scheme)
        page.on("console", lambda message: "404" in message.text or complaints.append(message.text))
        page.on("request", lambda request: request.is_navigation_request() or complaints.append(request.url))
        page.goto(server.address)
        for name, path in pages.items():
            assert page.goto(server.url + path).status == (404 if name == "missing" else 200), name
            assert page.evaluate("document.documentElement.scrollWidth") <= width, name
            if folder:
                page.screenshot(path=Path(folder, f"{width}-{name}.png"), full_page=True)
    assert complaints == []
