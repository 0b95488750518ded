"""A VS Code window, in the words of someone using it. Lines and columns count from 1."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Literal

from playwright.sync_api import FrameLocator, Locator, Page, expect

from e2e.waiting import repeat_until, wait_until

SCREENSHOTS = Path(__file__).parents[2] / "build" / "screenshots"

Severity = Literal["error", "warning", "info"]
Theme = Literal["light", "dark", "high-contrast"]

_THEMES = {
    "light": ("Light Modern", "vs"),
    "dark": ("Dark Modern", "vs-dark"),
    "high-contrast": ("Dark High Contrast", "hc-black"),
}


class Editor:
    def __init__(self, page: Page, folder: Path) -> None:
        self.page = page
        self.folder = folder
        self._group = page.locator(".editor-group-container.active")
        self._quick_input = page.locator(".quick-input-widget")
        self._explorer = page.locator(".explorer-folders-view .monaco-list")
        self._unsaved_badge = page.locator('.activitybar .badge[aria-label*="unsaved"]')
        self.active_tab = self._group.locator(".tab.active")
        self.cursor = page.locator('[id="status.editor.selection"]')
        self.notifications = page.locator(".notification-list-item-message")

    # Files and commands

    def open(self, file: str) -> None:
        """Opens a file by its path in the folder."""
        name = Path(file).name
        self._pick(str(self.folder / file), name)
        expect(self.active_tab).to_contain_text(name)
        expect(self._group.locator(f'.monaco-editor.focused[data-uri$="/{name}"]')).to_be_visible()

    def run(self, command: str) -> None:
        """Runs a command by its full title in the palette."""
        self._pick(f">{command}", command)

    def save(self, file: str) -> str:
        """Saves all files, and returns this one's text once it has changed on disk."""
        path = self.folder / file
        before = path.read_bytes()
        self._wait_for_unsaved_change()
        # A file changed by a rename can be saved only once its tab has opened, a moment later.
        repeat_until(
            lambda: self.run("File: Save All Files"),
            lambda timeout: expect(self._unsaved_badge).to_have_count(0, timeout=timeout),
            "all files to be saved",
        )
        wait_until(lambda: path.read_bytes() != before, f"{file} to change on disk")
        return path.read_bytes().decode()

    def rename_file(self, file: str, new_name: str, *, edits_others: bool = False) -> None:
        """In the Explorer, without bringing the file's tab to the front. VS Code asks before it edits other files."""
        self._select_in_explorer(file)
        self.press("F2")
        self._explorer.locator("input").fill(new_name)
        self.press("Enter")
        if edits_others:
            self._click(self.page.locator(".monaco-dialog-box").get_by_role("button", name="OK"))
            expect(self._explorer_row(new_name)).to_be_visible()
            return
        expect(self._explorer_row(new_name)).to_contain_class("focused")
        expect(self._explorer).to_be_focused()

    def delete_file(self, file: str) -> None:
        self._select_in_explorer(file)
        self.press("Shift+Delete")
        self._click(self.page.locator(".monaco-dialog-box").get_by_role("button", name="Delete"))
        wait_until(lambda: not (self.folder / file).exists(), f"{file} to be deleted")
        expect(self._explorer_row(file)).to_have_count(0)
        expect(self._group.locator(".tab", has_text=Path(file).name)).to_have_count(0)

    def _explorer_row(self, file: str) -> Locator:
        return self._explorer.get_by_role("treeitem", name=re.compile(f"^{re.escape(Path(file).name)}"))

    def _select_in_explorer(self, file: str) -> None:
        """With the keys, since a click would open the file."""
        row = self._explorer_row(file)
        expect(row).to_be_visible()
        self._explorer.focus()
        self.press("Home", *["ArrowDown"] * int(row.get_attribute("data-index") or 0))
        expect(row).to_contain_class("focused")

    def configure(self, settings: Mapping[str, object]) -> None:
        """Replaces the workspace's settings; code-server does not watch the user's."""
        path = self.folder / ".vscode" / "settings.json"
        path.parent.mkdir(exist_ok=True)
        path.write_text(json.dumps(settings), encoding="utf-8")

    # Typing

    def go_to(self, line: int, column: int = 1) -> None:
        self._show_quick_input(f":{line}:{column}")
        expect(self._quick_input.locator(".monaco-list-row")).to_contain_text(f"line {line}")
        self.press("Enter")
        expect(self._quick_input).to_be_hidden()
        expect(self.cursor).to_contain_text(f"Ln {line},")

    def go_to_text(self, file: str, text: str, *, after: bool = False) -> None:
        """Opens a file with the cursor before, or after, the first `text` in its saved content."""
        content = (self.folder / file).read_text(encoding="utf-8")
        lines = content[: content.index(text) + (len(text) if after else 0)].split("\n")
        self.open(file)
        self.go_to(len(lines), len(lines[-1]) + 1)

    def type(self, text: str) -> None:
        """Types key by key, so indentation rules, closing pairs and suggestions all act."""
        self.page.keyboard.type(text, delay=15)

    def press(self, *keys: str) -> None:
        for key in keys:
            self.page.keyboard.press(key)

    def token(self, text: str) -> Locator:
        """The coloured piece of a visible line that is exactly `text`."""
        return self._group.locator(".view-line > span > span").filter(has_text=_exactly(text)).first

    # Diagnostics

    def wait_for_squiggles(self, severity: Severity = "error", count: int | None = None) -> None:
        """Waits for `count` squiggles in the visible lines, or for any."""
        squiggles = self._group.locator(f".squiggly-{severity}")
        if count is None:
            expect(squiggles.first).to_be_attached()
        else:
            expect(squiggles).to_have_count(count)

    def wait_for_no_squiggles(self) -> None:
        """Also true before the server's first answer, so see a squiggle first."""
        expect(self._group.locator(".squiggly-error, .squiggly-warning")).to_have_count(0)

    def problems(self, count: int) -> list[str]:
        """Opens the Problems view and reads its rows, once there are `count`. The focus stays there."""
        self.run("Problems: Focus on Problems View")
        expect(self.page.locator(".markers-panel")).to_be_visible()
        rows = self.page.locator(".markers-panel .monaco-list-row:has(.marker-icon)")
        expect(rows).to_have_count(count)
        return _texts(rows)

    def explanation(self, code: str) -> Locator:
        """Clicks a code in the open hover or Problems view, and returns the page that explains it."""
        links = self.page.locator(".monaco-hover a.code-link, .markers-panel a.monaco-link")
        self._click(links.filter(has_text=code, visible=True).first)
        page = self._webview("vscode.markdown-language-features").locator("body")
        expect(page).to_contain_text(code)
        return page

    # Language features

    def hover(self, containing: str = "") -> str:
        """Shows the hover at the cursor and reads it."""
        hover = self._group.locator(".monaco-hover").filter(visible=True, has_text=re.compile(r"\S"))
        loaded = hover.filter(has_text=containing).filter(has_not_text="Loading...")
        repeat_until(
            lambda: self.press("Escape", "Control+k", "Control+i"),
            lambda timeout: expect(loaded).to_be_visible(timeout=timeout),
            f"a hover with {containing!r}",
        )
        return _texts(hover)[0]

    def completions(self) -> list[str]:
        """Triggers completion and returns the labels in sight, leaving the list open."""
        labels = self._suggestions().locator(".label-name")
        repeat_until(
            lambda: self.press("Escape", "Control+Space"),
            lambda timeout: expect(labels.first).to_be_visible(timeout=timeout),
            "completions",
        )
        return _texts(labels)

    def accept_completion(self, label: str) -> None:
        if not self._suggestions().count():
            self.completions()
        self._click(self._suggestions().locator(".label-name").filter(has_text=_exactly(label)))

    def quick_fixes(self) -> list[str]:
        """Lists the actions at the cursor, leaving the menu open."""
        repeat_until(
            lambda: self.press("Escape", "Control+."),
            lambda timeout: expect(self._actions().first).to_be_visible(timeout=timeout),
            "quick fixes",
        )
        return _texts(self._actions().locator(".title"))

    def apply_quick_fix(self, title: str) -> None:
        """Applies the first action whose title contains `title`."""
        titles = _texts(self._actions().locator(".title")) or self.quick_fixes()
        wanted = next((index for index, text in enumerate(titles) if title in text), None)
        assert wanted is not None, f"No quick fix {title!r} among {titles}"
        # The menu ignores the pointer until it has moved, so the keyboard is the surer way.
        row = self._actions().nth(wanted)
        for _ in titles:
            if "focused" not in (row.get_attribute("class") or ""):
                self.press("ArrowDown")
        expect(row).to_contain_class("focused")
        self._confirm_edit()
        self._wait_for_unsaved_change()

    def rename(self, new_name: str, *, is_saved_at_once: bool = False) -> None:
        """Renames the symbol at the cursor."""
        box = self._group.locator("input.rename-input")
        repeat_until(
            lambda: self.press("F2"), lambda timeout: expect(box).to_be_focused(timeout=timeout), "the rename box"
        )
        box.fill(new_name)
        self._confirm_edit()
        expect(box).to_be_hidden()
        if not is_saved_at_once:
            self._wait_for_unsaved_change()

    def panel(self) -> FrameLocator:
        """The frame of the extension's newest panel."""
        return self._webview("abl-language-server.abl-language-server")

    def show_graph(self) -> FrameLocator:
        """Opens the agent graph and returns its frame, once it has something to say."""
        self.run("ABL: Show Agent Graph")
        graph = self.panel()
        expect(graph.locator("#notice")).not_to_contain_text("Reading the project")
        return graph

    # Appearance

    def set_theme(self, theme: Theme) -> None:
        name, css_class = _THEMES[theme]
        self.run("Preferences: Color Theme")
        expect(self._quick_input.locator("input").first).to_have_attribute("placeholder", re.compile("Color Theme"))
        self._quick_input.locator("input").first.fill(name)
        self._click(self._quick_pick(name))
        expect(self.page.locator(".monaco-workbench")).to_contain_class(css_class)
        for frame in self.page.frames:
            if frame.locator("body[data-vscode-theme-kind]").count():
                expect(frame.locator("body")).to_contain_class(f"vscode-{theme}")

    def screenshot(self, name: str) -> Path:
        path = SCREENSHOTS / f"{name}.png"
        self.page.screenshot(path=path)
        return path

    def _show_quick_input(self, text: str) -> None:
        box = self._quick_input.locator("input").first
        repeat_until(
            lambda: self.press("F1"), lambda timeout: expect(box).to_be_focused(timeout=timeout), "the palette"
        )
        box.fill(text)

    def _pick(self, query: str, label: str) -> None:
        row = self._quick_pick(label)
        repeat_until(
            lambda: self._show_quick_input(query),
            lambda timeout: expect(row).to_be_visible(timeout=timeout),
            f"{label!r} in the palette",
        )
        self._click(row)

    def _quick_pick(self, label: str) -> Locator:
        return self._quick_input.locator(".label-name").filter(has_text=_exactly(label)).first

    def _click(self, element: Locator) -> None:
        element.click()
        # A resting pointer would raise tooltips and hovers of its own.
        self.page.mouse.move(0, 0)

    def _suggestions(self) -> Locator:
        return self.page.locator(".suggest-widget.visible:not(.message) .monaco-list-row")

    def _actions(self) -> Locator:
        return self.page.locator(".action-widget .monaco-list-row.action")

    def _confirm_edit(self) -> None:
        """Presses Enter and waits for its edit. The badge alone would not do: an earlier edit may have raised it."""

        def in_sight() -> list[str]:
            # A fix in another file shows only in the squiggle that it removes.
            shown = self._group.locator('.view-lines, [class*="squiggly-"]')
            return shown.or_(self._unsaved_badge).all_text_contents()

        before = in_sight()
        self.press("Enter")
        wait_until(lambda: in_sight() != before, "the edit")

    def _wait_for_unsaved_change(self) -> None:
        expect(self._unsaved_badge).to_be_attached()

    def _webview(self, extension: str) -> FrameLocator:
        newest = self.page.locator(f'iframe.webview[src*="extensionId={extension}"]').last
        return newest.content_frame.frame_locator("#active-frame")


def _exactly(text: str) -> re.Pattern[str]:
    return re.compile(r"^\s*" + r"\s".join(re.escape(word) for word in text.split(" ")) + r"\s*$")


def _texts(elements: Locator) -> list[str]:
    return [" ".join(text.split()) for text in elements.all_inner_texts()]
