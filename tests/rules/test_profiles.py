import pytest

from support.rules import marks

USE = "USE BEHAVIOR_PROFILE: brief\n"
HEAD = 'AGENT: Desk\nGOAL: "Help"\n'


def profile(name="brief", rest="", file=""):
    return f"# file: {file or name}.behavior_profile.abl\nBEHAVIOR_PROFILE: {name}\nPRIORITY: 1\nWHEN: true\n{rest}"


@pytest.mark.parametrize(("marked", "severity"), [(True, "error"), (False, "warning")])
def test_a_missing_profile_is_certain_only_in_a_marked_project(marked, severity):
    assert marks(USE, marked=marked) == [f"{severity} PROFILE_NOT_FOUND brief"]


@pytest.mark.parametrize(
    "source",
    [
        USE + USE + profile(),
        USE + profile() + profile("formal"),
        HEAD + USE + "BEHAVIOR_PROFILE: brief\nPRIORITY: 1\nWHEN: true\n",
        HEAD + USE + "BEHAVIOR_PROFILE: formal\nPRIORITY: 1\nWHEN: true\n" + profile(),
    ],
)
def test_valid_attachments(source):
    assert marks(source) == []


def test_two_files_with_one_profile():
    assert marks(profile() + profile(file="copy")) == ["warning duplicate-profile brief"] * 2


@pytest.mark.parametrize("typed", ["P", "PRIO", "PRIORITY", "PRIORTY: 1"])
def test_a_half_typed_priority_is_not_missing(typed):
    assert marks(profile().replace("PRIORITY: 1", typed), "E131") == []


@pytest.mark.parametrize(
    ("agent", "count"),
    [
        (USE, 1),
        ("", 0),
        (USE + "TOOLS:\n  show_map() -> object\n", 0),
        (USE + "TOOLS:\n  show_m\n", 0),
        (USE + 'TOOLS:\n  file: "../../maps.tools.abl"\n', 0),
        (USE + 'TOOLS:\n  file: "../../maps.tools.abl" [show_map]\n', 0),
        (USE + 'TOOLS:\n  file: "../../maps.tools.abl" [zoom]\n', 1),
    ],
)
def test_a_hidden_tool_is_looked_for_in_each_agent_that_attaches_it(agent, count):
    found = marks(agent + profile(rest="TOOLS:\n  HIDE: [show_map]\n"), "PROFILE_UNKNOWN_TOOL")
    assert found == ["error PROFILE_UNKNOWN_TOOL show_map"] * count
