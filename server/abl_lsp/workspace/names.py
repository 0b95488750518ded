"""What the name of a file or folder says about it."""

from __future__ import annotations

from abl_lsp.config import CONFIG_NAME

MANIFESTS = ("project.json", "project.yaml")
MARKERS = (*MANIFESTS, "abl.lock")
REPOSITORY_MARK = ".git"
ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta")
# These decide which files of their folder count, and for which project.
RULE_NAMES = frozenset({CONFIG_NAME, REPOSITORY_MARK, *MARKERS, *ENVIRONMENT_MARKS})

SKIPPED_FOLDERS = frozenset(".git .hg .svn node_modules .venv venv .tox __pycache__ __MACOSX".split())


def has_source_suffix(name: str) -> bool:
    return name.endswith((".abl", ".agent.yaml"))


def is_leftover(name: str) -> bool:
    """`._x.abl` is macOS metadata."""
    return name.startswith("._")


def is_source_name(name: str) -> bool:
    return has_source_suffix(name) and not is_leftover(name)
