"""An editor is sent only what it has said that it understands."""

import pytest

from lsp.in_process import Editor
from lsp.samples import BILLING, BILLING_TEXT, DESK, DESK_TEXT, SHOP, position, range_of, write

LITERALS = {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": ["quickfix"]}}}
AS_IS, ADJUST_INDENTATION = 1, 2
VALUE, ENUM_MEMBER = 12, 20


@pytest.fixture
def ask(tmp_path):
    """The answer to one request from an editor with these capabilities. `$0` in the text is the cursor."""

    def ask(capabilities, method, text, name=DESK, **params):
        write(tmp_path, SHOP)
        with Editor(tmp_path, capabilities={"textDocument": capabilities}) as editor:
            editor.open(name, text.replace("$0", ""))
            if "$0" in text:
                params["position"] = position(text, text.index("$0"))
            document = {"uri": editor.uri(name)}
            return editor.request(f"textDocument/{method}", {"textDocument": document, **params})["result"]

    return ask


@pytest.mark.parametrize(
    ("capabilities", "extras"),
    [
        ({}, set()),
        ({"relatedInformation": False, "codeDescriptionSupport": False}, set()),
        ({"relatedInformation": True}, {"relatedInformation"}),
        ({"codeDescriptionSupport": True}, {"codeDescription"}),
    ],
)
def test_the_optional_parts_of_a_diagnostic(tmp_path, capabilities, extras):
    write(tmp_path, {**SHOP, DESK: DESK_TEXT.replace("readwrite", "read")})
    with Editor(tmp_path, capabilities={"textDocument": {"publishDiagnostics": capabilities}}) as editor:
        editor.settle()
        (found,) = editor.shown()[BILLING]
    assert set(found) == {"range", "message", "severity", "code", "source", *extras}


def actions(ask, capabilities):
    text = DESK_TEXT.replace("TO: Billing", "TO: Biling")
    where = range_of(text, "Biling")
    return ask({"codeAction": capabilities}, "codeAction", text, range=where, context={"diagnostics": []})


def test_no_code_action_literals_for_an_editor_that_takes_only_commands(ask):
    assert actions(ask, {}) == []


@pytest.mark.parametrize(("capabilities", "mark"), [({}, None), ({"isPreferredSupport": True}, True)])
def test_a_fix_is_marked_preferred_only_where_that_is_understood(ask, capabilities, mark):
    first, *_ = actions(ask, {**LITERALS, **capabilities})
    assert first.get("isPreferred") == mark


@pytest.mark.parametrize(("known", "kind"), [(None, VALUE), ([VALUE, ENUM_MEMBER], ENUM_MEMBER), ([1], None)])
def test_a_completion_has_a_kind_that_the_editor_knows(ask, known, kind):
    capabilities = {"completion": {"completionItemKind": {"valueSet": known}}}
    items = ask(capabilities, "completion", DESK_TEXT.replace("readwrite", "$0"))["items"]
    assert {item["label"]: item.get("kind") for item in items} == {"read": kind, "readwrite": kind}


@pytest.mark.parametrize(
    ("default", "modes", "has_snippets", "mode", "margin"),
    [
        (None, [], False, None, 4),
        (None, [AS_IS], False, AS_IS, 4),
        (ADJUST_INDENTATION, [AS_IS, ADJUST_INDENTATION], False, AS_IS, 4),
        (ADJUST_INDENTATION, [], False, None, 2),
        (AS_IS, [AS_IS, ADJUST_INDENTATION], True, ADJUST_INDENTATION, 2),
        (None, [], True, None, 2),
    ],
)
def test_further_lines_of_a_completion_are_indented_once(ask, default, modes, has_snippets, mode, margin):
    item = {"snippetSupport": has_snippets, "insertTextModeSupport": {"valueSet": modes}}
    items = ask({"completion": {"insertTextMode": default, "completionItem": item}}, "completion", DESK_TEXT + "  $0")
    route = next(item for item in items["items"] if item["textEdit"]["newText"].startswith("- TO:"))
    assert route.get("insertTextMode") == mode
    assert route["textEdit"]["newText"].split("\n")[1].startswith(" " * margin + "WHEN:")


def documentation(ask, formats):
    """Of a hover, a completion and a signature."""
    capabilities = {
        "hover": {"contentFormat": formats},
        "completion": {"completionItem": {"documentationFormat": formats}},
        "signatureHelp": {"signatureInformation": {"documentationFormat": formats}},
    }
    hover = ask(capabilities, "hover", DESK_TEXT.replace("PATH: work", "PATH: work$0"))
    items = ask(capabilities, "completion", DESK_TEXT + "$0")["items"]
    (signature,) = ask(capabilities, "signatureHelp", BILLING_TEXT.replace("ABS(", "ABS($0"), BILLING)["signatures"]
    completion = next(item for item in items if "documentation" in item)
    return hover["contents"], completion["documentation"], signature["documentation"]


@pytest.mark.parametrize("formats", [["markdown", "plaintext"], ["plaintext", "markdown"], ["braille", "plaintext"]])
def test_documentation_comes_in_the_first_format_that_both_sides_know(ask, formats):
    expected = next(name for name in formats if name != "braille")
    assert [content["kind"] for content in documentation(ask, formats)] == [expected] * 3


def test_an_editor_that_lists_no_format_gets_bare_strings(ask):
    markdown_hover, _, _ = documentation(ask, ["markdown"])
    _, completion, signature = documentation(ask, ["plaintext"])
    # The protocol reads a hover's bare string as Markdown, so text from files has to stay escaped there.
    assert documentation(ask, None) == (markdown_hover["value"], completion["value"], signature["value"])


def completion_items(ask, text, **item):
    return {
        found["label"]: found for found in ask({"completion": {"completionItem": item}}, "completion", text)["items"]
    }


def columns(range_):
    return range_["start"]["character"], range_["end"]["character"]


def test_the_editor_chooses_between_inserting_and_replacing_if_it_can(ask):
    text = "AGENT: Desk\nEXECUTION:\n  te$0model: small\n"
    edit = completion_items(ask, text, insertReplaceSupport=True)["temperature"]["textEdit"]
    assert (columns(edit["insert"]), columns(edit["replace"])) == ((2, 4), (2, 9))
    assert columns(completion_items(ask, text)["temperature"]["textEdit"]["range"]) == (2, 9)
    assert columns(completion_items(ask, text.replace("te$0", "$0"))["temperature"]["textEdit"]["range"]) == (2, 2)


def test_a_snippet_ends_at_its_last_empty_stop(ask):
    text = "AGENT: Desk\nHANDOFF:\n  - TO: Billing\n    CONTEXT:\n      $0"
    edit = completion_items(ask, text, snippetSupport=True)["memory_grants"]["textEdit"]
    assert edit["newText"] == "memory_grants:\n  - path: $0"


def test_a_completion_mends_the_indentation_in_an_edit_of_its_own(ask):
    item = completion_items(ask, "AGENT: Desk\nEXECUTION:\n  model: small\n  HAND$0")["HANDOFF"]
    (mend,) = item["additionalTextEdits"]
    assert (columns(mend["range"]), mend["newText"]) == ((0, 2), "")
    assert item["textEdit"]["newText"] == "HANDOFF:\n  "


@pytest.mark.parametrize(("size", "spaces", "margin"), [(2, True, "  "), (4, True, "    "), (4, False, "\t")])
def test_a_block_s_first_line_is_indented_as_the_editor_says(ask, size, spaces, margin):
    options = {"tabSize": size, "insertSpaces": spaces}
    (edit,) = ask({}, "onTypeFormatting", "AGENT: Desk\nEXECUTION:\nmodel:$0", ch=":", options=options)
    assert (edit["range"]["start"], edit["newText"]) == ({"line": 2, "character": 0}, margin)
