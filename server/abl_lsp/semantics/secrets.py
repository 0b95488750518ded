"""A SECURE_INPUT block: its fields, its delivery, and where its secrets are read."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from abl_lsp.document.entry import Occurrence
from abl_lsp.schema.secure_input import SECRET_PREFIX
from abl_lsp.schema.tags import Tag
from abl_lsp.schema.values import Kind, Role
from abl_lsp.semantics.certainty import is_whole
from abl_lsp.semantics.occurrences import occurrences_in
from abl_lsp.syntax.source import Place
from abl_lsp.syntax.templates import Part, TemplateTag, Verbatim
from abl_lsp.syntax.tree import Node


class SecretRead(NamedTuple):
    name: str
    name_place: Place
    # With the `secure.` ahead of the name.
    place: Place
    # Its tag holds nothing else, and is all of an argument.
    is_whole_argument: bool


def secure_fields(block: Node) -> list[Node]:
    return [field for fields in block.all("FIELDS") for field in fields.items if field.key]


def delivery_calls(block: Node) -> list[Node]:
    return [node for node in block.children if node.tag is Tag.SECURE_CALL]


def result_settings(block: Node, name: str) -> list[Node]:
    """They stand below the call or level with it."""
    return [node for holder in (block, *delivery_calls(block)) for node in holder.all(name)]


def declared_secrets(block: Node) -> dict[str, Occurrence]:
    return {use.name: use for use in occurrences_in(block, Kind.SECRET) if use.role is Role.DECLARE}


def knows_all_secrets(block: Node) -> bool:
    """It lists some fields, and each has its name in full."""
    lists = block.all("FIELDS")
    entries = [entry for listed in lists for entry in listed.children]
    return bool(entries) and all(map(is_whole, lists)) and all(entry.key for entry in entries)


def same_secret(use: Occurrence) -> list[Occurrence]:
    """Its declaration and all its reads. Another block's field of the same name is another secret."""
    block = use.node.enclosing(Tag.SECURE_INPUT) or use.node
    return [other for other in occurrences_in(block, Kind.SECRET) if other.name == use.name]


def secret_reads(holder: Node) -> Iterator[SecretRead]:
    """Each `{{secure.<name>}}` at and below a node."""
    whole = {place.start for node in holder.walk() for place in _whole_arguments(node)}
    for use in occurrences_in(holder, Kind.SECRET):
        if use.role is Role.READ:
            place = use.place._replace(column=use.place.column - len(SECRET_PREFIX))
            yield SecretRead(use.name, use.place, place, place.start in whole)


def _whole_arguments(node: Node) -> Iterator[Place]:
    """The paths whose tag is all of a value."""
    for template in node.templates:
        parts = template.parts
        for before, tag, after in zip((None, *parts), parts, (*parts[1:], None), strict=False):
            if isinstance(tag, TemplateTag) and _is_a_lone_path(tag) and _enclose_a_value(before, after):
                yield from (parsed.source.place for parsed in tag.expressions())


def _is_a_lone_path(tag: TemplateTag) -> bool:
    tree = tag.expression.tree if tag.expression else None
    return tree is not None and tree.kind == "path" and not tag.filters


def _enclose_a_value(before: Part | None, after: Part | None) -> bool:
    """A tag's neighbours are a pair of quotes, or the punctuation of a map or list. None is the text's edge."""
    if not all(part is None or isinstance(part, Verbatim) for part in (before, after)):
        return False
    left, right = (part.source.text if isinstance(part, Verbatim) else "" for part in (before, after))
    if left.endswith(('"', "'")):
        return right[:1] in (left[-1], "")
    return left.rstrip()[-1:] in ("", ":", "[", ",") and right.lstrip()[:1] in ("", ",", "]", "}")
