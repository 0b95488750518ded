"""Navigation, rename and the outline, between agents and their route tests."""

import re

import pytest

from abl_lsp.features.hover import hover
from abl_lsp.features.navigation import references
from abl_lsp.features.outline import folding_ranges, outline
from abl_lsp.features.rename import RefusedError, rename
from support.projects import build, edited
from support.route_tests import SHOP, TESTS, with_tests
from support.rules import findings_in

FILES = with_tests("""
    TEST: first
    ROUTE: Hub -> Verifier
    GIVEN:
      intent.category = "verify"
      region = "north"
      case_number: 7
    STORED: user.tier = "gold"
    EXPECT:
      - granted_memory.workflow.customer_id == "c-1"
      - region IS SET AND case_number IS NOT SET
    ANSWERS: code = 12
    TOOLS: look_up = {id: "c-2"}
    RUN: check
    REFUSED: [user.tier]
    AFTER: workflow.customer_id == "c-2" AND last_look_up_result IS NOT SET

    # The other one.
    TEST: second
    ROUTE: Hub -> Partner
    EXPECT: granted_memory.user.tier IS NOT SET
""")


def at(members, file, word):
    """The last place where the word stands."""
    lines = members[file].document.text.lines
    line = max(number for number, text in enumerate(lines) if word in text)
    return members[file], line, lines[line].rindex(word) + 1


@pytest.mark.parametrize("origin", ["agent", "test"])
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Hub", "Desk"),
        ("Verifier", "Checker"),
        ("check", "search"),
        ("look_up", "find"),
        ("code", "pin"),
        ("region", "area"),
        ("case_number", "ticket"),
        ("user.tier", "user.level"),
        ("workflow.customer_id", "workflow.client"),
        ("verify", "prove"),
    ],
)
def test_a_rename_reaches_the_tests_and_may_start_in_one(old, new, origin):
    members = build(FILES)
    file = TESTS if origin == "test" else next(name for name, content in SHOP.items() if old in content)
    after = edited(members, rename(*at(members, file, old), new))
    assert after[TESTS] == FILES[TESTS].replace(old, new)
    assert any(re.search(rf"\b{new}\b", after[name]) for name in SHOP)
    assert findings_in(build(after)) == []


def test_a_step_or_a_field_of_another_agent_is_another_thing():
    twin = SHOP["agents/verifier.agent.abl"].replace("Verifier", "Twin")
    members = build({**FILES, "agents/twin.agent.abl": twin})
    for word in ("check", "code"):
        assert {hit.unit.name for hit in references(*at(members, "agents/twin.agent.abl", word))} == {"Twin"}


def test_a_test_defines_nothing():
    members = build(FILES)
    with pytest.raises(RefusedError, match="not defined in this project"):
        rename(*at(members, TESTS, "intent.category"), "topic")


def test_a_broken_line_of_a_test_holds_up_a_rename():
    members = build({**FILES, TESTS: FILES[TESTS] + "EXPECT: (region == 1\n"})
    with pytest.raises(RefusedError, match=r"routes\.abltest, line 21"):
        rename(*at(members, "agents/hub.agent.abl", "region"), "area")


@pytest.mark.parametrize(
    ("word", "shown"),
    [
        ("Verifier", "agent `Verifier`"),
        ("check", "step `check`"),
        ("code", "field `code` (number)"),
        ("workflow.customer_id", "execution"),
        ("REFUSED", "Any other refusal fails the test."),
    ],
)
def test_hover(word, shown):
    assert shown in hover(*at(build(FILES), TESTS, word)).markdown


def test_the_outline_lists_the_tests_and_each_folds():
    document = build(FILES)[TESTS].document
    items = [(item.name, item.detail, item.span.line, item.span.end_line) for item in outline(document)]
    assert items == [("first", "Hub -> Verifier", 0, 14), ("second", "Hub -> Partner", 17, 19)]
    assert {(0, 14), (17, 19)} <= set(folding_ranges(document))
