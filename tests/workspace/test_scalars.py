import pytest

from abl_lsp.text import File, Text
from abl_lsp.workspace.scalars import MalformedError, scalars


def read(name, content):
    file = File(name, Text(content))
    return [
        (
            *found.path,
            "key" if found.is_key else file.text.lines[found.span.line][found.span.column : found.span.end_column],
        )
        for found in scalars(file)
    ]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("project.json", '{\r\n\t"about": "a \u2028 {[,:", "agents": [{"name": "Desk"}, 2]\r\n}'),
        ("project.yaml", '# note\nabout: "a \u2028 {[,:"\nagents:\n  - name: &first Desk # note\n  - 2\n'),
    ],
)
def test_each_scalar_has_its_path_and_its_place(name, content):
    assert read(name, content)[2:] == [
        ("agents", "key"),
        ("agents", 0, "name", "key"),
        ("agents", 0, "name", "Desk"),
        ("agents", 1, "2"),
    ]


@pytest.mark.parametrize("name", ["project.json", "project.yaml"])
def test_an_empty_file_has_none(name):
    assert read(name, " \n") == []


@pytest.mark.parametrize(
    ("name", "content", "line", "reason"),
    [
        ("project.json", '{\n  "a": 1,\n  "b" 2\n}', 2, "not valid JSON"),
        ("project.yaml", "a: 1\nb: c: d\n", 1, "not valid YAML"),
        ("project.json", "[" * 100 + "]" * 100, 0, "64 levels"),
        ("project.json", "[" * 100_000, 0, "too deep"),
        ("project.yaml", "[" * 100_000, 0, "64 levels"),
    ],
    ids=["json", "yaml", "deep", "deeper", "deep-yaml"],
)
def test_a_malformed_file_says_where_and_why(name, content, line, reason):
    with pytest.raises(MalformedError, match=reason) as caught:
        read(name, content)
    assert caught.value.line == line
