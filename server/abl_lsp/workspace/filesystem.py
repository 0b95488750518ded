"""The one way to users' files. The disk and memory implement it, and analysis never sees it."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Hashable
from enum import Enum, auto
from typing import NamedTuple


class FileKind(Enum):
    FILE = auto()
    FOLDER = auto()
    LINK = auto()
    # A pipe, a socket or a device.
    OTHER = auto()
    # It could not be looked at.
    UNKNOWN = auto()


class Status(NamedTuple):
    kind: FileKind
    # If two stamps of a file are equal, it has not changed in between.
    stamp: Hashable = None
    # False for a file that changed a moment ago, and so may be half written.
    is_settled: bool = True


class FileSystem(ABC):
    """Paths are absolute. What cannot be done raises `OSError`, with a `strerror` that is fit for the user."""

    @abstractmethod
    def status(self, path: str) -> Status | None:
        """What is at the path, which may be a link; None if nothing is."""

    @abstractmethod
    def entries(self, folder: str) -> dict[str, FileKind]:
        """What the folder holds, by name."""

    @abstractmethod
    def identity(self, path: str) -> str:
        """The path with its links followed: the same for every way to reach a file. Never raises."""

    @abstractmethod
    def read(self, path: str, limit: int) -> bytes:
        """The file's first `limit` bytes."""

    @abstractmethod
    def write(self, path: str, data: bytes) -> None:
        """Replaces the contents of a file that exists, wholly or not at all."""
