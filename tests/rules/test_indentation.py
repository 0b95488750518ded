"""Slips in indentation. Each is made by shifting lines of a valid source, which its fix must give back."""

import re

import pytest

from abl_lsp.rules.engine import check
from abl_lsp.syntax.lines import read_line
from abl_lsp.text import Text
from support.live import LiveProject
from support.projects import EXAMPLES, build, files_of
from support.rules import findings, fixed, fixes, marks, text

CODE = "wrong-indentation"
MEMORY = "MEMORY:\n  session:\n    - region\n    - seat\n"
ROUTE = MEMORY + text("""
    HANDOFF:
      - TO: Billing
        CONTEXT:
          history: none
          memory_grants:
            - path: region
              access: read
            - path: seat
              access: read
        RETURN: true
""")
CALL = text("""
    TOOLS:
      find(a: string, b: string) -> {ok: boolean}
        description: "Find"
    FLOW:
      go:
        REASONING: false
        CALL: find
          WITH:
            a: "1"
            b: "2"
          AS: found
        RESPOND: |
          Found: {{found.ok}}

          Anything else?
        THEN: COMPLETE
""")
FIELDS = 'GATHER:\n  name:\n    prompt: "Name?"\n' + CALL.replace('"1"', "name")
PERSONA = "PERSONA: |\n  Be kind.\nHANDOFF:\n  - TO: Billing\n"


def shifted(source, start, by, count=1):
    """With `count` lines moved, from the last that starts so."""
    lines = source.split("\n")
    first = max(number for number, line in enumerate(lines) if line.lstrip().startswith(start))
    for number in range(first, first + count):
        lines[number] = " " * by + lines[number] if by > 0 else lines[number][-by:]
    return "\n".join(lines)


def serious(source, **options):
    return [mark for mark in marks(source, **options) if mark.startswith(("error", "warning"))]


@pytest.mark.parametrize(
    ("source", "start", "by", "count", "message"),
    [
        (ROUTE, "access", -2, 1, "'access' is indented one level too little. It belongs in an entry of memory_grants."),
        (ROUTE, "- path", 2, 2, "'- path' is indented one level too far. It belongs in memory_grants."),
        (ROUTE, "- path", 2, 1, "'- path' is indented one level too far. It belongs in memory_grants."),
        (ROUTE, "RETURN", 2, 1, "'RETURN' is indented one level too far. It belongs in an entry of HANDOFF."),
        (ROUTE, "RETURN", -1, 1, "'RETURN' is indented one space too little. It belongs in an entry of HANDOFF."),
        (ROUTE, "history", -2, 1, "'history' is indented one level too little. It belongs in CONTEXT."),
        (ROUTE, "history", 1, 1, "'history' is indented one space too far. It belongs in CONTEXT."),
        (ROUTE, "CONTEXT", -2, 7, "'CONTEXT' is indented one level too little. It belongs in an entry of HANDOFF."),
        (ROUTE, "HANDOFF", 2, 1, "'HANDOFF' is indented one level too far. It belongs at the start of the line."),
        (CALL, "b:", 1, 1, "'b' is indented one space too far. It belongs in WITH."),
        (CALL, "b:", 2, 1, "'b' is indented one level too far. It belongs in WITH."),
        (CALL, "b:", -2, 1, "'b' is indented one level too little. It belongs in WITH."),
        (CALL, "RESPOND", 2, 1, "'RESPOND' is indented one level too far. It belongs in go."),
        (CALL, "THEN", -2, 1, "'THEN' is indented one level too little. It belongs in go."),
        (CALL, "description", -2, 1, "'description' is indented one level too little. It belongs in find."),
        (FIELDS, "prompt", -2, 1, "'prompt' is indented one level too little. It belongs in name."),
        (FIELDS, "TOOLS", 1, 1, "'TOOLS' is indented one space too far. It belongs at the start of the line."),
        (PERSONA, "HANDOFF", 1, 1, "'HANDOFF' is indented one space too far. It belongs at the start of the line."),
    ],
)
def test_a_slip_is_one_finding_whose_fix_undoes_it(source, start, by, count, message):
    slipped = shifted(source, start, by, count)
    assert [found.message for found in findings(slipped) if found.severity in ("error", "warning")] == [message]
    assert fixed(slipped, CODE) == source


@pytest.mark.parametrize("level", ["\t", "    "], ids=["tabs", "four spaces"])
def test_the_fix_follows_the_indentation_that_is_there(level):
    source = re.sub(r"(?m)^(  )+", lambda margin: level * (len(margin[0]) // 2), CALL)
    assert fixed(source.replace(f"{level * 2}description", f"{level}description"), CODE) == source


def test_comments_and_block_text_move_with_their_key():
    source = CALL.replace("    RESPOND: |\n", "    RESPOND: |\n      # Result\n")
    assert fixed(shifted(source, "RESPOND", 1, 3).replace("  Anything", "   Anything"), CODE) == source


def test_two_slips_are_two_findings():
    slipped = shifted(shifted(ROUTE, "access", -2), "history", 1)
    assert serious(slipped) == [f"warning {CODE} history", f"warning {CODE} access"]


def test_other_findings_stay():
    slipped = shifted(ROUTE, "access", -2).replace("TO: Billing", "TO: Biling\n    PRIORITY: high")
    assert serious(slipped) == [*serious(shifted(slipped, "access", 2)), f"warning {CODE} access"]
    assert len(serious(slipped)) == 3


def test_it_is_an_error_in_place_of_one():
    assert serious(shifted(CALL, "REASONING", -2)) == [f"error {CODE} REASONING"]


def test_only_a_fix_that_changes_no_meaning_is_safe():
    assert not fixes(shifted(CALL, "b:", 1), CODE)[0].safe
    assert fixes("HANDOFF:\n  - TO: Billing\n     RETURN: true\n", CODE)[0].safe


@pytest.mark.parametrize(
    "source",
    [
        "PERSONA: |\n  Say this:\n  HANDOFF:\n    - TO: Billing\n",
        "PERSONA: |\n Be kind.\n Note: always.\n",
        'INTENTS:\n  refund: "Money back"\n  DESCRIPTION: "Asks what it is"\n',
        'GATHER:\n  name:\n    prompt: "Name?"\n  type:\n    prompt: "Type?"\n',
        "HANDOFF:\n- TO: Billing\n  RETURN: true\n",
        "HANDOFF:\n   -  TO: Billing\n      RETURN: true\n",
        "HANDOFF:\n  -  TO: Billing\n    RETURN: true\n",
        CALL.replace("  go:", "go:"),
        # These are wrong in other ways.
        CALL.replace("THEN:", "THN:"),
        CALL.replace("THEN: COMPLETE", "THE"),
        FIELDS.replace("prompt", "promt"),
        ROUTE.replace("history: none", "history: none\n      history: full"),
        ROUTE.replace("- path: seat\n          access", "path: seat\n        access"),
        shifted(CALL, "go:", 1),
    ],
)
def test_no_slip(source):
    assert marks(source, CODE) == []


@pytest.mark.parametrize("name", ["unknown-key", CODE])
def test_a_comment_ignores_it_by_either_code(name):
    slipped = shifted(ROUTE, "access", -2).replace("HANDOFF:", f"# abl: ignore[{name}]\nHANDOFF:")
    assert serious(slipped) == []


@pytest.mark.parametrize(
    ("config", "expected"),
    [
        ('[severity]\nunknown-key = "off"', []),
        ('[known]\nkeys = ["access"]', []),
        ('[severity]\nunknown-key = "error"', [f"error {CODE} access"]),
        ('[severity]\nunknown-key = "info"', [f"info {CODE} access"]),
        (f'[severity]\n{CODE} = "info"', [f"info {CODE} access"]),
        (f'[severity]\n{CODE} = "off"', ["warning unknown-key access"]),
    ],
)
def test_settings_for_what_it_replaces_still_hold(config, expected):
    found = marks(shifted(ROUTE, "access", -2), config=config)
    assert [mark for mark in found if mark.endswith(" access")] == expected


def test_flags_select_it_by_the_code_that_it_replaces():
    assert findings(shifted(ROUTE, "access", -2), CODE)[0].code.names == (CODE, "unknown-key")


def test_a_live_edit_gives_what_a_fresh_start_does():
    live = LiveProject(ROUTE)
    for source in (shifted(ROUTE, "HANDOFF", 1), "\n" + shifted(ROUTE, "access", -2), ROUTE):
        assert live.change_to(files_of(source)) == LiveProject(source).shown


def test_most_slips_in_an_example_get_one_finding_that_restores_it():
    root = EXAMPLES / "bike-shop"
    members = build({str(path.relative_to(root)): path.read_text() for path in root.rglob("*.abl")})
    member = next(member for name, member in members.items() if "front-desk" in name)
    document, lines, reported, restored = member.document, member.document.text.lines, 0, 0
    for number, line in enumerate(lines):
        for by in (-2, -1, 1, 2):
            if read_line(line).is_empty or read_line(line).indent + by < 0:
                continue
            slipped = " " * (read_line(line).indent + by) + line.lstrip()
            document.update(Text("\n".join([*lines[:number], slipped, *lines[number + 1 :]])))
            member.project.typed_in(member)
            found = check(member).findings
            reported += bool(found)
            mends = (fix.edits for fix in found[0].list_fixes()) if len(found) == 1 else ()
            restored += any(document.text.apply(edit.change for edit in edits).lines == lines for edits in mends)
    assert restored >= 0.95 * reported > 100


def test_a_slip_in_a_route_test():
    source = "# file: desk.abltest\nTEST: first\nEXPECT:\n  - region == 1\n - seat == 2\n   - seat == 3\n"
    assert f"warning {CODE} - seat == 2" in marks(source)
