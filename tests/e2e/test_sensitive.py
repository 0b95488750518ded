"""Following a sensitive value in real VS Code: its hover, and a warning that depends on another file."""

from support.projects import EXAMPLES

DESK, RENTALS = "agents/front-desk.agent.abl", "agents/rentals.agent.abl"


def test_a_leak_is_marked_at_its_exit_and_listed_on_the_value(open_folder):
    editor = open_folder(EXAMPLES / "bike-shop")
    editor.go_to_text(RENTALS, "Your {{bike_type", after=True)
    editor.press(*["Backspace"] * len("bike_type"))
    editor.type("granted_memory.user.home_address")
    editor.press("Escape")
    (problem,) = editor.problems(1)
    assert "holds the sensitive 'user.home_address' of 'Front_Desk'" in problem
    editor.wait_for_squiggles("warning", 1)
    editor.screenshot("sensitive-warning")

    editor.go_to_text(DESK, "user.home_address")
    assert "exposed" in editor.hover("It can leave by")
    editor.screenshot("sensitive-hover")
    editor.press("Escape")
    editor.go_to_text(DESK, "SENSITIVE: true", after=True)
    editor.press(*["Backspace"] * len("true"))
    editor.type("false")
    editor.problems(0)
