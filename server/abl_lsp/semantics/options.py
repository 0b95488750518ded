"""What a key's value means to the platform, by the form that its schema row gives it."""

from __future__ import annotations

from abl_lsp.schema.values import Form
from abl_lsp.syntax.tree import Node


def boolean(node: Node | None) -> bool | None:
    """The value as the platform reads it. None if the key is absent, or its value is unfinished or no boolean."""
    if node is None or not node.source.text:
        return None
    value = node.spec.value if node.spec else None
    if value and value.form is Form.BOOLEAN and not value.any_case:
        # Whatever is not a bare `true` is false, once it is no longer on its way there.
        written = node.source.text
        return True if written == "true" else None if "true".startswith(written) or "{{" in written else False
    word = node.value.lower()
    is_accepted = value is not None and word in value.also
    if word == "true" or (is_accepted and word in ("yes", "on")):
        return True
    return False if word == "false" or (is_accepted and word in ("no", "off")) else None


def is_on(holder: Node, *keys: str) -> bool:
    return boolean(holder.child(*keys)) is True


def is_off(holder: Node, *keys: str) -> bool:
    """The key is there, and false."""
    return boolean(holder.child(*keys)) is False


def choices(node: Node) -> tuple[str, ...]:
    """The words that the node's row offers."""
    return node.spec.value.choices if node.spec and node.spec.value else ()


def choice(node: Node | None) -> str | None:
    """The value as its row spells it. None if the key is absent, or its value is none of the row's words."""
    value = node.spec.value if node and node.spec else None
    if node is None or value is None:
        return None
    written = node.value.lower() if value.any_case else node.value
    return next(
        (word for word in value.choices + value.also if (word.lower() if value.any_case else word) == written), None
    )
