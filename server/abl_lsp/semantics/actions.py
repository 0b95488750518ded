"""The actions of a DO list, and the keys that belong to an action."""

from __future__ import annotations

from abl_lsp.syntax.tree import Node


def listed_actions(holder: Node) -> list[Node]:
    """The keys in the items of a DO list."""
    return [action for item in holder.items for action in item.children if action.spec is not None]


def setting_of(action: Node, name: str) -> Node | None:
    """A key such as AS or RETURN, which may stand below its action or beside it."""
    return action.child(name) or (action.parent.child(name) if action.parent else None)
