"""The main job in real VS Code: see a bad grant, complete a path, fix E322."""

from playwright.sync_api import expect

from support.projects import EXAMPLES

RECEPTION = "agents/reception.agent.abl"


def test_errors_completion_and_the_e322_fix(open_folder):
    editor = open_folder(EXAMPLES / "needs-fixing")
    before = (editor.folder / RECEPTION).read_text()

    editor.go_to_text(RECEPTION, "langauge")
    editor.wait_for_squiggles("error", 2)
    assert "Did you mean 'user.language'?" in editor.hover("is not declared")
    editor.screenshot("grant-error")

    editor.go_to_text(RECEPTION, "user.langauge", after=True)
    editor.press(*["Backspace"] * len("langauge"))
    assert editor.completions() == ["user.allergies", "user.language"]
    editor.screenshot("path-completion")
    editor.accept_completion("user.language")
    editor.wait_for_squiggles("error", 1)

    editor.go_to_text(RECEPTION, "grant_memory")
    assert editor.quick_fixes()[0] == "Rewrite as memory_grants"
    editor.screenshot("e322-fix")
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
    editor.screenshot("grants-fixed")


def test_a_grant_is_written_from_suggestions_alone(open_folder):
    editor = open_folder(EXAMPLES / "bike-shop")
    desk = "agents/front-desk.agent.abl"
    editor.go_to_text(desk, "history: summary_only", after=True)
    editor.press("Enter")
    editor.accept_completion("memory_grants")
    editor.accept_completion("workflow.job_status")
    assert "summary_only\n      memory_grants:\n        - path: workflow.job_status\n    RETURN" in editor.save(desk)


def test_a_finding_links_to_its_explanation(open_folder):
    editor = open_folder(EXAMPLES / "needs-fixing")
    editor.go_to_text(RECEPTION, "grant_memory")
    editor.hover("is retired")
    expect(editor.explanation("E322")).to_contain_text("Its successor is a list")
    editor.screenshot("explanation")
