"""What every fix promises, on text that is nearly right."""

from itertools import pairwise

from hypothesis import given

from abl_lsp.rules.fix_all import fixed_text
from support.mutations import mutated
from support.projects import MAIN, build, edited
from support.rules import findings_in


def real_comments(members):
    """Those on lines of their own that are not block text."""
    document = members[MAIN].document
    texts = {
        row + entry.line
        for entry in document.entries
        for top in entry.root.children
        for node in top.walk()
        if node.block or (node.spec and node.spec.verbatim)
        for row in range(node.row + 1, node.end_row + 1)
    }
    return sum(line.strip() == "# note" for number, line in enumerate(document.text.lines) if number not in texts)


@given(mutated())
def test_a_fix_has_edits_that_do_not_overlap_and_keeps_comments(content):
    members = build({MAIN: content})
    for finding in findings_in(members):
        for fix in finding.list_fixes():
            for one, other in pairwise(sorted(fix.edits, key=lambda edit: (edit.file.path, edit.span))):
                assert one.file is not other.file or one.span[2:] <= other.span[:2], fix.title
            assert edited(members, fix.edits)[MAIN].count("# note") >= real_comments(members), fix.title


@given(mutated())
def test_fix_all_settles_in_one_run_and_breaks_no_syntax(content):
    members = build({MAIN: content})
    text, _ = fixed_text(members[MAIN], [])
    after = build({MAIN: str(text)})
    assert str(fixed_text(after[MAIN], [])[0]) == str(text)
    assert len(findings_in(after, "syntax-error")) <= len(findings_in(members, "syntax-error"))
