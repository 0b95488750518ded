"""Formatting, creating an agent, moving a library, and the hovers, in real VS Code."""

import json

from playwright.sync_api import expect

from e2e.waiting import wait_until
from support.projects import EXAMPLES

DESK, LIBRARY = "agents/front-desk.agent.abl", "tools/orders.tools.abl"
DESK_TEXT = """\
AGENT: Front_Desk
GOAL: "Greet"
TOOLS:
  file: "../tools/orders.tools.abl" [find]
HANDOFF:
  # Things that were left behind.
  - TO: Lost_Property
    WHEN: "something is lost"
    CONTEXT:
      history: last_4
"""
MANIFEST = {"agents": {"Front_Desk": {"path": DESK}}, "tools": {"find": {"path": LIBRARY}}}
SHOP = {
    "project.json": json.dumps(MANIFEST, indent=2) + "\n",
    DESK: DESK_TEXT,
    LIBRARY: 'TOOLS:\n  find(id: string) -> {ok: boolean}\n    description: "Look up an order"\n',
}


def test_format_document(open_folder):
    untidy = DESK_TEXT.replace("\n  ", "\n    ").replace(": ", ":   ").replace("\nHANDOFF:", "  \n\n\nHANDOFF:")
    editor = open_folder({**SHOP, DESK: untidy + 'FLOW:\n  greet: \n    REASONING: true\n    GOAL: "Greet"\n'})
    editor.go_to_text(DESK, "last_4")
    editor.wait_for_squiggles()
    editor.run("Format Document")
    expect(editor.notifications).to_contain_text("From line 13: fix its W217 finding first")
    expect(editor.cursor).to_contain_text("Ln 11, Col 16")
    editor.screenshot("formatted")
    assert editor.save(DESK).startswith(DESK_TEXT.replace("HANDOFF", "\nHANDOFF") + "FLOW:\n  greet: \n")


def test_creating_an_agent_and_moving_a_library(open_folder):
    def saved(name):
        return (editor.folder / name).read_text()

    editor = open_folder(SHOP)
    editor.go_to_text(DESK, "Lost_Property")
    editor.wait_for_squiggles()
    editor.quick_fixes()
    editor.screenshot("create-agent")
    editor.apply_quick_fix("Create agent 'Lost_Property' in agents/lost-property.agent.abl")
    editor.wait_for_no_squiggles()
    editor.screenshot("created-agent")
    listed = json.loads(editor.save("project.json"))["agents"]
    assert listed["Lost_Property"] == {"path": "agents/lost-property.agent.abl"}
    assert saved("agents/lost-property.agent.abl").startswith("AGENT: Lost_Property\nGOAL: ")

    editor.go_to_text(DESK, "orders.tools")
    editor.press("F12")
    expect(editor.active_tab).to_contain_text("orders.tools.abl")
    editor.rename_file(LIBRARY, "purchases.tools.abl", edits_others=True)
    editor.rename_file("tools", "libraries", edits_others=True)
    editor.save(DESK)
    wait_until(lambda: '"../libraries/purchases.tools.abl" [find]' in saved(DESK), "the import to follow")
    wait_until(lambda: '"libraries/purchases.tools.abl"' in saved("project.json"), "the manifest to follow")
    editor.open(DESK)
    assert editor.problems(0) == []
    editor.screenshot("moved-library")


def test_hovers_on_memory_values_and_steps(open_folder):
    editor = open_folder(EXAMPLES / "bike-shop")
    editor.go_to_text("agents/workshop.agent.abl", "rider_id\n        fault")
    shown = editor.hover("declares it")
    editor.screenshot("hover-memory")
    assert shown.index("Workshop") < shown.index("Front_Desk")

    editor.go_to_text("agents/workshop.agent.abl", "agree:")
    assert "Ways in from estimate Ways out to book: ON_INPUT" in editor.hover("Ways in")
    editor.screenshot("hover-step")

    editor.go_to_text("agents/front-desk.agent.abl", "last_4")
    editor.hover("the last 4 messages")
    editor.screenshot("hover-value")
    editor.go_to_text("agents/front-desk.agent.abl", "user.home_address")
    editor.hover("declares it")
    editor.screenshot("hover-sensitive-memory")
