"""What a key's value means to the platform, by the form that its schema row gives it."""

from __future__ import annotations

from abl_lsp.schema.values import Form
from abl_lsp.semantics.certainty import is_whole
from abl_lsp.syntax.tree import Node

_TRUE, _FALSE = ("true", "yes", "on"), ("false", "no", "off")


def boolean(node: Node | None) -> bool | None:
    """The value as the platform reads it. None if the key is absent, or its value is unfinished or no boolean."""
    if node is None or not node.source.text:
        return None
    if node.source.text in ("true", "false"):
        return node.source.text == "true"
    accepted = ("true", "false", *(node.spec.value.also if node.spec and node.spec.value else ()))
    if is_strict_boolean(node):
        return _strict_boolean(node.source.text, [word for word in accepted if word in _TRUE])
    word = node.value.lower()
    return word in _TRUE if word in accepted and word in _TRUE + _FALSE else None


def _strict_boolean(written: str, true_words: list[str]) -> bool | None:
    if written in true_words:
        return True
    # Anything else is false, once it is no longer on its way to one of them.
    may_become_true = "{{" in written or any(word.startswith(written) for word in true_words)
    return None if may_become_true else False


def is_strict_boolean(node: Node) -> bool:
    """Its row takes the value letter for letter: quotes, capitals or a comment make it false."""
    value = node.spec.value if node.spec else None
    return value is not None and value.form is Form.BOOLEAN and not value.any_case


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
    # A row offers a word in quotes where it needs them, as "#" does.
    words = (word.strip('"') for word in value.choices + value.also)
    return next((word for word in words if (word.lower() if value.any_case else word) == written), None)


def chosen(holder: Node, *keys: str) -> str | None:
    """The `choice` of the child with one of these keys."""
    return choice(holder.child(*keys))


def listed_values(holder: Node | None) -> list[str]:
    """The values of a list. None at all if it is unfinished, or holds anything but plain words."""
    if holder is None or not is_whole(holder):
        return []
    values = [item.value for item in holder.children]
    return values if all(value and "{{" not in value for value in values) else []
