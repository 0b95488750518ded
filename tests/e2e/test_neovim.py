"""The Neovim set-up of the manual, in real Neovim."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from e2e.code_server import find_program
from support.projects import EXAMPLES

HERE = Path(__file__).parent


def test_the_documented_set_up_reports_and_fixes(tmp_path):
    manual = (HERE.parents[1] / "docs" / "editors.md").read_text()
    init = tmp_path / "init.lua"
    init.write_text(re.search(r"```lua\n(.*?)```", manual, re.DOTALL)[1])
    file = (
        shutil.copytree(EXAMPLES / "needs-fixing", tmp_path / "h\u00f4tel project") / "agents" / "reception.agent.abl"
    )
    homes = {f"XDG_{name}_HOME": str(tmp_path / "home") for name in ("CONFIG", "DATA", "STATE", "CACHE")}
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])

    run = subprocess.run(
        [find_program("nvim"), "--headless", "-u", init, "-l", HERE / "neovim.lua", file],
        env={**os.environ, **homes, "PATH": path},
        capture_output=True,
        text=True,
        timeout=180,
    )

    assert run.returncode == 0, run.stderr
    assert json.loads(run.stdout) == {
        "before": ["E322", "INVALID_HANDOFF_MEMORY_GRANT"],
        "after": ["INVALID_HANDOFF_MEMORY_GRANT"],
    }
    assert "      memory_grants:\n        - path: user.allergies\n          access: read\n" in file.read_text("utf-8")
