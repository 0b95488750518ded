"""Writing route tests in real VS Code: the code action, completion, an error and a rename."""

from support.route_tests import SHOP

HUB, TESTS = "agents/hub.agent.abl", "tests/hub.abltest"


def test_the_missing_tests_are_written_into_a_new_file_and_follow_their_agents(open_folder):
    editor = open_folder(SHOP)
    editor.go_to_text(HUB, "access: readwrite")
    editor.apply_quick_fix("Write the missing tests for the route to Verifier")
    assert "RUN: ask" in editor.save(TESTS)

    editor.go_to_text(TESTS, "RUN: ask", after=True)
    editor.press("Backspace", "Backspace", "Backspace")
    assert editor.completions() == ["ask", "check", "record"]
    editor.screenshot("route-test-completion")
    editor.press("Escape")
    editor.type("aks")
    (problem,) = editor.problems(1)
    assert "'aks' is not a step of 'Verifier'" in problem

    editor.go_to_text(TESTS, "RUN: a", after=True)
    editor.apply_quick_fix("Change to 'ask'")
    editor.wait_for_no_squiggles()
    editor.rename("begin")
    assert "entry_point: begin" in editor.save("agents/verifier.agent.abl")
    assert "RUN: begin" in (editor.folder / TESTS).read_text()
