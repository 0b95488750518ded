"""`graph --flow`."""

import pytest

STEPS = "FLOW:\n  greet:\n    REASONING: false\n    THEN: COMPLETE\n"


def agent(name, rest=""):
    return f'AGENT: {name}\nGOAL: "Help"\n{rest}'


@pytest.fixture(autouse=True)
def project(shell):
    shell.write(
        {
            "desk.abl": agent("Desk", STEPS),
            "billing.abl": agent("Billing"),
            "empty.abl": agent("Empty", "FLOW:\n"),
            "old.agent.yaml": "agent: Old\ngoal: Help\n",
        }
    )


@pytest.mark.parametrize("path", [(), ("desk.abl",), ("billing.abl",)])
def test_the_agent_is_found_in_the_project_of_the_path(shell, path):
    result = shell.run("graph", "--flow", "Desk", *path)
    assert (result.status, result.err) == (0, "")
    assert result.out.splitlines()[:3] == ["flowchart TB", '  s0{{"start"}}', '  s1("greet")']


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("desk", "No agent is named 'desk'. Did you mean 'Desk'?"),
        ("Kitchen", "No agent is named 'Kitchen'. These have a FLOW: 'Desk'."),
        ("Billing", "'Billing' has no FLOW. These have a FLOW: 'Desk'."),
        ("Empty", "'Empty' has a FLOW with no steps. These have a FLOW: 'Desk'."),
        ("Old", "The flow of 'Old' cannot be drawn: its file is YAML, or could not be read."),
    ],
)
def test_a_name_with_no_flow_is_an_error(shell, name, message):
    result = shell.run("graph", "--flow", name)
    assert (result.status, result.out, result.err) == (2, "", f"abl-lsp: {message}\n")


def test_a_path_chooses_between_namesakes(shell):
    shell.write({"other/desk.abl": agent("Desk", STEPS.replace("greet", "wave"))})
    assert "2 agents are named 'Desk'" in shell.run("graph", "--flow", "Desk").err
    assert '"wave"' in shell.run("graph", "--flow", "Desk", "other/desk.abl").out


def test_a_broken_line_is_told_in_the_drawing_and_beside_it(shell):
    shell.write({"desk.abl": agent("Desk", STEPS + "    GOTO greet\n")})
    result = shell.run("graph", "--flow", "Desk", "--format", "dot")
    assert result.out.splitlines()[-1].startswith("// This flow may be incomplete")
    assert "This flow may be incomplete" in result.err
