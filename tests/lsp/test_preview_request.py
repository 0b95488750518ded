"""What the preview panel asks for."""

import pytest
from lsprotocol.types import ErrorCodes

from lsp.in_process import Editor
from lsp.samples import BILLING, BILLING_TEXT, DESK, DESK_TEXT, SHOP, applied, range_of, write

ROUTE_LINE = DESK_TEXT.splitlines().index("  - TO: Billing")
TESTS = "tests/desk.abltest"
CREATES_FILES = {"workspace": {"workspaceEdit": {"documentChanges": True, "resourceOperations": ["create"]}}}


@pytest.fixture
def editor(tmp_path):
    write(tmp_path, SHOP)
    with Editor(tmp_path, capabilities=CREATES_FILES) as editor:
        yield editor


def ask(editor, method, values, **route):
    fields = [dict(zip(("store", "name", "text"), value, strict=True)) for value in values]
    return editor.request(method, {"uri": editor.uri(DESK), "line": ROUTE_LINE, **route, "values": fields})


def preview(editor, *values, **route):
    return ask(editor, "abl/preview", values, **route)["result"]


def row(shown, label):
    return next(row for row in shown["rows"] if row["label"] == label)


def test_it_links_its_rows_and_offers_what_is_unknown(editor):
    shown = preview(editor, **{"from": "Desk", "to": "Billing"})
    assert (shown["route"]["from"], shown["route"]["to"], shown["kind"]) == ("Desk", "Billing", "handoff")
    assert row(shown, "When")["state"] == "unknown"
    assert row(shown, "Granted Memory")["location"] == {
        "uri": editor.uri(DESK),
        "range": range_of(DESK_TEXT, "workflow.total"),
    }
    assert {"store": "given", "name": "input"} in shown["wanted"]


def test_a_value_that_cannot_be_read_is_named_and_the_others_count(editor):
    shown = preview(
        editor,
        ("given", "input", '"pay'),
        ("stored", "two words", "1"),
        ("given", "workflow.total", "7"),
        ("given", "execution_tree.workflow.total", "8"),
    )
    assert [(mistake["name"], mistake["message"].split(". ")[0]) for mistake in shown["mistakes"]] == [
        ("input", '"pay is not a value'),
        ("two words", "'two words' is not the name of a variable."),
        ("execution_tree.workflow.total", "'workflow.total' already has a value above."),
    ]
    assert row(shown, "Granted Memory")["text"] == "workflow.total = 7"


def test_a_misspelt_name_is_pointed_out(editor):
    assert preview(editor, ("given", "inptu", "pay"))["warnings"] == [
        "Nothing here reads 'inptu'. Did you mean 'input'?"
    ]


def test_it_says_when_a_file_could_not_be_read(tmp_path):
    write(tmp_path, {**SHOP, "agents/broken.agent.abl": b"AGENT: Broken\n\xff\x00\xfe"})
    with Editor(tmp_path) as editor:
        (warning,) = preview(editor)["warnings"]
    assert "may be incomplete" in warning


def test_it_follows_an_unsaved_edit_of_the_target(editor):
    editor.open(BILLING, BILLING_TEXT + 'GATHER:\n  month:\n    prompt: "Which month?"\n')
    asked = row(preview(editor), "Asks for")
    assert (asked["text"], asked["location"]["uri"]) == ("month", editor.uri(BILLING))


def test_a_bookmark_finds_the_route_until_it_is_gone(editor):
    route = preview(editor)["route"]
    editor.open(DESK, "\n" * 20 + DESK_TEXT)
    assert preview(editor, **route)["location"]["range"]["start"]["line"] == ROUTE_LINE + 20
    editor.change(DESK, DESK_TEXT.partition("HANDOFF")[0])
    assert preview(editor, **route) is None


@pytest.mark.parametrize("line", [-1, 0, 10**6])
def test_a_line_with_no_route_has_no_preview(editor, line):
    assert preview(editor, line=line) is None


@pytest.mark.parametrize(
    "params", [{"line": "top"}, {"values": [1]}, {"bookmark": None}, {"bookmark": {"traits": [], "position": 0}}]
)
def test_odd_parameters_are_refused(editor, params):
    reply = editor.request("abl/preview", {"uri": editor.uri(DESK), **params})
    assert reply["error"]["code"] == ErrorCodes.InvalidParams


def save(editor, *values, name):
    """Writes the test to disk, and does not tell the server."""
    saved = ask(editor, "abl/previewAsTest", values, name=name)["result"]
    assert saved["uri"] == editor.uri(TESTS)
    path = editor.root / TESTS
    before = path.read_text() if path.exists() else ""
    write(editor.root, {TESTS: applied(before, saved["edit"]["documentChanges"][-1]["edits"])})


def test_saved_tests_are_clean_and_pass(editor):
    save(editor, ("given", "input", "pay"), ("given", "workflow.total", "-2.5"), name="pays # twice")
    save(editor, ("given", "input", '"say \\"no\\" {{x}}"'), name="pays # twice")
    editor.report(TESTS)
    assert editor.problems() == {}
    results = editor.request("abl/runTests", {"uri": editor.uri(TESTS)})["result"]
    assert [(each["name"], each["status"]) for each in results] == [
        ("pays # twice", "pass"),
        ("pays # twice (2)", "pass"),
    ]


def test_no_test_is_saved_without_a_value_that_was_typed(editor):
    reply = ask(editor, "abl/previewAsTest", [("given", "input", "[1,")])
    assert reply["error"]["message"].startswith("The test was not saved. [1, is not a value.")


def test_no_test_is_saved_for_an_agent_that_has_no_file(editor):
    editor.open("untitled:Untitled-1", DESK_TEXT)
    reply = ask(editor, "abl/previewAsTest", [], uri="untitled:Untitled-1")
    assert reply["error"]["message"].endswith("Save the agent's file first.")
