"""Which files the manual's Neovim set-up gives to the server."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

from e2e.code_server import find_program

MANUAL = Path(__file__).parents[2] / "docs" / "editors.md"
LEFT_ALONE = ["compose.yaml", "package.json", "my-project.json"]
ATTACHED = ["agents/desk.abl", "agents/desk.agent.yaml", "project.json", "project.yaml", "evals/pay.scenario.json"]
# The files that are left alone come first, so that they have had their turn when the last one is attached.
SCRIPT = """
vim.cmd("filetype on")
for _, name in ipairs(arg) do vim.cmd.edit(name) end
assert(vim.wait(60000, function() return #vim.lsp.get_clients({ bufnr = 0 }) > 0 end, 20), "timed out")
local clients = vim.lsp.get_clients()
local names = vim.tbl_map(vim.fn.bufname, vim.tbl_keys(clients[1].attached_buffers))
io.stdout:write(vim.json.encode({ servers = #clients, names = names }))
"""


def test_one_server_gets_agents_manifests_and_scenarios_and_nothing_else(tmp_path):
    (tmp_path / "init.lua").write_text(re.search(r"```lua\n(.*?)```", MANUAL.read_text("utf-8"), re.DOTALL)[1])
    (tmp_path / "script.lua").write_text(SCRIPT)
    for name in LEFT_ALONE + ATTACHED:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("{}")
    homes = {f"XDG_{name}_HOME": str(tmp_path / "home") for name in ("CONFIG", "DATA", "STATE", "CACHE")}
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])

    run = subprocess.run(
        [find_program("nvim"), "--headless", "-u", "init.lua", "-l", "script.lua", *LEFT_ALONE, *ATTACHED],
        cwd=tmp_path,
        env={**os.environ, **homes, "PATH": path},
        capture_output=True,
        text=True,
        timeout=180,
    )

    assert run.returncode == 0, run.stderr
    seen = json.loads(run.stdout)
    assert (seen["servers"], sorted(seen["names"])) == (1, sorted(ATTACHED))
