"""Following memory across files in real VS Code: an error, a rename and the graph."""

from playwright.sync_api import expect

from support.projects import EXAMPLES

DESK, WORKSHOP = "agents/front-desk.agent.abl", "agents/workshop.agent.abl"


def test_narrowing_a_grant_marks_the_writer_in_an_unopened_file(open_folder):
    editor = open_folder(EXAMPLES / "bike-shop")
    editor.go_to_text(DESK, "access: readwrite", after=True)
    editor.press(*["Backspace"] * len("write"))
    (problem,) = editor.problems(1)
    assert "is granted read-only by Front_Desk's handoff" in problem

    editor.go_to_text(WORKSHOP, "granted_memory.workflow.job_status")
    editor.wait_for_squiggles("error", 1)
    editor.screenshot("cross-file-error")
    editor.apply_quick_fix("Grant readwrite in Front_Desk")
    editor.wait_for_no_squiggles()


def test_renaming_a_path_reaches_every_agent_that_has_it(open_folder):
    editor = open_folder(EXAMPLES / "bike-shop")
    before = {path: path.read_text() for path in editor.folder.rglob("*.abl")}
    editor.go_to_text(DESK, "workflow.rider_id")
    assert "handoff from Front_Desk" in editor.hover("Accounts")
    editor.screenshot("who-can-see-this")
    editor.press("Escape")
    editor.rename("workflow.member")
    editor.save("agents/accounts.agent.abl")
    assert {path: path.read_text() for path in before} == {
        path: text.replace("workflow.rider_id", "workflow.member") for path, text in before.items()
    }


def test_the_graph_follows_edits_and_opens_sources(open_folder):
    editor = open_folder(EXAMPLES / "bike-shop")
    editor.open(DESK)
    editor.run("View: Toggle Primary Side Bar Visibility")
    graph = editor.show_graph()
    expect(graph.locator(".agent")).to_have_count(6)
    expect(graph.locator(".route.writes")).to_contain_text("workflow.job_status")
    for theme in ("dark", "light"):
        editor.set_theme(theme)
        editor.screenshot(f"graph-{theme}")

    graph.get_by_role("link", name="Workshop, agent").click()
    expect(editor.active_tab).to_contain_text("workshop.agent.abl")
    editor.go_to_text(DESK, "access: readwrite", after=True)
    editor.press(*["Backspace"] * len("write"))
    expect(graph.locator(".route.writes")).to_have_count(0)
