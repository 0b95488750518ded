"""Tests that are written for the author: the missing ones, and one from a preview."""

import pytest

from abl_lsp.features.missing_tests import offers
from abl_lsp.features.route_test_text import UnrecordableError, recorded, worded
from abl_lsp.index.view import View
from abl_lsp.runtime.coverage import coverage_of
from abl_lsp.runtime.route_tests import run_file
from abl_lsp.semantics.links import all_links
from support.projects import EXAMPLES, MAIN, build, files_of
from support.route_tests import SHOP, TESTS, changed
from support.rules import findings_in, text

HUB = "agents/hub.agent.abl"
ON_THE_ROUTE = 27


def offered(files, name=HUB, line=ON_THE_ROUTE, is_asked_for=False):
    return list(offers(build(files)[name], line, is_asked_for=is_asked_for))


def written(offer):
    edit = offer.addition.edit
    return str(edit.file.text.apply([edit.change]))


def judged(files, tests):
    """The findings in the tests, their statuses, and the grants that still lack one."""
    member = build({**files, TESTS: tests})[TESTS]
    results = run_file(member)
    coverage = coverage_of([member.project], {each for result in results for each in result.exercised})
    return findings_in({TESTS: member}), {result.status for result in results}, [gap.name for gap in coverage.gaps]


def test_a_route_gets_its_three_tests_in_a_new_file():
    (offer,) = offered(SHOP)
    assert offer.addition.is_new and offer.addition.edit.file.path.replace("\\", "/").endswith("/tests/hub.abltest")
    assert written(offer) == text("""
        TEST: Verifier gets what it is granted
        ROUTE: Hub -> Verifier
        GIVEN:
          intent.category = "verify"
          workflow.customer_id = "sample"
        STORED: user.tier = "sample"
        ALLOWED: true
        EXPECT:
          - granted_memory.workflow.customer_id == "sample"
          - granted_memory.user.tier == "sample"

        TEST: Verifier is reached with nothing to grant
        ROUTE: Hub -> Verifier
        GIVEN:
          intent.category = "verify"
          workflow.customer_id = null
          user.tier = null
        ALLOWED: true
        EXPECT:
          - granted_memory.workflow.customer_id IS NOT SET
          - granted_memory.user.tier IS NOT SET

        TEST: Verifier writes workflow.customer_id
        ROUTE: Hub -> Verifier
        GIVEN:
          intent.category = "verify"
          workflow.customer_id = "sample"
        ANSWERS: code = 2
        TOOLS: look_up = {id: "changed"}
        RUN: ask
        AFTER: workflow.customer_id == "changed"
    """)


def test_on_request_all_of_the_callers_routes_are_offered_too():
    route, caller = offered(SHOP, is_asked_for=True)
    assert judged(SHOP, written(route)) == ([], {"pass"}, ["Hub -> Partner: user.tier"])
    assert judged(SHOP, written(caller)) == ([], {"pass"}, [])
    assert offered({**SHOP, TESTS: written(caller)}, is_asked_for=True) == []


@pytest.mark.parametrize("example", ["bike-shop", "marina"])
def test_an_empty_file_is_filled_with_tests_that_cover_the_project(example):
    folder = EXAMPLES / example
    files = {path.relative_to(folder).as_posix(): path.read_text("utf-8") for path in folder.rglob("*.abl")}
    (offer,) = offered({**files, TESTS: ""}, TESTS, 0, is_asked_for=True)
    assert judged(files, written(offer)) == ([], {"pass"}, [])


@pytest.mark.parametrize("ending", ["", "\n", "\n\n"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_only_what_is_missing_is_appended_under_a_free_name(ending, newline):
    own = "TEST: Verifier gets what it is granted\nROUTE: Hub -> Verifier\nEXPECT: granted_memory.user.tier IS NOT SET"
    (offer,) = offered({**SHOP, TESTS: (own + ending).replace("\n", newline)})
    after = written(offer)
    assert after.startswith(f"{own}\n\nTEST: Verifier gets what it is granted (2)\n".replace("\n", newline))
    assert after.count("user.tier IS NOT SET") == 1
    assert judged(SHOP, after)[:2] == ([], {"pass"})


def test_a_write_that_samples_do_not_reach_says_what_to_fill_in_once():
    files = changed(SHOP, "= found.id", "= UNIQUE_ID()")
    (offer,) = offered(files)
    assert "# Fill in: the ANSWERS and TOOLS with which Verifier writes workflow.customer_id" in written(offer)
    assert judged(files, written(offer))[0] == []
    assert offered({**files, TESTS: written(offer)}) == []


def test_the_values_of_its_when_choose_a_route_among_several():
    files = files_of("""
        MEMORY:
          session: [small, large]
        HANDOFF:
          - TO: Billing
            WHEN: amount > 100 AND kind IN ["bill", "fine"]
            CONTEXT:
              memory_grants: [{path: large}]
          - TO: Billing
            WHEN: amount <= 100 AND (kind IS SET OR urgent)
            CONTEXT:
              memory_grants: [{path: small}]
    """)
    _, offer = offered(files, MAIN, 6, is_asked_for=True)
    assert judged(files, written(offer)) == ([], {"pass"}, [])


def saved(given, name="as it is"):
    member = build(SHOP)[HUB]
    return worded(recorded(member, all_links(View(member))[0], given, {"user.tier": "gold"}, name))


def test_a_preview_is_saved_with_all_that_is_known():
    assert saved({"intent.category": "verify", "region": 'the "north" # 1'}) == text(r"""
        TEST: as it is
        ROUTE: Hub -> Verifier
        GIVEN:
          intent.category = "verify"
          region = "the \"north\" # 1"
        STORED: user.tier = "gold"
        ALLOWED: true
        EXPECT:
          - region == "the \"north\" # 1"
          - _handoff_summary == "From the the \"north\" # 1."
          - granted_memory.workflow.customer_id == "c-1"
          - granted_memory.user.tier == "gold"
    """)


def test_a_closed_route_is_saved_as_that():
    assert saved({"intent.category": "claim"}).endswith("ALLOWED: false\n")


def test_a_route_whose_when_is_still_open_is_saved_with_what_it_carries():
    assert "ALLOWED" not in saved({})
    assert 'granted_memory.user.tier == "gold"' in saved({})


@pytest.mark.parametrize("name", ["a # b", "|", "open (\nROUTE: A -> B"])
def test_any_name_stays_a_name(name):
    assert judged(SHOP, saved({}, name))[:2] == ([], {"pass"})


def test_a_misspelt_name_is_not_saved():
    with pytest.raises(UnrecordableError, match="Did you mean 'region'"):
        saved({"regoin": "north"})
