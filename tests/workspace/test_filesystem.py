import codecs
import os
import sys

import pytest

from abl_lsp.features.graph import agent_graph
from abl_lsp.features.rename import rename
from abl_lsp.rules.engine import check
from abl_lsp.text import Text
from abl_lsp.workspace import disk
from abl_lsp.workspace.contents import decode, read
from abl_lsp.workspace.filesystem import FileKind
from abl_lsp.workspace.workspace import Workspace
from lsp.samples import DESK, DESK_TEXT, SHOP, write
from support.projects import EXAMPLES
from support.stores import InMemory, Watched, synced

TEXT = 'AGENT: Café\r\nGOAL: "a\u2028b"\rPERSONA: "😀"\n'


@pytest.mark.parametrize(
    "data",
    [
        TEXT.encode(),
        TEXT.encode("utf-8-sig"),
        TEXT.encode("utf-16"),
        TEXT.encode("utf-32"),
        codecs.BOM_UTF16_BE + TEXT.encode("utf-16-be"),
    ],
    ids=["plain", "mark", "utf-16", "utf-32", "big-endian"],
)
def test_a_file_is_read_and_written_back_as_it_was(store, data):
    store.write({"a.abl": data})
    contents = read(store.files, str(store.root / "a.abl"))
    assert (str(contents.text), contents.undecodable_line, contents.encode(Text(TEXT))) == (TEXT, None, data)


def test_bytes_that_are_not_utf_8_are_found():
    contents = decode(b"AGENT: A\rGOAL: caf\xe9\n")
    assert (contents.undecodable_line, contents.text.lines[1]) == (1, "GOAL: caf\ufffd")


@pytest.mark.parametrize("name", ["absent.abl", ""])
def test_what_cannot_be_read_is_refused(store, name):
    store.write({"a.abl": ""})
    assert read(store.files, str(store.root / name)).refusal.code == "unreadable-file"


def test_both_file_systems_answer_alike(store):
    store.write({"a/b/c.abl": "one", "a/d.abl": "two", "e.txt": ""})
    files, folder, file = store.files, str(store.root / "a"), str(store.root / "a/d.abl")
    assert files.entries(folder) == {"b": FileKind.FOLDER, "d.abl": FileKind.FILE}
    assert (files.status(folder).kind, files.identity(file), files.read(file, 2)) == (FileKind.FOLDER, file, b"tw")
    before = files.status(file)
    files.write(file, b"six")
    assert files.read(file, 9) == b"six"
    assert files.status(file).stamp != before.stamp

    store.remove("a")
    assert (files.status(file), files.entries(str(store.root))) == (None, {"e.txt": FileKind.FILE})
    for attempt in (lambda: files.entries(folder), lambda: files.read(file, 1), lambda: files.write(file, b"")):
        with pytest.raises(FileNotFoundError):
            attempt()


def test_skipped_folders_are_never_listed(store):
    store.write(dict.fromkeys(["node_modules/x/a.abl", ".git/a.abl", "env/pyvenv.cfg", "env/lib/a.abl"], ""))
    files = Watched(store.files)
    assert synced(Workspace(files, [str(store.root)])).projects == {}
    assert [path for call, path in files.calls if call == "entries"] == [str(store.root), str(store.root / "env")]


def test_two_writes_within_one_tick_of_the_clock_are_both_seen(tmp_path, monkeypatch):
    write(tmp_path, SHOP)
    path, lstat = str(tmp_path / DESK), os.lstat
    frozen = lstat(path)
    monkeypatch.setattr(os, "lstat", lambda name: frozen if name == path else lstat(name))
    monkeypatch.setattr(disk.time, "time_ns", lambda: frozen.st_mtime_ns)
    workspace = synced(Workspace(disk.Disk(), [str(tmp_path)]))
    write(tmp_path, {DESK: DESK_TEXT.replace("Desk", "Dusk")})
    workspace.forget_everything()
    assert synced(workspace).find(path).document.units[0].name == "Dusk"


def test_a_file_at_rest_is_not_read_again(tmp_path):
    write(tmp_path, SHOP)
    for name in SHOP:
        os.utime(tmp_path / name, (1000, 1000))
    workspace = synced(Workspace(files := Watched(disk.Disk()), [str(tmp_path)]))
    files.calls.clear()
    workspace.forget_everything()
    assert synced(workspace).find(str(tmp_path / DESK))
    assert [path for call, path in files.calls if call == "read" and path.endswith(".abl")] == []


def test_analysis_touches_no_file():
    """Neither through the file system that it was read from, nor behind its back."""

    def analyse():
        workspace = synced(Workspace(files, [str(store.root)]))
        files.calls.clear()
        members = [member for project in workspace.projects.values() for member in project.members.values()]
        for member in members:
            workspace.edit(member, Text(f"{member.document.text}\n"))
            findings, crashes = check(member)
            assert crashes == []
            codes.update(finding.code.name for finding in findings if finding.list_fixes())
        for project in workspace.projects.values():
            assert agent_graph(project).vertices
        assert rename(workspace.find(str(store.root / "shop" / DESK)), 0, len("AGENT: "), "Hub")

    def note_system_calls(frame, event, function):
        if event == "c_call" and function.__name__ in ("open", "stat", "lstat", "scandir", "listdir", "access"):
            touched.append((frame.f_code.co_qualname, function.__name__))

    store, codes, touched = InMemory(), set(), []
    files = Watched(store.files)
    store.write(
        {str(path.relative_to(EXAMPLES)): path.read_bytes() for path in EXAMPLES.rglob("*.*") if path.is_file()}
    )
    store.write({f"shop/{name}": text for name, text in SHOP.items()})
    store.write({f"shop/{DESK}": DESK_TEXT + 'TOOLS:\n  file: "../tools/shp.abl"\n', "shop/tools/shop.abl": "TOOLS:\n"})
    # Once beforehand, since modules and grammars are loaded on first use.
    analyse()
    sys.setprofile(note_system_calls)
    try:
        analyse()
    finally:
        sys.setprofile(None)
    assert {"unknown-import", "E322"} <= codes
    assert (files.calls, touched) == ([], [])
