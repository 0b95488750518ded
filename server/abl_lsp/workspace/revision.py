"""The files as a commit has them, at the paths where its repository stands."""

from __future__ import annotations

import errno
import os
import stat
from typing import NamedTuple

from abl_lsp.index.extent import is_within
from abl_lsp.workspace.filesystem import FileKind, FileSystem, Status
from abl_lsp.workspace.git import GitError, Repository
from abl_lsp.workspace.names import REPOSITORY_MARK

_SUBMODULE = 0o160000
_KINDS = {stat.S_IFDIR: FileKind.FOLDER, _SUBMODULE: FileKind.FOLDER, stat.S_IFLNK: FileKind.LINK}
_MOST_LINKS = 40
_LONGEST_PATH = 4096


class _Stored(NamedTuple):
    repository: Repository
    mode: int
    object_name: str

    @property
    def kind(self) -> FileKind:
        return _KINDS.get(self.mode, FileKind.FILE)


class Revision(FileSystem):
    """Only what is asked for is read. What lies outside the repository has no history, and comes from `outside`."""

    def __init__(self, repository: Repository, commit: str, outside: FileSystem) -> None:
        self._root = repository.root
        self._top = _Stored(repository, stat.S_IFDIR, commit)
        self._outside = outside
        self._repositories = [repository]
        self._listings: dict[str, dict[str, _Stored]] = {}
        # The files outside the repository that were read.
        self.borrowed: set[str] = set()

    def close(self) -> None:
        for repository in self._repositories:
            repository.close()

    def status(self, path: str) -> Status | None:
        folder, name = os.path.split(path)
        real = os.path.join(self.identity(folder), name)
        if not is_within(real, self._root):
            return self._outside.status(real)
        stored = self._stored(real)
        return Status(stored.kind, stamp=stored.object_name) if stored else None

    def entries(self, folder: str) -> dict[str, FileKind]:
        real = self.identity(folder)
        if not is_within(real, self._root):
            return self._outside.entries(real)
        return {name: stored.kind for name, stored in self._listing(real).items()}

    def identity(self, path: str) -> str:
        real, pending, links = _anchor(path), _steps(path), 0
        while pending:
            step = os.path.normpath(os.path.join(real, pending.pop()))
            target = self._target(step) if links < _MOST_LINKS else None
            if target is None:
                real = step
            else:
                links += 1
                real = _anchor(target) or real
                pending += _steps(target)
        return real

    def read(self, path: str, limit: int) -> bytes:
        real = self.identity(path)
        if not is_within(real, self._root):
            self.borrowed.add(real)
            return self._outside.read(real, limit)
        stored = self._stored(real)
        if stored is None or stored.kind is not FileKind.FILE:
            raise _missing()
        return _contents(stored, limit)

    def write(self, path: str, data: bytes) -> None:
        raise OSError(errno.EROFS, "a revision cannot be changed")

    def _target(self, path: str) -> str | None:
        """Where the path leads, if it is a link. No folder above it is one."""
        try:
            if is_within(path, self._root):
                stored = self._stored(path)
                is_link = stored is not None and stored.kind is FileKind.LINK
                return os.fsdecode(_contents(stored, _LONGEST_PATH)) if stored and is_link else None
            status = None if is_within(self._root, path) else self._outside.status(path)
            return self._outside.identity(path) if status and status.kind is FileKind.LINK else None
        except OSError:
            return None

    def _stored(self, real: str) -> _Stored | None:
        if real == self._root:
            return self._top
        folder, name = os.path.split(real)
        try:
            return self._listing(folder).get(name)
        except FileNotFoundError:
            return None

    def _listing(self, folder: str) -> dict[str, _Stored]:
        if folder not in self._listings:
            stored = self._stored(folder)
            if stored is None or stored.kind is not FileKind.FOLDER:
                raise _missing()
            is_submodule = stored.mode == _SUBMODULE
            listing = self._submodule(folder, stored) if is_submodule else _tree(stored.repository, stored.object_name)
            if is_submodule or stored is self._top:
                listing[REPOSITORY_MARK] = stored._replace(mode=stat.S_IFREG)
            self._listings[folder] = listing
        return self._listings[folder]

    def _submodule(self, folder: str, stored: _Stored) -> dict[str, _Stored]:
        if self._outside.status(os.path.join(folder, REPOSITORY_MARK)):
            repository = Repository(folder)
            self._repositories.append(repository)
            if repository.commit(stored.object_name):
                return _tree(repository, stored.object_name)
        elif _is_still_at(folder, stored):
            # It is not checked out, so today's files lack it too.
            return {}
        raise GitError(f"it is a submodule, and its commit {stored.object_name[:12]} has not been fetched")


def _is_still_at(folder: str, submodule: _Stored) -> bool:
    """Whether HEAD has the same commit for the submodule."""
    repository = submodule.repository
    above, _, name = os.path.relpath(folder, repository.root).replace(os.sep, "/").rpartition("/")
    holder = repository.object(f"HEAD:{above}", limit=0) if above.isprintable() else None
    entry = (repository.tree(holder.name) or {}).get(name) if holder else None
    return entry is not None and entry.object_name == submodule.object_name


def _tree(repository: Repository, name: str) -> dict[str, _Stored]:
    entries = repository.tree(name)
    if entries is None:
        raise _not_fetched()
    return {file: _Stored(repository, *entry) for file, entry in entries.items()}


def _contents(stored: _Stored, limit: int) -> bytes:
    found = stored.repository.object(stored.object_name, limit)
    if found is None:
        raise _not_fetched()
    return found.data


def _anchor(path: str) -> str:
    """The root or drive that an absolute path starts at; empty for a relative one."""
    return os.path.splitdrive(path)[0] + os.sep if os.path.isabs(path) else ""


def _steps(path: str) -> list[str]:
    """The last first."""
    return [step for step in reversed(os.path.splitdrive(path)[1].replace(os.sep, "/").split("/")) if step]


def _missing() -> OSError:
    return OSError(errno.ENOENT, os.strerror(errno.ENOENT))


def _not_fetched() -> OSError:
    return GitError("this clone has not fetched it")
