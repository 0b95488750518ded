"""Telling a key that is absent from one that is misspelt or half typed, and so has a finding of its own."""

from __future__ import annotations

from abl_lsp.document.unit import Unit
from abl_lsp.schema.keys import fold
from abl_lsp.spelling import nearest
from abl_lsp.syntax.tree import Node


def _may_be(line: str, names: tuple[str, ...]) -> bool:
    word = fold(line[:60].partition(":")[0].strip())
    wanted = [fold(name) for name in names]
    return word != "" and (
        any(name.startswith(word) or word.startswith(name) for name in wanted) or nearest(word, wanted) is not None
    )


def may_hold(node: Node, *names: str) -> bool:
    """Some line below the node that is no known key, or lacks its colon, may be meant as one of these keys."""
    doubtful = (child for child in node.children if not (child.name and child.has_colon))
    return any(_may_be(child.key or child.source.text, names) for child in doubtful)


def lacks(node: Node, *names: str) -> bool:
    return node.child(*names) is None and not may_hold(node, *names)


def is_being_typed(unit: Unit, *names: str) -> bool:
    """Some unreadable line of the unit may be meant as one of these keys."""
    return any(_may_be(source.text, names) for _, source in unit.unread())


def is_on(node: Node, *names: str) -> bool:
    return node.get(*names).lower() == "true"


def is_open_string(node: Node) -> bool:
    """The value opens a quote and does not close it."""
    return not node.block and node.source.text[:1] in ('"', "'") and not node.source.is_quoted


def is_open_list(node: Node) -> bool:
    return node.source.text.startswith("[") and not node.source.text.endswith("]")
