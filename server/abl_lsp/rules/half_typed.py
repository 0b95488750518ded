"""Whether a key that seems to be missing is only misspelt or not yet typed out. That line has its own finding."""

from __future__ import annotations

from abl_lsp.rules.wording import nearest
from abl_lsp.syntax.tree import Node


def may_hold(node: Node, *names: str) -> bool:
    """Whether a line below the node that could not be read may be meant as one of these upper-case keys."""
    for child in node.children:
        if child.spec is None or (child.key and not child.has_colon):
            word = (child.key or child.source.text).upper()
            if any(name.startswith(word) or word.startswith(name) for name in names) or nearest(word, names):
                return True
    return False
