"""Which program this is. What another one stored is never used."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from functools import cache
from hashlib import sha256
from importlib import import_module

import parsimonious

import abl_lsp
from abl_lsp.cache.plain import digest

_LIBRARIES = ("parsimonious-", "regex-", "pathspec-", "pyyaml-")


@cache
def edition() -> str:
    """Raises OSError if the program's own files cannot be read. Its version alone stays the same between builds."""
    code = sha256()
    # In a checkout the grammars lie outside the package.
    for folder in (abl_lsp.__path__[0], import_module("abl_lsp.grammar").__path__[0]):
        for path in _sources(folder):
            with open(path, "rb", buffering=0) as file:
                code.update(file.readall())
    # `importlib.metadata` finds the versions in these names too, and takes ten times as long.
    installed = os.listdir(os.path.dirname(os.path.dirname(parsimonious.__file__)))
    libraries = sorted(name for name in installed if name.lower().startswith(_LIBRARIES))
    return digest(abl_lsp.__version__, code.hexdigest(), sys.version, sys.platform, libraries)


def _sources(folder: str) -> Iterator[str]:
    with os.scandir(folder) as listing:
        entries = sorted(listing, key=lambda entry: entry.name)
    for entry in entries:
        if entry.is_file():
            yield entry.path
        elif entry.name != "__pycache__":
            yield from _sources(entry.path)
