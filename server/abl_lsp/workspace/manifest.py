"""Which files a project's manifest lists. Its schema is not published, so what has another shape lists nothing."""

from __future__ import annotations

import os
from functools import lru_cache

from abl_lsp.index.extent import is_within
from abl_lsp.text import File, Text
from abl_lsp.workspace.names import has_source_suffix
from abl_lsp.workspace.scalars import MalformedError, Scalar, scalars


@lru_cache(maxsize=1024)
def listed_files(manifest: str, content: str) -> frozenset[str]:
    """The full paths of the project's agents, tool libraries and profiles, whether or not they exist."""
    try:
        written = [scalar.text for scalar in scalars(File(manifest, Text(content))) if is_listed_path(scalar)]
    except MalformedError:
        return frozenset()
    paths = (full_path(manifest, path) for path in written)
    return frozenset(path for path in paths if path and has_source_suffix(path))


def full_path(manifest: str, written: str) -> str | None:
    """None if it leads out of the project."""
    root = os.path.dirname(manifest)
    path = os.path.normpath(os.path.join(root, written.replace("\\", "/")))
    return path if is_within(path, root) else None


def is_listed_path(scalar: Scalar) -> bool:
    match scalar.path:
        case ("agents" | "tools" | "behavior_profiles", _, "path"):
            return not scalar.is_key
    return False
