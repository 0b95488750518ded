"""Writing grants in real VS Code. The three main uses are in test_runtimes.py."""

from playwright.sync_api import expect

from support.projects import EXAMPLES

RECEPTION = "agents/reception.agent.abl"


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
