"""How text becomes entries and names, and what an edit costs."""

import pytest

from abl_lsp.document.document import Document
from abl_lsp.document.refusal import MAX_FILE_SIZE
from abl_lsp.schema.values import Kind
from abl_lsp.semantics.routes import routes
from abl_lsp.text import Span, Text
from support.rules import marks, text

SOURCE = text("""
    AGENT: Desk
    GOAL: "Help"
    HANDOFF:
      - TO: Billing
    FLOW:
      first:
        REASONING: false
        THEN: second
    second:
      REASONING: false
      RESPOND: |
        Done.
        # not a comment: {{order.id}}
""")


def names(source, kind=Kind.VARIABLE):
    document = Document("desk.agent.abl", Text(text(source)))
    found = [use for unit in document.units for use in unit.occurrences(kind)]
    for use in found:
        line, column, _, end = use.place.span
        assert document.text.lines[line][column:end] == use.written
    return [f"{use.role} {use.written}" for use in found]


def test_an_edit_parses_only_its_entry_and_forgets_only_what_it_touches():
    document = Document("desk.agent.abl", Text(SOURCE))
    entries, known_routes = list(document.entries), routes(document.units[0])
    document.update(document.text.replace(Span(6, 0, 6, 0), '    RESPOND: "Hello"\n'))
    assert [entry.lines[0] for entry in document.entries if entry not in entries] == ["  first:"]
    assert routes(document.units[0]) is known_routes
    assert document.units[0].declared(Kind.STEP)["second"].place.span.line == 9


def test_steps_stand_at_either_indentation_and_blocks_are_text():
    assert names(SOURCE, Kind.STEP) == ["declare first", "read second", "declare second"]
    assert names(SOURCE) == ["read order.id"]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("ON_START:\n  - SET: a.b = c + 1", ["write a.b", "read c"]),
        ('ON_START:\n  SET:\n    a: "{{UPPER(b)}}"\n    c = d[0].e', ["write a", "read b", "write c", "read d"]),
        (
            "MEMORY:\n  remember:\n    - WHEN: a IS SET\n      STORE: {k: b} -> user.c",
            ["read a", "read b", "write user.c"],
        ),
        ('COMPLETE:\n  - WHEN: "a == \\"b\\" && c"', ["read a", "read c"]),
        ('HANDOFF:\n  - WHEN: "billing or refunds"\n    PASS: [a, "b"]', ["read a", "read b"]),
        ("HANDOFF:\n  - WHEN: a > 1 AND the caller is upset", ["read a"]),
        ("DELEGATE:\n  - INPUT: {k: a}\n    RETURNS:\n      f: b\n      g: string", ["read a", "write b"]),
        (
            "TOOLS:\n  t(p: string)\n    -> {}\n    on_result:\n      set:\n        a: result.x + p + b",
            ["write a", "read b"],
        ),
        ("FLOW:\n  s:\n    TRANSFORM: xs AS x INTO ys\n      FILTER: x.n > low", ["read xs", "write ys", "read low"]),
        ("FLOW:\n  s:\n    TRANSFORM:\n      SOURCE: xs AS x\n      FILTER: x.n > low", ["read xs", "read low"]),
        ("HANDOFF:\n  - PASS:\n      [a, b]", ["read a", "read b"]),
        ("FLOW:\n  s:\n    GATHER: a: required, b\n    CHECK: xs.all(x, x > 1)", ["write a", "write b", "read xs"]),
    ],
)
def test_names_are_found_with_their_roles(source, expected):
    assert names(source) == expected


def test_an_inline_profile_ends_at_the_first_other_section():
    source = 'BEHAVIOR_PROFILE: calm\nPRIORITY: 1\nWHEN: true\nINSTRUCTIONS: "Slowly"\nPERSONA: "Kind"\n'
    document = Document("desk.agent.abl", Text(f'AGENT: Desk\nGOAL: "Help"\n{source}'))
    sections = {
        section.head.key: [child.key for child in section.children] for section in document.units[0].all_sections()
    }
    assert sections == {
        "AGENT": [],
        "GOAL": [],
        "BEHAVIOR_PROFILE": ["PRIORITY", "WHEN", "INSTRUCTIONS"],
        "PERSONA": [],
    }


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("COMPLETE:\n  - WHEN: " + "(" * 64 + "input" + ")" * 64, []),
        ("COMPLETE:\n  - WHEN: " + "(" * 5000, ["limit-exceeded"]),
        ("COMPLETE:\n  - WHEN: " + "input ? input : " * 3000 + "input", ["limit-exceeded"]),
        ("LIMITATIONS: " + "[" * 5000, ["limit-exceeded"]),
        ("TESTS:\n" + "".join(f"{' ' * depth}k:\n" for depth in range(1, 200)), ["limit-exceeded"]),
        ('PERSONA: "' + "{{" * 400_000 + '"', ["broken-template"]),
        ("EXECUTION:\n" + "  ?\n" * 500, ["syntax-error"] * 10),
        ("ON_START:\n  SET: " + ".".join(["a"] * 5000) + " = 1", []),
    ],
    ids=["at the limit", "brackets", "choices", "list", "indentation", "braces", "noise", "dots"],
)
def test_extremes_cost_a_few_findings_and_the_rest_goes_on(source, expected):
    found = [mark.split()[1] for mark in marks(f"{source}\nMODE: scripted\n")]
    assert found == [*expected, "E560"]


@pytest.mark.parametrize(
    ("before", "after", "code"),
    [
        ("AGENT: A\n# x\n", "AGENT: A\n# \0\n", "unreadable-file"),
        ("AGENT: A\n<<<<<<< a\n\n", "AGENT: A\n<<<<<<< a\n>>>>>>> b\n", "merge-conflict"),
        ("AGENT: A\nDEFINE VARIABLE x.\n", "\nDEFINE VARIABLE x.\n", "not-abl"),
        ("\nx\n", "\nDEFINE VARIABLE x.\n", "not-abl"),
        ("AGENT: A\n#\n", "AGENT: A\n#" + "x" * MAX_FILE_SIZE, "limit-exceeded"),
    ],
    ids=["nul", "conflict", "header gone", "never a header", "size"],
)
def test_an_edit_can_bring_a_refusal_and_take_it_back(before, after, code):
    document = Document("a.agent.abl", Text(before))
    document.update(Text(after))
    assert document.refusal.code == code
    document.update(Text(before))
    assert document.refusal is None
