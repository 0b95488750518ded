"""Files as git and GitHub name them: from the root of their repository, and through no symlink."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path

from abl_lsp.workspace.disk import Disk


def real_path(path: str) -> Path:
    return Path(Disk().identity(os.path.abspath(path)))


def repository_of(path: Path) -> Path | None:
    """The nearest root at or above the path. In a worktree or a submodule `.git` is a file."""
    return next((folder for folder in (path, *path.parents) if _is_repository(folder)), None)


def _is_repository(folder: Path) -> bool:
    try:
        return Disk().status(str(folder / ".git")) is not None
    except OSError:
        return False


def first_holding(folders: Iterable[Path | None], files: list[Path]) -> Path | None:
    """The first of the folders that all the files lie below."""
    return next((folder for folder in folders if folder and all(file.is_relative_to(folder) for file in files)), None)


def path_in_repository(path: str) -> Path:
    """From the root of the repository that the command is run in, else of the file's own, else from the working folder.

    Absolute for a file in none of them.
    """
    if not os.path.isabs(path):
        # Standard input without a name.
        return Path(path)
    here, real = real_path("."), real_path(path)
    roots = repository_of(here), repository_of(real), here
    # A link that leads out of the repository has no name there but its own.
    for file in (real, Path(path)):
        if root := first_holding(roots, [file]):
            return file.relative_to(root)
    return real
