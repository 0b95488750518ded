"""What has been seen of a file system, kept until somebody says that it has changed.

So a change costs a look at the path that it names. All that follows from it is worked out again from memory.
"""

from __future__ import annotations

import os
from collections.abc import Hashable
from enum import IntEnum

from abl_lsp.index.extent import folders_above
from abl_lsp.workspace.contents import Contents, read
from abl_lsp.workspace.filesystem import FileKind, FileSystem, Status
from abl_lsp.workspace.names import MANIFESTS, RULE_NAMES, is_source_name, may_be_a_catalog


class Change(IntEnum):
    """How much must be worked out again. Each includes those before it."""

    NONE = 0
    # The text of a file.
    TEXT = 1
    # Which files there are.
    LAYOUT = 2
    # Which of them count.
    RULES = 3


class _Folder:
    __slots__ = ("contents", "entries", "error", "notes", "statuses", "visited")

    def __init__(self) -> None:
        # None until it has been listed. Files that cannot matter are left out.
        self.entries: dict[str, FileKind] | None = None
        self.error: OSError | None = None
        self.statuses: dict[str, Status | None] = {}
        self.contents: dict[str, Contents] = {}
        # The paths of those of its folders of which something is known.
        self.visited: set[str] = set()
        self.notes: dict[Hashable, tuple[str, ...]] = {}

    def known_kind(self, name: str) -> FileKind | None:
        if status := self.statuses.get(name):
            return status.kind
        return self.entries.get(name) if self.entries else None

    def record(self, name: str, status: Status | None) -> None:
        if name in self.statuses or self.entries is None:
            self.statuses[name] = status
        if self.entries is not None and status is None:
            self.entries.pop(name, None)
        elif self.entries is not None and status is not None:
            self.entries[name] = status.kind

    def lacks_folder(self, name: str) -> bool:
        is_known = self.entries is not None or name in self.statuses
        return is_known and self.known_kind(name) is not FileKind.FOLDER


class Snapshot:
    def __init__(self, files: FileSystem) -> None:
        self._files = files
        # By identity, so that a change is seen under each of a folder's names.
        self._folders: dict[str, _Folder] = {}
        self._identities: dict[str, str] = {}

    def identity(self, path: str) -> str:
        if path not in self._identities:
            parent, name = os.path.split(path)
            real_parent = self._identities.get(parent, "")
            folder = self._folders.get(real_parent)
            is_plain = folder and folder.entries and folder.entries.get(name, FileKind.LINK) is not FileKind.LINK
            self._identities[path] = os.path.join(real_parent, name) if is_plain else self._files.identity(path)
        return self._identities[path]

    def status(self, path: str) -> Status | None:
        """Of what the path leads to; None if that is nothing."""
        real = self.identity(path)
        parent, name = os.path.split(real)
        statuses = self._folder(parent).statuses
        if name not in statuses:
            statuses[name] = self._look_at(real)
        status = statuses[name]
        # What is still a link leads in a circle.
        return None if status is None or status.kind is FileKind.LINK else status

    def kind(self, path: str) -> FileKind | None:
        status = self.status(path)
        return status.kind if status else None

    def holds(self, folder: str, name: str) -> bool:
        """For one of the `RULE_NAMES`. It never lists the folder, which may be far above the workspace."""
        real = self.identity(folder)
        known = self._folder(real)
        if known.entries is None and name not in known.statuses:
            known.statuses[name] = self._look_at(os.path.join(real, name))
        kind = known.known_kind(name)
        if kind is FileKind.LINK:
            kind = self.kind(os.path.join(folder, name))
        return kind in (FileKind.FILE, FileKind.FOLDER)

    def entries(self, folder: str) -> dict[str, FileKind] | OSError:
        """Its folders, its links and the files that may matter; or why it cannot be listed."""
        real = self.identity(folder)
        known = self._folder(real)
        if known.entries is None and known.error is None:
            try:
                known.entries = {name: kind for name, kind in self._files.entries(real).items() if _matters(name, kind)}
            except (FileNotFoundError, NotADirectoryError):
                known.entries = {}
            except OSError as error:
                known.error = error.with_traceback(None)
        return known.error or known.entries or {}

    def contents(self, path: str) -> Contents:
        """For settings and the like. Whoever reads a source keeps its text, and asks for its stamp."""
        parent, name = os.path.split(self.identity(path))
        contents = self._folder(parent).contents
        if name not in contents:
            contents[name] = read(self._files, path)
        return contents[name]

    def notes(self, folder: str) -> dict[Hashable, tuple[str, ...]]:
        """A place for what a walk found below the folder. An empty one replaces it when the layout there changes."""
        return self._folder(self.identity(folder)).notes

    def forget(self, path: str) -> Change:
        """Something has happened to this file or folder."""
        parent, name = os.path.split(path)
        real = os.path.join(self.identity(parent), name)
        # A new folder may be reported only by the files in it.
        for above in reversed(list(folders_above(real))):
            holder = self._folders.get(os.path.dirname(above))
            if holder and os.path.basename(above) and holder.lacks_folder(os.path.basename(above)):
                return self._forget(above)
        return self._forget(real)

    def _forget(self, path: str) -> Change:
        parent, name = os.path.split(path)
        folder = self._folders.get(parent)
        if folder is None:
            return Change.NONE
        before = folder.known_kind(name) if self._identities.get(path, path) == path else FileKind.LINK
        was_asked_for = name in folder.statuses
        was_read = folder.contents.pop(name, None) is not None
        was_visited = self._drop(path)
        if folder.entries is None and not (before or was_asked_for or was_read or was_visited):
            return Change.NONE

        status = self._look_at(path)
        if status and not (was_asked_for or _matters(name, status.kind)):
            status = None
        change = Change.NONE
        if status and status.kind is not FileKind.LINK and (stored := self._files.identity(path)) != path:
            # The volume only answers to this spelling. The file has another.
            status, change = None, self._forget(stored)
        folder.record(name, status)

        now = status.kind if status else None
        if (name in RULE_NAMES and before is not now) or (was_read and name not in MANIFESTS):
            change = Change.RULES
        elif before is not now or now is FileKind.LINK or was_read or was_visited:
            change = max(change, Change.LAYOUT)
        elif now is FileKind.FILE and was_asked_for:
            change = Change.TEXT
        if change >= Change.LAYOUT:
            self._identities.clear()
            for above in folders_above(path):
                self._folder(above).notes = {}
        return change

    def _drop(self, top: str) -> bool:
        """Forgets a folder and all below it. Whether anything was known of it."""
        was_known, pending = top in self._folders, [top]
        while pending:
            if folder := self._folders.pop(pending.pop(), None):
                pending += folder.visited
        return was_known

    def _folder(self, real: str) -> _Folder:
        if real not in self._folders:
            self._folders[real] = _Folder()
            if (parent := os.path.dirname(real)) != real:
                self._folder(parent).visited.add(real)
        return self._folders[real]

    def _look_at(self, path: str) -> Status | None:
        try:
            return self._files.status(path)
        except OSError:
            # There may be something. Reading it will give the reason.
            return Status(FileKind.UNKNOWN, stamp=object())


def _matters(name: str, kind: FileKind) -> bool:
    is_wanted = name in RULE_NAMES or is_source_name(name) or may_be_a_catalog(name)
    return is_wanted or kind in (FileKind.FOLDER, FileKind.LINK)
