import codecs
import os

import pytest

from abl_lsp.text import Text
from abl_lsp.workspace import disk
from abl_lsp.workspace.workspace import Workspace
from lsp.samples import DESK, DESK_TEXT, SHOP, write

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
def test_a_file_is_read_and_written_back_as_it_was(tmp_path, data):
    write(tmp_path, {"a.abl": data})
    contents = disk.read(str(tmp_path / "a.abl"))
    assert (str(contents.text), contents.undecodable_line, contents.encode(Text(TEXT))) == (TEXT, None, data)


def test_bytes_that_are_not_utf_8_are_found():
    contents = disk.decode(b"AGENT: A\rGOAL: caf\xe9\n")
    assert (contents.undecodable_line, contents.text.lines[1]) == (1, "GOAL: caf\ufffd")


@pytest.mark.parametrize("name", ["absent.abl", ""])
def test_what_cannot_be_read_is_refused(tmp_path, name):
    assert disk.read(str(tmp_path / name)).refusal.code == "unreadable-file"


def test_pruned_folders_are_never_listed(tmp_path, monkeypatch):
    write(tmp_path, dict.fromkeys(["node_modules/x/a.abl", ".git/a.abl", "env/pyvenv.cfg", "env/lib/a.abl"], ""))
    listed, scandir = [], os.scandir
    monkeypatch.setattr(os, "scandir", lambda folder: listed.append(folder) or scandir(folder))
    assert not any(disk.walk(str(tmp_path), lambda _: True, {}, {}))
    assert listed == [str(tmp_path), str(tmp_path / "env")]


def synced(workspace):
    for _ in workspace.sync():
        pass
    return workspace


def test_two_writes_within_one_tick_of_the_clock_are_both_seen(tmp_path, monkeypatch):
    write(tmp_path, SHOP)
    stamp = disk.stamp(str(tmp_path / DESK))
    monkeypatch.setattr(disk, "stamp", lambda _: stamp)
    monkeypatch.setattr(disk.time, "time_ns", lambda: stamp.modified)
    workspace = synced(Workspace([str(tmp_path)]))
    write(tmp_path, {DESK: DESK_TEXT.replace("Desk", "Dusk")})
    assert synced(workspace).find(str(tmp_path / DESK)).document.units[0].name == "Dusk"


def test_a_file_at_rest_is_not_read_again(tmp_path, monkeypatch):
    write(tmp_path, SHOP)
    for name in SHOP:
        os.utime(tmp_path / name, (1000, 1000))
    workspace = synced(Workspace([str(tmp_path)]))
    monkeypatch.setattr(disk, "read", pytest.fail)
    assert synced(workspace).find(str(tmp_path / DESK))


@pytest.mark.parametrize(
    ("name", "matters"),
    [
        *((name, True) for name in ("new.abl", "new.agent.yaml", "x/abl.lock", "abl-lsp.toml", "build", "agents")),
        *((name, False) for name in ("build/a.o", "node_modules/a.abl", ".git/index", "agent", "._a.abl")),
    ],
)
def test_which_events_call_for_a_look_at_the_disk(tmp_path, name, matters):
    root = tmp_path / "node_modules" / "shop"
    write(root, SHOP)
    workspace = synced(Workspace([str(root)]))
    (root / "agents").rename(root / "build")
    assert workspace.is_affected_by([str(root / name)]) == matters
