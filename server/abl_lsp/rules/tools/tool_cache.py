"""Whether a tool's results can be cached, and what clears the cache."""

from __future__ import annotations

from collections.abc import Iterator

from abl_lsp.document.unit import Unit, derived
from abl_lsp.index.view import View
from abl_lsp.rules.findings import WARNING, Code, Finding
from abl_lsp.rules.scopes import entry_rule, project_rule
from abl_lsp.rules.tools.tool_definitions import on_a_tool
from abl_lsp.rules.wording import MOST_GUESSES, change_to, did_you_mean, quote
from abl_lsp.schema.tags import Tag
from abl_lsp.schema.tools import BUILT_IN_TOOLS
from abl_lsp.semantics.certainty import Presence, is_half_typed, lacks
from abl_lsp.semantics.effects import effect_of, hinted
from abl_lsp.semantics.options import boolean, chosen
from abl_lsp.semantics.toolbox import toolbox
from abl_lsp.semantics.tools import tools
from abl_lsp.spelling import nearest
from abl_lsp.syntax.layout import Owner
from abl_lsp.syntax.templates import parse_template
from abl_lsp.syntax.tree import Node

CACHE_INELIGIBLE = Code(
    "TOOL_CACHE_INELIGIBLE",
    WARNING,
    "A tool is marked cacheable, and the platform will not cache it.",
    """A tool that writes or answers later is never cached. An MCP, sandbox, lambda or workflow tool counts as writing
    unless it says `effect: read_only`.""",
    on_a_tool("  type: mcp\n  server: loans\n  cacheable: true\n+ effect: read_only"),
)
CACHE_INVALID = Code(
    "TOOL_CACHE_INVALID",
    WARNING,
    "A cache setting cannot be used.",
    """`cache_ttl_ms` is a whole number from 1000 to 3600000. It and `cacheable` may also be one whole `{{env.X}}` or
    `{{config.X}}`. `cache_invalidated_by` names other tools, which write. Since the platform may hold tools that the
    files lack, an unknown one is reported only if it is nearly the name of a known one.""",
    on_a_tool("- cache_ttl_ms: 60\n+ cache_ttl_ms: 60000"),
)


def _name_of(tool: Node) -> str:
    return tool.signature.name.text if tool.signature else tool.key


@entry_rule(Tag.TOOL)
def cache_can_be_used(tool: Node) -> Iterator[Finding]:
    switch = hinted(tool, "cacheable")
    if switch is None or not boolean(switch):
        return
    kind, effect = chosen(tool, "type"), effect_of(tool)
    if _name_of(tool) in BUILT_IN_TOOLS and lacks(tool, "type"):
        reason = "built-in tools never are"
    elif kind in ("connector", "platform", "async_webhook") or (kind, chosen(tool, "mode")) == ("workflow", "async"):
        reason = "tools of this kind never are"
    elif effect in ("side_effect", "state_write"):
        reason = "it writes"
    elif kind in ("mcp", "sandbox", "lambda", "workflow") and not effect and lacks(tool, "effect"):
        reason = "it counts as writing unless it says `effect: read_only`"
    else:
        return
    yield CACHE_INELIGIBLE.at(switch.key_place, f"This tool is not cached: {reason}.")


@entry_rule(Tag.TOOL)
def references_are_whole(tool: Node) -> Iterator[Finding]:
    for node in filter(None, (hinted(tool, "cacheable"), tool.child("cache_ttl_ms"))):
        if "{{" in node.value and "}}" in node.value and not is_half_typed(node) and not _is_one_reference(node):
            message = (
                f"In place of a value, {quote(node.key)} takes one {{{{env.X}}}} or {{{{config.X}}}}, and no more."
            )
            yield CACHE_INVALID.at(node.value_place, message)


def _is_one_reference(node: Node) -> bool:
    tag = next(iter(parse_template(node.source.unquoted()).tags), None)
    path = tag.expression.tree if tag and tag.expression and tag.source.text == node.value and not tag.filters else None
    return path is not None and path.kind == "path" and path.text.startswith(("env.", "config."))


@derived
def _invalidators(unit: Unit) -> list[Node]:
    return [item for item in unit.nodes(Tag.PROJECT_TOOL) if item.parent and item.parent.name == "cache_invalidated_by"]


@project_rule(Owner.AGENT, Owner.TOOLS, needs_whole_project=False)
def cache_is_cleared_by_writers(unit: Unit, view: View) -> Iterator[Finding]:
    for rank, item in enumerate(_invalidators(unit)):
        name, place, named = item.value, item.value_place, tools(unit).get(item.value)
        if named and named.node is item.enclosing(Tag.TOOL):
            yield CACHE_INVALID.at(place, "A tool cannot clear its own cache. Name a tool that writes.")
        elif named and effect_of(named.node) == "read_only":
            message = f"{quote(name)} only reads, so it never clears a cache. Name a tool that writes."
            yield CACHE_INVALID.at(place, message)
        elif not named and rank < MOST_GUESSES and toolbox(unit).presence(view, name) is Presence.ABSENT:
            others = [other for other, tool in tools(unit).items() if tool.node is not item.enclosing(Tag.TOOL)]
            if guess := nearest(name, others):
                message = f"No tool {quote(name)} is declared.{did_you_mean(guess)}"
                yield CACHE_INVALID.at(place, message, change_to(place, guess))
