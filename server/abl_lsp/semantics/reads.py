"""Where an agent reads variables, and what else a name may stand for at that place."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator
from itertools import compress
from operator import attrgetter

from abl_lsp.document.binding import locals_of
from abl_lsp.document.entry import Entry, Occurrence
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
    return (use.name for use in entry.occurrences.get(Kind.VARIABLE, ()) if is_read(use))


@derived
def read_counts(unit: Unit) -> Counter[str]:
    """How often each path is read."""
    return Counter(_names_read(unit))


def uses_of(unit: Unit, paths: Collection[str]) -> list[Occurrence]:
    """The declarations, reads and writes of exactly these paths, in the order of the text."""
    uses = unit.occurrences(Kind.VARIABLE) if paths else []
    return list(compress(uses, map(paths.__contains__, map(attrgetter("name"), uses))))


def local_names(node: Node | None) -> set[str]:
    """What expressions can read at a node besides the agent's variables, such as a tool's parameters."""
    names: set[str] = set()
    while node is not None:
        names |= locals_of(node)
        node = node.parent
    return names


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
