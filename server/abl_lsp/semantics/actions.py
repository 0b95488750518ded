"""What several rules ask of a block of actions."""

from __future__ import annotations

from abl_lsp.syntax.tree import Node


def is_understood(node: Node) -> bool:
    """No line directly below it is misspelt or half typed, so a key that is absent was left out."""
    return all(child.spec is not None for child in node.children)


def listed_actions(holder: Node) -> list[Node]:
    """The keys in the items of a DO list."""
    return [action for item in holder.items for action in item.children if action.spec is not None]


def setting_of(action: Node, name: str) -> Node | None:
    """A key such as AS or RETURN, which may stand below its action or beside it."""
    return action.child(name) or (action.parent.child(name) if action.parent else None)
