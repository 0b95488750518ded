"""Where an agent writes variables."""

from __future__ import annotations

from collections.abc import Iterator

from abl_lsp.document.entry import Entry, Occurrence, ancestry
from abl_lsp.document.unit import Unit, derived, digest
from abl_lsp.index.facts import Anchors, Table
from abl_lsp.index.view import View
from abl_lsp.schema.tags import Tag
from abl_lsp.schema.values import Role
from abl_lsp.semantics.certainty import Presence
from abl_lsp.semantics.memory import memory
from abl_lsp.semantics.units import opaque_files


def writes(unit: Unit) -> list[Occurrence]:
    """Assignments, gathered fields, results and CLEAR."""
    return unit.selection("writes")


@derived
def granted_uses(unit: Unit) -> list[Occurrence]:
    """Every read and write of `granted_memory.<path>`."""
    return [use for use in unit.selection("prefixed") if use.is_granted]


@digest
def _assigned_names(entry: Entry) -> Iterator[str]:
    for use in entry.selections.get("writes", ()):
        if not use.is_granted and use.node.tag is not Tag.CLEARED:
            yield use.name


@derived
def assigned(unit: Unit) -> frozenset[str]:
    """The names that this agent gives a value, leaving aside what it was granted."""
    return frozenset(_assigned_names(unit))


@derived
def assigned_paths(unit: Unit) -> list[str]:
    return [name for name in assigned(unit) if "." in name]


@Table
def writers(unit: Unit, _: Anchors) -> Iterator[tuple[str, str]]:
    """By path, the agents that write it or give it a default. Only what could be shared memory is listed."""
    declared = memory(unit)
    shared = {*assigned_paths(unit), *(declared.keys() & assigned(unit))}
    shared.update(
        use.name for use in unit.selection("prefixed") if use.role is Role.WRITE and use.node.tag is not Tag.CLEARED
    )
    paths = {above for name in shared for above in ancestry(name) if above == name or "." in above}
    paths.update(path for path, declaration in declared.items() if declaration.has_default)
    return ((path, unit.name) for path in paths)


def value_in_store(view: View, path: str) -> Presence:
    """Whether anything in the project gives a persistent path a value."""
    if any(view.has(writers, name) for name in ancestry(path)):
        return Presence.PRESENT
    return Presence.UNKNOWN if view.has(opaque_files) else Presence.ABSENT
