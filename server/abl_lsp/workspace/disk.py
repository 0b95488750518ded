"""The only module that touches users' files."""

from __future__ import annotations

import codecs
import os
import stat
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

from abl_lsp.document.refusal import MAX_FILE_SIZE, Refusal, too_large
from abl_lsp.text import Text

SUFFIXES = (".abl", ".agent.yaml")
PRUNED = frozenset({".git", ".hg", ".svn", "node_modules", ".venv", "venv", ".tox", "__pycache__", "__MACOSX"})
_ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta")
# UTF-32 first: its little-endian mark starts with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)


class Contents(NamedTuple):
    text: Text
    mark: bytes = b""
    encoding: str = "utf-8"
    undecodable_line: int | None = None
    refusal: Refusal | None = None

    def encode(self, text: Text) -> bytes:
        return self.mark + str(text).encode(self.encoding)


def decode(data: bytes) -> Contents:
    mark, encoding = next((pair for pair in _MARKS if data.startswith(pair[0])), (b"", "utf-8"))
    if len(data) > MAX_FILE_SIZE:
        # Its opening is kept for the agent's name.
        return Contents(Text(data[len(mark) : 65_536].decode(encoding, "replace")), refusal=too_large())
    body = data[len(mark) :]
    try:
        return Contents(Text(body.decode(encoding)), mark, encoding)
    except UnicodeDecodeError as error:
        line = len(Text(body[: error.start].decode(encoding, "replace")).lines) - 1
        return Contents(Text(body.decode(encoding, "replace")), mark, encoding, line)


def read(path: str) -> Contents:
    try:
        if not stat.S_ISREG(os.stat(path).st_mode):
            raise OSError(0, "it is not a regular file")
        with open(path, "rb") as file:
            return decode(file.read(MAX_FILE_SIZE + 1))
    except OSError as error:
        return Contents(Text(), refusal=Refusal("unreadable-file", f"This file cannot be read: {error.strerror}."))


def write(path: str, data: bytes) -> None:
    """All or nothing, through any symlink, and with the file's mode and owner."""
    import tempfile  # here, since only --fix needs it

    real = os.path.realpath(path)
    before = os.stat(real)
    if not os.access(real, os.W_OK):
        raise PermissionError(13, "the file is read-only")
    handle, temporary = tempfile.mkstemp(dir=os.path.dirname(real), prefix=".abl-lsp-", suffix=".tmp")
    try:
        with os.fdopen(handle, "wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if hasattr(os, "chown"):
            # Only root can keep the owner, and only a member the group.
            with suppress(PermissionError):
                os.chown(temporary, before.st_uid if os.geteuid() == 0 else -1, before.st_gid)
        os.chmod(temporary, stat.S_IMODE(before.st_mode))
        os.replace(temporary, real)
    except BaseException:
        os.unlink(temporary)
        raise


class Stamp(NamedTuple):
    modified: int
    changed: int
    size: int
    inode: int

    @property
    def is_settled(self) -> bool:
        """The file system's clock has moved on, so another write would show. Some clocks tick every two seconds."""
        tick = 0.05 if self.modified % 10**9 else 2
        return abs(time.time_ns() - self.modified) > tick * 10**9


def stamp(path: str) -> Stamp | None:
    """Changes whenever the file does. None if there is no such file."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return Stamp(status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino)


def exists(path: str) -> bool:
    return os.path.exists(path)


def is_file(path: str) -> bool:
    return os.path.isfile(path)


def is_folder(path: str) -> bool:
    return os.path.isdir(path)


def identity(path: str) -> str:
    return os.path.normcase(os.path.realpath(path))


def is_source_name(name: str) -> bool:
    """`._x.abl` is macOS metadata."""
    return name.endswith(SUFFIXES) and not name.startswith("._")


def would_find(top: str, file: str) -> bool:
    """Whether a walk from `top` would list a file with this path."""
    folder, name = os.path.split(file)
    while len(folder) > len(top):
        if os.path.basename(folder) in PRUNED or any(exists(os.path.join(folder, mark)) for mark in _ENVIRONMENT_MARKS):
            return False
        folder = os.path.dirname(folder)
    return is_source_name(name)


def walk(
    top: str, enters: Callable[[str], bool], unlisted: dict[str, str], aliases: dict[str, str]
) -> Iterator[list[str]]:
    """The ABL files of each folder in turn. Each real folder is visited once, by its real name if it has one here.

    `unlisted` takes the folders that cannot be read, each with the reason, and `aliases` the further names of folders.
    """
    pending = [top]
    seen: dict[object, str] = {}
    linked: list[str] = []
    while pending or linked:
        folder = pending.pop() if pending else linked.pop(0)
        try:
            status = os.stat(folder)
            with os.scandir(folder) as listing:
                entries = sorted(listing, key=lambda entry: (entry.is_symlink(), entry.name))
        except OSError as error:
            unlisted[folder] = str(error.strerror)
            continue
        visit = (status.st_dev, status.st_ino or identity(folder))
        if visit in seen:
            aliases[folder] = seen[visit]
        if visit in seen or (folder != top and any(entry.name in _ENVIRONMENT_MARKS for entry in entries)):
            continue
        seen[visit] = folder
        files = []
        below: list[str] = []
        for entry in entries:
            if os.path.isdir(entry.path) if entry.is_symlink() else entry.is_dir():
                if entry.name not in PRUNED and enters(entry.path):
                    (linked if entry.is_symlink() else below).append(entry.path)
            # A dangling link is often an editor's lock.
            elif is_source_name(entry.name) and os.path.isfile(entry.path):
                files.append(entry.path)
        pending += reversed(below)
        yield files
