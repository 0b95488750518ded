"""What the workspace found out about a project's folders, so that analysis need not look at them."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import NamedTuple

# Where a project without a manifest keeps its files, besides its root.
LAYOUT_FOLDERS = ("agents", "tools", "behavior_profiles")


class Unread(NamedTuple):
    """A file or folder that may hold ABL, and whose text could not be had."""

    path: str
    # A sentence, such as "This folder cannot be read: Permission denied."
    reason: str


class Extent(NamedTuple):
    # Empty for a buffer that stands alone.
    root: str = ""
    is_marked: bool = False
    # Further names of files and folders, through symlinks, each with the name under which it is in the project.
    aliases: tuple[tuple[str, str], ...] = ()
    # Files and folders below the root that are not the project's: skipped, excluded, or another project's.
    passed_over: frozenset[str] = frozenset()
    # The identities of the files that the manifest lists.
    listed: frozenset[str] = frozenset()
    # Each is also a member, with a refusal in place of text, so that it has a finding and is among the facts.
    unread: tuple[Unread, ...] = ()

    def shown(self, path: str) -> str:
        """For a message: from the root, so that two files of one name can be told apart."""
        if self.root and is_within(path, self.root):
            return os.path.relpath(path, self.root).replace(os.sep, "/")
        return path

    def name_of(self, path: str) -> str:
        """The name under which the file at this path is a member, if it is one."""
        for alias, name in self.aliases:
            if is_within(path, alias):
                return name + path[len(alias) :]
        return path

    def spans(self, folder: str) -> bool:
        """Whether the project's files may lie in this folder, as far as its path says."""
        if not self.root or not is_within(folder, self.root):
            return False
        if self.is_marked or folder == self.root:
            return True
        return any(is_within(folder, os.path.join(self.root, name)) for name in LAYOUT_FOLDERS)

    def would_hold(self, file: str) -> bool:
        """Whether an ABL file at this path would have been found."""
        name = self.name_of(file)
        return self.spans(os.path.dirname(name)) and self.passed_over.isdisjoint((name, *folders_above(name)))


def is_within(path: str, folder: str) -> bool:
    """A folder is within itself."""
    return path == folder or path.startswith(os.path.join(folder, ""))


def folders_above(path: str) -> Iterator[str]:
    """The nearest first."""
    while (parent := os.path.dirname(path)) != path:
        yield parent
        path = parent
