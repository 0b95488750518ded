"""Document and range formatting, as an editor asks for them."""

import pytest

from lsp.in_process import Editor

NAME = "desk.agent.abl"
OPTIONS = {"tabSize": 8, "insertSpaces": False}


def edits(editor, name=NAME, lines=None):
    params = {"textDocument": {"uri": editor.uri(name)}, "options": OPTIONS}
    if lines:
        params["range"] = {"start": {"line": lines[0], "character": 0}, "end": {"line": lines[1], "character": 0}}
    result = editor.request("textDocument/rangeFormatting" if lines else "textDocument/formatting", params)["result"]
    return [(*edit["range"]["start"].values(), *edit["range"]["end"].values(), edit["newText"]) for edit in result]


def messages(editor):
    return [sent["message"] for sent in editor.sent("window/showMessage")]


@pytest.mark.parametrize("name", [NAME, "untitled:Untitled-1"])
def test_the_edits_are_in_the_editors_units_and_the_files_line_endings(tmp_path, name):
    with Editor(tmp_path) as editor:
        editor.open(name, 'AGENT: Desk\r\n\r\n\r\nGOAL: "\U0001f6b2" ')
        assert edits(editor, name) == [(2, 0, 3, 0, ""), (3, 10, 3, 11, "\r\n")]


def test_a_selection_of_whole_lines_leaves_the_next_one(tmp_path):
    with Editor(tmp_path) as editor:
        editor.open(NAME, "AGENT:  Desk\nGOAL:  a\nPERSONA:  b\n")
        assert edits(editor, lines=(1, 2)) == [(1, 6, 1, 7, "")]


def test_a_part_that_is_left_alone_is_named_once(tmp_path):
    with Editor(tmp_path) as editor:
        editor.open(NAME, "AGENT: Desk\nFLOW:\n  greet: \n    REASONING: false\n")
        assert edits(editor) == edits(editor) == []
        assert messages(editor) == [f"Not formatted. From line 3: fix its W217 finding first ({NAME})."]


def test_yaml_is_left_alone_and_it_says_so(tmp_path):
    with Editor(tmp_path) as editor:
        editor.open("a.agent.yaml", "agent:   A\n")
        assert edits(editor, "a.agent.yaml") == []
        assert messages(editor) == ["a.agent.yaml is not formatted. Agents in YAML are left alone."]
