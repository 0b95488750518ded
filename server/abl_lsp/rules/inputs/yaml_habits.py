"""Ways of writing YAML that fields and entities drop, or read as something else."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from abl_lsp.rules import edits
from abl_lsp.rules.comments import move_comment_up, trailing_comment
from abl_lsp.rules.common_codes import BOOLEAN_READ_AS_FALSE, MISREAD_VALUE
from abl_lsp.rules.findings import ERROR, Code, Finding, Fix
from abl_lsp.rules.moves import unfold_map
from abl_lsp.rules.scopes import entry_rule
from abl_lsp.rules.wording import change_to, quote, rename_to
from abl_lsp.schema.tags import Tag
from abl_lsp.semantics.fields import Field
from abl_lsp.semantics.options import boolean, choice, is_strict_boolean
from abl_lsp.syntax.expressions import landmarks
from abl_lsp.syntax.phrases import enumeration
from abl_lsp.syntax.source import Place, Source
from abl_lsp.syntax.tree import Node

INLINE_GATHER = Code(
    "inline-gather",
    ERROR,
    "The top-level GATHER names its fields on its own line.",
    "Only a step's GATHER may do that. At the top level it does not compile: each field is a block of its own.",
    """
    - GATHER: city
    + GATHER:
    +   city:
    +     prompt: "Which city?"
      COMPLETE:
        - WHEN: city IS SET
    """,
)


@entry_rule(Tag.TOP_GATHER)
def top_level_fields_are_blocks(gather: Node) -> Iterator[Finding]:
    if names := [child.key for child in gather.children if child.inline]:

        def fixes() -> Iterator[Fix]:
            if all(name.isidentifier() for name in names) and ":" not in gather.value and not gather.is_multiline:
                blocks = [edits.block(f"{name}:", f'prompt: "What is the {name.replace("_", " ")}?"') for name in names]
                changes = [edits.clear_value(gather), edits.prepend_child(gather, "\n".join(blocks))]
                yield Fix("Write each field as a block", changes, preferred=True)

        message = "The top-level GATHER takes no inline fields. Write each as `name:` with its keys below it."
        yield INLINE_GATHER.at(gather.source.place, message, fixes)


@entry_rule(Tag.FIELD)
def field_is_read_as_written(field: Node) -> Iterator[Finding]:
    if field.inline or not field.key:
        return
    if Field(field).is_top_level and field.is_item:
        message = f"{quote(field.key)} declares nothing: the top-level GATHER takes `name:` blocks, not list items."
        yield MISREAD_VALUE.at(field.key_place, message, partial(_item_as_block, field))
        return
    if Field(field).is_top_level and ("-" in field.key or "." in field.key):
        message = f"{quote(field.key)} is not recognised as a field: a name has only letters, digits and underscores."
        name = field.key.replace("-", "_").replace(".", "_")
        yield MISREAD_VALUE.at(field.key_place, message, rename_to(field.key_place, name))
    if choice(field) == "optional" and (comment := trailing_comment(field)):
        message = f"With a comment after 'optional', {quote(field.key)} stays required."
        yield MISREAD_VALUE.at(comment, message, partial(move_comment_up, comment))
    for node in field.children:
        if not (node.source.text and (comment := trailing_comment(node))):
            continue
        if is_strict_boolean(node) and boolean(node):
            message = f"{node.key} is read as false: the comment becomes part of its value."
            yield BOOLEAN_READ_AS_FALSE.at(comment, message, partial(move_comment_up, comment))
        elif node.name == "type":
            yield MISREAD_VALUE.at(comment, "This comment becomes part of the type.", partial(move_comment_up, comment))
        elif node.name == "prompt":
            yield MISREAD_VALUE.at(comment, "This comment becomes part of the prompt.", partial(_settle, node, comment))


def _settle(prompt: Node, comment: Place) -> Iterator[Fix]:
    """It may be a comment, or the `#` key of a phone. The customer hears it today, so neither fix is safe."""
    whole = prompt.source.place._replace(end_column=comment.end_column)
    text = prompt.chunk.lines[whole.row][whole.column : whole.end_column]
    if not any(sign in text for sign in '"\\'):
        yield Fix("Keep it in the prompt, in quotes", [edits.replace(whole, f'"{text}"')])
    yield from (fix._replace(safe=False, preferred=prompt.source.is_quoted) for fix in move_comment_up(comment))


def _item_as_block(field: Node) -> Iterator[Fix]:
    if (choice(field) or not field.value) and not edits.comments_in(field):
        keys = [edits.lines_of(node) for node in field.children]
        if Field(field).is_required is False and not field.child("required"):
            keys.insert(0, "required: false")
        text = edits.block(f"{field.key}:", "\n".join(keys or ["required: true"]))
        whole = field.place._replace(column=0)
        by = edits.indentation(field) or "  "
        yield Fix("Write it as a block", [edits.replace(whole, edits.indent(text, by, whole.file))], preferred=True)


@entry_rule(Tag.ONE_LINE_LIST, Tag.SYNONYMS, Tag.DEPENDS_ON)
def list_is_on_one_line(node: Node) -> Iterator[Finding]:
    if node.inline or not node.items:
        return
    if not node.expanded or node.is_multiline:
        message = f"The list under {quote(node.key)} is only read from the key's own line. Write `[a, b]` there."
        yield MISREAD_VALUE.at(node.key_place, message, partial(_on_one_line, node))
    elif node.tag is Tag.ONE_LINE_LIST and (comment := trailing_comment(node)):
        yield MISREAD_VALUE.at(comment, "This comment becomes part of the list.", partial(move_comment_up, comment))
    elif node.tag is Tag.SYNONYMS or node.name == "PATTERNS":
        for item in node.items:
            if item.source.is_quoted and "," in item.value:
                yield MISREAD_VALUE.at(item.source.place, f"{quote(item.value)} is split at its comma, quotes or not.")
        if node.tag is Tag.SYNONYMS and node.enclosing(Tag.ENTITY):
            yield from _kept_quotes([item.source for item in node.items if "," not in item.value], node.source.place)


def _on_one_line(node: Node) -> Iterator[Fix]:
    values = [item.value if node.tag is Tag.SYNONYMS else item.source.text for item in node.items]
    if all(value and "," not in value for value in values) and not edits.comments_in(node):
        after_key = node.place._replace(column=node.key_end)
        yield Fix("Write the list on one line", [edits.replace(after_key, f": [{', '.join(values)}]")], preferred=True)


@entry_rule(Tag.OPTIONS)
def inline_options_are_bare(node: Node) -> Iterator[Finding]:
    if node.expanded:
        yield from _kept_quotes([item.source for item in node.items if item.inline], node.source.place)


def _kept_quotes(values: list[Source], whole: Place) -> Iterator[Finding]:
    if quoted := [value for value in values if value.is_quoted]:

        def fixes() -> Iterator[Fix]:
            bare = [value.unquoted().text for value in quoted]
            if all(text and set(text).isdisjoint(',#[](){}"') for text in bare):
                changes = [edits.replace(value.place, text) for value, text in zip(quoted, bare, strict=True)]
                yield Fix("Remove the quotes", changes, safe=True, preferred=True)

        message = f"The quotes stay in the value, so {quoted[0].text[:80]} never matches an answer. Leave them out."
        yield MISREAD_VALUE.at(quoted[0].place if len(quoted) == 1 else whole, message, fixes)


@entry_rule(Tag.VALIDATE)
def enum_members_are_bare(node: Node) -> Iterator[Finding]:
    enum = enumeration(node.source.unquoted())
    if enum is None or not enum.is_closed:
        return
    members = enum.members
    if "|" in members.text and "," not in members.text:
        listed = ", ".join(member.strip() for member in members.text.split("|"))
        message = f"{quote(members.text)} is one value: only commas separate the members of enum()."
        yield MISREAD_VALUE.at(members.place, message, change_to(members.place, listed, safe=True))
    else:
        strings = [members.slice(mark.start, mark.end) for mark in landmarks(members.text) if mark.rule == "string"]
        yield from _kept_quotes(strings, members.place)


@entry_rule(Tag.ACTIVATION, Tag.MASK, Tag.SYNONYM_MAP)
def map_is_a_block(node: Node) -> Iterator[Finding]:
    if node.expanded and node.children:
        fate = "is kept as text, and the field is never asked for" if node.tag is Tag.ACTIVATION else "is dropped"
        message = f"On one line, {node.key} {fate}. Write its keys on the lines below."
        yield MISREAD_VALUE.at(node.source.place, message, partial(unfold_map, node))
