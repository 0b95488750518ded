"""Where `access --against` finds the earlier files: in a revision, or in another folder."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from typing import NamedTuple

from abl_lsp.cli.finder import shown
from abl_lsp.cli.repository import real_path, repository_of
from abl_lsp.cli.terminal import UsageError, complain
from abl_lsp.index.extent import is_within
from abl_lsp.rules.wording import quote
from abl_lsp.workspace.disk import Disk
from abl_lsp.workspace.filesystem import FileKind, FileSystem
from abl_lsp.workspace.git import GitError, Repository
from abl_lsp.workspace.names import has_source_suffix
from abl_lsp.workspace.revision import Revision
from abl_lsp.workspace.stand_in import StandIn, Without
from abl_lsp.workspace.workspace import Workspace


class Sources(NamedTuple):
    """Both have the files under the same paths."""

    old: FileSystem
    new: FileSystem
    # The path that was asked for, and the folder within which a project may have moved.
    path: str
    top: str
    # What to call a file of the earlier state.
    name_of_old: Callable[[str], str] = shown


@contextmanager
def sources_of(against: str, given: str) -> Iterator[Sources]:
    path, disk = os.path.abspath(given), Disk()
    is_folder = bool(against) and Workspace(disk).survey.snapshot.kind(os.path.abspath(against)) is FileKind.FOLDER
    root = repository_of(real_path(path))
    if root is None:
        if not is_folder:
            raise UsageError(
                f"{quote(against)} is no folder, and {given} is in no git repository that could have it as a revision"
            )
        yield _of_folder(against, path, disk)
        return
    with closing(Repository(str(root))) as repository:
        commit = _commit(repository, against, is_folder)
        if commit is None:
            yield _of_folder(against, path, disk)
            return
        with closing(Revision(repository, commit, disk)) as revision:
            yield Sources(revision, disk, path, repository.root)
        for file in sorted(revision.borrowed):
            if has_source_suffix(file):
                complain(f"{shown(file)} lies outside the repository, so it is taken to have been as it is now")


def _commit(repository: Repository, against: str, is_folder: bool) -> str | None:
    """None if the folder is meant."""
    try:
        commit = repository.commit(against)
        if commit is None and not is_folder:
            raise UsageError(f"{quote(against)} is neither a folder nor a commit. {_remedy(repository, against)}")
    except GitError as error:
        if is_folder:
            return None
        raise UsageError(
            f"{quote(against)} is no folder, and cannot be read as a revision: {error.strerror}"
        ) from error
    if commit and is_folder:
        raise UsageError(f"{quote(against)} is both a folder and a revision. Write ./{against} or {against}~0")
    return commit


def _remedy(repository: Repository, against: str) -> str:
    if ".." in against and not against.startswith(".."):
        return "Give one revision, such as the result of `git merge-base main HEAD`, and not a range"
    if repository.is_shallow():
        return "This clone is shallow: `git fetch --unshallow` that branch, or give actions/checkout `fetch-depth: 0`"
    if repository.commit(f"origin/{against}"):
        return f"Did you mean {quote(f'origin/{against}')}?"
    return "If it is on the remote, run `git fetch` first"


def _of_folder(against: str, path: str, disk: Disk) -> Sources:
    """The folder stands for the path or, if that is a file, for its project."""
    folder, real, survey = str(real_path(against)), disk.identity(path), Workspace(disk).survey
    if survey.snapshot.kind(real) is None:
        raise UsageError(f"{shown(path)}: no such file or folder")
    place = real if survey.snapshot.kind(real) is FileKind.FOLDER else survey.root_of(real).path
    if folder == place:
        raise UsageError(f"{against} would be compared with itself. Give the present files as PATH")
    old = StandIn(disk, folder, place)

    def name_of_old(file: str) -> str:
        return os.path.join(against, os.path.relpath(file, place)) if is_within(file, place) else shown(file)

    return Sources(old, Without(disk, folder), real, place, name_of_old)
