"""The same work on Python, with no Python, in the browser's extension host, and on a virtual workspace."""

import re

import pytest
from playwright.sync_api import expect

from support.projects import EXAMPLES

RECEPTION, CASHIER = "agents/reception.agent.abl", "agents/cashier.agent.abl"
DESK, WORKSHOP, TOOLS = "agents/front-desk.agent.abl", "agents/workshop.agent.abl", "tools/shop.tools.abl"
LOG_LINES = {
    "python": r"Using\sPython",
    "no-python": r"WebAssembly\sruntime$",
    "web": r"WebAssembly\sruntime,\sin\sthe\sbrowser",
}


@pytest.mark.parametrize("host", LOG_LINES)
def test_errors_completion_the_e322_fix_and_an_error_across_files(open_folder, host):
    editor = open_folder(EXAMPLES / "needs-fixing", host=host)
    before = (editor.folder / RECEPTION).read_text()

    editor.go_to_text(RECEPTION, "langauge")
    editor.wait_for_squiggles("error", 2)
    assert "Did you mean 'user.language'?" in editor.hover("is not declared")
    editor.screenshot(f"{host}/grant-error")

    editor.go_to_text(RECEPTION, "user.langauge", after=True)
    editor.press(*["Backspace"] * len("langauge"))
    assert editor.completions() == ["user.allergies", "user.language"]
    editor.screenshot(f"{host}/path-completion")
    editor.accept_completion("user.language")
    editor.wait_for_squiggles("error", 1)

    editor.go_to_text(RECEPTION, "grant_memory")
    assert editor.quick_fixes()[0] == "Rewrite as memory_grants"
    editor.screenshot(f"{host}/e322-fix")
    editor.apply_quick_fix("Rewrite as memory_grants")
    editor.wait_for_no_squiggles()

    assert editor.save(RECEPTION) == before.replace("langauge", "language").replace(
        "      grant_memory: [user.allergies, user.language]\n",
        "      memory_grants:\n"
        "        - path: user.allergies\n"
        "          access: read\n"
        "        - path: user.language\n"
        "          access: read\n",
    )

    (problem,) = editor.problems(1)
    assert "is granted read-only by Reception's handoff" in problem
    editor.screenshot(f"{host}/cross-file-error")
    # Behind the editor's back, in a file that was never opened.
    cashier = editor.folder / CASHIER
    cashier.write_text(cashier.read_text().replace("    SET: granted_memory.workflow.room_number = null\n", ""))
    editor.problems(0)

    editor.run("ABL: Show Output")
    expect(editor.page.locator(".panel .view-line", has_text=re.compile(LOG_LINES[host]))).to_be_attached()


def test_rename_moves_the_graph_the_preview_and_tests_in_the_browser(open_folder):
    editor = open_folder(EXAMPLES / "bike-shop", host="web", settings={"editor.stickyScroll.enabled": False})
    before = {path: path.read_text() for path in editor.folder.rglob("*.abl*")}
    editor.go_to_text(DESK, "TO: Workshop")
    editor.page.locator(".codelens-decoration a", has_text="Preview route").first.click()
    preview = editor.panel()
    preview.get_by_role("textbox", name="given intent.category").fill('"repair"')
    expect(preview.locator("dd", has_text="intent.category").first).to_contain_text("(true)")
    editor.screenshot("web/preview")
    editor.run("View: Close All Editors")

    editor.go_to_text(DESK, "workflow.rider_id")
    editor.rename("workflow.member")
    editor.save("agents/accounts.agent.abl")
    assert {path: path.read_text() for path in before} == {
        path: text.replace("workflow.rider_id", "workflow.member") for path, text in before.items()
    }

    editor.open(TOOLS)
    editor.rename_file(TOOLS, "store.tools.abl", edits_others=True)
    assert "store.tools.abl" in editor.save(WORKSHOP)

    graph = editor.show_graph()
    expect(graph.locator(".agent")).to_have_count(6)
    graph.get_by_role("link", name="Workshop, agent").click()
    expect(editor.active_tab).to_contain_text("workshop.agent.abl")
    editor.screenshot("web/graph")

    editor.page.get_by_role("tab", name="Testing").click()
    editor.run("Test: Run All Tests")
    files = editor.page.locator(".test-explorer .monaco-list-row", has_text=".abltest")
    expect(files.and_(editor.page.locator('[aria-label*="(Passed)"]'))).to_have_count(2)
    editor.screenshot("web/tests")
    editor.problems(0)


def test_a_virtual_workspace_gets_webassembly_though_there_is_a_python(open_folder):
    editor = open_folder(EXAMPLES / "needs-fixing", is_virtual=True)
    editor.page.get_by_role("treeitem", name="agents").click()
    editor.page.get_by_role("treeitem", name="reception").click()
    assert any("is granted read-only by Reception's handoff" in problem for problem in editor.problems(3))

    editor.page.locator(".markers-panel .monaco-list-row", has_text="retired").first.dblclick()
    editor.apply_quick_fix("Rewrite as memory_grants")
    assert "grant_memory" not in editor.save(RECEPTION)
    editor.problems(2)

    expect(editor.show_graph().locator(".agent")).to_have_count(3)
    editor.run("ABL: Show Output")
    expect(editor.page.locator(".panel .view-line", has_text=re.compile(r"WebAssembly\sruntime"))).to_be_attached()
    editor.screenshot("virtual/graph")


def test_the_browser_survives_the_deepest_chain_and_recovers_from_a_fatal_error(open_folder):
    deepest = "(" * 63 + "input ? input : " * 64 + "input" + " + 1" * 400 + ")" * 63
    files = {
        f"{name}.agent.abl": f'AGENT: {name}\nGOAL: "Wait"\nCOMPLETE:\n  - WHEN: {condition}\n'
        for name, condition in (("Deepest", deepest), ("Deeper", "input" + " + 1" * 5000))
    }
    editor = open_folder(files, host="web")
    (problem,) = editor.problems(1)
    assert "more than 400 operators" in problem

    # Ours is the one that has replaced `fetch`.
    (worker,) = (each for each in editor.page.workers if each.evaluate("String(fetch).includes('Response.error')"))
    worker.evaluate("setTimeout(() => { throw new RangeError('Maximum call stack size exceeded'); })")
    (editor.folder / "Deeper.agent.abl").write_text('AGENT: Deepest\nGOAL: "Wait"\n')
    assert all("Deepest" in problem for problem in editor.problems(2))
    assert worker not in editor.page.workers
