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
