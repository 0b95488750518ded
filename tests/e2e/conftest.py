"""Fixtures that open the packaged extension in real VS Code."""

import json
import shutil
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from pathlib import Path
from textwrap import dedent
from typing import Literal
from urllib.parse import quote

import pytest
from playwright.sync_api import Browser, expect, sync_playwright

from e2e.code_server import CodeServer, find_program
from e2e.editor import Editor
from e2e.virtual_files import virtual_workspace
from e2e.waiting import TIMEOUT_SECONDS

DIST = Path(__file__).parents[2] / "dist"

LOOPBACK_ONLY = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE 127.0.0.1",
]


@pytest.fixture(scope="session")
def browser() -> Iterator[Browser]:
    expect.set_options(timeout=TIMEOUT_SECONDS * 1000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find_program("chromium"), args=LOOPBACK_ONLY)


@pytest.fixture(scope="session")
def extensions(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """A folder of extensions that holds the newest `.vsix`."""
    packages = sorted(DIST.glob("*.vsix"), key=lambda file: file.stat().st_mtime)
    if not packages:
        pytest.fail("There is no dist/*.vsix. Run `make vsix` first.", pytrace=False)
    folder = tmp_path_factory.mktemp("extensions")
    CodeServer(tmp_path_factory.mktemp("installer"), folder).install(packages[-1])
    return folder


@pytest.fixture(scope="session")
def web_extensions(extensions: Path, tmp_path_factory: pytest.TempPathFactory) -> Path:
    """The same without its `main`, so that it runs in the browser's extension host, as in VS Code for the Web."""
    folder = tmp_path_factory.mktemp("web-extensions")
    (installed,) = extensions.glob("*/package.json")
    manifest = json.loads(installed.read_text(encoding="utf-8"))
    del manifest["main"]
    copy = shutil.copytree(installed.parent, folder / installed.parent.name)
    (copy / installed.name).write_text(json.dumps(manifest), encoding="utf-8")
    return folder


@pytest.fixture
def open_folder(browser: Browser, extensions: Path, tmp_path_factory: pytest.TempPathFactory, request):
    """Opens a fresh editor on a copy of a folder, or on files given as `{path: indented text}`."""

    def open_folder(
        source: Path | Mapping[str, str],
        *,
        settings: Mapping[str, object] | None = None,
        trusted: bool = True,
        host: Literal["python", "no-python", "web"] = "python",
        is_virtual: bool = False,
    ) -> Editor:
        scratch = tmp_path_factory.mktemp("editor")
        folder = _copy(source, scratch)
        installed = request.getfixturevalue("web_extensions") if host == "web" else extensions
        query = f"folder={quote(str(folder))}"
        if is_virtual:
            # Without their list, the editor takes all the extensions that it finds.
            installed = shutil.copytree(installed, scratch / "extensions", ignore=lambda *_: ["extensions.json"])
            query = f"workspace={quote(str(virtual_workspace(folder, installed)))}"
        server = CodeServer(scratch / "home", installed, settings, has_python=host != "no-python")
        address = cleanup.enter_context(server.serving(trusted=trusted))
        page = cleanup.enter_context(browser.new_context(viewport={"width": 1400, "height": 850})).new_page()
        editor = Editor(page, folder)
        # A failure is far easier to read with a picture of where it stopped.
        cleanup.callback(editor.screenshot, f"last/{request.node.name}")
        page.goto(f"{address}/?{query}")
        expect(page.locator(".explorer-folders-view .monaco-list-row").first).to_be_visible()
        return editor

    with ExitStack() as cleanup:
        yield open_folder


def _copy(source: Path | Mapping[str, str], scratch: Path) -> Path:
    if isinstance(source, Path):
        return shutil.copytree(source, scratch / source.name)
    folder = scratch / "project"
    for name, text in source.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(dedent(text).lstrip("\n"), encoding="utf-8")
    return folder
