"""What a value can hold at the cursor. `before` is always the value's own text ahead of the word."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import chain

from abl_lsp.document.entry import GRANTED
from abl_lsp.document.values import kind_named_next
from abl_lsp.features import route_test_offers, suggestions, typed_suggestions
from abl_lsp.features.completion_site import Site
from abl_lsp.features.suggestions import Suggestion
from abl_lsp.schema.tags import Tag
from abl_lsp.schema.values import READS, WRITES, Form, Kind, Role, Value, refers
from abl_lsp.semantics.memory import memory
from abl_lsp.syntax.layout import Owner
from abl_lsp.syntax.tree import Node

_QUOTES = ('"', "'")
# The text is half typed, so the grammars would refuse it. These only find what the last few words ask for.
_CODE_THEN_OPEN_STRING = re.compile(r"""((?:[^"']|"(?:[^"\\]|\\.)*"|(?<=\w)'|'[^']*')*)(.*)""")
_TOKEN = re.compile(r""""(?:[^"\\]|\\.)*"|(?<!\w)'[^']*'|[\w.']+|\S""")
_OPERATOR_WORDS = frozenset("and or not in is implies contains matches when if".split())
_CLAUSE_STARTS = ("AND", "OR", "IMPLIES", "WHEN", "&", "|")
_INTENT_WANTED = re.compile(r"intent\.category\s*(?:[=!]=|(?:NOT )?IN\s*\[(?:[^\]]*,)?)\s*$")
_PRESENCE_TEST = re.compile(r"\bIS +(NOT +)?$")
_ARGUMENT_NAME_WANTED = re.compile(r"[^(]*\((?:(?:[^()\[\]{}]|\([^()]*\))*,)?\s*")


def of_node(site: Site, node: Node) -> Iterable[Suggestion]:
    """After a key's colon, or within an inline list or map."""
    spec = node.spec
    if spec is None or node.block or (node.key and node.line == site.line and site.column <= node.key_end):
        return ()
    before = site.text_from(node.key_end + node.has_colon if node.line == site.line else 0)
    if node.has_colon and node.line == site.line and not before:
        site.lead = " "
    before = before.lstrip()
    if spec.item and spec.item.value and (node.expanded or spec.value is None):
        awaits_element = before.rstrip().endswith(("[", ",")) if before else spec.tag is not Tag.GRANTS
        return of_form(site, node, spec.item.value, "") if awaits_element else ()
    return of_form(site, node, spec.value, before) if spec.value and not node.expanded else ()


def of_form(site: Site, node: Node, value: Value, before: str) -> Iterable[Suggestion]:
    is_first_word = not before or before in _QUOTES
    if grant := node.enclosing(Tag.GRANT, Tag.GRANTS):
        if not is_first_word:
            return ()
        if node.name == "access":
            return suggestions.grant_accesses(site.unit, grant)
        # An agent's own paths do not wait for the project to be read.
        site.needs_project = not memory(site.unit)
        return suggestions.grantable_paths(site.member, site.unit, node, site.typed)
    if site.document.is_yaml:
        return ()
    if value.form is Form.PHRASE or (value.rule and before):
        return _in_phrase(site, node, value, before)
    if value.form in (Form.CONDITION, Form.EXPRESSION):
        return in_expression(site, node, before[1:] if _is_quoted_code(site, value, before) else before)
    if value.role is Role.DECLARE or not _starts_value(site, before):
        return ()
    listed = _other_elements(site, node)
    offered = (item for item in names_or_choices(site, node, value) if item.label not in listed)
    return (item._replace(label=item.label.strip('"')) for item in offered) if before else offered


def _starts_value(site: Site, before: str) -> bool:
    """Nothing is ahead but an opening quote, and perhaps the start of a name with hyphens."""
    if not re.fullmatch(r"""["']?(?:\w[\w.-]*-)?""", before):
        return False
    site.select_word("._-")
    return True


def _is_quoted_code(site: Site, value: Value, before: str) -> bool:
    if not before.startswith('"') or not (value.unquote or value.form is Form.CONDITION):
        return False
    # Quotes that may hold a sentence hold code once there is a dotted path or an operator in them.
    return not value.prose or re.search(r"[=<>]|\bIS\b|^\"\w+\.\w*$|\w\.\w", before + site.typed) is not None


def _other_elements(site: Site, node: Node) -> set[str]:
    holder = node.parent if node.is_item and node.parent else node
    others = (item for item in holder.items if not item.source.place.span.holds(site.line, site.column))
    return {item.value for item in others if not item.key}


def names_or_choices(site: Site, node: Node, value: Value) -> Iterable[Suggestion]:
    if value.kind is None:
        return (Suggestion(word, "value") for word in value.choices)
    if site.unit.owner is Owner.TEST:
        return route_test_offers.names(site, node, value.kind)
    if value.kind is Kind.VARIABLE:
        variables = _variables(site, node, for_writing=value.role is Role.WRITE)
        return chain(typed_suggestions.members_at(site, node, site.text_from(0)), variables)
    is_defined_elsewhere = site.unit.owner is Owner.PROFILE or (
        value.kind in (Kind.TOOL, Kind.PARAMETER) and bool(site.unit.nodes(Tag.TOOL_IMPORT))
    )
    site.needs_project = is_defined_elsewhere or value.kind in (Kind.AGENT, Kind.PROFILE, Kind.TARGET_VARIABLE)
    return suggestions.names(site.member, site.unit, node, value.kind)


def _variables(site: Site, node: Node, *, for_writing: bool) -> Iterable[Suggestion]:
    # What is assigned is often a new name, and an open list would have Enter replace it.
    if for_writing and site.trigger == " " and node.name != "CLEAR" and node.tag is not Tag.CLEARED:
        return ()
    site.needs_project |= site.typed.startswith("granted_")
    return suggestions.variables(site.member, site.unit, node, site.span, site.typed, for_writing=for_writing)


def _in_phrase(site: Site, node: Node, value: Value, before: str) -> Iterable[Suggestion]:
    rule = value.rule
    if rule == "given" and "=" in before:
        return route_test_offers.values(site, node, before)
    kind = kind_named_next(rule, before)
    # Variables depend on their place in the phrase, and an import's tools on its file.
    if kind is not None and kind is not Kind.VARIABLE and rule != "import":
        site.select_word("._-")
        return names_or_choices(site, node, refers(kind))
    if rule == "assignment":
        _, equals, assigned = before.partition("=")
        if equals:
            return in_expression(site, node, assigned)
        return () if before else names_or_choices(site, node, WRITES)
    if rule == "store" and before.rstrip().endswith("->"):
        return names_or_choices(site, node, WRITES)
    if rule == "call" and "(" in before:
        return _in_arguments(site, node, before)
    if rule in ("store", "transform") or (before and rule in ("constraint", "outcome")):
        return in_expression(site, node, before)
    if rule == "import" and (path := re.fullmatch(r"""["']?([^"'\[]+?)["']? *\[(?:[^\]]*,)? *""", before)):
        site.needs_project = True
        listed = {part.text for name, part in node.parts if name == "tool" and not part.place.span.touches(site.span)}
        offered = suggestions.library_tools(site.member, path[1])
        return (item for item in offered if item.label not in listed)
    if rule == "event" and " " not in before:
        site.select_word("_:")
        site.start = max(site.start, node.source.column)
        return (Suggestion(event, "value") for event in value.choices)
    is_message = before.startswith(_QUOTES) and (value.prose or value.kind is None)
    return () if is_message or not _starts_value(site, before) else _first_words(site, node, value)


def _first_words(site: Site, node: Node, value: Value) -> Iterator[Suggestion]:
    if value.kind:
        yield from names_or_choices(site, node, refers(value.kind))
    yield from (Suggestion(verb, "value") for verb in value.choices)


def _in_arguments(site: Site, node: Node, before: str) -> Iterator[Suggestion]:
    """An argument may be named or not."""
    if _ARGUMENT_NAME_WANTED.fullmatch(before) and not _split_open_string(before)[1]:
        given = re.findall(r"(\w+) *:", before + site.rest)
        for item in names_or_choices(site, node, refers(Kind.PARAMETER)):
            if item.label not in given:
                yield item._replace(snippet="" if site.rest.startswith(":") else f"{item.label}: ")
    yield from in_expression(site, node, before)


def in_template(site: Site, node: Node, tag: str) -> Iterable[Suggestion]:
    """`tag` is what stands between `{{` and the word."""
    is_literal = node.spec is not None and node.spec.value is not None and node.spec.value.form is Form.PLAIN
    if is_literal or site.document.is_yaml or re.fullmatch(r"\s*[#/]|\s*!.*", tag):
        return ()
    if site.trigger == "{" and not tag:
        site.trigger = ""
    return in_expression(site, node, re.sub(r"^\s*(?:#\w+|else if) ", "", tag))


def in_expression(site: Site, node: Node, before: str) -> Iterator[Suggestion]:
    if site.document.is_yaml:
        return
    code, open_string = _split_open_string(before)
    if _INTENT_WANTED.search(code) and len(open_string) <= 1:
        for intent in names_or_choices(site, node, refers(Kind.INTENT)):
            yield intent if open_string else intent._replace(snippet=f'"{intent.label}"')
        return
    if len(open_string) <= 1:
        yield from typed_suggestions.values_at(site, node, code, open_string)
    if not open_string and site.typed.startswith("."):
        yield from typed_suggestions.members_at(site, node, code)
    # A space, bracket or quote alone asks for nothing: a literal may follow as well as a name.
    if open_string or "//" in code or site.trigger not in ("", ".") or re.match(r"[\d.]", site.typed):
        return
    if test := _PRESENCE_TEST.search(code):
        yield from (Suggestion(words, "value") for words in (("SET",) if test[1] else ("SET", "NOT SET")))
    elif _awaits_operand(code, _verbs_of(node)):
        yield from names_or_choices(site, node, READS)
        if not site.typed.startswith(GRANTED):
            # Or Enter after a whole `true` would accept some name with those letters in it.
            yield from (Suggestion(literal, "value") for literal in ("true", "false", "null"))
            yield from suggestions.functions(with_brackets=not site.rest.startswith("("))


def _split_open_string(text: str) -> tuple[str, str]:
    found = _CODE_THEN_OPEN_STRING.match(text)
    return (found[1], found[2]) if found else (text, "")


def _verbs_of(node: Node) -> tuple[str, ...]:
    """The words that stand ahead of a constraint's condition."""
    value = node.spec.value if node.spec else None
    return value.choices if value and value.rule == "constraint" else ()


def _awaits_operand(code: str, verbs: tuple[str, ...]) -> bool:
    """Not after an operand, where an operator comes, nor in a clause with two words in a row, which is a sentence."""
    after_operand = is_sentence = False
    for token in _TOKEN.findall(code):
        is_word = token[0].isalnum() or token[0] in "_.\"'"
        is_operand = is_word and token.lower() not in _OPERATOR_WORDS and token.upper() not in verbs
        is_sentence = token not in _CLAUSE_STARTS and (is_sentence or token == "is" or (is_operand and after_operand))
        after_operand = is_operand or token in ")]}"
    return not after_operand and not is_sentence
