"""`access --sensitive`, and the path of `sensitive-value-exposed` in SARIF."""

import json

import pytest

from abl_lsp.features.sensitive import CAVEAT
from abl_lsp.semantics import exposure
from support.rules import text

DESK = """\
AGENT: Desk
GOAL: "Help"
GATHER:
  card:
    sensitive: true
  pin:
    sensitive: true
HANDOFF:
  - TO: Billing
    WHEN: card IS SET AND pin IS SET
    PASS: [card]
"""
BILLING = """\
AGENT: Billing
GOAL: "Settle bills"
FLOW:
  pay:
    REASONING: false
    SET: tail = SUBSTRING(card, 12)
    LOG: "Paid with {{card}}"
    RESPOND: "Paid with {{tail}}"
    THEN: COMPLETE
"""


@pytest.fixture(autouse=True)
def project(shell):
    shell.write({"desk.abl": DESK, "billing.abl": BILLING})


def report(shell, *arguments):
    result = shell.run("access", "--sensitive", "--format", "json", *arguments)
    assert result.status == 0
    return json.loads(result.out)


def test_text(shell):
    assert shell.run("access", "--sensitive").out == text(f"""
        card (field of Desk, desk.abl:4)
          agent -> Billing (unmasked)
            desk.abl:11  card, by PASS
          log -> trace (exposed)
            desk.abl:11  card, by PASS
            billing.abl:7  card, by LOG
          reply -> customer (unmasked, uncertain: it may be only a part of the value, or something worked out from it)
            desk.abl:11  card, by PASS
            billing.abl:6  tail, by SET
            billing.abl:8  tail, by RESPOND

        pin (field of Desk, desk.abl:6)
          No exit was found.

        {CAVEAT}
    """)


def test_markdown(shell):
    lines = shell.run("access", "--sensitive", "--format", "markdown").out.split("\n")
    assert "### `card` (field of Desk)" in lines
    assert "| log | trace | LOG | **exposed** | `card` (`desk.abl:11`) → `card` (`billing.abl:7`) |  |" in lines


def test_json(shell):
    card, pin = report(shell)["values"]
    assert [card[key] for key in ("name", "agent", "file", "line", "complete")] == ["card", "Desk", "desk.abl", 4, True]
    assert [[found[key] for key in ("kind", "to", "masked", "certain", "exposed")] for found in card["exits"]] == [
        ["agent", "Billing", False, True, False],
        ["log", "trace", False, True, True],
        ["reply", "customer", False, False, False],
    ]
    assert [(step["file"], step["line"], step["name"]) for step in card["exits"][1]["path"]] == [
        ("desk.abl", 4, "card"),
        ("desk.abl", 11, "card"),
        ("billing.abl", 7, "card"),
    ]
    assert pin["exits"] == []


def test_a_file_gives_its_own_values_with_their_exits_in_the_whole_project(shell):
    shell.write({"project.json": "{}"})
    assert report(shell, "desk.abl")["values"] == report(shell)["values"]
    assert shell.run("access", "--sensitive", "billing.abl").out.startswith("No value is marked as sensitive.\n")


def test_an_unreadable_file_makes_it_incomplete(shell):
    shell.write({"other.abl": b"AGENT: Other\n\0\0"})
    assert [left["file"] for left in report(shell)["incomplete"]] == ["other.abl"]
    assert "This report is incomplete" in shell.run("access", "--sensitive").out


def test_so_does_the_limit_on_the_work(shell, monkeypatch):
    monkeypatch.setattr(exposure, "_BUDGET", 3)
    monkeypatch.setattr(exposure, "_BUDGET_PER_VALUE", 0)
    result = shell.run("access", "--sensitive")
    assert "This report is incomplete" in result.out
    assert "may have more exits" in result.err
    assert not report(shell)["values"][0]["complete"]


def test_text_gives_the_ends_of_a_long_path_and_json_all_of_it(shell):
    copies = "".join(f"      v{number + 1} = v{number}\n" for number in range(30))
    flow = f'FLOW:\n  go:\n    SET:\n      v0 = card\n{copies}    LOG: "{{{{v30}}}}"\n'
    shell.write({"billing.abl": f"AGENT: Billing\n{flow}"})
    assert "    (21 more steps)\n" in shell.run("access", "--sensitive").out
    assert len(report(shell)["values"][0]["exits"][1]["path"]) == 34


def test_text_from_a_file_stays_text(shell):
    shell.write({"desk.abl": DESK + 'COMPLETE:\n  - WHEN: true\n    STORE: "<b>|\x1b[2J"\n'})
    assert "\x1b" not in shell.run("access", "--sensitive").out
    assert r"| storage | \<b\>\| \[2J |" in shell.run("access", "--sensitive", "--format", "markdown").out


def test_sarif_gives_the_path_as_a_code_flow(shell):
    results = json.loads(shell.run("check", "--format", "sarif").out)["runs"][0]["results"]
    (result,) = (result for result in results if "codeFlows" in result)
    steps = [step["location"]["physicalLocation"] for step in result["codeFlows"][0]["threadFlows"][0]["locations"]]
    assert result["ruleId"] == "sensitive-value-exposed"
    assert [(step["artifactLocation"]["uri"], step["region"]["startLine"]) for step in steps] == [
        ("desk.abl", 4),
        ("desk.abl", 11),
        ("billing.abl", 7),
    ]


@pytest.mark.parametrize("form", ["text", "markdown", "json"])
def test_plain_access_says_that_a_handoff_copies_other_values(shell, form):
    assert "A local handoff also copies the caller's other values" in shell.run("access", "--format", form).out
