"""What a tool says of itself: its effects, confirmation, parameters and access."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from abl_lsp.document.entry import ancestry
from abl_lsp.document.unit import Unit, derived
from abl_lsp.index.view import View
from abl_lsp.rules import edits
from abl_lsp.rules.common_codes import IGNORED_KEY, MODEL_CONTEXT_INVALID
from abl_lsp.rules.example_frames import framed
from abl_lsp.rules.findings import ERROR, WARNING, Code, Finding, Fix
from abl_lsp.rules.moves import key_removal
from abl_lsp.rules.scopes import entry_rule, project_rule
from abl_lsp.rules.wording import change_to, did_you_mean, quote
from abl_lsp.schema.tags import Tag
from abl_lsp.schema.tools import LIBRARY_TOOLS
from abl_lsp.semantics.certainty import (
    is_half_typed,
    lacks,
    may_name,
    omits,
)
from abl_lsp.semantics.effects import effect_of, hinted
from abl_lsp.semantics.memory import memory
from abl_lsp.semantics.options import chosen
from abl_lsp.semantics.scope import Origin, scope_of
from abl_lsp.semantics.variables import writes
from abl_lsp.spelling import nearest
from abl_lsp.syntax.source import Place
from abl_lsp.syntax.tree import Node

on_a_tool = partial(
    framed,
    """
    TOOLS:
      renew_loan(loan_id: string) -> {due: date}
        ...
    """,
)
UNCONFIRMED_SIDE_EFFECT = Code(
    "SIDE_EFFECT_TOOL_WITHOUT_CONFIRMATION",
    WARNING,
    "A tool changes something and does not say whether the user must agree first.",
    """It is marked as having a side effect, or uses an HTTP method that writes. Give it a `confirm` policy;
    `confirm: never` counts. If it only looks something up, say `effect: read_only`.""",
    on_a_tool("  effect: side_effect\n+ confirm: when_side_effects"),
)
PHRASE_NOT_ACTION = Code(
    "TOOL_CONFIRMATION_PHRASE_NOT_ACTION",
    WARNING,
    "A tool's description does not fit into the question that asks for consent.",
    """Without a `consent_action` the question is made from the description, which must then start with a command
    such as "Renew". Only an opening article or a common verb in the third person is reported.""",
    on_a_tool('- description: "Renews a loan"\n+ description: "Renew a loan"\n  confirm: always'),
)
SECRET_FOR_OTHER_TYPE = Code(
    "SECRET_REF_UNSUPPORTED_CONSUMER_TYPE",
    ERROR,
    "A tool that is not of type `http` asks for a secret.",
    "The platform puts secrets from the vault only into the headers and body of an HTTP request.",
    on_a_tool("  type: mcp\n  server: loans\n- SECRET_ACCESS:\n-   READ: [card_token]"),
)
READ_BEFORE_WRITE = Code(
    "TOOL_CONTEXT_ACCESS_READ_BEFORE_WRITE",
    WARNING,
    "A tool reads a variable that only its own result sets.",
    "`context_access.read` is filled before the call, and `on_result` runs after it. The first call gets nothing.",
    on_a_tool("- context_access:\n-   read: [due_date]\n  on_result:\n    set:\n      due_date: result.due"),
)
UNDECLARED_PARAMETER = Code(
    "undeclared-parameter",
    WARNING,
    "A tool's setting names a parameter that its signature lacks.",
    "The setting then applies to nothing. Under `immutable`, the parameter that was meant can change after consent.",
    on_a_tool("  confirm: always\n- immutable: [loanid]\n+ immutable: [loan_id]"),
)

_NOT_COMMANDS = frozenset(
    "a an the this tool adds books cancels changes charges closes creates deletes executes initiates issues makes "
    "moves pays places processes refunds removes renews reserves saves schedules sends sets submits transfers "
    "updates".split()
)


def is_in_library(tool: Node) -> bool:
    return tool.parent is not None and tool.parent.spec is LIBRARY_TOOLS


@entry_rule(Tag.TOOL)
def side_effects_are_confirmed(tool: Node) -> Iterator[Finding]:
    # The agent that takes a tool from a library may set the policy itself.
    if effect_of(tool) == "side_effect" and lacks(tool, "confirm", "confirmation") and not is_in_library(tool):
        name = tool.part("tool")
        subject = quote(name.text if name else tool.key)
        message = f"{subject} has a side effect and no 'confirm' policy."
        lines = ["confirm: when_side_effects", "confirm: never"]
        if not (tool.child("effect") or hinted(tool, "side_effects")):
            message = (
                f"{subject} uses {tool.get('method')}, so it counts as having a side effect. "
                "Give it a 'confirm' policy, or `effect: read_only`."
            )
            lines.append("effect: read_only")
        yield UNCONFIRMED_SIDE_EFFECT.at(
            name.place if name else tool.key_place,
            message,
            lambda: [Fix(f"Add {quote(line)}", [edits.append_child(tool, line)]) for line in lines],
        )


@entry_rule(Tag.TOOL)
def description_is_a_command(tool: Node) -> Iterator[Finding]:
    details, description = tool.child("confirmation"), tool.child("description")
    policy = chosen(tool, "confirm") or (chosen(details, "require") if details else None)
    asks = policy == "always" or (policy == "when_side_effects" and effect_of(tool) == "side_effect")
    if asks and description and (details is None or lacks(details, "consent_action")):
        word = description.value.partition(" ")[0]
        if word.lower() in _NOT_COMMANDS:
            message = (
                f"The question that asks for consent is made from this text, and {quote(word)} is not a command. "
                "Start with one, or set 'consent_action'."
            )
            yield PHRASE_NOT_ACTION.at(description.value_place.part(0, len(word)), message)


@entry_rule(Tag.TOOL)
def secrets_go_to_http(tool: Node) -> Iterator[Finding]:
    for access in tool.all("SECRET_ACCESS"):
        is_other = chosen(tool, "type") not in (None, "http") or lacks(tool, "type")
        if is_other and access.child("READ"):
            message = "Only a tool that says `type: http` can read secrets."
            yield SECRET_FOR_OTHER_TYPE.at(access.key_place, message, partial(key_removal, access))


@entry_rule(Tag.TOOL)
def settings_name_parameters(tool: Node) -> Iterator[Finding]:
    declared = {source.text: None for rule, source in tool.parts if rule == "parameter_name"}
    # Without parameters in its signature, `params` may be what declares them.
    if not declared:
        return
    computed = (node for stage in tool.all("process") for node in stage.walk())
    declared |= {node.key: None for node in computed if node.parent and node.parent.name == "params"}
    for name, place in _named_parameters(tool):
        if name.isidentifier() and name not in declared:
            guess = nearest(name, declared)
            message = f"{quote(name)} is not a parameter of this tool.{did_you_mean(guess)}"
            yield UNDECLARED_PARAMETER.at(place, message, change_to(place, guess))


def _named_parameters(tool: Node) -> Iterator[tuple[str, Place]]:
    locked = [*tool.all("immutable"), *(node for at in tool.all("confirmation") for node in at.all("immutable_params"))]
    yield from ((item.value, item.value_place) for listed in locked for item in listed.items)
    mapped = (pair for mapping in tool.all("param_mapping") for pair in mapping.children)
    yield from ((pair.value, pair.value_place) for pair in mapped if pair.key)
    for details in (node for holder in tool.all("params") for node in holder.children):
        # A parameter that the platform supplies need not be shown to the model.
        if details.key and omits(details, "source", "default", "value", "template", "hidden"):
            yield details.key, details.key_place


@entry_rule(Tag.RESULT_CONTEXT)
def model_sees_fields_or_a_template(context: Node) -> Iterator[Finding]:
    code, fields, template = MODEL_CONTEXT_INVALID, context.child("FIELDS"), context.child("TEMPLATE")
    if is_half_typed(context):
        return
    if (fields and template) or lacks(context, "FIELDS", "TEMPLATE"):
        yield code.at(context.key_place, f"On a tool, {quote(context.key)} takes exactly one of FIELDS and TEMPLATE.")
    elif template and not is_half_typed(template) and not template.value.strip():
        yield code.at(template.key_place, f"{quote(template.key)} is empty.")
    elif fields and not is_half_typed(fields) and not 1 <= len(fields.children) <= 64:
        yield code.at(fields.key_place, f"{quote(fields.key)} takes 1 to 64 paths.")
    elif context.parent and is_in_library(context.parent):
        message = f"{quote(context.key)} is ignored in a tool library. Put it on the tool in each agent's TOOLS."
        yield IGNORED_KEY.at(context.key_place, message)
    elif fields:
        paths = {item.value.replace("[]", ""): item for item in fields.items}
        for path, item in paths.items():
            if path.count(".") >= 16:
                yield code.at(item.value_place, "A path has at most 16 parts.")
            elif outer := next((above for above in ancestry(path)[1:] if above in paths), None):
                yield code.at(item.value_place, f"{quote(item.value)} is part of {quote(outer)}. List only one.")


@project_rule(needs_whole_project=False)
def context_is_set_before_the_call(unit: Unit, view: View) -> Iterator[Finding]:
    for item in _set_only_by_its_reader(unit):
        sources = scope_of(view, unit).value_of(item.value).variables
        if all(variable.origin is Origin.ASSIGNMENT for variable in sources):
            message = f"Only this tool's own result sets {quote(item.value)}, so the first call cannot read it."
            yield READ_BEFORE_WRITE.at(item.value_place, message)


@derived
def _set_only_by_its_reader(unit: Unit) -> list[Node]:
    reads = unit.nodes(Tag.CONTEXT_READ)
    if not reads:
        return []
    writers: dict[str, set[Node | None]] = {}
    for use in writes(unit):
        if use.node.tag not in (Tag.CLEARED, Tag.CONTEXT_WRITE):
            reaction = use.node.enclosing(Tag.TOOL_REACTION)
            writers.setdefault(use.name, set()).add(reaction.parent if reaction else None)
    return [
        item
        for item in reads
        if writers.get(item.value) == {item.enclosing(Tag.TOOL)}
        and not may_name(unit, item.value)
        and not _starts_with_a_value(unit, item.value)
    ]


def _starts_with_a_value(unit: Unit, name: str) -> bool:
    declared = memory(unit).get(name)
    return declared is not None and (declared.is_persistent or declared.has_default)
