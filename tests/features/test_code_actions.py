import pytest

from abl_lsp.features.code_actions import fix_all, quick_fixes
from abl_lsp.text import Span
from support.projects import MAIN, at_cursor, build, edited

HEAD = 'AGENT: Desk\nGOAL: "Help"\nMEMORY:\n  session:\n    - region\n      INITIAL: "north"\n'
OLD = '  - TO: Billing\n    PURPOSE: "Pay"\n    grant_memory: [region]'
NEW = '  - TO: Billing\n    PURPOSE: "Pay"\n    MEMORY_GRANTS:\n      - path: region\n        access: read'


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("ending", ["", "\n", "\n# The end\n"])
def test_fix_all_edits_only_the_lines_that_change(newline, ending):
    before, after = (f"{HEAD}DELEGATE:\n{route}{ending}".replace("\n", newline) for route in (OLD, NEW))
    members = build({MAIN: before})
    edits = fix_all(members[MAIN], [])
    assert edited(members, edits) == {MAIN: after}
    assert len(edits) == 1 and edits[0].span.line > HEAD.count("\n")
    assert str(members[MAIN].document.text) == before
    assert fix_all(build({MAIN: after})[MAIN], []) == []


@pytest.mark.parametrize("marked", ["grant_$0memory: [region]", "grant_memory: [region]$0"])
def test_quick_fixes_are_offered_anywhere_on_the_line_with_ignoring_last(marked):
    member, *position, _ = at_cursor(f"{HEAD}DELEGATE:\n" + OLD.replace("grant_memory: [region]", marked))
    fixes = [fix for _, fix in quick_fixes(member, Span(*position, *position), [])]
    assert fixes[0].preferred
    assert "abl: ignore" in fixes[-1].edits[0].text
    assert not list(quick_fixes(member, Span(0, 0, 0, 0), []))


def offered(source):
    """The quick-fixes at the cursor, less the ignore comments, and all the members."""
    member, line, column, members = at_cursor(source)
    fixes = (fix for _, fix in quick_fixes(member, Span(line, column, line, column), []))
    return [fix for fix in fixes if not fix.title.startswith("Ignore")], members


def test_a_fix_that_changes_a_declared_name_changes_its_uses():
    source = """\
        GATHER:
          ticket-$0no:
            prompt: "Which?"
          topic:
            prompt: "About {{ticket-no}}, not {{ticket-note}}?"
            activation: progressive
            depends_on: [ticket-no]
        COMPLETE:
          - WHEN: topic IS SET AND ticket_no IS SET
    """
    fixes, members = offered(source)
    rename = next(fix for fix in fixes if fix.renames)
    expected = str(members[MAIN].document.text).replace("ticket-no", "ticket_no").replace("ticket_note", "ticket-note")
    assert edited(members, rename.edits)[MAIN] == expected


def test_a_mended_agent_name_is_followed_by_its_routes():
    (fix,), members = offered(
        'AGENT: front-$0desk\nGOAL: "Greet"\n# file: b.abl\nAGENT: B\nHANDOFF:\n  - TO: front-desk\n'
    )
    assert edited(members, fix.edits)["b.abl"].endswith("TO: front_desk\n")


def test_it_is_not_offered_where_the_rename_would_be_refused():
    fixes, _ = offered("GATHER:\n  ticket-$0no:\n    required: false\n  ticket_no:\n    required: false\n")
    assert fixes == []


def test_a_fix_that_causes_an_error_is_not_preferred():
    source = """
        MEMORY:
          persistent:
            - PATH: case.id
              SCOPE: execution_tree
        HANDOFF:
          - TO: Billing
            memory_$0grants:
              - path: case.id
        # file: agents/billing.agent.abl
        AGENT: Billing
        GOAL: "Bill"
        ON_START:
          SET: %s
    """
    assert [fix.preferred for fix in offered(source % "granted_memory.case.id = 1")[0]] == [False]
    assert [fix.preferred for fix in offered(source % "copy = granted_memory.case.id")[0]] == [True]


def test_a_declaration_is_copied_from_the_caller_that_grants_the_path():
    declares = "MEMORY:\n  persistent:\n    - PATH: case.id\n      SCOPE: execution_tree\n"
    grants = "HANDOFF:\n  - TO: %s\n    CONTEXT:\n      memory_grants:\n        - path: case.%sid\n"
    others = f"# file: a.abl\nAGENT: Audit\n{declares}# file: z.abl\nAGENT: Hub\n{declares}{grants % ('Desk', '')}"
    fixes, _ = offered(grants % ("Billing", "$0") + others)
    assert [fix.title for fix in fixes] == ["Declare 'case.id' as Hub does"]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (
            'AGENT: Desk\n# how\n# and why\nINSTR$0UCTIONS: "Be brief"\n# what\nGOAL: "Greet"\n',
            'AGENT: Desk\n# what\nGOAL: "Greet"\n# how\n# and why\nINSTRUCTIONS: "Be brief"\n',
        ),
        (
            "AGENT: Desk\nTOOLS:\n  find() -> object\nON_START:\n  CALL: find\n  # kept for later\n  A$0S: hit",
            "AGENT: Desk\nTOOLS:\n  find() -> object\nON_START:\n  CALL: find\n    # kept for later\n    AS: hit",
        ),
    ],
)
def test_the_comments_above_a_line_move_with_it(source, expected):
    (fix,), members = offered(source)
    assert edited(members, fix.edits)[MAIN] == expected
