"""The manifest against the project's files."""

import pytest

from support.rules import findings, fixed, marks

LIBRARY = "# file: tools/loans.tools.abl\nTOOLS:\n  find(card: string) -> object\n"


def project(manifest, name="project.json"):
    return f'PERSONA: "Brief"\n{LIBRARY}# file: {name}\n{manifest}\n'


def listing(table, name, path):
    return project(f'{{\n  "{table}": {{\n    "{name}": {{"path": "{path}"}}\n  }}\n}}')


@pytest.mark.parametrize(
    "manifest",
    ["", "{}", '{"entry_agent": null}', '{"entry_agent": ""}', '{"agents": 3, "x": {"entry_agent": "Y", "path": "z"}}'],
)
def test_a_manifest_that_names_nothing_is_fine(manifest):
    assert marks(project(manifest)) == []


@pytest.mark.parametrize(
    ("manifest", "line"),
    [
        ('{\n  "a": 1\n  "b": 2\n}', 2),
        ('{\n  "a": 1\n\n', 1),
        ('{\n  // entry\n  "a": 1\n}', 1),
        ('{\n<<<<<<< ours\n  "a": 1\n}', 1),
        ('\n["Desk"]', 1),
        ('"Desk"', 0),
        ("[" * 100_000, 0),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_a_broken_manifest_has_one_warning_on_its_line(manifest, line):
    (finding,) = findings(project(manifest))
    assert (finding.severity, finding.code.name, finding.place.span.line) == ("warning", "malformed-manifest", line)


@pytest.mark.parametrize(
    ("manifest", "name"),
    [
        ('{"entry_agent": "%s"}', "project.json"),
        ('{"entryAgent": "%s"}', "project.json"),
        ("entry_agent: %s", "project.yaml"),
    ],
)
def test_the_entry_agent_must_exist(manifest, name):
    source = project(manifest % "desk", name)
    assert marks(source, "unknown-entry-agent") == ["warning unknown-entry-agent desk"]
    assert fixed(source, "unknown-entry-agent") == project(manifest % "Desk", name)


def test_the_entry_agent_may_be_external_or_unseen():
    source = project('{"entry_agent": "Portal"}')
    assert marks(source, "unknown-entry-agent", config='[external]\nagents = ["Portal"]') == []
    assert marks(source + "# file: agents/x.agent.abl\n<<<<<<< a\n=======\n>>>>>>> b\n", "unknown-entry-agent") == []


@pytest.mark.parametrize(
    ("table", "name", "path"), [("agents", "Desk", "agents/desk.agent.abl"), ("tools", "find", "tools/loans.tools.abl")]
)
def test_a_path_that_is_gone_is_changed_to_where_the_name_now_is(table, name, path):
    source = listing(table, name, "old/place.abl")
    assert marks(source) == ["warning missing-listed-file old/place.abl"]
    assert fixed(source, "missing-listed-file") == listing(table, name, path)


@pytest.mark.parametrize("path", ["./agents/desk.agent.abl", "agents\\\\desk.agent.abl", "../other/desk.agent.abl"])
def test_paths_that_are_there_or_out_of_reach(path):
    assert marks(listing("agents", "Desk", path)) == []


def test_a_deleted_entry_agent_is_one_finding():
    source = project('{"entry_agent": "Old", "agents": {"Old": {"path": "agents/old.agent.abl"}}}')
    assert marks(source) == ["warning missing-listed-file agents/old.agent.abl"]


def test_the_settings_apply():
    assert marks(project("{"), config='[severity]\nmalformed-manifest = "error"') == ["error malformed-manifest {"]
