"""An agent is entered in a manifest as the last one is."""

import pytest

from abl_lsp.text import File, Text
from abl_lsp.workspace.manifest_edits import agent_entry


def entered(name, content, agent="B"):
    file = File(f"/project/{name}", Text(content))
    edit = agent_entry(file, agent, "b.abl")
    return edit and str(file.text.apply([edit.change]))


@pytest.mark.parametrize(
    ("name", "shape", "entry"),
    [
        ("project.json", '{"agents": {"A": {"path": "a.abl"}$}, "x": 1}', ', "B": {"path": "b.abl"}'),
        ("project.json", '{"agents": {$}}', '"B": {"path": "b.abl"}'),
        ("project.json", '{\n  "agents": {\n    "A": { "path": "a.abl" }$\n  }\n}', ',\n    "B": {"path": "b.abl"}'),
        (
            "project.json",
            '{\n\t"agents": {\n\t\t"A": {\n\t\t\t"name": "A",\n\t\t\t"path": "a.abl",\n\t\t\t"x": []\n\t\t}$\n\t}\n}',
            ',\n\t\t"B": {\n\t\t\t"name": "B",\n\t\t\t"path": "b.abl"\n\t\t}',
        ),
        ("project.json", '{"agents": [{"name": "A", "path": "a.abl"}$]}', ', {"name": "B", "path": "b.abl"}'),
        ("project.json", '{"agents": ["A"$]}', ', "B"'),
        ("project.yaml", "agents:\n    A:\n        path: a.abl # first$\n\nx: 1\n", "\n    B:\n        path: b.abl"),
        ("project.yaml", "agents:\n- name: A\n  path: a.abl$", "\n- name: B\n  path: b.abl"),
        ("project.yaml", "agents: {A: {path: 'a.abl'}$}\n", ', "B": {"path": "b.abl"}'),
    ],
)
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_the_entry_has_the_shape_of_the_last(name, shape, entry, ending):
    before, after = (shape.replace("$", text).replace("\n", ending) for text in ("", entry))
    assert entered(name, before) == (after if ending in before else shape.replace("$", entry))


def test_a_name_that_yaml_would_take_for_a_boolean_is_quoted():
    assert entered("project.yaml", "agents:\n  A:\n    path: a.abl\n", "No").endswith('  "No":\n    path: b.abl\n')


@pytest.mark.parametrize("content", ['{"format_version": "2.0"}', '{"agents": 5}', '{"agents": {"B": {}}}', "{"])
def test_no_entry_without_a_table_that_lacks_it(content):
    assert entered("project.json", content) is None
