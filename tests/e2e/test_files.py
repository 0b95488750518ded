"""Files that are renamed, deleted or left unsaved in real VS Code."""

from playwright.sync_api import expect

from e2e.waiting import wait_until
from lsp.samples import BILLING, BILLING_TEXT, DESK, DESK_TEXT

AUDIT, TILL = "agents/audit.agent.abl", "agents/till.agent.abl"
SHOP = {
    "project.json": '{\n  "entry_agent": "Desk"\n}\n',
    DESK: DESK_TEXT,
    BILLING: BILLING_TEXT,
    AUDIT: 'AGENT: Audit\nGOAL: "Check"\nHANDOFF:\n  - TO: Desk\n    WHEN: input == "back"\n',
}


def test_a_renamed_and_then_deleted_file_leaves_no_ghost(open_folder):
    def rename(old, new, also_in):
        editor.go_to_text(DESK, old)
        editor.rename(new, is_saved_at_once=True)
        for name in (DESK, also_in):
            wait_until(lambda name=name: new in (editor.folder / name).read_text(), f"{name} to be saved")

    editor = open_folder(SHOP, settings={"files.refactoring.autoSave": True})
    editor.open(BILLING)
    editor.run("View: Keep Editor")
    rename("workflow.total", "workflow.sum", also_in=BILLING)
    editor.rename_file(BILLING, "till.agent.abl")
    editor.delete_file(TILL)
    (problem,) = editor.problems(1)
    assert "No agent in this project is named 'Billing'" in problem
    editor.screenshot("deleted-agent")

    editor.run("ABL: Restart Server")
    rename("Desk", "Hub", also_in=AUDIT)
    assert editor.problems(1) == [problem]
    editor.go_to_text(DESK, "workflow.sum")
    editor.rename("workflow.due")
    editor.save(DESK)
    assert sorted(path.name for path in editor.folder.rglob("*.abl")) == ["audit.agent.abl", "desk.agent.abl"]


def test_a_rename_sees_the_manifests_unsaved_text_and_leaves_json_its_own_checks(open_folder):
    editor = open_folder(SHOP)
    editor.go_to_text("project.json", "{", after=True)
    editor.page.keyboard.insert_text(' "description": "Routes guests to the right agent"')
    problems = " ".join(editor.problems(2))
    assert "Expected comma" in problems
    assert "The entry agent and the listed files are not checked" in problems
    editor.screenshot("broken-manifest")
    editor.go_to_text("project.json", "{", after=True)
    editor.press("End")
    editor.type(",")
    editor.wait_for_no_squiggles()

    editor.go_to_text(DESK, "Desk")
    editor.rename("Hub")
    saved = editor.save("project.json")
    assert saved == '{ "description": "Routes guests to the right agent",\n  "entry_agent": "Hub"\n}\n'
    expect(editor.notifications).to_have_count(0)
