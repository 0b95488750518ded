"""Templates that are broken, and tags that stand where no template is read."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import chain

from abl_lsp.document.entry import Entry
from abl_lsp.document.unit import Unit, digest
from abl_lsp.index.view import View
from abl_lsp.rules import edits
from abl_lsp.rules.findings import WARNING, Code, Finding, Fix
from abl_lsp.rules.scopes import entry_rule, project_rule
from abl_lsp.rules.wording import change_to, did_you_mean, quote
from abl_lsp.schema.builtins import TEMPLATE_BLOCKS, TEMPLATE_FILTERS, find_function
from abl_lsp.schema.tags import Tag
from abl_lsp.semantics.certainty import is_half_typed
from abl_lsp.semantics.misspellings import is_known_name
from abl_lsp.semantics.scope import own_names
from abl_lsp.spelling import Slip, meant_by, slip
from abl_lsp.syntax.expressions import Expr, Parsed
from abl_lsp.syntax.layout import Owner
from abl_lsp.syntax.source import Source
from abl_lsp.syntax.templates import Block, Braced, Fault, Template, TemplateTag, leading_path
from abl_lsp.syntax.tree import Node

BROKEN_TEMPLATE = Code(
    "broken-template",
    WARNING,
    "A `{{ }}` tag or block is not closed, or is closed wrongly.",
    """Each `{{` needs its `}}`, and each `{{#if}}` or `{{#each}}` a closer of the same name. Otherwise the customer
    sees the braces, or loses part of the text. A misspelt block, `else` or filter is reported too.""",
    """
      ON_START:
    -   RESPOND: "Hello{{#if user.name}} {{user.name}}."
    +   RESPOND: "Hello{{#if user.name}} {{user.name}}{{/if}}."
    """,
)
SINGLE_BRACES = Code(
    "single-braces",
    WARNING,
    "A variable stands in `{ }` or `${ }`, where only `{{ }}` is filled in.",
    """The text is sent as written. It is reported only around a name that the agent knows. In a tool's `endpoint`,
    `{name}` is right.""",
    """
      ON_START:
        SET: branch = "Harbour Street"
    -   RESPOND: "Welcome to {branch}."
    +   RESPOND: "Welcome to {{branch}}."
    """,
)
TAG_IN_EXPRESSION = Code(
    "placeholder-in-expression",
    WARNING,
    "`{{ }}` stands in a condition or a formula.",
    """An expression reads a variable by its bare name; braces belong in text. `{{config.NAME}}` and `{{env.NAME}}` are
    not reported, since the platform fills those in beforehand.""",
    """
      COMPLETE:
    -   - WHEN: {{user.visits}} > 3
    +   - WHEN: user.visits > 3
    """,
)

_FILLED_IN_BEFOREHAND = ("config.", "env.")


@entry_rule(Tag.TEMPLATED)
def templates_are_whole(node: Node) -> Iterator[Finding]:
    # A string in a sentence of a condition is read twice.
    is_formula = any(parsed.tree and parsed.tree.operands for parsed in node.expressions)
    flaws = (_flaws(template, is_part_of_a_formula=is_formula) for template in node.templates)
    found = {finding.place: finding for finding in chain.from_iterable(flaws)}
    has_own_rule = node.parent is not None and node.parent.key == "sipTransferId"
    if found and not has_own_rule and not _lacks_its_closing_quote(node):
        yield from found.values()


def _lacks_its_closing_quote(node: Node) -> bool:
    return node.source.text.startswith(('"', "'")) and is_half_typed(node)


def _flaws(template: Template, *, is_part_of_a_formula: bool) -> Iterator[Finding]:
    """Of the faults in its tags and blocks only the first, since one upsets the reading of all that follows."""
    broken = [fault for fault in template.faults if fault.kind in ("unclosed-tag", "malformed-tag")]
    misspelt = [finding for tag in template.tags if (finding := _misspelt_word(template, tag))]
    yield from map(_broken_tag, broken[:1])
    yield from misspelt
    if template.faults and not broken and not misspelt:
        yield _broken_block(template, template.faults[0])
    if (brace := template.spare_brace) and not template.faults and not is_part_of_a_formula:
        removal = Fix("Remove the brace", [edits.replace(brace.place, "")], preferred=True)
        yield BROKEN_TEMPLATE.at(brace.place, "This brace is one too many, and is sent as written.", lambda: [removal])


def _broken_tag(fault: Fault) -> Finding:
    source = fault.source
    if fault.kind == "malformed-tag":
        source = source.slice(0, 2)
    return BROKEN_TEMPLATE.at(source.place, "This '{{' is not closed by '}}'.", partial(_close_tag, source))


def _close_tag(opening: Source) -> Iterator[Fix]:
    line = opening.chunk.lines[opening.row][opening.column :]
    half = line.find("}")
    if half > 2 and not line.startswith("}}", half) and "{" not in line[2:half]:
        end, missing = half, "}"
    elif path := leading_path(line[2:]):
        end, missing = 2 + len(path), "}}"
    else:
        return
    yield Fix(f"Add {quote(missing)}", [edits.replace(opening.place.part(end, 0), missing)], preferred=True)


def _misspelt_word(template: Template, tag: TemplateTag) -> Finding | None:
    """A block's name, `else` or a filter that just misses a known one; a block without its `#`; or no word at all."""
    source, body = tag.source, tag.source.text[2:-2].strip()
    place, meant = source.place, None
    if not body:
        return BROKEN_TEMPLATE.at(place, "This tag is empty.")
    if tag.block_name and tag.block_name not in (*TEMPLATE_BLOCKS, "else"):
        at = source.text.index(tag.block_name)
        place = source.place_of(at, at + len(tag.block_name))
        swapped = "if" if tag.block_name == "fi" else None
        meant = swapped or meant_by(tag.block_name, TEMPLATE_BLOCKS)
    elif tag.helper and tag.helper.text in TEMPLATE_BLOCKS and tag.kind == "value":
        place, meant = tag.helper.place, f"#{tag.helper.text}"
    elif body == "#else" or (template.has_blocks and slip(body, "else") in (Slip.CASE, Slip.TYPO)):
        meant = "{{else}}"
    for name, _ in tag.filters:
        if not meant and name.text not in TEMPLATE_FILTERS:
            place, meant = name.place, meant_by(name.text, TEMPLATE_FILTERS)
    if meant is None:
        return None
    return BROKEN_TEMPLATE.at(place, f"A template has no such word.{did_you_mean(meant)}", change_to(place, meant))


def _broken_block(template: Template, fault: Fault) -> Finding:
    place, written = fault.source.place, quote(fault.source.text)
    block = next((block for block in template.blocks() if fault.source in _ends(block)), None)
    if block is None:
        message = f"{written} belongs to no open block."
        return BROKEN_TEMPLATE.at(place, message, lambda: [Fix(f"Remove {written}", [edits.replace(place, "")])])
    closer = f"{{{{/{block.name}}}}}"
    if block.closer:
        message = f"{written} cannot close {quote(block.head.source.text)}.{did_you_mean(closer)}"
        return BROKEN_TEMPLATE.at(place, message, change_to(place, closer))
    message = f"{written} is not closed by {quote(closer)}."
    return BROKEN_TEMPLATE.at(place, message, partial(_close_block, template, closer))


def _ends(block: Block) -> tuple[Source, ...]:
    return (block.head.source, block.closer.source) if block.closer else (block.head.source,)


def _close_block(template: Template, closer: str) -> Iterator[Fix]:
    text = template.source.unquoted()
    if len(template.faults) == 1:
        end = len(text.text.rstrip())
        yield Fix(f"Add {quote(closer)} at the end of the text", [edits.replace(text.place_of(end, end), closer)])


@digest
def _braced(entry: Entry) -> Iterator[tuple[Node, Braced]]:
    for node in entry.tagged.get(Tag.TEMPLATED, ()):
        for template in node.templates:
            for braced in template.braced:
                if not _is_right_here(node, braced) and not _lacks_its_closing_quote(node):
                    yield node, braced


def _is_right_here(node: Node, braced: Braced) -> bool:
    """A binding has `{parameter}`, and an Adaptive Card `${field}`."""
    holder = node.enclosing(Tag.TOOL, Tag.TOOL_REACTION, Tag.LOOKUP_TABLE)
    is_binding = holder is not None and holder.tag is not Tag.TOOL_REACTION
    is_parameter = is_binding and braced.inside.isidentifier() and not braced.is_lopsided
    return is_parameter or (node.name == "ADAPTIVE_CARD" and braced.source.text.startswith("$"))


@project_rule(Owner.AGENT, Owner.PROFILE, Owner.TOOLS, needs_whole_project=False)
def names_have_double_braces(unit: Unit, view: View) -> Iterator[Finding]:
    for node, braced in _braced(unit):
        function, bracket, _ = braced.inside.partition("(")
        is_known = find_function(function) if bracket else is_known_name(view, unit, node, braced.inside)
        if is_known or braced.is_lopsided:
            message = f"{quote(braced.source.text)} is sent as written.{did_you_mean(f'{{{{{braced.inside}}}}}')}"
            yield SINGLE_BRACES.at(braced.source.place, message, partial(_double, braced))


def _double(braced: Braced) -> Iterator[Fix]:
    tag = f"{{{{{braced.inside}}}}}"
    yield from change_to(braced.source.place, tag)()
    if braced.source.text.startswith("$"):
        yield Fix(f"Change to {quote(f'${tag}')}", [edits.replace(braced.source.place, f"${tag}")])


@digest
def _split_names(entry: Entry) -> Iterator[tuple[Node, Source, str]]:
    """Each `{{a b}}` or `{{a-b}}`: its node, what stands in the braces, and that as one name."""
    for node in entry.tagged.get(Tag.TEMPLATED, ()):
        for tag in (tag for template in node.templates for tag in template.tags if tag.kind == "value"):
            words = tag.source.text[2:-2].strip()
            name = words.replace(" ", "_").replace("-", "_")
            if name != words and name.replace(".", "_").isidentifier():
                yield node, tag.source.slice(2, len(tag.source.text) - 2).stripped(), name


@project_rule(Owner.AGENT, Owner.PROFILE, needs_whole_project=False)
def names_are_in_one_piece(unit: Unit, view: View) -> Iterator[Finding]:
    for node, words, name in _split_names(unit):
        # Below a known object any member may exist, so that proves nothing.
        is_known = name in own_names(unit) or ("." not in name and is_known_name(view, unit, node, name))
        if is_known and not own_names(unit).issuperset(words.text.split("-")):
            message = f"{quote(words.text)} is not one name.{did_you_mean(name)}"
            yield BROKEN_TEMPLATE.at(words.place, message, change_to(words.place, name))


@entry_rule(Tag.EXPRESSION)
def expressions_have_no_tags(node: Node) -> Iterator[Finding]:
    if "{" not in node.source.text or (node.spec and node.spec.flag):
        return
    for parsed in node.expressions:
        for expr in parsed.walk():
            if expr.kind == "placeholder" and _is_misplaced(node, parsed, expr):
                inside, place = _inside(expr), parsed.place(expr)
                bare = inside if leading_path(inside) == inside else None
                message = f"An expression reads a variable without braces.{did_you_mean(bare)}"
                yield TAG_IN_EXPRESSION.at(place, message, change_to(place, bare))


def _is_misplaced(node: Node, parsed: Parsed, placeholder: Expr) -> bool:
    if _inside(placeholder).startswith(_FILLED_IN_BEFOREHAND):
        return False
    is_set = placeholder.text.startswith("{{") and node.enclosing(Tag.SET, Tag.START_SET) is not None
    has_vendors_code = is_set and not _is_arithmetic_on_names(parsed)
    return parsed.is_condition or (_is_formula(parsed) and not has_vendors_code)


def _is_arithmetic_on_names(parsed: Parsed) -> bool:
    """As `{{price}} * count`. The vendor lets that pass in a SET, and it is stored as text all the same."""
    return all(
        expr.kind in ("path", "placeholder") or (expr.kind == "binary" and expr.text in ("+", "-", "*", "/", "%"))
        for expr in parsed.walk()
    )


def _inside(placeholder: Expr) -> str:
    return placeholder.text.strip("${} ")


def _is_formula(parsed: Parsed) -> bool:
    """Unlike `job-{{n}}` and `{{a}}/{{b}}`, it cannot be meant as text."""
    if parsed.tree is None or parsed.tree.kind in ("object", "list"):
        return False
    return any(
        expr.kind in ("call", "choice", "test") or (expr.kind == "binary" and expr.text not in "-/")
        for expr in parsed.walk()
    )
