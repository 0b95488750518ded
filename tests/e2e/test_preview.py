"""The preview of a route in real VS Code."""

import subprocess
import sys

import pytest
from playwright.sync_api import expect

from e2e.waiting import wait_until
from lsp.samples import DESK as SHOP_DESK
from lsp.samples import SHOP
from support.projects import EXAMPLES

DESK = "agents/front-desk.agent.abl"


@pytest.fixture
def editor(open_folder):
    editor = open_folder(EXAMPLES / "bike-shop", settings={"editor.stickyScroll.enabled": False})
    editor.page.set_viewport_size({"width": 1400, "height": 730})
    editor.run("View: Toggle Primary Side Bar Visibility")
    editor.go_to_text(DESK, "TO: Workshop")
    return editor


def preview_of(editor):
    preview = editor.panel()
    expect(preview.get_by_role("heading", level=1)).to_be_visible()
    return preview


def row(preview, text):
    return preview.locator("dd", has_text=text).first


def field(preview, name):
    return preview.get_by_role("textbox", name=name)


def test_a_lens_opens_it_and_it_follows_values_and_edits(editor):
    editor.page.locator(".codelens-decoration a", has_text="Preview route").first.click()
    preview = preview_of(editor)
    expect(preview.get_by_role("heading", level=1)).to_have_text("Front_Desk → Workshop handoff")
    expect(row(preview, "intent.category")).to_contain_text("unknown: give intent.category")
    expect(preview.locator("#caveat")).to_contain_text("a model of the vendor's documentation")

    rider = field(preview, "given session.customerId")
    rider.click()
    editor.type('"<b>R-')
    expect(preview.locator(".mistake", has_text="is not a value")).to_be_visible()
    editor.screenshot("preview-mistake")
    editor.type('1042"')
    expect(row(preview, "workflow.rider_id =")).to_contain_text('"<b>R-1042"')
    expect(rider).to_be_focused()
    rider.fill('"R-1042"')
    expect(row(preview, "needs a repair")).to_have_text('"Rider R-1042 needs a repair."')
    field(preview, "given intent.category").fill('"repair"')
    expect(row(preview, "intent.category")).to_contain_text("(true)")
    for theme in ("light", "high-contrast", "dark"):
        editor.set_theme(theme)
        editor.screenshot(f"preview-{theme}")

    preview.get_by_role("link", name="last_4").press("Enter")
    expect(editor.cursor).to_contain_text("(6 selected)")
    editor.type("none")
    expect(preview.locator("dt:text-is('History') + dd")).to_contain_text("none")


def test_it_keeps_to_its_route_and_says_when_that_is_gone(editor):
    editor.run("ABL: Preview Route")
    preview = preview_of(editor)
    editor.run("View: Focus First Editor Group")
    editor.press("Home", "Home", *["Shift+ArrowDown"] * 11, "Control+x")
    expect(preview.get_by_role("status")).to_contain_text("The route from Front_Desk to Workshop is gone")

    editor.press("Control+End", "Control+v")
    expect(preview.get_by_role("link", name="Front_Desk → Workshop")).to_have_attribute("title", "Go to line 65")


def test_it_outlasts_a_restart_and_a_reload(editor):
    editor.run("ABL: Preview Route")
    preview = preview_of(editor)
    field(preview, "Name of another value").fill("location")
    editor.press("Enter")
    editor.type("Ghent")
    expect(row(preview, "location =")).to_contain_text('"Ghent"')

    editor.run("ABL: Restart Server")
    field(preview, "given intent.category").fill("repair")
    expect(row(preview, "intent.category")).to_contain_text("(true)")

    with editor.page.expect_event("load"):
        editor.run("Developer: Reload Window")
    preview = preview_of(editor)
    expect(field(preview, "given intent.category")).to_have_value("repair")
    expect(row(preview, "location =")).to_contain_text('"Ghent"')


def test_it_saves_itself_as_a_test_that_passes(open_folder):
    editor = open_folder(SHOP)
    editor.go_to_text(SHOP_DESK, "TO: Billing")
    editor.run("ABL: Preview Route")
    preview = preview_of(editor)
    field(preview, "given input").fill("pay")
    saved = editor.folder / "tests" / "desk.abltest"
    for name in ("the first makes its file", "the second is appended"):
        preview.get_by_role("button", name="Save as Test").click()
        expect(editor.page.locator(".quick-input-widget input").first).to_be_focused()
        editor.type(f"{name}\n")
        wait_until(lambda name=name: saved.exists() and f"TEST: {name}\n" in saved.read_text(), "the saved test")
        expect(editor.active_tab).to_contain_text(saved.name)
    editor.screenshot("preview-saved")
    for command in ("check --strict", "test"):
        subprocess.run([sys.executable, "-m", "abl_lsp", *command.split(), editor.folder], check=True)
