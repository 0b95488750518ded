"""`check` reports on the manifest and the locale catalogs."""

import json
import os

import pytest

DESK = 'AGENT: Desk\nGOAL: "Help"\nON_START:\n  RESPOND: "{{locale.HELLO}}"\n'
MANIFEST = '{\n  "entry_agent": "Dsek"\n}\n'
NAME = os.path.join("shop", "project.json")


@pytest.fixture(autouse=True)
def shop(shell):
    shell.write({"shop/agents/desk.agent.abl": DESK, "shop/project.json": MANIFEST})


def test_each_format_gives_the_place(shell):
    (record,) = shell.findings()
    assert (record["file"], record["line"], record["column"], record["fixable"]) == (NAME, 2, 19, False)
    assert f"{NAME}:2:19: warning unknown-entry-agent" in shell.run("check").out
    assert "::warning file=shop/project.json,line=2," in shell.run("check", "--format", "github").out
    (result,) = json.loads(shell.run("check", "--format", "sarif").out)["runs"][0]["results"]
    location = result["locations"][0]["physicalLocation"]
    assert (location["artifactLocation"]["uri"], location["region"]["startLine"]) == ("shop/project.json", 2)


def test_it_fails_only_a_strict_check_and_is_never_rewritten(shell):
    assert (shell.run("check", "--fix").status, shell.run("check", "--strict").status) == (0, 1)
    assert shell.codes() == ["unknown-entry-agent"]


@pytest.mark.parametrize(
    ("arguments", "count"),
    [
        (["shop"], 1),
        (["shop/project.json"], 1),
        (["shop", "shop/project.json"], 1),
        (["shop/agents"], 0),
        (["shop/agents/desk.agent.abl"], 0),
        (["--ignore", "unknown-entry-agent"], 0),
    ],
)
def test_it_is_reported_where_it_is_asked_for(shell, arguments, count):
    assert len(shell.codes(*arguments)) == count


def test_an_excluded_manifest_has_no_findings(shell):
    shell.write({"abl-lsp.toml": 'exclude = ["project.json"]\n'})
    assert shell.codes() == []


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_as_windows_saves_them(shell, encoding):
    saved = {
        "shop/project.json": '{\r\n"entry_agent": "Desk"}',
        "shop/locales/de/_shared.json": '{"HALLO": "Grüß"}\r\n',
    }
    shell.write({name: text.encode(encoding) for name, text in saved.items()})
    assert shell.codes() == ["unknown-locale-key"]


@pytest.mark.parametrize("path", ["a\\u0000.abl", "\\ud800.abl", "agents/desk.agent.abl/x.abl"], ids=len)
def test_a_path_that_no_file_can_have(shell, path):
    shell.write({"shop/project.json": f'{{"agents": {{"Desk": {{"path": "{path}"}}}}}}'})
    assert "missing-listed-file" in shell.codes()
