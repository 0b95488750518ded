"""Parameters that the platform fills in: their source, their value, and the session keys that they read."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from abl_lsp.document.entry import Entry, per_entry
from abl_lsp.document.unit import Unit
from abl_lsp.rules import edits
from abl_lsp.rules.example_frames import framed
from abl_lsp.rules.findings import WARNING, Code, Finding, Fix, Related
from abl_lsp.rules.moves import key_removal
from abl_lsp.rules.scopes import agent_rule, entry_rule
from abl_lsp.rules.wording import change_to, did_you_mean, quote, series
from abl_lsp.schema.tags import Tag
from abl_lsp.schema.tools import EXPRESSION_SESSION_MEMBERS
from abl_lsp.semantics.certainty import is_half_typed
from abl_lsp.semantics.memory import memory
from abl_lsp.semantics.options import choices
from abl_lsp.semantics.parameters import (
    CONTEXT,
    SESSION_SOURCES,
    KeyRead,
    ParameterBlock,
    is_listed,
    parameter_block,
    read_lists,
)
from abl_lsp.semantics.types import conflict, type_named
from abl_lsp.spelling import nearest
from abl_lsp.syntax.tree import Node

_TOOL = """
    TOOLS:
      list_loans(card: string) -> object
        context_access:
          read: [card_number]
        params:
          card:
            ...
"""
_on_a_parameter = partial(framed, _TOOL)

UNKNOWN_SOURCE = Code(
    "TOOL_PARAM_SOURCE_UNKNOWN",
    WARNING,
    "A parameter's `source` is not one that the platform knows.",
    "The parameter then has no source. A value from the session has the source `runtime`.",
    _on_a_parameter("- source: session\n+ source: runtime\n  value: card_number"),
)
IGNORED_VALUE = Code(
    "TOOL_PARAM_VALUE_IGNORED",
    WARNING,
    "A parameter has a `value` that its source does not read.",
    "Only `runtime`, `system` and `expr` read it. A fixed value is a `default`.",
    _on_a_parameter("+ source: runtime\n  value: card_number"),
)
UNRESOLVED_NAME = Code(
    "TOOL_PARAM_EXPRESSION_UNRESOLVED",
    WARNING,
    "A parameter's expression reads a name that it cannot see.",
    """It sees the keys of `context_access.read` as `context.<key>`, and a few facts such as `session.userId`. A session
    variable is not there under its bare name, nor under `session.`.""",
    _on_a_parameter('  source: expr\n- value: "TRIM(card_number)"\n+ value: "TRIM(context.card_number)"'),
)
UNREADABLE_KEY = Code(
    "TOOL_PARAM_CONTEXT_KEY_NOT_READABLE",
    WARNING,
    "A parameter reads a session key that its tool is not given.",
    """A tool gets only the keys in its `context_access.read`. With the source `runtime` or `system`, the key is the
    `value`, or else the parameter's own name.""",
    _on_a_parameter("  source: runtime\n+ value: card_number"),
)
TYPE_MISMATCH = Code(
    "TOOL_PARAM_CONTEXT_TYPE_MISMATCH",
    WARNING,
    "A parameter is filled from a session variable of another type.",
    "The value is handed over as it is, so the tool gets a type that it does not take.",
    framed(
        _TOOL.replace("...", "source: runtime\n            value: card_number")
        + """\
    ON_START:
      SET: card_number = session.userId
    MEMORY:
      session:
        - card_number
          ...
    """,
        "- TYPE: number\n+ TYPE: string",
    ),
)

# The vendor does not say whether an expression sees the call's arguments.
_ARGUMENT_ROOTS = ("params", "input")


@entry_rule(Tag.PARAMETER)
def source_and_value_agree(node: Node) -> Iterator[Finding]:
    block = parameter_block(node)
    if block is None:
        return
    source, value = block.setting("source"), block.setting("value")
    if block.source is None:
        if source and source.value and not is_half_typed(source) and "{{" not in source.value:
            guess = "runtime" if source.value in ("session", "context") else nearest(source.value, choices(source))
            advice = did_you_mean(guess) or f" Use {series(choices(source))}."
            message = f"{quote(source.value)} is no source, so {quote(node.key)} has none.{advice}"
            yield UNKNOWN_SOURCE.at(source.value_place, message, change_to(source.value_place, guess))
    elif value and block.source == "expr":
        yield from _unresolved_names(block, value)
    elif value and value.value and block.source not in SESSION_SOURCES:
        message = (
            f"With the source {block.source}, 'value' is ignored. Use runtime, system or expr, or write 'default'."
        )
        yield IGNORED_VALUE.at(value.key_place, message, partial(key_removal, value))


def _unresolved_names(block: ParameterBlock, value: Node) -> Iterator[Finding]:
    slots = block.tool.signature.parameters if block.tool.signature else ()
    others = {slot.name.text for slot in slots} - {block.node.key}
    visible = {"context", *_ARGUMENT_ROOTS, *others}
    for parsed in value.expressions:
        for path in parsed.free_paths():
            root, _, below = path.text.partition(".")
            member = below.partition(".")[0]
            if root in visible or (root == "session" and member in ("", *EXPRESSION_SESSION_MEMBERS)):
                continue
            fact = nearest(member, EXPRESSION_SESSION_MEMBERS) if root == "session" else None
            if fact:
                guess = f"session.{fact}{below.removeprefix(member)}"
            else:
                guess = CONTEXT + (below if root == "session" or nearest(root, ["context"]) else path.text)
            message = f"A parameter's expression cannot see {quote(path.text)}.{did_you_mean(guess)}"
            yield UNRESOLVED_NAME.at(parsed.place(path), message, change_to(parsed.place(path), guess))


def _key_reads(tool: Node) -> list[tuple[ParameterBlock, KeyRead]]:
    nodes = (node for params in tool.all("params") for node in params.children if node.tag is Tag.PARAMETER)
    return [(block, read) for node in nodes if (block := parameter_block(node)) for read in block.key_reads()]


@entry_rule(Tag.TOOL)
def keys_are_readable(tool: Node) -> Iterator[Finding]:
    reads = _key_reads(tool)
    lists = read_lists(tool) if reads else None
    if lists is None:
        return
    for block, read in reads:
        if is_listed(read.key, lists):
            continue
        is_computed, bare = block.source == "expr", read.key.removeprefix("session.")
        listed = [item.value for each in lists for item in each.items]
        guess = bare if bare != read.key else nearest(read.key, listed)
        if guess and is_computed:
            guess = CONTEXT + guess
        elif read.place == block.node.key_place:
            guess = None
        message = (
            f"{quote(read.key)} is not in this tool's context_access.read, so {quote(block.node.key)} gets nothing."
        )
        yield UNREADABLE_KEY.at(read.place, message + did_you_mean(guess), partial(_key_fixes, tool, read, guess))


def _key_fixes(tool: Node, read: KeyRead, guess: str | None) -> Iterator[Fix]:
    yield from change_to(read.place, guess)()
    access = tool.child("context_access")
    listed, line = access and access.child("read"), f"read: [{read.key}]"
    if listed:
        changes = edits.append_element(listed, f"- {read.key}") if listed.source.text[:1] in ("", "[") else []
    elif access:
        changes = edits.append_element(access, line)
    else:
        changes = [] if tool.expanded else [edits.append_child(tool, edits.block("context_access:", line))]
    if all(part.isidentifier() for part in read.key.split(".")) and not read.key.startswith("session."):
        yield Fix(f"Let the tool read {quote(read.key)}", changes)


@per_entry
def _direct_reads(entry: Entry) -> list[tuple[ParameterBlock, KeyRead]]:
    return [(block, read) for tool in entry.tagged[Tag.TOOL] for block, read in _key_reads(tool) if read.is_direct]


@agent_rule()
def variables_have_the_parameters_type(unit: Unit) -> Iterator[Finding]:
    for entry in unit.entries_with(Tag.PARAMETER):
        for block, read in _direct_reads(entry):
            declared = memory(unit).get(read.key)
            if declared and not declared.is_persistent and conflict(type_named(declared.type), block.type):
                message = (
                    f"{quote(read.key)} has the TYPE {quote(declared.type)}, and is not converted for "
                    f"{quote(block.node.key)}, which takes {quote(str(block.type))}."
                )
                yield TYPE_MISMATCH.at(read.place, message, related=[Related(declared.place, "The variable")])
