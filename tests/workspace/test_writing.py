"""A file on the disk is written wholly or not at all."""

import os
import signal
import subprocess
import sys

import pytest

from abl_lsp.workspace.disk import Disk
from lsp.samples import write
from support.agents import BILLING, RETIRED, REWRITTEN

pytestmark = pytest.mark.skipif(os.name == "nt", reason="signals, limits and modes are those of POSIX")

SIGNALLED = """
import os
from abl_lsp.cli.main import run
os.fsync = lambda _: os.kill(os.getpid(), {number})
run()
"""
# The file may not grow by much, so the kernel writes a part and then fails, as on a full disk.
ON_A_FULL_DISK = """
import resource
from abl_lsp.cli.main import run
resource.setrlimit(resource.RLIMIT_FSIZE, ({size}, {size}))
run()
"""


@pytest.fixture(params=[["desk.abl"], ["desk.abl", "desk.link"]], ids=["one name", "hard link"])
def names(request, tmp_path):
    write(tmp_path, {"desk.abl": RETIRED, "billing.abl": BILLING})
    for name in request.param[1:]:
        os.link(tmp_path / "desk.abl", tmp_path / name)
    return request.param


def fix(folder, program):
    return subprocess.run(
        [sys.executable, "-Bc", program, "check", "--fix"], cwd=folder, capture_output=True, text=True
    )


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir() if path.name != "billing.abl"}


@pytest.mark.parametrize("text", ["", "short", RETIRED * 2])
def test_every_name_has_the_new_text(tmp_path, names, text):
    Disk().write(str(tmp_path / "desk.abl"), text.encode())
    assert contents(tmp_path) == dict.fromkeys(names, text)
    assert (tmp_path / "desk.abl").stat().st_nlink == len(names)


def test_a_read_only_file_is_left_alone_even_by_root(tmp_path, names):
    (tmp_path / "desk.abl").chmod(0o444)
    with pytest.raises(OSError, match="read-only"):
        Disk().write(str(tmp_path / "desk.abl"), b"")
    assert contents(tmp_path) == dict.fromkeys(names, RETIRED)


@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP", "SIGINT"])
def test_a_signal_leaves_a_whole_file_and_no_other(tmp_path, names, name):
    number = int(getattr(signal, name))
    assert fix(tmp_path, SIGNALLED.format(number=number)).returncode in (-number, 128 + number)
    assert contents(tmp_path) == dict.fromkeys(names, REWRITTEN)


@pytest.mark.parametrize("size", [10, len(RETIRED) + 3])
def test_a_full_disk_leaves_the_file_as_it_was(tmp_path, names, size):
    done = fix(tmp_path, ON_A_FULL_DISK.format(size=size))
    assert (done.returncode, done.stderr) == (2, "abl-lsp: desk.abl: not fixed: File too large\n")
    assert contents(tmp_path) == dict.fromkeys(names, RETIRED)
