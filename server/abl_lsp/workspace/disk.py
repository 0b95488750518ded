"""The machine's own files."""

from __future__ import annotations

import errno
import os
import signal
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from abl_lsp.workspace.filesystem import FileKind, FileSystem, Status

_KINDS = {stat.S_IFREG: FileKind.FILE, stat.S_IFDIR: FileKind.FOLDER, stat.S_IFLNK: FileKind.LINK}
_LEADS_NOWHERE = (errno.ENOENT, errno.ENOTDIR, errno.ELOOP)
# What Windows makes in place of a symlink to a folder, for a user without the privilege.
_JUNCTION = 0xA0000003


class Disk(FileSystem):
    def status(self, path: str) -> Status | None:
        try:
            found = os.lstat(path)
        except ValueError:
            return None
        except OSError as error:
            if error.errno in _LEADS_NOWHERE:
                return None
            raise
        if not _is_settled(found):
            return Status(_kind(found), stamp=object(), is_settled=False)
        return Status(_kind(found), stamp=(found.st_mtime_ns, found.st_ctime_ns, found.st_size, found.st_ino))

    def entries(self, folder: str) -> dict[str, FileKind]:
        with os.scandir(folder) as listing:
            return {entry.name: _kind_of_entry(entry) for entry in listing}

    def identity(self, path: str) -> str:
        try:
            real = os.path.realpath(path)
        except (OSError, ValueError):
            return path
        return _as_stored(real)

    def read(self, path: str, limit: int) -> bytes:
        # Opening a pipe would wait for ever.
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):
            raise OSError(errno.EINVAL, "it is not a regular file")
        with open(path, "rb") as file:
            # Asking for `limit` bytes sets aside as many, which takes longer than reading a small file.
            return file.read()[:limit] if 0 < status.st_size < limit else file.read(limit)

    def write(self, path: str, data: bytes) -> None:
        """Every link to the file still leads to it afterwards, and it keeps its mode and owner."""
        real = os.path.realpath(path)
        before = os.stat(real)
        # Root has access to everything, so the mode is asked too.
        if not before.st_mode & 0o222 or not os.access(real, os.W_OK):
            raise OSError(errno.EACCES, "the file is read-only")
        with _signals_held():
            if before.st_nlink > 1:
                _overwrite(real, data)
            else:
                _replace(real, data, before)


def _kind(status: os.stat_result) -> FileKind:
    if getattr(status, "st_reparse_tag", None) == _JUNCTION:
        return FileKind.LINK
    return _KINDS.get(stat.S_IFMT(status.st_mode), FileKind.OTHER)


def _kind_of_entry(entry: os.DirEntry[str]) -> FileKind:
    """The listing's own answer, which costs no further system call."""
    if entry.is_file(follow_symlinks=False):
        return FileKind.FILE
    if entry.is_dir(follow_symlinks=False):
        return _kind(entry.stat(follow_symlinks=False)) if os.name == "nt" else FileKind.FOLDER
    return FileKind.LINK if entry.is_symlink() else FileKind.OTHER


def _is_settled(status: os.stat_result) -> bool:
    """The volume's clock has moved on since the last write, so another would show."""
    # A clock without fractions may tick every two seconds.
    tick = 0.05 if status.st_mtime_ns % 10**9 else 2
    return abs(time.time_ns() - status.st_mtime_ns) > tick * 10**9


def _as_stored(path: str) -> str:
    """The path as its folders list it. Some volumes also answer to another case, or another form of an accent."""
    folder, name = os.path.split(path)
    if not name:
        return os.path.normcase(path)
    # In ASCII, only a volume that ignores case can have another spelling, and asking it is cheaper than a listing.
    may_differ = not name.isascii() or (name != name.swapcase() and _is_same(path, folder, name.swapcase()))
    with suppress(OSError):
        if may_differ and os.path.lexists(path) and name not in (names := os.listdir(folder)):
            name = next((stored for stored in names if _is_same(path, folder, stored)), name)
    return os.path.join(_as_stored(folder), name)


def _is_same(path: str, folder: str, name: str) -> bool:
    try:
        return os.path.samestat(os.lstat(os.path.join(folder, name)), os.lstat(path))
    except (OSError, ValueError):
        return False


@contextmanager
def _signals_held() -> Iterator[None]:
    """A request to stop takes effect after the block. Windows cannot hold one: there the writers undo their work."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM))
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _replace(path: str, data: bytes, before: os.stat_result) -> None:
    import tempfile  # here, since only --fix needs it

    handle, temporary = tempfile.mkstemp(dir=os.path.dirname(path), prefix=".abl-lsp-", suffix=".tmp")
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
        os.replace(temporary, path)
    except BaseException:
        os.unlink(temporary)
        raise


def _overwrite(path: str, data: bytes) -> None:
    """In place, for a file with several names: a new file would take only one of them."""
    with open(path, "r+b", buffering=0) as file:

        def put(offset: int, part: bytes) -> None:
            file.seek(offset)
            while part:
                part = part[file.write(part) :]
            os.fsync(file.fileno())

        old = file.readall()
        try:
            # The end first, so that a full disk shows before an old byte is lost.
            put(len(old), data[len(old) :])
            put(0, data[: len(old)])
            file.truncate(len(data))
        except BaseException:
            file.truncate(len(old))
            put(0, old)
            raise
