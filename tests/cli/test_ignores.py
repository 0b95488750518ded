"""`# abl: ignore[CODE]`, `# abl: ignore-file[CODE]` and their quick-fixes."""

from collections import Counter

import pytest

from abl_lsp.rules.catalogue import CODES
from abl_lsp.rules.examples import example_side
from abl_lsp.rules.ignores import ignore_fixes
from support.agents import CLEAN, WARNED
from support.projects import MAIN, build, edited
from support.rules import findings, findings_in, fixed, marks, text, turning_on, underlined

IGNORE = "# abl: ignore[unknown-key]"


@pytest.mark.parametrize(
    ("source", "left"),
    [
        (f"NLU:\n  {IGNORE}\n  one: 1\n  two: 2\n", ["two"]),
        (f"NLU:\n  one: 1\n  {IGNORE} due in May\n\n  # Why.\n  two: 2\n", ["one"]),
        (f"{IGNORE}\nNLU:\n  one: 1\n  two: 2\nBEHAVIOR:\n  three: 3\n", ["three"]),
        (f"FLOW:\n  {IGNORE}\n  a:\n    THEN: b\n    one: 1\n  b:\n    THEN: COMPLETE\n    two: 2\n", ["two"]),
        (f"HANDOFF:\n  {IGNORE}\n  - TO: Billing\n    one: 1\n  - TO: Billing\n    two: 2\n", ["two"]),
        ("NLU:\n  one: 1\n  two: 2\n# abl: ignore-file[unknown-key]\n", []),
        ("NLU:\n  #abl:ignore[ E322 ,unknown-key ]\n  one: 1\n", []),
        ("NLU:\n  # abl: ignore[E322]\n  one: 1\n", ["one"]),
        (f"PERSONA: |\n  Brief.\n  {IGNORE}\nNLU:\n  one: 1\n", ["one"]),
    ],
)
def test_what_a_comment_covers(source, left):
    assert underlined(source, "unknown-key") == left


def test_nested_and_stacked_comments_all_count_as_used():
    assert marks(f"{IGNORE}\nNLU:\n  {IGNORE}\n  {IGNORE}\n  one: 1\n  two: 2\n") == []


def test_check_obeys_them_and_does_not_fix_what_is_ignored(shell):
    shell.write({"desk.abl": "AGENT: Desk\n# abl: ignore[curly-quotes]\nGOAL: \u201cHelp\u201d\n"})
    assert shell.run("check", "--strict", "--fix") == (0, b"No findings in 1 file.\n", "")


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (f"{IGNORE}\nPERSONA: Brief\n", "There is no unknown-key here to ignore."),
        (f"{IGNORE}", "There is no unknown-key here to ignore."),
        ("# abl: ignore-file[E322]\n", "There is no E322 here to ignore."),
        ("# abl: ignore[unknown-kye]\n", "'unknown-kye' is not a diagnostic code. Did you mean 'unknown-key'?"),
        ("# abl: ignore\n", "This comment ignores nothing."),
        ("# abl: ignore[]\n", "This comment ignores nothing."),
        (f"NLU:\n  one: 1  {IGNORE}\n", "An ignore comment works only on a line of its own."),
    ],
)
def test_a_comment_that_does_nothing_is_reported(source, message):
    (finding,) = findings(source, "unused-ignore")
    assert finding.message.startswith(message)
    assert findings(f"# abl: ignore-file[unused-ignore]\n{source}", "unused-ignore") == []


@pytest.mark.parametrize("options", [["--ignore=unknown-key"], ["--select=unused-ignore"], []])
def test_a_comment_is_not_unused_because_its_code_is_filtered_out(shell, options):
    shell.write({"desk.abl": WARNED.replace("NLU", f"{IGNORE}\nNLU")})
    shell.write({"abl-lsp.toml": 'severity.unknown-key = "off"'})
    assert shell.codes(*options) == []


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("# abl: ignore[E322]\nPERSONA: Brief\n", "PERSONA: Brief\n"),
        ("# abl: ignore[E322, unknown-key] Why.\nNLU:\n  one: 1\n", f"{IGNORE} Why.\nNLU:\n  one: 1\n"),
        ("# abl: ignore[unknown-kye]\nNLU:\n  one: 1\n", f"{IGNORE}\nNLU:\n  one: 1\n"),
    ],
)
def test_the_fix_for_an_unused_code(before, after):
    assert fixed(before, "unused-ignore") == after


def ignoring(source, code, title):
    members = build(source, config=turning_on(code))
    finding = findings_in(members, code)[0]
    fix = next(fix for fix in ignore_fixes(finding.place.file, finding) if fix.title == f"Ignore {code} {title}")
    assert not fix.safe
    return edited(members, fix.edits)


@pytest.mark.parametrize(
    ("before", "title", "after"),
    [
        (WARNED, "here", f"{CLEAN}NLU:\n  {IGNORE}\n  sparkle: true\n"),
        (WARNED, "in this file", f"# abl: ignore-file[unknown-key]\n{WARNED}"),
        (f"\ufeff{WARNED}", "in this file", f"\ufeff# abl: ignore-file[unknown-key]\n{WARNED}"),
        (f"# abl: ignore-file[E322]\n{WARNED}", "in this file", f"# abl: ignore-file[E322, unknown-key]\n{WARNED}"),
        (
            f"{CLEAN}NLU:\r\n\t# abl: ignore[E322] Why.\r\n\tone: 1",
            "here",
            f"{CLEAN}NLU:\r\n\t# abl: ignore[E322, unknown-key] Why.\r\n\tone: 1",
        ),
    ],
)
def test_the_quick_fix_adds_a_comment_or_joins_one(before, title, after):
    assert ignoring(before, "unknown-key", title)[MAIN] == after


def test_the_comment_goes_above_the_key_of_a_block_since_inside_it_would_be_text():
    source = text("""
        AGENT: Desk
        GOAL: "Help"
        COMPLETE:
          - WHEN: true
            RESPOND: |
              Goodbye,
              {{granted_memory.user.name}}
        # file: agents/hub.agent.abl
        SUPERVISOR: Hub
        GOAL: "Route"
        HANDOFF:
          - TO: Desk
            WHEN: "always"
    """)
    code = findings(source)[0].code.name
    assert f"    # abl: ignore[{code}]\n    RESPOND: |\n" in ignoring(source, code, "here")[MAIN]


IN_JSON = {"malformed-catalog", "malformed-manifest", "missing-listed-file", "unknown-entry-agent"}


@pytest.mark.parametrize(
    "code", sorted(CODES.keys() - IN_JSON - {"unreadable-file", "not-abl", "merge-conflict", "unused-ignore"})
)
def test_the_quick_fix_silences_every_codes_example_and_changes_nothing_else(code):
    source = example_side(CODES[code], wrong=True) + "\n"
    before = Counter(finding.code.name for finding in findings(source, config=turning_on(code)))
    after = Counter(finding.code.name for finding in findings(ignoring(source, code, "here"), config=turning_on(code)))
    assert (list(before - after), list(after - before)) == ([code], [])


def test_thousands_of_unused_comments_give_a_short_list():
    found = findings("# abl: ignore[E322]\n" * 5000 + "PERSONA: Brief\n")
    assert len(found) == 50
    assert found[-1].message.endswith("(4,950 more in this file.)")
