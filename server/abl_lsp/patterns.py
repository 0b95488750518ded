"""Patterns as in `.gitignore`. pathspec matches them, and is imported only where there are some."""

from __future__ import annotations

import os
import re
import warnings
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property, lru_cache
from typing import Any

# pathspec also lets a pattern match all that is below a folder. Git asks of each folder in turn, and the two differ
# over `!` and a final slash. So paths and patterns get a last segment that no name can be, which says what they are.
_FILE, _FOLDER, _EITHER = "/\0f", "/\0d", "/\0?"
# Git knows these between brackets, and pathspec does not.
_CLASSES = {
    "[:alnum:]": "0-9A-Za-z",
    "[:alpha:]": "A-Za-z",
    "[:blank:]": " \t",
    "[:digit:]": "0-9",
    "[:lower:]": "a-z",
    "[:space:]": " \t-\r",
    "[:upper:]": "A-Z",
    "[:xdigit:]": "0-9A-Fa-f",
}
_TRAILING_SPACES = re.compile(r"(?<![\\ ]) +$")


class Patterns:
    """Those of one file. Every path that is asked about lies below its folder."""

    def __init__(self, folder: str, lines: Iterable[str]) -> None:
        self._prefix = os.path.join(folder, "")
        self._lines = [line for line in lines if line.strip("!/ ") and not line.startswith("#")]
        # Each poll asks of the same paths again.
        self.verdict = lru_cache(maxsize=65_536)(self._verdict)

    def _verdict(self, path: str, is_folder: bool) -> bool | None:
        """True if the last pattern that names the path ignores it, False if that has a `!`, and None if none does."""
        if not self._lines or not path.startswith(self._prefix):
            return None
        relative = path[len(self._prefix) :].replace(os.sep, "/")
        verdict: bool | None = self._spec.check_file(relative + (_FOLDER if is_folder else _FILE)).include
        return verdict

    def cover(self, path: str, is_folder: bool = False) -> bool:
        """Whether they ignore the path or a folder that holds it."""
        while self._lines and len(path) > len(self._prefix):
            if self.verdict(path, is_folder):
                return True
            path, is_folder = os.path.dirname(path), True
        return False

    @cached_property
    def _spec(self) -> Any:
        from pathspec import PathSpec, lookup_pattern

        compile_pattern, compiled = lookup_pattern("gitignore"), []
        with warnings.catch_warnings(action="ignore"):
            for line in self._lines:
                # As in git, a pattern that is not valid matches nothing.
                with suppress(ValueError, re.error):
                    compiled.append(compile_pattern(_for_whole_paths(line)))
        return PathSpec(compiled, backend="simple")


def _for_whole_paths(line: str) -> str:
    negation = "!" if line.startswith("!") else ""
    pattern = _TRAILING_SPACES.sub("", line.removeprefix(negation))
    last_segment = _FOLDER if pattern.endswith("/") else _EITHER
    pattern = pattern.removesuffix("/")
    if "/" not in pattern:
        pattern = f"**/{pattern}"
    if pattern.endswith("/**"):
        pattern += "/*"
    for name, members in _CLASSES.items():
        pattern = pattern.replace(name, members)
    return f"{negation}/{pattern.removeprefix('/')}{last_segment}"
