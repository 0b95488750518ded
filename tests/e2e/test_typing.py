"""Writing an agent key by key, with default settings."""

import re
import subprocess
import sys
from textwrap import dedent

from playwright.sync_api import expect

from e2e.editor import Editor

ROUTER = dedent("""\
    SUPERVISOR: Desk
    GOAL: "Find the right colleague"

    INTENTS:
      loan: "Wants a book."
      fine: "Asks about a fine."

    MEMORY:
      persistent:
        - PATH: user.card
          ACCESS: read
        - PATH: user.branch
          ACCESS: read

    HANDOFF:
      - TO: Loans
        WHEN: intent.category == "loan"
        CONTEXT:
          history: none
          memory_grants:
            - path: user.card
              access: read
            - path: user.branch
              access: read
        RETURN: false
      - TO: Fines
        WHEN: intent.category == "fine"
        CONTEXT:
          memory_grants:
            - path: user.card
            - path: user.branch
          history: none
        RETURN: false
""")
TARGETS = {
    "project.json": '{"format_version": "2.0"}',
    "loans.agent.abl": 'AGENT: Loans\nGOAL: "Lend books"\n',
    "fines.agent.abl": 'AGENT: Fines\nGOAL: "Settle fines"\n',
}
DESK = "desk.agent.abl"
START = ROUTER[: ROUTER.index("HANDOFF:")]
# A fast typist.
KEY_MS = 50
# Notes the last line of the text whenever a squiggle is drawn.
WATCH_SQUIGGLES = """() => {
    const group = document.querySelector(".editor-group-container.active");
    window.squiggled = [];
    new MutationObserver(() => {
        if (group.querySelector(".squiggly-error, .squiggly-warning")) {
            window.squiggled.push([...group.querySelectorAll(".view-line")].at(-1).textContent.trim());
        }
    }).observe(group, {childList: true, subtree: true});
}"""


def opened(open_folder, content: str) -> Editor:
    """With the cursor at the end of the file, once the server answers."""
    editor: Editor = open_folder({**TARGETS, DESK: content})
    editor.open(DESK)
    editor.press("Control+End")
    editor.completions()
    editor.press("Escape")
    return editor


def write(editor: Editor, keys: str) -> None:
    editor.page.keyboard.type(keys, delay=KEY_MS)


def focused_suggestion(editor: Editor):
    return editor.page.locator(".suggest-widget.visible .monaco-list-row.focused .label-name")


def run(editor: Editor, *arguments: str) -> subprocess.CompletedProcess[str]:
    command = [sys.executable, "-m", "abl_lsp", *arguments]
    return subprocess.run(command, cwd=editor.folder, capture_output=True, text=True, check=False)


def test_a_router_is_typed_without_indenting(open_folder):
    editor = opened(open_folder, "")
    for number, line in enumerate(ROUTER.splitlines(), 1):
        write(editor, line.lstrip())
        if line:
            expect(editor.cursor).to_have_text(f"Ln {number}, Col {len(line) + 1}")
        if line.endswith(":"):
            # On a busy machine the list of keys closes late.
            expect(focused_suggestion(editor)).to_have_count(0)
        editor.press("Enter")
    editor.screenshot("typed-router")

    assert editor.save(DESK) == ROUTER
    assert run(editor, "check").stdout.startswith("No findings")
    assert run(editor, "format", "--check").returncode == 0


def test_completion_stays_out_of_the_way(open_folder):
    editor = opened(open_folder, START + "HANDOFF:\n  - TO: Loans\n    CONTEXT:\n      history: none\n      ")
    editor.page.evaluate(WATCH_SQUIGGLES)

    write(editor, "mem")
    expect(focused_suggestion(editor)).to_have_text("memory_grants")
    editor.page.wait_for_timeout(1500)
    editor.screenshot("completing-a-key")
    editor.press("Enter")
    expect(focused_suggestion(editor)).to_have_text("user.card")
    write(editor, "user.card")
    expect(focused_suggestion(editor)).to_have_text("user.card")
    squiggled = editor.page.evaluate("window.squiggled")

    # The value is typed in full and the snippet is finished, so these keys are the editor's again.
    editor.press("Enter")
    expect(editor.cursor).to_have_text(re.compile(r"Ln 21, Col 11\b"))
    editor.press("Shift+Tab")
    expect(editor.cursor).to_have_text(re.compile(r"Ln 21, Col 9\b"))
    editor.press("Tab")
    expect(editor.cursor).to_have_text(re.compile(r"Ln 21, Col 11\b"))

    write(editor, "RET")
    expect(focused_suggestion(editor)).to_have_text("RETURN")
    editor.screenshot("completing-at-another-level")
    editor.press("Enter")
    expect(focused_suggestion(editor)).to_have_text("true")
    editor.press("Enter", "Enter")

    write(editor, "TO")
    expect(focused_suggestion(editor)).to_have_text("- TO:")
    editor.press("Enter")
    expect(focused_suggestion(editor)).to_have_text("Fines")
    editor.press("Enter", "Tab")
    write(editor, '"asks about a fine"')
    editor.press("Tab")
    # Accepting a choice leads on to the next stop.
    for choice in ("none", "false"):
        expect(focused_suggestion(editor)).to_have_text(choice)
        editor.screenshot(f"route-snippet-{choice}")
        editor.press("Enter")
    editor.press("Enter", "Shift+Tab")
    expect(editor.cursor).to_have_text(re.compile(r"Ln 27, Col 3\b"))

    assert editor.save(DESK).removeprefix(START).rstrip().splitlines()[4:] == [
        "      memory_grants:",
        "        - path: user.card",
        "    RETURN: true",
        "  - TO: Fines",
        '    WHEN: "asks about a fine"',
        "    CONTEXT:",
        "      history: none",
        "    RETURN: false",
    ]
    assert squiggled == []


def test_a_slip_is_named_and_mended(open_folder):
    editor = opened(open_folder, ROUTER.replace("          access", "        access", 1))
    editor.wait_for_squiggles("warning", 1)
    editor.go_to(22, 10)
    assert "indented one level too little" in editor.hover("indented")
    editor.screenshot("indentation-slip")
    editor.apply_quick_fix("Indent 'access'")
    editor.wait_for_no_squiggles()
    assert editor.save(DESK) == ROUTER

    # What is no start of any key is reported after a pause, with the cursor still behind it.
    editor.press("Control+End")
    write(editor, "QQQ")
    editor.wait_for_squiggles("error")
