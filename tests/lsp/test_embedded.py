"""The host that gets its files by asking the editor shows what the one with a disk does."""

import asyncio
import json
import os
import shutil
from pathlib import Path

import pytest

from abl_lsp.lsp.embedded import Host
from abl_lsp.lsp.uris import to_path
from lsp.in_process import Editor

DESK = 'AGENT: Desk\nGOAL: "Greet"\nHANDOFF:\n  - TO: Billing\n    WHEN: "the caller pays"\n'
BILLING = 'AGENT: Billing\nGOAL: "Settle bills"\n'
AIMLESS = "AGENT: Aimless\n"
SHOP = {"project.json": "{}", "agents/desk.agent.abl": DESK, "agents/billing.agent.abl": BILLING}


def kind_of(path):
    return "folder" if path.is_dir() else "file" if path.is_file() else "link"


class AskedEditor(Editor):
    def __init__(self, *arguments, tells_targets=True, **options):
        self.questions, self._tells_targets = [], tells_targets
        super().__init__(*arguments, **options)

    def _start_server(self):
        self.host = Host(self._receive, self._answer_all)
        return self.host.server

    def deliver(self, *messages):
        for message in messages:
            self.host.receive(message.get("method", ""), json.dumps({"jsonrpc": "2.0", **message}).encode())

    def settle(self):
        self.until(lambda: not self.host.chores)
        self.request("abl/explain", {"code": "E322"})
        super().settle()

    async def _answer_all(self, questions):
        await asyncio.sleep(0.002)
        self.questions += questions
        return [self._answer(question["ask"], Path(to_path(question["uri"]))) for question in questions]

    def _answer(self, ask, path):
        if not (os.path.lexists(path) if ask == "status" else path.exists()):
            return {}
        if path.name.startswith("locked") and ask != "status":
            return {"failure": "Permission denied"}
        if ask == "contents":
            return {"data": path.read_bytes()}
        if ask == "entries":
            return {"entries": [[each.name, "link" if each.is_symlink() else kind_of(each)] for each in path.iterdir()]}
        target = {"uri": path.resolve().as_uri()} if path.is_symlink() and self._tells_targets else {}
        return {"kind": kind_of(path), "stamp": str(path.lstat().st_mtime_ns), **target}


def write(root, files):
    for name, text in {".git/HEAD": "", **files}.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(text, Path):
            (root / name).symlink_to(text)
        else:
            (root / name).write_text(text)


def ever_shown(editor):
    return {
        found.get("code") for sent in editor.sent("textDocument/publishDiagnostics") for found in sent["diagnostics"]
    }


LAYOUTS = {
    "a plain project": ("", {}),
    "a marker above the folder": ("agents/inner", {"agents/inner/a.agent.abl": DESK.replace("Desk", "Inner")}),
    "settings above the folder": ("agents", {"abl-lsp.toml": 'exclude = ["billing.agent.abl"]'}),
    "a baseline of any name": ("", {"abl-lsp.toml": 'baseline = "dist/known.txt"', "dist/known.txt": " "}),
    "an ignored folder": ("", {".gitignore": "old/", "old/desk.agent.abl": DESK}),
    "a listed file in a skipped folder": (
        "",
        {"project.json": '{"agents": [{"path": "dist/a.agent.abl"}]}', "dist/a.agent.abl": "AGENT: A\n"},
    ),
    "a broken catalog": ("", {"locales/en/desk.json": "{"}),
    "route tests": ("", {"tests/desk.abltest": "TEST: lost\nROUTE: Desk -> Nobody\nALLOWED: true\n"}),
    "links": ("", {"again": Path("agents"), "agents/up": Path(".."), "agents/twin.agent.abl": Path("desk.agent.abl")}),
    "a link to nothing": ("", {"agents/gone.agent.abl": Path("nowhere")}),
    "no folder at all": (None, {}),
}


@pytest.mark.parametrize(("folder", "files"), LAYOUTS.values(), ids=LAYOUTS)
def test_the_findings_are_those_of_the_disk_from_the_first_moment(tmp_path, folder, files):
    write(tmp_path, {**SHOP, "agents/aimless.agent.abl": AIMLESS, **files})
    folders = () if folder is None else (folder,)
    with Editor(tmp_path, folders) as native, AskedEditor(tmp_path, folders) as asked:
        for editor in (native, asked):
            editor.open("agents/desk.agent.abl")
        assert asked.problems() == native.problems() != {}
        assert ever_shown(asked) == ever_shown(native)


def test_it_follows_the_files_as_they_come_change_and_go(tmp_path):
    write(tmp_path, SHOP)
    steps = [
        ("agents/billing.agent.abl", lambda path: path.write_text(AIMLESS)),
        ("new/deep/billing.agent.abl", lambda _: write(tmp_path, {"new/deep/billing.agent.abl": BILLING})),
        (".gitignore", lambda path: path.write_text("deep/")),
        (".gitignore", Path.unlink),
        ("new", shutil.rmtree),
        ("agents/billing.agent.abl", Path.unlink),
    ]
    with Editor(tmp_path) as native, AskedEditor(tmp_path) as asked:
        for name, change in steps:
            before = asked.problems()
            change(tmp_path / name)
            for editor in (native, asked):
                editor.report(name)
            assert asked.problems() == native.problems() != before
        assert "unreadable-file" not in ever_shown(asked)


def test_polling_finds_settings_above_the_folder(tmp_path):
    write(tmp_path, {**SHOP, "agents/aimless.agent.abl": AIMLESS})
    with AskedEditor(tmp_path, ("agents",)) as editor:
        assert list(editor.problems()) == ["agents/aimless.agent.abl"]
        running = editor._loop.create_task(editor.host.run())
        write(tmp_path, {"abl-lsp.toml": 'exclude = ["aimless.agent.abl"]'})
        editor.until(lambda: not editor.shown())
        running.cancel()


def test_a_rename_reaches_files_that_no_watcher_has_reported(tmp_path):
    write(tmp_path, SHOP)
    with AskedEditor(tmp_path) as editor:
        editor.open("agents/billing.agent.abl")
        editor.settle()
        scenario = "evals/scenarios/pay.scenario.json"
        write(tmp_path, {"agents/desk.agent.abl": f"\n{DESK}", scenario: '{"entryAgent": "Billing"}'})
        at = {"textDocument": {"uri": editor.uri("agents/billing.agent.abl")}, "position": {"line": 0, "character": 8}}
        changes = editor.request("textDocument/rename", {**at, "newName": "Till"})["result"]["changes"]
        lines = {editor.name(uri): edits[0]["range"]["start"]["line"] for uri, edits in changes.items()}
        assert lines == {"agents/billing.agent.abl": 0, "agents/desk.agent.abl": 4, scenario: 0}


def test_only_what_counts_is_read_and_a_save_reads_one_file(tmp_path):
    write(tmp_path, {**SHOP, "node_modules/a/b.abl": "", "notes.txt": ""})
    with AskedEditor(tmp_path) as editor:
        editor.settle()
        wanted = {editor.name(asked["uri"]) for asked in editor.questions if asked["ask"] == "contents"}
        assert {name for name in wanted if (tmp_path / name).exists()} == set(SHOP)
        editor.questions.clear()
        editor.save("agents/desk.agent.abl")
        editor.settle()
        assert {editor.name(asked["uri"]) for asked in editor.questions} == {"agents", "agents/desk.agent.abl"}


def test_what_cannot_be_read_or_followed_is_reported(tmp_path):
    write(tmp_path, {**SHOP, "agents/locked.agent.abl": "", "agents/up": Path("..")})
    with AskedEditor(tmp_path, tells_targets=False) as editor:
        editor.settle()
        assert {name: found[0]["message"] for name, found in editor.shown().items()} == {
            "agents/locked.agent.abl": "This file cannot be read: Permission denied.",
            "agents/up": "This folder cannot be read: it is a link, and the editor does not say where to.",
        }
