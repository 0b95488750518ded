"""What the extension does without the language server."""

from playwright.sync_api import expect

DESK = """
    AGENT: Desk
    GOAL: "Lend books"  # a remark
    PERSONA: |
      # Manner
      Greet {{reader}} warmly.
    EXECUTION:
      max_tokens: 400
"""

GRAMMAR_ONLY = {"[agent-abl]": {"editor.semanticHighlighting.enabled": False, "editor.acceptSuggestionOnEnter": "off"}}

# The colours of the Dark Modern theme.
KEYWORD = "rgb(197, 134, 192)"
TYPE = "rgb(78, 201, 176)"
STRING = "rgb(206, 145, 120)"
COMMENT = "rgb(106, 153, 85)"
VARIABLE = "rgb(156, 220, 254)"
NUMBER = "rgb(181, 206, 168)"


def test_highlights_an_agent(open_folder):
    editor = open_folder({"desk.agent.abl": DESK}, settings=GRAMMAR_ONLY)
    editor.open("desk.agent.abl")

    colours = {
        "AGENT": KEYWORD,
        "Desk": TYPE,
        '"Lend books"': STRING,
        "# a remark": COMMENT,
        "# Manner": STRING,
        "reader": VARIABLE,
        "400": NUMBER,
    }
    for text, colour in colours.items():
        expect(editor.token(text)).to_have_css("color", colour)
    editor.screenshot("highlighting")


def test_enter_indents_under_keys_and_aligns_with_the_key_of_an_item(open_folder):
    editor = open_folder({"desk.agent.abl": "AGENT: Desk\n"}, settings=GRAMMAR_ONLY)
    editor.open("desk.agent.abl")
    expect(editor.token("Desk")).to_have_css("color", TYPE)

    editor.go_to(2)
    for line, key in (
        ("HANDOFF:", "HANDOFF"),
        ("- TO: Loans", "TO"),
        ("CONTEXT:", "CONTEXT"),
        ("summary: |", "summary"),
    ):
        editor.type(line)
        # VS Code skips the rules for Enter on a line that it has not coloured yet.
        expect(editor.token(key)).to_be_visible()
        editor.press("Escape", "Enter")
    editor.type("Wants a book")

    assert editor.save("desk.agent.abl").splitlines() == [
        "AGENT: Desk",
        "HANDOFF:",
        "  - TO: Loans",
        "    CONTEXT:",
        "      summary: |",
        "        Wants a book",
    ]
