"""The preview keeps to its route while the file changes."""

import pytest

from abl_lsp.features.bookmarks import bookmark, follow, transfer_at, transfer_near
from abl_lsp.text import Text
from support.projects import at_cursor

HEAD = "AGENT: Desk\nHANDOFF:\n"
PAY = '  - TO: Billing\n    WHEN: input == "pay"\n'
OWE = '  - TO: Billing\n    WHEN: input == "owe"\n'
LOAN = '  - TO: Loans\n    WHEN: input == "loan"\n'
ACTIONS = "FLOW:\n  pay:\n    HANDOFF: Billing\n  fix:\n    HANDOFF: Repairs\n"


def text_of(located):
    node = located.transfer.node
    return "".join(f"{line}\n" for line in located.caller.file.text.lines[node.line : node.end_line + 1])


def marked(route):
    return route.replace("TO:", "TO:$0")


def followed(before, *edits):
    """The route at the cursor after the file has had each of these texts, as the panel follows it."""
    member, line, _, _ = at_cursor(before)
    document = member.document
    mark = bookmark(document, transfer_at(document, line))
    for text in edits:
        document.update(Text(text))
        if located := follow(document, mark):
            mark = bookmark(document, located)
    return located and text_of(located)


@pytest.mark.parametrize(
    "after",
    [f"# A note\n\n{HEAD}{PAY}{OWE}{LOAN}", HEAD + OWE + LOAN + PAY, HEAD + OWE, HEAD + LOAN + PAY + OWE],
    ids=["lines above", "reordered", "neighbours deleted", "a route above"],
)
def test_it_moves_with_its_route(after):
    assert followed(HEAD + PAY + marked(OWE) + LOAN, after) == OWE


@pytest.mark.parametrize(("old", "new"), [("owe", "debt"), ("Billing", "Accounts")])
def test_it_outlasts_an_edit_of_the_condition_or_the_target(old, new):
    edited = OWE.replace(old, new)
    assert followed(HEAD + PAY + marked(OWE) + LOAN, HEAD + PAY + edited + LOAN) == edited


def test_it_outlasts_a_rename_of_the_caller():
    assert followed(HEAD + PAY + marked(OWE), HEAD.replace("Desk", "Porter") + PAY + OWE) == OWE


@pytest.mark.parametrize("after", [HEAD + OWE + LOAN, HEAD + LOAN.replace("loan", "lend") + OWE, ""])
def test_no_other_route_takes_the_place_of_a_deleted_one(after):
    assert followed(HEAD + marked(PAY) + OWE + LOAN, after) is None


def test_it_comes_back_with_an_undo():
    assert followed(HEAD + marked(PAY) + OWE, HEAD + OWE, HEAD + PAY + OWE) == PAY


def test_of_two_alike_it_keeps_to_its_own():
    second = PAY + "    RETURN: true\n"
    assert followed(HEAD + PAY + marked(second), HEAD + LOAN + PAY + second) == second
    assert followed(HEAD + marked(PAY) + second, HEAD + OWE + second) == OWE


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ('"owe"', '"o$0we"', OWE),
        ("HANDOFF: Billing", "HANDOFF: $0Billing", PAY),
        ("Repairs", "$0Repairs", "    HANDOFF: Repairs\n"),
        ("FLOW", "$0FLOW", None),
    ],
)
def test_the_route_at_the_cursor(old, new, expected):
    member, line, _, _ = at_cursor((HEAD + PAY + OWE + ACTIONS).replace(old, new))
    located = transfer_at(member.document, line)
    assert (located and text_of(located)) == expected


def test_a_lens_that_is_an_edit_behind_finds_its_pair():
    member, line, _, _ = at_cursor(HEAD + PAY + OWE + marked(LOAN))
    assert text_of(transfer_near(member.document, line, "Desk", "Billing")) == OWE
    assert transfer_near(member.document, line, "Desk", "Repairs") is None
