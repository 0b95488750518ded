"""`check --fix` and `check --diff`. Both make the fixes in memory first, so the diff is what would be written."""

from __future__ import annotations

import codecs
import os
import sys
from collections.abc import Callable, Iterator
from typing import NamedTuple

from abl_lsp.cli.selection import Selection
from abl_lsp.cli.terminal import Painter, complain, inert
from abl_lsp.crashes import Crash
from abl_lsp.index.project import Member
from abl_lsp.rules.findings import Finding
from abl_lsp.rules.fix_all import fixed_text
from abl_lsp.text import Text
from abl_lsp.workspace import disk

_MAX_ROUNDS = 10


class Repair(NamedTuple):
    original: Text
    fixes: int


def repair_in_memory(
    selection: Selection, wanted: Callable[[Finding], bool], crashes: list[Crash]
) -> dict[Member, Repair]:
    """In rounds, since a fix in one file can make one in another file safe."""
    repairs: dict[Member, Repair] = {}
    members = selection.members
    for _ in range(_MAX_ROUNDS):
        changed = set()
        for done, member in enumerate(members):
            selection.progress.report("Fixing", done / len(members))
            text, fixes = fixed_text(member, crashes, wanted)
            if fixes:
                original, earlier = repairs.get(member, (member.document.text, 0))
                repairs[member] = Repair(original, earlier + fixes)
                selection.workspace.edit(member, text)
                changed.add(member.project)
        members = [member for member in members if member.project in changed]
    selection.progress.clear()
    return repairs


def save(selection: Selection, member: Member, original: Text) -> bool:
    """If the file cannot be written, the member goes back to its original text, and so keeps its findings."""
    contents = disk.read(member.document.path)
    try:
        if str(contents.text) != str(original):
            raise OSError(0, "it changed while it was being checked")
        disk.write(member.document.path, contents.encode(member.document.text))
    except OSError as error:
        complain(f"{selection.names[member]}: not fixed: {error.strerror}")
        selection.workspace.edit(member, original)
        return False
    return True


def write_diff(name: str, before: disk.Contents, after: Text) -> None:
    """Fit for `patch -p0` and `git apply -p0`, except on a terminal, where it is made safe to look at."""
    if sys.stdout.isatty():
        paint = Painter(sys.stdout)
        for line in _diff(name, before.text, after, ""):
            print(paint(line[0], inert(line.rstrip("\r\n"))))
        return
    # As bytes, so that neither the locale nor Windows changes a character or a line ending.
    for line in _diff(name, before.text, after, "\ufeff" * (before.mark == codecs.BOM_UTF8)):
        ended = line if line.endswith(("\n", "\r")) else f"{line}\n\\ No newline at end of file\n"
        sys.stdout.buffer.write(ended.encode())


def _diff(name: str, before: Text, after: Text, mark: str) -> Iterator[str]:
    from difflib import unified_diff

    def lines(text: Text) -> list[str]:
        first, *rest = map(str.__add__, text.lines, text.endings)
        return [line for line in (mark + first, *rest) if line]

    # Only a tab tells `patch` where a name with spaces ends.
    label = inert(name.replace(os.sep, "/")) + "\t" * (" " in name)
    return unified_diff(lines(before), lines(after), label, label)
