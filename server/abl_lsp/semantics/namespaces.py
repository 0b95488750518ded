"""Sets of dotted names, for asking quickly whether a path belongs to one."""

from __future__ import annotations

from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from abl_lsp.document.entry import ancestry, with_parents
from abl_lsp.schema.builtins import CLOSED_OBJECTS, OPEN_ROOTS, SESSION_ALIASES, SESSION_VALUES, VARIABLES


class Namespace(NamedTuple):
    names: frozenset[str]
    # The names, and the objects that hold them.
    paths: frozenset[str]
    # For each of those objects, the names below it, sorted.
    members: Mapping[str, list[str]]

    def has(self, path: str) -> bool:
        """The path is one of the names, holds one, or is a member of one."""
        return path in self.paths or ("." in path and not self.names.isdisjoint(ancestry(path)))


@lru_cache(maxsize=32)
def namespace(names: frozenset[str]) -> Namespace:
    members = _members(frozenset([name for name in names if "." in name]))
    return Namespace(names, names.union(members) if members else names, members)


@lru_cache(maxsize=32)
def _members(dotted: frozenset[str]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for name in sorted(dotted):
        for parent in ancestry(name)[1:]:
            found.setdefault(parent, []).append(name)
    return found


_BUILT_IN = frozenset(
    [
        *VARIABLES,
        *SESSION_VALUES,
        *(f"session.{name}" for name in SESSION_VALUES),
        *(f"{holder}.{member}" for holder, members in CLOSED_OBJECTS.items() for member in members),
    ]
)
# Its open roots are paths and not names, so what stands under them is not known by that.
PLATFORM = namespace(_BUILT_IN)._replace(paths=OPEN_ROOTS.union(with_parents(_BUILT_IN), SESSION_ALIASES))
