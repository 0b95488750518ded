"""Where a tool's parameter gets its value, by the block that `params` gives it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from abl_lsp.document.entry import ancestry
from abl_lsp.schema.tags import Tag
from abl_lsp.semantics.certainty import is_half_typed, is_whole, lacks
from abl_lsp.semantics.options import choice, is_off, is_on
from abl_lsp.semantics.types import Shape, Type, type_named, type_written
from abl_lsp.syntax.source import Place
from abl_lsp.syntax.tree import Node

CONTEXT = "context."
SESSION_SOURCES = ("runtime", "system")
_SCALARS = (Shape.STRING, Shape.ENUM, Shape.DATE, Shape.NUMBER, Shape.BOOLEAN)


class KeyRead(NamedTuple):
    """A session key that a parameter reads."""

    key: str
    place: Place
    # The parameter takes its value as it is, and does not compute from it.
    is_direct: bool


class ParameterBlock(NamedTuple):
    node: Node
    tool: Node

    @property
    def type(self) -> Type:
        """As the signature gives it."""
        slots = self.tool.signature.parameters if self.tool.signature else ()
        return type_written(next((slot.type for slot in slots if slot.name.text == self.node.key), None))

    def setting(self, name: str) -> Node | None:
        """The child with this key, unless it declares a field of an object, as `value: number` does."""
        child = self.node.child(name)
        if child is None or self.type.shape in _SCALARS:
            return child
        return None if type_named(child.source.text).is_known or child.source.text[:1].isupper() else child

    @property
    def source(self) -> str | None:
        """`model` where none is given, and `expr` for `computed`. None if it is half typed or no known word."""
        node = self.setting("source")
        if node is None:
            return "model" if self.node.child("source") or lacks(self.node, "source") else None
        if node.value.startswith("lookup("):
            return "lookup"
        return "expr" if choice(node) == "computed" else choice(node)

    def key_reads(self) -> Iterator[KeyRead]:
        value = self.node.child("value")
        if value and (is_half_typed(value) or "{{" in value.value):
            return
        if self.source in SESSION_SOURCES:
            if value and value.value:
                yield KeyRead(value.value, value.value_place, True)
            # With a default or a template, the source only says that the model may not replace it.
            elif lacks(self.node, "value", "default", "template"):
                yield KeyRead(self.node.key, self.node.key_place, True)
        elif self.source == "expr" and value:
            for parsed in value.expressions:
                for path in parsed.free_paths():
                    if path.text.startswith(CONTEXT):
                        yield KeyRead(path.text.removeprefix(CONTEXT), parsed.place(path), path == parsed.tree)


def parameter_block(node: Node) -> ParameterBlock | None:
    """None for a line below `params` that has no keys of its own."""
    tool = node.enclosing(Tag.TOOL)
    return ParameterBlock(node, tool) if tool and node.children else None


def is_hidden_from_model(details: Node) -> bool:
    flags = details.child("visibility")
    return is_on(details, "hidden") or is_off(details, "visibility_model") or bool(flags and is_off(flags, "model"))


def read_lists(tool: Node) -> list[Node] | None:
    """Each `context_access.read` of a tool and of its parameters. None if a broken line may be meant as one."""
    holders = [tool, *(details for params in tool.all("params") for details in params.children)]
    blocks = [block for holder in holders for block in holder.all("context_access")]
    if not all(map(is_whole, blocks)) or not all(
        holder.child("context_access") or lacks(holder, "context_access") for holder in holders
    ):
        return None
    return [listed for block in blocks for listed in block.all("read")]


def is_listed(key: str, lists: list[Node]) -> bool:
    """The key is in one of the lists, or an object that holds it is, or a member of it."""
    names = {item.value for listed in lists for item in listed.items}
    names |= {name.removeprefix("session.") for name in names}
    return not names.isdisjoint(ancestry(key)) or any(name.startswith(f"{key}.") for name in names)
