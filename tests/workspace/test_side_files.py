"""The editor follows the manifest and the locale catalogs."""

import pytest

DESK, MANIFEST, CATALOG = "agents/desk.agent.abl", "project.json", "locales/de/_shared.json"
DESK_TEXT = 'AGENT: Desk\nGOAL: "Help"\nON_START:\n  RESPOND: "{{locale.HELLO}}"\n'
SHOP = {DESK: DESK_TEXT, MANIFEST: '{\n  "entry_agent": "Desk"\n}\n'}
MISSPELT = SHOP[MANIFEST].replace("Desk", "Dsek")


def test_the_manifest_on_disk(start, store):
    editor = start(SHOP)
    for text, problems in [(MISSPELT, ["unknown-entry-agent"]), ("{", ["malformed-manifest"]), ("{}", None)]:
        store.write({MANIFEST: text})
        editor.report(MANIFEST)
        assert editor.problems().get(MANIFEST) == problems


def test_a_deleted_manifest_takes_its_findings_along(start, store):
    editor = start({**SHOP, MANIFEST: MISSPELT})
    assert editor.shown()[MANIFEST][0]["range"]["start"] == {"line": 1, "character": 18}
    store.remove(MANIFEST)
    editor.report(MANIFEST)
    assert editor.problems() == {}


def test_the_manifest_follows_the_agents_name_as_it_is_typed(start):
    editor = start(SHOP)
    editor.open(DESK, DESK_TEXT)
    editor.change(DESK, DESK_TEXT.replace("Desk", "Desks"))
    assert editor.problems() == {MANIFEST: ["unknown-entry-agent"]}
    editor.change(DESK, DESK_TEXT)
    assert editor.problems() == {}


@pytest.mark.parametrize("path", ["tools/a.tools.abl", "agents/a.tools.abl", "tools/a.json"])
def test_a_listed_file_comes_and_goes(start, store, path):
    editor = start({**SHOP, MANIFEST: f'{{"tools": {{"find": {{"path": "{path}"}}}}}}'})
    assert editor.problems() == {MANIFEST: ["missing-listed-file"]}
    store.write({path: "TOOLS:\n  find() -> object\n"})
    editor.report(path)
    assert editor.problems() == {}
    store.remove(path)
    editor.report(path)
    assert editor.problems() == {MANIFEST: ["missing-listed-file"]}


def test_an_open_manifest_is_checked_as_typed_and_has_a_quick_fix(start):
    can_fix = {"codeAction": {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": ["quickfix"]}}}}
    editor = start(SHOP, capabilities={"textDocument": can_fix})
    editor.open(MANIFEST, SHOP[MANIFEST])
    editor.change(MANIFEST, MISSPELT)
    assert editor.problems() == {MANIFEST: ["unknown-entry-agent"]}
    place = editor.shown()[MANIFEST][0]["range"]
    params = {"textDocument": {"uri": editor.uri(MANIFEST)}, "range": place, "context": {"diagnostics": []}}
    (action,) = editor.request("textDocument/codeAction", params)["result"]
    assert action["edit"]["changes"] == {editor.uri(MANIFEST): [{"range": place, "newText": "Desk"}]}
    editor.close(MANIFEST)
    assert editor.problems() == {}


@pytest.mark.parametrize("when_opened", [SHOP[MANIFEST], "{"], ids=["after it was opened", "before it was opened"])
def test_an_unsaved_manifest_that_broke(start, when_opened):
    editor = start(SHOP)
    editor.open(MANIFEST, when_opened)
    if when_opened != "{":
        editor.change(MANIFEST, "{")
    assert editor.problems() == {MANIFEST: ["malformed-manifest"]}
    editor.change(MANIFEST, SHOP[MANIFEST])
    assert editor.problems() == {}


def test_a_catalog_comes_changes_and_goes(start, store):
    editor = start(SHOP)
    steps = [
        ('{"HALLO": "Hallo"}', {DESK: ["unknown-locale-key"]}),
        ('{"HELLO": "Hallo there"}', {}),
        ('{"HELLO"', {CATALOG: ["malformed-catalog"]}),
        ("{}", {DESK: ["unknown-locale-key"]}),
    ]
    for text, problems in steps:
        store.write({CATALOG: text})
        editor.report(CATALOG)
        assert editor.problems() == problems
    store.write({"locales/de/desk.json": '{"HELLO": "Hallo"}'})
    editor.report("locales/de/desk.json")
    assert editor.problems() == {}
    store.remove("locales/de/desk.json")
    editor.report("locales/de/desk.json")
    assert editor.problems() == {DESK: ["unknown-locale-key"]}
    store.remove("locales")
    editor.report("locales")
    assert editor.problems() == {}
