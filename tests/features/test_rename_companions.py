"""Rename in the manifest and the eval scenarios. `~` marks each place that must change."""

import os

import pytest

from abl_lsp.features.rename import RefusedError, rename
from abl_lsp.text import File, Text
from abl_lsp.workspace.companions import Companion
from support.projects import ROOT, at_cursor

AGENT = "AGENT: De$0sk\n"
TOOL = "TOOLS:\n  fi$0nd() -> object\n"
PROFILE = "# file: brief.abl\nBEHAVIOR_PROFILE: br$0ief\nPRIORITY: 1\nWHEN: true\n"
SCENARIO = "evals/scenarios/hello.scenario.json"


def renamed(source, name, content, new="Other", problem=""):
    member, line, column, _ = at_cursor(source)
    file = File(os.path.join(ROOT, name), Text(content))
    edits = rename(member, line, column, new, [Companion(file, problem=problem)])
    return str(file.text.apply(edit.change for edit in edits if edit.file is file))


@pytest.mark.parametrize(
    ("source", "old", "name", "content"),
    [
        (
            AGENT,
            "Desk",
            "project.json",
            '{\r\n\t"name": "Desk", "owner_team": "Desk", "tags": ["Desk"], "entry_agent": "~Desk",\r\n'
            '\t"agents": {"~Desk": {"name": "~Desk", "about": "Desk", "path": "Desk"}}, "tools": {"Desk": {}},\r\n'
            '\t"behavior_profiles": {"brief": {"used_by": ["Till", "~Desk"]}}, "meta": {"entry_agent": "Desk"}\r\n}',
        ),
        (AGENT, "Desk", "project.json", '{"\U0001f6b2": 1, "entryAgent": "~Desk", "agents": ["~Desk"]}'),
        (
            AGENT,
            "Desk",
            "project.yaml",
            "name: Desk\n# entry_agent: Desk\nentry_agent: '~Desk' # Desk\nagents:\n  - name: ~Desk\n"
            "about: |\n  entry_agent: Desk\n",
        ),
        (AGENT, "Desk", SCENARIO, '{"name": "Desk", "entryAgent": "~Desk", "agents": {"Desk": 1}, "say": "Desk"}'),
        (TOOL, "find", "project.json", '{"tools": {"~find": {"path": "find"}}, "agents": {"find": {}}}'),
        (TOOL, "find", SCENARIO, '{"entryAgent": "find"}'),
        (PROFILE, "brief", "project.yaml", "behavior_profiles:\n  ~brief: {name: ~brief, when_summary: brief}\n"),
        (AGENT, "Desk", "project.json", ""),
        (AGENT, "Desk", "project.json", '{"broken, and about nobody'),
    ],
)
def test_the_keys_that_name_it_follow_and_no_other_string(source, old, name, content):
    assert renamed(source, name, content.replace("~", "")) == content.replace(f"~{old}", "Other")


def test_a_name_that_yaml_would_read_as_a_boolean_is_quoted():
    assert renamed(AGENT, "project.yaml", "entry_agent: Desk\n", new="No") == 'entry_agent: "No"\n'


def test_of_two_agents_of_one_name_only_this_files_entry_follows():
    manifest = '{"entry_agent": "Desk", "agents": {"Desk": {"path": "%s"}}}'
    source = AGENT + "# file: copy.agent.abl\nAGENT: Desk\n"
    own, other = manifest % "agents/desk.agent.abl", manifest % "copy.agent.abl"
    assert renamed(source, "project.json", own) == own.replace('"Desk": {', '"Other": {')
    assert renamed(source, "project.json", other) == other


@pytest.mark.parametrize(
    ("name", "content", "problem", "reason"),
    [
        ("project.json", '{\n"entry_agent": "Desk" "agents"', "", "project.json may use 'Desk'.*Line 2"),
        (SCENARIO, "", "This file cannot be read: Permission denied.", "Permission denied"),
        ("project.json", '{"agents": {"Desk": {}, "Other": {}}}', "", "already has an entry for 'Other'"),
    ],
)
def test_refuses_with_the_reason(name, content, problem, reason):
    with pytest.raises(RefusedError, match=reason):
        renamed(AGENT, name, content, problem=problem)
