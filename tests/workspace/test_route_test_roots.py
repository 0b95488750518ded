"""Which project a file of route tests belongs to."""

import pytest

from support.route_tests import SHOP

WRONG = "TEST: one\nROUTE: Hub -> Verifier\nRUN: nowhere\n"
FLAT = {name.removeprefix("agents/"): content for name, content in SHOP.items()}


def codes(editor):
    return {name: [str(problem) for problem in problems] for name, problems in editor.problems().items()}


@pytest.mark.parametrize("agents", [SHOP, FLAT, {**SHOP, "project.json": "{}"}], ids=["layout", "flat", "manifest"])
@pytest.mark.parametrize("name", ["a.abltest", "qa/a.ABLTEST", "tests/deep/down/a.abltest"])
def test_tests_see_the_agents_near_them(start, agents, name):
    ((file, (problem,)),) = codes(start({**agents, name: WRONG})).items()
    assert file == name and "unknown-test-name" in problem


def test_with_a_manifest_they_may_lie_anywhere(start):
    (problem,) = codes(start({**SHOP, "project.json": "{}", "a/b/c/d.abltest": WRONG}))["a/b/c/d.abltest"]
    assert "unknown-test-name" in problem


def test_agents_beside_them_come_first(start):
    own = {f"tests/case/{name}": content.replace("ask", "nowhere") for name, content in FLAT.items()}
    assert codes(start({**SHOP, **own, "tests/case/a.abltest": WRONG})) == {}


@pytest.mark.parametrize("rule", [{".gitignore": "*.abltest"}, {"abl-lsp.toml": 'exclude = ["tests/"]'}])
def test_ignored_and_excluded_tests_are_skipped(start, rule):
    assert codes(start({**SHOP, **rule, "tests/a.abltest": WRONG})) == {}


def test_a_test_follows_changes_to_itself_and_to_its_agents(start, store):
    editor = start(SHOP)
    store.write({"tests/a.abltest": WRONG})
    editor.report("tests/a.abltest")
    editor.settle()
    assert list(codes(editor)) == ["tests/a.abltest"]
    verifier = "agents/verifier.agent.abl"
    editor.open(verifier, SHOP[verifier].replace("ask", "nowhere"))
    editor.settle()
    assert codes(editor) == {}
