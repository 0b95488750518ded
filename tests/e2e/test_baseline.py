"""A baseline in real VS Code."""

from abl_lsp.cli.main import main
from support.agents import WARNED


def test_a_recorded_finding_goes_and_a_new_one_shows(open_folder):
    editor = open_folder({"desk.abl": WARNED, "abl-lsp.toml": 'baseline = "abl-baseline.json"\n'})
    editor.open("desk.abl")
    assert any("This baseline cannot be used" in problem for problem in editor.problems(2))

    assert main(["check", "--write-baseline", str(editor.folder / "abl-baseline.json"), str(editor.folder)]) == 0
    editor.wait_for_no_squiggles()
    editor.go_to_text("desk.abl", "sparkle: true", after=True)
    editor.type("\nglitter: true")
    (problem,) = editor.problems(1)
    assert "glitter" in problem
    editor.screenshot("baseline")
