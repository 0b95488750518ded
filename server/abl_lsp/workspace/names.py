"""What the name of a file or folder says about it."""

from __future__ import annotations

import re

from abl_lsp.config import CONFIG_NAME
from abl_lsp.schema.route_tests import TEST_SUFFIX

MANIFESTS = ("project.json", "project.yaml")
MARKERS = (*MANIFESTS, "abl.lock")
# In a worktree or a submodule it is a file.
LOCALES = "locales"
REPOSITORY_MARK = ".git"
IGNORE_FILE = ".gitignore"
ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta")
# These decide which files of their folder count, and for which project.
RULE_NAMES = frozenset({CONFIG_NAME, REPOSITORY_MARK, IGNORE_FILE, *MARKERS, *ENVIRONMENT_MARKS})

_SKIPPED_BY_THE_PLATFORM = ".git node_modules dist build .turbo __MACOSX"
_OF_OTHER_TOOLS = ".hg .svn .jj .venv venv .tox __pycache__"
_OF_OLD_VERSIONS = ".history .lh .localhistory .vshistory .ipynb_checkpoints .stversions"
SKIPPED_FOLDERS = frozenset(f"{_SKIPPED_BY_THE_PLATFORM} {_OF_OTHER_TOOLS} {_OF_OLD_VERSIONS}".split())

# macOS metadata, the locks of editors, and the sides of a merge that `git mergetool` writes out.
_LEFTOVER = re.compile(r"^(?:\._|\.#|\.~|~\$)|_(?:BACKUP|BASE|LOCAL|REMOTE)_\d+\.\w+$")


def has_source_suffix(name: str) -> bool:
    return name.lower().endswith((".abl", ".agent.yaml", TEST_SUFFIX))


def is_leftover(name: str) -> bool:
    """Whether a program left it beside a real file, under nearly that file's name."""
    return _LEFTOVER.search(name) is not None


def may_be_a_catalog(name: str) -> bool:
    """It is one if it lies in a locale's folder."""
    return name.endswith(".json") and not is_leftover(name)


def is_source_name(name: str) -> bool:
    return has_source_suffix(name) and not is_leftover(name)
