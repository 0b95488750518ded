"""With the setting, the editor shows what `check` reports."""

from abl_lsp.cli.main import main
from lsp.in_process import Editor
from lsp.samples import write
from support.agents import WARNED

BASELINE, DESK = "abl-baseline.json", "agents/desk.abl"


def test_the_editor_follows_the_baseline(tmp_path):
    manifest = '{"entry_agent": "Nobody"}'
    write(tmp_path, {DESK: WARNED, "project.json": manifest, "abl-lsp.toml": f'baseline = "{BASELINE}"\n'})
    with Editor(tmp_path) as editor:
        assert set(editor.problems()) == {DESK, "project.json", "abl-lsp.toml"}

        assert main(["check", "--write-baseline", str(tmp_path / BASELINE), str(tmp_path)]) == 0
        editor.report(BASELINE)
        assert editor.problems() == {}

        editor.open(DESK, f"# Moved\n{WARNED}  glitter: true\n")
        editor.settle()
        assert [found["range"]["start"]["line"] for found in editor.shown()[DESK]] == [5]
