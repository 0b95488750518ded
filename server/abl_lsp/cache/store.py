"""The user's cache folder: a file of lines for each key. One that is not sound is as if it were not there."""

from __future__ import annotations

import os
import re
import stat
import sys
from contextlib import suppress
from hashlib import sha256

MAX_BYTES = 128 * 1024 * 1024
MAX_FILES = 256
# Nothing else in the folder is ever deleted.
_OWN_NAME = re.compile(r"[0-9a-f]{32}(\.[0-9a-f]{16})?\.cache")


def user_folder() -> str | None:
    """None for a user without a home."""
    if sys.platform == "win32":
        usual = os.environ.get("LOCALAPPDATA", "")
    else:
        usual = os.path.expanduser("~/Library/Caches" if sys.platform == "darwin" else "~/.cache")
    bases = (os.environ.get("XDG_CACHE_HOME", ""), usual)
    return next((os.path.join(base, "abl-lsp") for base in bases if os.path.isabs(base)), None)


class Store:
    """A key is 32 hexadecimal digits. A file's first line is a checksum of its key and the rest."""

    def __init__(self, folder: str) -> None:
        self._folder = folder

    def read(self, key: str) -> list[bytes]:
        """No lines if nothing sound is stored."""
        path = self._path(key)
        with suppress(OSError, ValueError), open(path, "rb", opener=_without_waiting) as file:
            status = os.fstat(file.fileno())
            if not _is_private(status) or status.st_size > MAX_BYTES:
                return []
            checksum, *lines = file.read().split(b"\n")
            if checksum == _checksum(key, lines):
                # So that it is among the last to be dropped.
                with suppress(OSError):
                    os.utime(path)
                return lines
        return []

    def write(self, key: str, lines: list[bytes]) -> None:
        """Wholly or not at all. Of two that write at once, the later wins."""
        content = b"\n".join([_checksum(key, lines), *lines])
        if len(content) > MAX_BYTES:
            return
        temporary = self._path(f"{key}.{os.urandom(8).hex()}")
        try:
            with suppress(OSError):
                os.makedirs(self._folder, mode=0o700, exist_ok=True)
                with open(temporary, "xb", opener=_privately) as file:
                    file.write(content)
                os.replace(temporary, self._path(key))
        finally:
            with suppress(OSError):
                os.unlink(temporary)

    def trim(self) -> None:
        """Drops the files that were used longest ago, until the rest are within the limits."""
        statuses = {}
        with suppress(OSError):
            for name in filter(_OWN_NAME.fullmatch, os.listdir(self._folder)):
                with suppress(OSError):
                    statuses[name] = os.lstat(os.path.join(self._folder, name))
        size = 0
        for rank, name in enumerate(sorted(statuses, key=lambda name: -statuses[name].st_mtime_ns)):
            size += statuses[name].st_size
            if size > MAX_BYTES or rank >= MAX_FILES:
                with suppress(OSError):
                    os.unlink(os.path.join(self._folder, name))

    def _path(self, key: str) -> str:
        return os.path.join(self._folder, f"{key}.cache")


def _checksum(key: str, lines: list[bytes]) -> bytes:
    hashed = sha256(key.encode())
    for line in lines:
        hashed.update(line + b"\n")
    return hashed.hexdigest().encode()


def _is_private(status: os.stat_result) -> bool:
    """It is a regular file that no other user can have written. On Windows, the profile's folder sees to that."""
    is_ours = sys.platform == "win32" or (status.st_uid == os.geteuid() and not status.st_mode & 0o022)
    return is_ours and stat.S_ISREG(status.st_mode)


def _without_waiting(path: str, flags: int) -> int:
    """Opening a pipe would wait for ever."""
    return os.open(path, flags | getattr(os, "O_NONBLOCK", 0))


def _privately(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)
