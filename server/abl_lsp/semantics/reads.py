"""Where an agent reads variables, and what else a name may stand for at that place."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator
from itertools import compress, count
from operator import attrgetter
from typing import cast

from abl_lsp.document.binding import locals_of
from abl_lsp.document.entry import Entry, Occurrence, per_entry
from abl_lsp.document.unit import Unit, derived, digest
from abl_lsp.schema.tags import Tag
from abl_lsp.schema.values import Kind, Role
from abl_lsp.syntax.tree import Node

_ITEM_BLOCKS = ("each", "with")


def is_read(use: Occurrence) -> bool:
    """It counts on one of the agent's own variables being there, as CLEAR does too."""
    return (use.role is Role.READ or use.node.tag is Tag.CLEARED) and not use.is_granted


@digest
def _names_read(entry: Entry) -> Iterator[str]:
    for use in entry.occurrences.get(Kind.VARIABLE, ()):
        # A grant names a declaration, and reads nothing.
        if is_read(use) and not (use.via == "name" and use.node.enclosing(Tag.GRANT)):
            yield use.name


@digest
def _all_names(entry: Entry) -> Iterator[str]:
    return map(attrgetter("name"), entry.occurrences.get(Kind.VARIABLE, ()))


@derived
def read_counts(unit: Unit) -> Counter[str]:
    """How often each path is read."""
    return Counter(_names_read(unit))


def uses_of(unit: Unit, paths: Collection[str]) -> list[Occurrence]:
    """The declarations, reads and writes of exactly these paths, in the order of the text."""
    if not paths:
        return []
    wanted = frozenset(paths)

    def positions() -> list[int]:
        return list(compress(count(), map(wanted.__contains__, _all_names(unit))))

    # Their positions outlast every edit that changes no name.
    uses = unit.occurrences(Kind.VARIABLE)
    return [uses[at] for at in unit.remember((uses_of, wanted), positions)]


def local_names(node: Node) -> frozenset[str]:
    """What expressions can read at a node besides the agent's variables, such as a tool's parameters."""
    known = _locals_by_node(cast("Entry", node.chunk))
    if node not in known:
        known[node] = frozenset(locals_of(node)).union(local_names(node.parent) if node.parent else ())
    return known[node]


@per_entry
def _locals_by_node(_: Entry) -> dict[Node, frozenset[str]]:
    return {}


def may_read_an_item(use: Occurrence) -> bool:
    """It stands in `{{#each}}` or in a collection's `template`, where a name may be a field of the item."""
    above = use.node.parent
    while above is not None:
        if above.name == "template":
            return True
        above = above.parent
    depth = 0
    for tag in (tag for template in use.node.templates for tag in template.tags):
        if tag.block_name in _ITEM_BLOCKS and tag.source.place.end <= use.place.start:
            depth += 1 if tag.kind == "opener" else -1
    return depth > 0
