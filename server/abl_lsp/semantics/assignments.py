"""The lines of a SET, and how the platform reads them in each place."""

from __future__ import annotations

from typing import NamedTuple

from abl_lsp.schema.tags import Tag
from abl_lsp.semantics.certainty import is_half_typed
from abl_lsp.syntax.source import Place, Source
from abl_lsp.syntax.tree import Node

# Of a SET in these, the vendor does not say what a repeated name does, or has another code for it.
_UNSTATED = (
    Tag.ON_RETURN,
    Tag.RETURN_HANDLER,
    Tag.TOOL,
    Tag.PARALLEL,
    Tag.COMPLETION,
    Tag.ERROR_HANDLER,
    Tag.CONSTRAINT,
)


class Assignment(NamedTuple):
    # The target as written, and where.
    name: str
    place: Place
    # None while there is none.
    value: Source | None
    node: Node


def assignments(block: Node) -> list[Assignment]:
    """Those on the line of a SET and below it, in order, less any that is half typed."""
    found = []
    for node in (block, *block.children):
        if target := node.part("target"):
            found.append(Assignment(target.text, target.place, node.part("expression"), node))
        elif node is not block and node.key and not is_half_typed(node):
            found.append(Assignment(node.key, node.key_place, node.source if node.source.text else None, node))
    return found


def keeps_only_the_last(block: Node) -> bool:
    """Whether, of this SET's lines for one name, only the last runs."""
    is_on_a_step = block.parent is not None and block.parent.tag is Tag.STEP
    return not is_on_a_step and block.enclosing(*_UNSTATED) is None


def strips_quotes(block: Node) -> bool:
    """Whether this SET takes the quotes off a value, so that a name in quotes reads a variable."""
    holder = block.parent
    if holder is None:
        return False
    return holder.tag in (Tag.BRANCH, Tag.ON_RETURN, Tag.RETURN_HANDLER) or bool(holder.enclosing(Tag.DIGRESSION_DO))
