"""Fix-all keeps an edit only if it changes nothing but what its finding names, whatever the fix says of itself."""

import pytest

from abl_lsp.rules import fix_all
from abl_lsp.rules.engine import check
from abl_lsp.rules.findings import Fix
from abl_lsp.rules.fix_all import fixed_text, proved_fixes
from abl_lsp.text import Edit, Span
from support.projects import MAIN, build, files_of
from support.rules import findings_in, text

SOURCE = """
    MEMORY:
      persistent:
        - PATH: case.id
          SCOPE: execution_tree
    EXECUTION:
      sparkle:
        very much
    HANDOFF:
      - TO: Billing
        WHEN: "a bill is in question"
        RETURN: True  # comes back
        CONTEXT:
          history: none
          summary: "Press # to finish"
          memory_grants:
            - path: case.id
              access: readwrite
    # file: agents/billing.agent.abl
    AGENT: Billing
    GOAL: "Bill"
    ON_START:
      SET: granted_memory.case.id = 1
"""


def replacing(document, old, new):
    line = next(number for number, content in enumerate(document.text.lines) if old in content)
    column = document.text.lines[line].index(old)
    return Edit(document, Span(line, column, line, column + len(old)), new)


def is_proved(source, code, *replacements):
    """Of a fix that claims to be safe, for the first finding with this code."""
    members = build(source)
    member, finding = members[MAIN], findings_in(members, code)[0]
    fix = Fix("Mend it", [replacing(member.document, *pair) for pair in replacements], safe=True)
    return bool(proved_fixes(member, [(finding, [fix])]))


def test_a_fix_that_changes_what_its_finding_names_is_proved():
    assert is_proved(SOURCE, "boolean-read-as-false", ("True", "true"))


@pytest.mark.parametrize(
    "also",
    [
        (" # to finish", ""),
        ("a bill", "A bill"),
        ("readwrite", "read"),
        ("history: none", "history: full"),
        ("      history: none", ""),
        ("      history", "    HISTORY"),
        ("very much", "very"),
        ("  # comes back", ""),
        ("TO: Billing", "TO: Desk"),
        ("SCOPE: execution_tree", "SCOPE: user"),
    ],
)
def test_one_that_also_changes_something_else_is_withheld(also):
    assert not is_proved(SOURCE, "boolean-read-as-false", ("True", "true"), also)


def test_one_that_leaves_its_finding_is_withheld():
    assert not is_proved(SOURCE, "boolean-read-as-false", ("True", "TRUE"))


def test_one_that_causes_a_finding_in_another_file_is_withheld():
    source = SOURCE.replace("memory_grants", "grant_memory").replace(
        "- path: case.id\n              access: readwrite", "- case.id"
    )
    rewrite = ("grant_memory", "memory_grants"), ("- case.id", "- path: case.id")
    assert not is_proved(source, "E322", *rewrite)
    assert is_proved(
        source.replace("SET: granted_memory.case.id = 1", "SET: a = granted_memory.case.id"), "E322", *rewrite
    )


GRANTING = text("""
    MEMORY:
      persistent:
        - PATH: case.id
          SCOPE: execution_tree
    HANDOFF:
      - TO: Billing
        CONTEXT:
""")


@pytest.mark.parametrize(
    "source",
    [
        "GATHER:\n  code:\n    prompt: Key in your code and press # when done\n",
        'GATHER:\n  code:\n    prompt: "Your code?" # asked once\n',
        'HANDOFF:\n  - TO: Billing\n    WHEN: "the parcel goes to OR or ID"\n',
        GRANTING + "      memory_grants:\n        - case.id\n        - path: case.id\n          access: readwrite\n",
        GRANTING + "      memory_grants:\n        - path: case.id\n          access: READWRITE\n",
        GRANTING + "      grant_memory:\n        - path: case.id\n          why:\n            the audit needs it\n",
        "BEHAVIOR:\n  role: assistant\n  forbiddenActions:\n    note: never refund\n",
        'LIMITATIONS:\n  - "No refunds"\nSYSTEM_PROMPT: "Be brief."\n',
    ],
)
def test_what_has_two_readings_or_would_lose_something_is_left(source):
    members = build(source)
    assert findings_in(members) != []
    assert str(fixed_text(members[MAIN], [])[0]) == files_of(source)[MAIN]


def test_the_fix_at_fault_is_withheld_and_its_neighbours_are_made():
    source = """
        HANDOFF:
          - TO: Billing
            RETURN: True
        BEHAVIOR:
          role: orchestrator
          allowedDirectActions: [greet]
          forbiddenActions:
            note: never refund
    """
    fixed, count = fixed_text(build(source)[MAIN], [])
    assert count == 2
    assert str(fixed).endswith(text(source).replace("True", "true").replace("  allowedDirectActions: [greet]\n", ""))


def test_many_fixes_in_one_entry_take_one_proof(monkeypatch):
    fields = "".join(f"      - field_{number}:\n        required: true  # always\n" for number in range(50))
    proofs, holds = [], fix_all.holds
    monkeypatch.setattr(fix_all, "holds", lambda *arguments: proofs.append(1) or holds(*arguments))
    _, count = fixed_text(build(f"FLOW:\n  ask:\n    REASONING: false\n    GATHER:\n{fields}")[MAIN], [])
    assert (count, len(proofs)) == (50, 1)


def test_a_proof_leaves_no_trace():
    members = build(SOURCE)
    desk, project = members[MAIN], members[MAIN].project
    findings = findings_in(members)
    project.stale.clear()
    entries, looked_up = list(desk.document.entries), [member.looked_up for member in members.values()]
    assert fixed_text(desk, [])[1] == 1
    assert (desk.document.entries, project.stale) == (entries, set())
    assert [member.looked_up for member in members.values()] == looked_up
    assert [found.place.span for found in check(desk).findings] == [found.place.span for found in findings]
