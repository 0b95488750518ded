"""Runs code-server, which is VS Code's workbench and extension host served to a browser."""

import json
import os
import re
import shutil
import signal
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from e2e.waiting import wait_until

QUIET_SETTINGS = {
    "chat.disableAIFeatures": True,
    "editor.cursorBlinking": "solid",
    "editor.minimap.enabled": False,
    "files.autoSave": "off",
    # Otherwise a rename saves its files itself, at a moment that a test cannot know.
    "files.refactoring.autoSave": False,
    "git.enabled": False,
    "remote.autoForwardPorts": False,
    "telemetry.telemetryLevel": "off",
    "workbench.colorTheme": "Dark Modern",
    "workbench.enableExperiments": False,
    "workbench.reduceMotion": "on",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.startupEditor": "none",
    "workbench.tips.enabled": False,
}


def find_program(name: str) -> str:
    return shutil.which(name) or pytest.fail(f"The editor tests need `{name}` on PATH.", pytrace=False)


def _all_but_python(search_path: str, folder: Path) -> Path:
    """Fills the folder with links to the other programs."""
    folder.mkdir(parents=True)
    for source in map(Path, search_path.split(os.pathsep)):
        for program in source.glob("*"):
            if not program.name.startswith("python"):
                with suppress(FileExistsError):
                    (folder / program.name).symlink_to(program)
    return folder


class CodeServer:
    """One user's editor, with all its state under `home`."""

    def __init__(
        self, home: Path, extensions: Path, settings: Mapping[str, object] | None = None, *, has_python: bool = True
    ) -> None:
        self._home = home
        program = Path(find_program("code-server"))
        # It must run on the Node installed beside it: on an older one it serves pages, but no extension starts.
        search_path = f"{program.parent}{os.pathsep}{os.environ['PATH']}"
        self._environment = {**os.environ, "PATH": search_path, "EXTENSIONS_GALLERY": "{}"}
        if not has_python:
            # With VSCODE_CLI the extension host keeps this PATH, and does not ask a login shell for another.
            self._environment |= {"PATH": str(_all_but_python(search_path, home / "bin")), "VSCODE_CLI": "1"}
        self._command = [
            program,
            f"--config={home / 'config.yaml'}",
            f"--user-data-dir={home}",
            f"--extensions-dir={extensions}",
        ]
        # In a VS Code terminal this would send the command to that window.
        self._environment.pop("VSCODE_IPC_HOOK_CLI", None)
        # A remote window is sure to read a machine-scoped setting, such as `abl.python`, only from Machine.
        for scope, values in (("User", QUIET_SETTINGS), ("Machine", settings or {})):
            (home / scope).mkdir(parents=True)
            (home / scope / "settings.json").write_text(json.dumps(values))

    def install(self, vsix: Path) -> None:
        subprocess.run([*self._command, "--install-extension", vsix], env=self._environment, check=True, timeout=120)

    @contextmanager
    def serving(self, *, trusted: bool) -> Iterator[str]:
        """Yields the address, on a free loopback port."""
        options = ["--auth=none", "--bind-addr=127.0.0.1:0", "--disable-telemetry", "--disable-update-check"]
        if trusted:
            options.append("--disable-workspace-trust")
        log = self._home / "code-server.log"
        with log.open("wb") as output:
            process = subprocess.Popen(
                [*self._command, *options], env=self._environment, stdout=output, stderr=output, start_new_session=True
            )
        try:
            yield wait_until(
                lambda: re.search(r"http://127\.0\.0\.1:\d+", log.read_text(encoding="utf-8")),
                f"code-server to listen (see {log})",
            ).group()
        finally:
            # The group holds the extension host and the language server too.
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
