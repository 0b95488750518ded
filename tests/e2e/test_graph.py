"""The graph in real VS Code: readable as it opens, with flows, details and a life beyond its file."""

import re

from playwright.sync_api import expect

from e2e.drawn_projects import file_of, insurer
from support.projects import EXAMPLES

FRONT_DOOR, CLAIMS = file_of("Front_Door"), file_of("Claims")
SMALLEST_TEXT = """() => Math.min(...[...document.querySelectorAll("#scene text")].map(
    (text) => parseFloat(getComputedStyle(text).fontSize) * text.getScreenCTM().a))"""


def assert_legible(graph):
    """No text is under 11 pixels, and nothing sticks out at the sides."""
    canvas, scene = (graph.locator(name).bounding_box() for name in ("#canvas", "#scene"))
    assert round(graph.locator("#scene").evaluate(SMALLEST_TEXT), 1) >= 11
    assert canvas["x"] <= scene["x"] <= scene["x"] + scene["width"] <= canvas["x"] + canvas["width"]


def look_at(editor, graph, name):
    assert_legible(graph)
    for theme in ("dark", "light"):
        editor.set_theme(theme)
        editor.screenshot(f"{name}-{theme}")


def open_beside_the_graph(editor, file):
    editor.run("View: Focus First Editor Group")
    editor.open(file)


def test_forty_agents_one_of_them_and_its_flow(open_folder):
    editor = open_folder(insurer(40, desks=6))
    editor.open(FRONT_DOOR)
    graph = editor.show_graph()
    expect(graph.locator(".agent")).to_have_count(40)
    expect(graph.get_by_role("link", name="Front_Door, supervisor")).to_be_in_viewport()
    look_at(editor, graph, "graph-40")

    far = graph.get_by_role("link", name="Valuations, agent")
    expect(far).not_to_be_in_viewport()
    open_beside_the_graph(editor, file_of("Valuations"))
    expect(far).to_be_in_viewport()

    graph.get_by_role("combobox").select_option("Claims")
    expect(graph.locator("#summary")).to_have_text("10 of 40 agents, 9 routes")
    assert_legible(graph)

    graph.get_by_role("button", name="Show the flow of Claims").click()
    expect(graph.locator(".step")).to_have_count(30)
    expect(graph.get_by_role("link", name="start, start")).to_be_in_viewport()
    look_at(editor, graph, "flow-30")

    last = graph.get_by_role("link", name="thank, step")
    last.press("Tab")
    expect(graph.get_by_role("link", name="way from thank to COMPLETE")).to_be_in_viewport()
    last.press("Enter")
    line = (editor.folder / CLAIMS).read_text().splitlines().index("  thank:") + 1
    expect(editor.cursor).to_contain_text(f"Ln {line},")

    graph.get_by_role("button", name="Back to the agents").click()
    expect(graph.locator("#summary")).to_have_text("10 of 40 agents, 9 routes")


def test_an_edge_tells_what_it_carries_and_opens_its_source_and_its_preview(open_folder):
    editor = open_folder(insurer(8, desks=4))
    editor.open(FRONT_DOOR)
    graph = editor.show_graph()
    expect(graph.locator(".agent")).to_have_count(8)
    look_at(editor, graph, "graph-8")

    card = graph.get_by_role("tooltip")
    edge = graph.get_by_role("link", name="handoff from Front_Door to Claims")
    edge.hover()
    expect(card.locator("dd")).to_contain_text(['intent.category == "claims"', "case.customer_id", "last_4"])
    editor.screenshot("graph-card")
    card.get_by_role("button", name="Source").click()
    line = (editor.folder / FRONT_DOOR).read_text().splitlines().index("  - TO: Claims") + 1
    expect(editor.cursor).to_contain_text(f"Ln {line},")

    graph.get_by_role("link", name="Front_Door, supervisor").press("Tab")
    expect(card).to_contain_text('intent.category == "billing"')
    editor.press("Enter")
    expect(editor.page.locator(".tab", has_text="Front_Door → Billing")).to_be_visible()


def test_the_panel_outlives_a_reload_and_its_file(open_folder):
    torn = {file_of("Torn"): "AGENT: Torn\n<<<<<<< ours\n=======\n>>>>>>> theirs\n"}
    editor = open_folder(insurer(8, desks=4) | torn)
    editor.open(CLAIMS)
    graph = editor.show_graph()
    expect(graph.get_by_role("alert")).to_have_text(f"This graph is incomplete: {file_of('Torn')} could not be read.")
    graph.get_by_role("button", name="Show the flow of Claims").click()
    expect(graph.locator(".step")).to_have_count(30)

    with editor.page.expect_event("load"):
        editor.run("Developer: Reload Window")
    expect(graph.locator(".step")).to_have_count(30)

    (editor.folder / file_of("Torn")).unlink()
    expect(graph.get_by_role("alert")).to_be_hidden()
    open_beside_the_graph(editor, CLAIMS)
    editor.delete_file(CLAIMS)
    expect(graph.get_by_role("status")).to_have_text(re.compile("^No agent is named 'Claims'"))
    graph.get_by_role("button", name="Back to the agents").click()
    expect(graph.locator(".agent.unknown")).to_contain_text("Claims")
    expect(graph.locator(".agent")).to_have_count(8)


def test_the_lens_on_flow_opens_it_and_it_follows_edits(open_folder):
    berths = "agents/berths.agent.abl"
    editor = open_folder(EXAMPLES / "marina")
    editor.go_to_text(berths, "  describe_boat:")
    editor.run("View: Toggle Primary Side Bar Visibility")
    editor.page.locator(".codelens-decoration a", has_text="Show flow").click()
    editor.page.mouse.move(0, 0)
    graph = editor.panel()
    edge = graph.get_by_role("link", name="way from check_size to search")
    expect(edge).to_be_in_viewport()
    editor.screenshot("flow")

    edge.click()
    expect(editor.cursor).to_contain_text(f"({len('search')} selected)")
    editor.type("full")
    expect(graph.get_by_role("link", name="way from check_size to full: ELSE")).to_be_visible()
