"""`check --diff`: a patch for `git apply -p0` and `patch -p0`, or on a terminal a diff that is safe to look at."""

from __future__ import annotations

import hashlib
import os
import re
from collections.abc import Iterator
from difflib import unified_diff
from pathlib import Path
from typing import NamedTuple

from abl_lsp.cli.repository import first_holding, real_path, repository_of
from abl_lsp.cli.streams import Output, defused
from abl_lsp.cli.terminal import Painter, complain, inert
from abl_lsp.text import Text


class Change(NamedTuple):
    path: str
    before: Text
    after: Text
    has_utf8_mark: bool


def write(changes: list[Change], stream: Output) -> None:
    # Neither tool follows a symlink or `..`, or takes an absolute path.
    here, files = real_path("."), [real_path(change.path) for change in changes]
    base = first_holding([here, repository_of(here), *here.parents], files) or Path(files[0].anchor)
    labels = [_label(file.relative_to(base) if file.is_relative_to(base) else file) for file in files]
    if stream.isatty():
        for label, change in zip(labels, changes, strict=True):
            _show(label, change, stream)
    else:
        patch = "".join(line for pair in zip(labels, changes, strict=True) for line in _patch(*pair))
        stream.write_verbatim(_shielded(patch).encode())
    if base != here:
        complain(f"the diff reaches outside the working folder, so apply it in {base}")


def _label(path: Path) -> str:
    """The name as a diff's header gives it: bare, or quoted as git does."""
    name = path.as_posix()
    if name != inert(defused(name)) or re.search(r'["\\\t]|^\s|\s$', name):
        quoted = re.sub(rb"[^\w./-]", lambda found: b"\\%03o" % ord(found[0]), os.fsencode(name))
        return f'"{quoted.decode()}"'
    # Only a tab tells `patch` where a name with spaces ends.
    return f"{name}\t" if " " in name else name


def _show(label: str, change: Change, stream: Output) -> None:
    paint = Painter(stream)
    before, after = (text.lines if text.lines[-1] else text.lines[:-1] for text in (change.before, change.after))
    for line in unified_diff(before, after, label, label, lineterm=""):
        stream.write(paint(line[0], inert(line)) + "\n")


def _patch(label: str, change: Change) -> Iterator[str]:
    mark = "\ufeff" if change.has_utf8_mark else ""
    # To both tools only LF ends a line.
    before, after = (re.findall(r".*\n|.+", mark + str(text)) for text in (change.before, change.after))
    for line in unified_diff(before, after, label, label):
        yield line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n"


def _shielded(patch: str) -> str:
    """The patch, between two lines that stop GitHub's workflow commands if it holds one.

    Its lines cannot be altered, and both tools pass over what stands around it. No text holds its own digest.
    """
    if defused(patch) == patch:
        return patch
    token = hashlib.sha256(patch.encode()).hexdigest()
    return f"::stop-commands::{token}\n{patch}::{token}::\n"
