"""Route tests in real VS Code's Testing view."""

import re

from playwright.sync_api import expect

from lsp.samples import SHOP

TESTS = "tests/desk.abltest"
FILES = {
    **SHOP,
    "agents/porter.agent.abl": """
        AGENT: Porter
        GOAL: "Greet"
        HANDOFF:
          - TO: Desk
            WHEN: "the visitor has a question"
    """,
    TESTS: """
        TEST: the total arrives
        ROUTE: Desk -> Billing
        GIVEN: input = "pay"
        ALLOWED: true

        TEST: a chat pays
        ROUTE: Desk -> Billing
        GIVEN: input = "hello"
        ALLOWED: true

        TEST: a model decides
        ROUTE: Porter -> Desk
        ALLOWED: true
    """,
}


def item(editor, name):
    return editor.page.locator(".test-explorer .monaco-list-row").filter(has_text=name)


def expect_state(editor, name, state):
    expect(item(editor, name)).to_have_attribute("aria-label", re.compile(rf"\({state}\)"))


def run(editor, name):
    item(editor, name).hover()
    item(editor, name).get_by_role("button", name="Run Test").click()


def test_tests_appear_run_and_follow_their_files(open_folder):
    editor = open_folder(FILES)
    editor.page.get_by_role("tab", name="Testing").click()
    item(editor, TESTS).locator(".monaco-tl-twistie").click()
    run(editor, "the total arrives")
    expect_state(editor, "the total arrives", "Passed")
    expect_state(editor, "a chat pays", "Not yet run")

    editor.open(TESTS)
    editor.run("Test: Run All Tests")
    expect_state(editor, "a chat pays", "Failed")
    expect_state(editor, "a model decides", "Errored")
    expect(editor.page.locator(".test-error-content-widget", has_text="The route is not allowed")).to_be_visible()
    for theme in ("light", "dark"):
        editor.set_theme(theme)
        editor.screenshot(f"testing-{theme}")

    editor.go_to_text(TESTS, "hello")
    editor.press(*["Delete"] * len("hello"))
    editor.type("pay")
    expect(item(editor, "a chat pays").locator(".computed-state")).to_contain_class("retired")
    editor.press("Escape", "Control+Home", "Enter", "Enter")
    run(editor, TESTS)
    expect_state(editor, "a chat pays", "Passed")

    editor.go_to(3, len("TEST: the total arrives") + 1)
    editor.type(" whole")
    expect(item(editor, "the total arrives whole")).to_be_visible()
    more = editor.folder / "more.abltest"
    more.write_text("TEST: one more\nROUTE: Desk -> Billing\nALLOWED: false\n")
    expect(item(editor, more.name)).to_be_visible()
    more.unlink()
    expect(item(editor, more.name)).to_have_count(0)
