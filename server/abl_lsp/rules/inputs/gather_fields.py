"""The fields of GATHER, and attachments."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import chain, islice

from abl_lsp.document.unit import Unit, derived
from abl_lsp.index.view import View
from abl_lsp.rules import edits
from abl_lsp.rules.common_codes import (
    IGNORED_KEY,
    INVALID_VALUE,
    MISSING_KEY,
)
from abl_lsp.rules.findings import ERROR, WARNING, Code, Finding, Fix
from abl_lsp.rules.inputs.yaml_habits import is_top_level
from abl_lsp.rules.scopes import agent_rule, entry_rule, project_rule
from abl_lsp.rules.wording import change_to, did_you_mean, quote, series
from abl_lsp.schema.builtins import (
    SYSTEM_IDENTIFIERS,
)
from abl_lsp.schema.tags import Tag
from abl_lsp.schema.values import Kind
from abl_lsp.semantics.certainty import may_name
from abl_lsp.semantics.links import incoming, knows_all_callers, named_fields
from abl_lsp.semantics.routes import TransferKind
from abl_lsp.semantics.tools import tools
from abl_lsp.semantics.units import agents
from abl_lsp.spelling import nearest
from abl_lsp.syntax.tree import Node

UNKNOWN_FIELD_KEY = Code(
    "W170",
    WARNING,
    "A field has a key that is not read.",
    "The key is dropped. So is a top-level field's `validate` when it is a block, a map or a list.",
    """
      GATHER:
        city:
    -     promt: "Which city?"
    +     prompt: "Which city?"
      COMPLETE:
        - WHEN: city IS SET
    """,
)
INVALID_STRATEGY = Code(
    "E170",
    ERROR,
    "A field's `strategy` is not one of the five.",
    "They are `auto`, `ml`, `llm`, `hybrid` and `pattern`.",
    """
      GATHER:
        city:
          prompt: "Which city?"
    -     strategy: model
    +     strategy: llm
      COMPLETE:
        - WHEN: city IS SET
    """,
)
INVALID_AWAIT_ATTACHMENT = Code(
    "INVALID_AWAIT_ATTACHMENT",
    ERROR,
    "A step waits for a kind of file that does not exist.",
    "The category is `document`, `image`, `audio` or `video`; it is not a file format.",
    """
      FLOW:
        upload:
          REASONING: false
          AWAIT_ATTACHMENT:
            name: receipt
            prompt: "Please send the receipt."
    -       category: pdf
    +       category: document
          THEN: COMPLETE
    """,
)
OPTIONAL_WITH_DEFAULT = Code(
    "W822",
    WARNING,
    "A field is optional and has a default.",
    """A default only lets a required field count as answered, so on an optional field it does nothing. The shorthand
    `name: default=value` makes a field both.""",
    """
      GATHER:
        seats:
          prompt: "How many seats?"
    -     required: false
          default: 1
      COMPLETE:
        - WHEN: seats IS SET
    """,
)
RULE_REQUIRED = Code(
    "GATHER_VALIDATION_RULE_REQUIRED",
    ERROR,
    "A field has retry settings and nothing to validate.",
    """`retry_prompt`, `max_retries` and `validation_process` belong to a `validate` rule. A type is not such a rule.
    A step's field may inherit the rule from the top-level field of its name.""",
    """
      GATHER:
        postcode:
          prompt: "Your postcode?"
    +     validate: "^[0-9]{4}$"
          retry_prompt: "Four digits, please."
      COMPLETE:
        - WHEN: postcode IS SET
    """,
)
SHADOWS_IDENTIFIER = Code(
    "SYSTEM_IDENTIFIER_SHADOW",
    WARNING,
    "A field has the name of a system identifier.",
    "The platform sets `user_id`, `session_id`, `tenant_id` and `project_id`. Give the field another name.",
    """
      GATHER:
    -   user_id:
    +   member_number:
          prompt: "Your member number?"
          required: false
    """,
)
INVALID_DEPENDENCY = Code(
    "INVALID_DEPENDS_ON_REF",
    ERROR,
    "`depends_on` names something that is no field of the same GATHER.",
    "A field of another step does not count, and neither does a variable. For those, use `activation` with `when`.",
    """
      GATHER:
        country:
          prompt: "Which country?"
        city:
          prompt: "Which city?"
          activation: progressive
    -     depends_on: [contry]
    +     depends_on: [country]
      COMPLETE:
        - WHEN: country IS SET AND city IS SET
    """,
)
CIRCULAR_DEPENDENCY = Code(
    "CIRCULAR_DEPENDS_ON",
    ERROR,
    "Fields wait for each other.",
    "None of them could ever be asked for. The message shows the circle.",
    """
      GATHER:
        country:
          prompt: "Which country?"
    -     activation: progressive
    -     depends_on: [city]
        city:
          prompt: "Which city?"
          activation: progressive
          depends_on: [country]
      COMPLETE:
        - WHEN: country IS SET AND city IS SET
    """,
)
UNUSED_FIELD = Code(
    "UNUSED_REQUIRED_GATHER_FIELD",
    WARNING,
    "The user must give a value that nothing uses.",
    """No condition, text, step, route, tool parameter or memory declaration names this top-level field, and no caller
    takes it on return. Use it, make it optional, or remove it.""",
    """
      GATHER:
        city:
          prompt: "Which city?"
        street:
          prompt: "Which street?"
      COMPLETE:
    -   - WHEN: city IS SET
    +   - WHEN: city IS SET AND street IS SET
    """,
)

_RETRY_KEYS = ("retry_prompt", "max_retries", "validation_process")
_RULE_KEYS = ("validate", "options", "entity_ref")


def _is_optional(field: Node) -> bool:
    required = field.child("required")
    return required.source.text != "true" if required else field.value == "optional"


def _lacks(field: Node, *names: str) -> bool:
    """It has none of these keys, and no misspelt or half-typed line that could be one."""
    return field.child(*names) is None and all(child.spec and child.has_colon for child in field.children)


def _removal(nodes: list[Node], *, safe: bool = False) -> Iterator[Fix]:
    title = f"Remove {series((node.key for node in nodes), 'and')}"
    if len(nodes) == 1 or not any(node.inline for node in nodes):
        yield Fix(title, [edit for node in nodes for edit in edits.remove(node)], safe)


@entry_rule(Tag.FIELD)
def field_settings_agree(field: Node) -> Iterator[Finding]:
    if field.key in SYSTEM_IDENTIFIERS:
        message = f"{quote(field.key)} is set by the platform. Give the field another name."
        yield SHADOWS_IDENTIFIER.at(field.key_place, message)
    default = field.child("default")
    if field.value.startswith("default="):
        message = f"This makes {quote(field.key)} optional, and an optional field's default does nothing."
        yield OPTIONAL_WITH_DEFAULT.at(field.value_place, f"{message} Write `default:` on the line below.")
    elif default and (field.get("required") or field.value) in ("false", "optional"):
        message = f"{quote(field.key)} is optional, so its default does nothing. Remove one or the other."
        yield OPTIONAL_WITH_DEFAULT.at(default.key_place, message, partial(_removal, [default]))
    if field.get("validation_process").upper() == "CODE":
        message = "Nothing enforces validation_process CODE. Use REGEX or LLM."
        yield IGNORED_KEY.at(field.all("validation_process")[0].value_place, message)
    if not is_top_level(field):
        if (transient := field.child("transient")) and transient.value in ("true", "yes"):
            message = f"{quote(transient.key)} does nothing in a step. Set it on a top-level field of this name."
            yield IGNORED_KEY.at(transient.key_place, message)
    elif not field.is_item:
        yield from _top_level_settings(field)


def _has_rule(field: Node) -> bool:
    semantics = field.child("semantics")
    return not _lacks(field, *_RULE_KEYS) or bool(semantics and semantics.child("enum_set", "lookup"))


@agent_rule()
def retries_have_a_rule(unit: Unit) -> Iterator[Finding]:
    fields = dict.fromkeys(node.parent for node in unit.nodes(Tag.RETRY_SETTING) if node.parent)
    sections = unit.sections("GATHER") if fields else []
    inherited = {field.key for section in sections for field in section.children if _has_rule(field)}
    for field in fields:
        is_dropped = field.is_item and is_top_level(field)
        if not (_has_rule(field) or field.key in inherited or is_dropped or may_name(unit, field.key, "GATHER")):
            retries = field.all(*_RETRY_KEYS)
            keys = series((node.key for node in retries), "and")
            message = f"{quote(field.key)} has {keys} but no validate rule. Add one, or remove {keys}."
            yield RULE_REQUIRED.at(retries[0].key_place, message, partial(_removal, retries))


def _top_level_settings(field: Node) -> Iterator[Finding]:
    """A step's field may inherit what it lacks, so only a top-level field is known in full."""
    if not _has_rule(field) and not field.child(*_RETRY_KEYS) and field.get("type").lower() == "enum":
        yield MISSING_KEY.at(field.key_place, f"{quote(field.key)} is an enum with no options, so it accepts anything.")
    if field.get("prompt_mode") == "extract_only" and _blocks_completion(field):
        message = f"{quote(field.key)} is required and never asked for, which blocks completion. Add `required: false`."
        yield MISSING_KEY.at(field.all("prompt_mode")[0].value_place, message)
    if (mask := field.child("mask_config")) and _lacks(field, "sensitive_display"):
        yield IGNORED_KEY.at(mask.key_place, f"{quote(mask.key)} does nothing without `sensitive_display: mask`.")
    activation = field.child("activation")
    if activation and activation.value != (mode := activation.value.lower()) and mode in ("optional", "progressive"):
        message = f"At the top level {quote(activation.value)} is an unknown mode. Write {quote(mode)}."
        yield INVALID_VALUE.at(activation.value_place, message, change_to(activation.value_place, mode, safe=True))


def _blocks_completion(field: Node) -> bool:
    return _lacks(field, "default", "activation") and not _is_optional(field)


@entry_rule(Tag.MASK)
def mask_keys_are_snake_case(mask: Node) -> Iterator[Finding]:
    for node in mask.children if not mask.expanded else ():
        if node.name and node.key.lower() != node.name:
            message = f"{quote(node.key)} is not read here. Write {quote(node.name)}."
            yield IGNORED_KEY.at(node.key_place, message, change_to(node.key_place, node.name))


@derived
def _top_level_fields(unit: Unit) -> dict[str, Node]:
    return {node.key: node for section in unit.sections("GATHER") for node in section.children if node.tag is Tag.FIELD}


@agent_rule()
def dependencies_are_sound(unit: Unit) -> Iterator[Finding]:
    blocks: dict[Node | None, dict[str, Node]] = {}
    for node in unit.nodes(Tag.DEPENDS_ON):
        field = node.parent
        if field and field.parent and node.expanded:
            blocks.setdefault(None if is_top_level(field) else field.parent, {})[field.key] = node
            yield from _dependency_takes_effect(node, field, _top_level_fields(unit).get(field.key, field))
    for holder, dependencies in blocks.items():
        fields = _top_level_fields(unit) if holder is None else _step_fields(holder)
        yield from _unknown_dependencies(unit, dependencies, fields)
        yield from _circles(dependencies)


def _step_fields(holder: Node) -> dict[str, Node]:
    gather = holder.parent if holder.name == "FIELDS" and holder.parent else holder
    return {node.key: node for node in gather.walk() if node.tag is Tag.FIELD}


def _dependency_takes_effect(node: Node, field: Node, inherited: Node) -> Iterator[Finding]:
    if node.items and _lacks(field, "activation") and _lacks(inherited, "activation"):

        def fixes() -> Iterator[Fix]:
            if not node.inline:
                yield Fix("Add 'activation: progressive'", [edits.insert_after(node, "activation: progressive")])

        yield IGNORED_KEY.at(
            node.key_place, f"{quote(node.key)} does nothing without `activation: progressive`.", fixes
        )


def _unknown_dependencies(unit: Unit, dependencies: dict[str, Node], fields: dict[str, Node]) -> Iterator[Finding]:
    for name, node in dependencies.items():
        for item in node.items:
            if item.value in fields or "{{" in item.value or may_name(unit, item.value, "GATHER", "FLOW"):
                continue
            others = [other for other in islice(fields, 200) if other != name]
            guess = nearest(item.value, others)
            advice = did_you_mean(guess) or (f" Its other fields are {series(others, 'and', 8)}." if others else "")
            message = f"{quote(item.value)} is not a field of this GATHER.{advice}"
            yield INVALID_DEPENDENCY.at(item.value_place, message, change_to(item.value_place, guess))


def _circles(dependencies: dict[str, Node]) -> Iterator[Finding]:
    """Depth first. Each circle is reported where it starts, and each field starts at most one."""
    seen: set[str] = set()
    for start in dependencies:
        if start in seen:
            continue
        seen.add(start)
        # The fields being visited, the items that each has left, and the item by which each was left.
        path, pending, taken = [start], [iter(dependencies[start].items)], list[Node]()
        depths = {start: 0}
        while path:
            item = next(pending[-1], None)
            del taken[len(path) - 1 :]
            if item is None:
                depths.pop(path.pop(), None)
                pending.pop()
                continue
            taken.append(item)
            if (depth := depths.pop(item.value, None)) is not None:
                names = path[depth : depth + 8] + ["..."] * (len(path) - depth > 8) + [item.value]
                message = f"These fields wait for each other: {' -> '.join(names)}."
                yield CIRCULAR_DEPENDENCY.at(taken[depth].value_place, message)
            elif item.value in dependencies and item.value not in seen:
                seen.add(item.value)
                depths[item.value] = len(path)
                path.append(item.value)
                pending.append(iter(dependencies[item.value].items))


@derived
def _unused_fields(unit: Unit) -> list[Node]:
    required = {
        name: field
        for name, field in _top_level_fields(unit).items()
        if not (field.is_item or _is_optional(field) or field.get("activation").lower() == "optional")
        and name.isidentifier()
        and name not in SYSTEM_IDENTIFIERS
    }
    declared = [tool.signature for tool in tools(unit).values()]
    # A tool whose parameters are not known may take any of them.
    if not required or unit.nodes(Tag.TOOL_IMPORT) or any(tool.parameters is None for tool in declared):
        return []
    for parameter in (parameter for tool in declared for parameter in tool.parameters or ()):
        required.pop(parameter.name, None)
    for use in chain(unit.occurrences(Kind.TARGET_VARIABLE), unit.occurrences(Kind.VARIABLE)):
        name = use.name.removeprefix("session.").partition(".")[0] if "." in use.name else use.name
        if name in required and use.node is not required[name]:
            del required[name]
            if not required:
                break
    return [field for name, field in required.items() if not may_name(unit, name)]


@project_rule()
def required_fields_are_used(unit: Unit, view: View) -> Iterator[Finding]:
    fields = _unused_fields(unit)
    if not fields or not knows_all_callers(view, unit.name):
        return
    # A delegate's whole result goes back to its caller.
    if any(link.kind is TransferKind.DELEGATE for link in incoming(view, unit.name)):
        return
    for field in fields:
        # A target that is no agent's name may be an alias of this one.
        if all(target != unit.name and view.has(agents, target) for target in view.lookup(named_fields, field.key)):
            message = f"{quote(field.key)} is required, but nothing uses it. Read it somewhere, or make it optional."
            yield UNUSED_FIELD.at(field.key_place, message)
