import pytest

from abl_lsp.workspace import disk
from lsp.in_process import Editor
from lsp.samples import (
    BILLING,
    BILLING_TEXT,
    DESK,
    DESK_TEXT,
    READ_ONLY,
    READ_ONLY_DESK,
    RETIRED_DESK,
    SHOP,
    UNKNOWN_AGENT,
    range_of,
    write,
)


@pytest.fixture
def editor(tmp_path):
    write(tmp_path / "café", {**SHOP, DESK: READ_ONLY_DESK})
    capabilities = {
        "textDocument": {"publishDiagnostics": {"relatedInformation": True, "codeDescriptionSupport": True}}
    }
    with Editor(
        tmp_path / "café", capabilities=capabilities, initializationOptions={"rulesUrl": "abl-rules:"}
    ) as editor:
        assert editor.problems() == {BILLING: [READ_ONLY]}
        yield editor
        assert editor.sent("window/showMessage") == []


def published_by(editor, action):
    editor.settle()
    known = len(editor.sent("textDocument/publishDiagnostics"))
    action()
    editor.settle()
    return [
        (editor.name(sent["uri"]), sent.get("version"))
        for sent in editor.sent("textDocument/publishDiagnostics")[known:]
    ]


def test_a_clean_unopened_file_is_never_published(editor):
    assert [editor.name(sent["uri"]) for sent in editor.sent("textDocument/publishDiagnostics")] == [BILLING]


def test_other_files_are_published_only_when_their_list_changes(editor):
    assert published_by(editor, lambda: editor.open(DESK)) == [(DESK, 1)]
    assert published_by(editor, lambda: editor.change(DESK, READ_ONLY_DESK.replace("Help", "Aid"))) == [(DESK, 2)]
    assert published_by(editor, lambda: editor.change(DESK, DESK_TEXT)) == [(DESK, 3), (BILLING, None)]
    write(editor.root, {BILLING: BILLING_TEXT + "\n"})
    assert published_by(editor, lambda: editor.report(BILLING)) == []


def test_a_related_location_moves_with_its_text(editor):
    editor.open(DESK, moved := f"# One line more\n{READ_ONLY_DESK}")
    editor.settle()
    (related,) = editor.shown()[BILLING][0]["relatedInformation"]
    assert related["location"]["range"]["start"]["line"] == range_of(moved, "workflow.total")["start"]["line"]


def test_the_link_to_an_explanation_can_be_the_editors_own(editor):
    assert editor.shown()[BILLING][0]["codeDescription"] == {"href": f"abl-rules:{READ_ONLY}"}


def test_a_list_moves_to_the_editors_spelling_of_the_uri(editor):
    spelling = editor.uri(BILLING).replace("%C3%A9", "%c3%a9")
    editor.open(spelling, BILLING_TEXT)
    assert list(editor.problems()) == [editor.name(spelling)]


def test_an_old_revision_in_a_diff_view_does_not_replace_the_file(editor):
    editor.open(editor.uri(DESK).replace("file://", "git:") + "?ref=HEAD", DESK_TEXT)
    assert editor.problems() == {BILLING: [READ_ONLY]}


def test_an_untitled_buffer_stands_alone_and_takes_its_findings_with_it(editor):
    editor.open("untitled:1", RETIRED_DESK.replace("Billing", "Nobody"))
    assert editor.problems() == {BILLING: [READ_ONLY], "untitled:1": ["E322"]}
    editor.close("untitled:1")
    assert editor.problems() == {BILLING: [READ_ONLY]}


def test_the_changes_of_one_notification_apply_in_turn(editor):
    editor.open(DESK, "")
    changes = [{"text": READ_ONLY_DESK}, {"range": range_of(READ_ONLY_DESK, "read"), "text": "readwrite"}]
    document = {"uri": editor.uri(DESK), "version": 7}
    editor.notify("textDocument/didChange", {"textDocument": document, "contentChanges": changes})
    assert editor.problems() == {}


@pytest.mark.parametrize("asks", [False, True])
def test_only_an_editor_that_asks_is_told_of_changes_to_the_project(tmp_path, asks):
    write(tmp_path, SHOP)
    with Editor(tmp_path, initializationOptions={"projectChanged": asks}) as editor:
        editor.open(DESK)
        editor.settle()
        editor.received.clear()
        editor.change(DESK, READ_ONLY_DESK)
        assert editor.problems() == {BILLING: [READ_ONLY]}
        assert editor.sent("abl/projectChanged") == ([{}] if asks else [])


def test_a_new_buffer_is_not_checked_against_a_file_that_was_caught_half_written(tmp_path, monkeypatch):
    write(tmp_path, {**SHOP, BILLING: ""})
    emptied = (tmp_path / BILLING).stat().st_mtime_ns
    monkeypatch.setattr(disk.time, "time_ns", lambda: emptied)
    with Editor(tmp_path) as editor:
        assert editor.problems() == {DESK: [UNKNOWN_AGENT]}
        write(tmp_path, {BILLING: BILLING_TEXT})
        editor.received.clear()
        editor.open(DESK)
        editor.settle()
        assert [sent["diagnostics"] for sent in editor.sent("textDocument/publishDiagnostics")] == [[]]
