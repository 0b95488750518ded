"""What someone sees who has just installed the extension, in a browser that reaches no network."""

from playwright.sync_api import Locator, expect

from e2e.waiting import wait_until
from support.projects import EXAMPLES


def wait_for_picture(image: Locator) -> None:
    wait_until(lambda: image.evaluate("image => image.naturalWidth"), "a picture to load")


def test_the_extensions_page_and_its_walkthrough(open_folder):
    editor = open_folder(EXAMPLES / "bike-shop")
    page = editor.page

    editor.press("Control+Shift+X")
    page.locator(".extension-list-item", has_text="Agent Blueprint Language").click()
    icon = page.locator('.extension-editor img.icon[src*="icon.png"]')
    wait_for_picture(icon)
    readme = page.locator("iframe.webview").last.content_frame.frame_locator("#active-frame")
    expect(readme.locator("body")).to_contain_text("Get started with ABL")
    expect(readme.locator("img")).to_have_count(0)
    editor.screenshot("extension-page")

    editor.run("Welcome: Open Walkthrough...")
    page.locator(".quick-input-widget .label-name", has_text="Get started with ABL").click()
    steps = page.locator(".getting-started-step")
    expect(steps.first).to_contain_text("Write with checks")
    for step, picture in (("See a flow", "flow"), ("See the agents", "graph")):
        steps.filter(has_text=step).click()
        wait_for_picture(page.locator(f'.getting-started-media img[srcset*="{picture}.png"]'))
    editor.screenshot("walkthrough")
