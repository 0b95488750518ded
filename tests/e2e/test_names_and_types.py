"""Slips that compile, in real VS Code: their warnings, a fix, a type on hover and an enum's values."""

from playwright.sync_api import expect

CLINIC = "agents/clinic.agent.abl"
FILES = {
    "abl-lsp.toml": '[external]\nagents = ["Nurse"]\n',
    CLINIC: """
        AGENT: Clinic
        GOAL: "Book a visit"
        TOOLS:
          find_slot(kind: string) -> {day: string, price: number}
        GATHER:
          visit_kind:
            type: enum
            options: [routine, urgent]
            prompt: "What kind of visit?"
        HANDOFF:
          - TO: Nurse
            WHEN: visit_kind == "urgnt"
            CONTEXT:
              history: none
        FLOW:
          entry_point: offer
          offer:
            REASONING: false
            CALL: find_slot
              WITH:
                kind: visit_kind
              AS: slot
            RESPOND: "{{slot.dya}} is free for a {{vist_kind}} visit."
            THEN: COMPLETE
    """,
}


def test_a_misspelt_value_member_and_variable_are_named_and_mended(open_folder):
    editor = open_folder(FILES)
    editor.open(CLINIC)
    editor.wait_for_squiggles("warning", 3)
    problems = " ".join(editor.problems(3))
    assert all(f"Did you mean '{meant}'?" in problems for meant in ("urgent", "day", "visit_kind"))

    editor.go_to_text(CLINIC, "slot.dya")
    assert "price: number" in editor.hover("day: string")
    editor.screenshot("slips")

    editor.go_to_text(CLINIC, "urgnt")
    assert editor.completions()[:2] == ["routine", "urgent"]
    editor.screenshot("enum-completion")
    editor.press("Escape")
    editor.apply_quick_fix("urgent")
    editor.wait_for_squiggles("warning", 2)

    expect(editor.show_graph().locator(".agent", has_text="Nurse")).to_contain_text("external")
    editor.screenshot("external-agent")
