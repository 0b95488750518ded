"""Fixtures that open the packaged extension in real VS Code."""

import shutil
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from pathlib import Path
from textwrap import dedent
from urllib.parse import quote

import pytest
from playwright.sync_api import Browser, expect, sync_playwright

from e2e.code_server import CodeServer, find_program
from e2e.editor import Editor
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


@pytest.fixture
def open_folder(browser: Browser, extensions: Path, tmp_path_factory: pytest.TempPathFactory, request):
    """Opens a fresh editor on a copy of a folder, or on files given as `{path: indented text}`."""

    def open_folder(
        source: Path | Mapping[str, str], *, settings: Mapping[str, object] | None = None, trusted: bool = True
    ) -> Editor:
        scratch = tmp_path_factory.mktemp("editor")
        folder = _copy(source, scratch)
        server = CodeServer(scratch / "home", extensions, settings)
        address = cleanup.enter_context(server.serving(trusted=trusted))
        page = cleanup.enter_context(browser.new_context(viewport={"width": 1400, "height": 850})).new_page()
        editor = Editor(page, folder)
        # A failure is far easier to read with a picture of where it stopped.
        cleanup.callback(editor.screenshot, f"last/{request.node.name}")
        page.goto(f"{address}/?folder={quote(str(folder))}")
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
