"""Agents that declare one path."""

from textwrap import indent

import pytest

from support.rules import findings, fixed

CODE = "conflicting-declaration"
TREE = "SCOPE: execution_tree\n"


def memory(keys, path="workflow.id", group="persistent"):
    return f"MEMORY:\n  {group}:\n    - {path}\n{indent(keys, ' ' * 6)}"


def project(first, *others):
    named = zip(("Billing", "Refunds"), others, strict=False)
    return first + "".join(
        f'# file: agents/{name}.agent.abl\nAGENT: {name}\nGOAL: "Work"\n{body}' for name, body in named
    )


def blamed(*bodies):
    """Each finding as `agent underlined-text`."""
    found = findings(project(*bodies), CODE)
    return [f"{finding.place.file.units[0].name} {finding.subject}" for finding in found]


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        (["TYPE: string\n", "TYPE: number\n"], ["Desk string", "Billing number"]),
        (["TYPE: string\n", "TYPE: number\n", "TYPE: string\n"], ["Billing number"]),
        (["TYPE: string\n", "TYPE: String\n"], []),
        (["TYPE: date\n", "TYPE: datetime\n"], []),
        (["TYPE: string\n", ""], []),
        (["TYPE: string\n", "TYPE: number\nTYPE: string\n"], []),
        ([TREE, "SCOPE: user\n"], ["Desk execution_tree", "Billing user"]),
        ([TREE, "SCOPE: user\n", TREE], ["Billing user"]),
        ([TREE, ""], ["Billing workflow.id"]),
        ([TREE, "", ""], ["Billing workflow.id", "Refunds workflow.id"]),
        (["SCOPE: user\n", ""], []),
        ([TREE + "TYPE: string\nSENSITIVE: true\n", "TYPE: number\n"], ["Billing workflow.id"]),
        (["SENSITIVE: true\n", "", "SENSITIVE: false\n"], ["Billing workflow.id", "Refunds false"]),
        (["SENSITIVE: true\n", "SENSITIVE: yes\n"], []),
        (["ACCESS: read\nDEFAULT: 1\n", "ACCESS: readwrite\n"], []),
    ],
)
def test_the_odd_one_out_is_reported(keys, expected):
    assert blamed(*map(memory, keys)) == expected


def test_the_prefix_states_the_scope():
    assert blamed(memory(TREE), memory("", "execution_tree.workflow.id")) == []


def test_a_shorthand_says_nothing_by_what_it_cannot_say():
    assert blamed(memory(TREE + "SENSITIVE: true\n"), memory("", group="READS")) == []


def test_session_variables_meet_only_across_a_handoff():
    text, number = (memory(f"TYPE: {name}\n", "total", "session") for name in ("string", "number"))
    assert blamed(text, number) == []
    assert blamed(text + "HANDOFF:\n  - TO: Billing\n", number) == ["Desk string", "Billing number"]


def test_a_stored_path_in_the_session_list_is_another_value():
    assert blamed(memory(TREE), memory(TREE), memory("", group="session")) == ["Refunds workflow.id"]
    assert blamed(memory(TREE, "total"), memory("", "total", "session")) == []


@pytest.mark.parametrize(
    ("theirs", "ours", "title"),
    [
        (TREE, "", "SCOPE: execution_tree"),
        ("SENSITIVE: true\n", "", "SENSITIVE"),
        ("TYPE: date\n", "TYPE: array\n", ""),
    ],
)
def test_the_fix_follows_the_other_agent(theirs, ours, title):
    source = project(memory(ours), memory(theirs))
    assert fixed(source, CODE, f"Declare it '{title}") == project(memory(theirs), memory(theirs))


@pytest.mark.parametrize("line", ["SCOPE: execution_tree", "SENSITIVE: true", "TYPE: string"])
def test_a_line_that_is_being_typed_is_no_conflict(line):
    theirs = memory(f"{line}\n")
    assert [end for end in range(1, len(line)) if blamed(theirs, memory(f"{line[:end]}\n"))] == []
