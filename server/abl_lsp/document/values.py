"""Reads each value by the form that the schema gives it, and records the names in it."""

from __future__ import annotations

from functools import lru_cache

from abl_lsp.document.entry import Entry, Occurrence, Problem, Via, split_prefix
from abl_lsp.schema.secure_input import SECRET_PREFIX
from abl_lsp.schema.tags import Tag
from abl_lsp.schema.values import Form, Kind, Role, Value
from abl_lsp.syntax import peg
from abl_lsp.syntax.expressions import (
    Expr,
    Parsed,
    looks_like_expression,
    parse_arguments,
    parse_condition,
    parse_expression,
    string_literal,
)
from abl_lsp.syntax.layout import Owner
from abl_lsp.syntax.signatures import declared_name, parse_signature
from abl_lsp.syntax.source import Source
from abl_lsp.syntax.templates import Template, binding_parameters, looked_up_table, parse_template
from abl_lsp.syntax.tree import Node

# What the captures of grammar/phrases.peg stand for.
_NAMES = {
    "agent": (Kind.AGENT, Role.READ),
    "step": (Kind.STEP, Role.READ),
    "tool": (Kind.TOOL, Role.READ),
    "template": (Kind.TEMPLATE, Role.READ),
    "variable": (Kind.VARIABLE, Role.READ),
    "target": (Kind.VARIABLE, Role.WRITE),
    "action_id": (Kind.CONTROL, Role.DECLARE),
    "vault_key": (Kind.VAULT_KEY, Role.DECLARE),
}
_TEXTS = frozenset({"text", "label", "secure_arguments"})
_VALUES = frozenset({"expression", "stored"})
_CONDITIONS = frozenset({"condition", "outcome_condition"})
VERBS = ("verb", "handoff_verb", "jump_verb", "variable_verb", "constraint_verb")
_KEPT = ("local", "file", "results", "other_checkpoint", "amount", "unit", "call_arguments")
_CAPTURES = frozenset({*_NAMES, *_TEXTS, *_VALUES, *_CONDITIONS, *VERBS, *_KEPT})
# In a profile's WHEN, `context.plan` reads the variable `plan`.
_SESSION_VALUE = "context."
_INTENT = "intent.category"
_VAULT_PREFIX = "_secret."
_ARGUMENT_PREFIXES = ("input.", "params.")


class ValueReader:
    def __init__(self, entry: Entry) -> None:
        self.entry = entry
        self.found: list[Occurrence] = []
        # Those of the key or value that is being read.
        self._templates: list[Template] = []

    def read_key(self, node: Node, value: Value) -> None:
        """Read a key that is a name of the author's."""
        place = node.key_place
        key = Source(node.chunk, place.row, place.column, node.key)
        try:
            self._name(node, key, value)
        except peg.LimitError as error:
            self.refuse(key, error)
        self._attach_templates(node)

    def read(self, node: Node, value: Value) -> None:
        try:
            self._read(node, node.source, value)
        except peg.LimitError as error:
            self.refuse(node.source, error)
            # Counts as matched, so that the refusal is the value's only finding.
            node.parts = (("", node.source),)
        self._attach_templates(node)

    def _attach_templates(self, node: Node) -> None:
        if self._templates:
            if not node.templates:
                self.entry.tagged.setdefault(Tag.TEMPLATED, []).append(node)
            node.templates += tuple(self._templates)
            self._templates.clear()

    def refuse(self, source: Source, error: peg.LimitError) -> None:
        message = f"This value {error}, so it is not checked."
        self.entry.problems.append(Problem("limit-exceeded", source.place.part(0, 1), message))
        self.entry.unread.append(source)

    def _read(self, node: Node, source: Source, value: Value) -> None:
        form = value.form
        if form is Form.NAME:
            self._name(node, source.unquoted(), value)
        elif form is Form.PHRASE or (value.rule and source.text.startswith("TEMPLATE(")):
            self._phrase(node, source, value)
        elif form is Form.TEMPLATE or (form is Form.EXPRESSION and node.block):
            self._template(node, source)
            if value.placeholders:
                for name in binding_parameters(source.unquoted(), value.placeholders):
                    self._record(node, Kind.PARAMETER, Role.READ, name, "template")
        elif form is Form.CONDITION and source.unquoted().text not in value.also:
            self._condition(node, source, value.prose)
        elif form is Form.EXPRESSION:
            self._value(node, source, value.unquote)
        elif form is Form.SIGNATURE:
            self._signature(node, source)
        elif value.may_name_a_table and (table := looked_up_table(source.unquoted(), "lookup_source")):
            self._record(node, Kind.LOOKUP_TABLE, Role.READ, table, "name")

    def _name(self, node: Node, source: Source, value: Value) -> None:
        if "{{" in source.text:
            self._template(node, source)
        elif value.kind and source.text:
            self._record(node, value.kind, value.role, source, "name")

    def _record(self, node: Node, kind: Kind, role: Role, source: Source, via: Via) -> None:
        if via == "template" and "." in source.text and (member_kind := _kind_of_member(node, source.text)):
            root, member, *_ = source.text.split(".")
            kind, source = member_kind, source.slice(len(root) + 1, len(root) + 1 + len(member))
        if node.tag is Tag.PROFILE_CONDITION and source.text.startswith(_SESSION_VALUE):
            source = source.slice(len(_SESSION_VALUE), len(source.text))
        prefix, name = split_prefix(source.text) if kind is Kind.VARIABLE else ("", source.text)
        if kind is Kind.VARIABLE and role is not Role.DECLARE:
            name = name.partition("[")[0]
        place = source.place_of(0, len(prefix) + len(name))
        self.found.append(Occurrence(kind, name, role, place, node, via, prefix))

    def _phrase(self, node: Node, source: Source, value: Value) -> None:
        captures = (_captures if len(source.text) > 80 else _common_captures)(value.rule, source.text)
        if captures is None or not _has_known_verb(source, captures, value):
            if value.code or (looks_like_expression(source.text) and not source.is_quoted):
                self.entry.unread.append(source)
            return
        parts = [("", source)]
        for rule, start, end in captures:
            part = source.slice(start, end)
            is_verb = rule == "step" and part.text in value.choices + value.also
            parts.append(("verb" if is_verb else rule, part))
            if rule in _NAMES and not is_verb:
                self._record(node, *_NAMES[rule], part, "name")
            elif rule in _TEXTS:
                self._template(node, part)
            elif rule in _VALUES:
                self._value(node, part, False)
            elif rule in _CONDITIONS:
                self._condition(node, part, False)
            elif rule == "call_arguments":
                self._arguments(node, parse_arguments(part))
        node.parts = tuple(parts)
        if value.rule == "given":
            self._given_intent(node)

    def _given_intent(self, node: Node) -> None:
        """A test's `intent.category = "refund"` names an intent, as a comparison does."""
        variable = node.part("variable")
        for parsed in node.expressions:
            if variable and variable.text == _INTENT and parsed.tree and parsed.tree.kind == "string":
                self._record(node, Kind.INTENT, Role.READ, parsed.text_source(parsed.tree), "value")

    def _signature(self, node: Node, source: Source) -> None:
        node.signature = parse_signature(source)
        if node.signature:
            node.parts = node.signature.captures
        else:
            self.entry.unread.append(source)
        if name := node.signature.name if node.signature else declared_name(source):
            self._record(node, Kind.TOOL, Role.DECLARE, name, "name")

    def _arguments(self, node: Node, parsed: Parsed) -> None:
        self._keep(node, parsed, "value")
        if parsed.tree is None:
            return
        for argument in parsed.tree.operands:
            if argument.kind == "argument":
                self._record(node, Kind.PARAMETER, Role.READ, parsed.text_source(argument), "name")

    def _condition(self, node: Node, source: Source, allow_prose: bool) -> None:
        parsed = parse_condition(source, allow_prose=allow_prose)
        self._keep(node, parsed, "condition")
        if parsed.is_prose:
            self._template(node, source)

    def _value(self, node: Node, source: Source, unquote: bool) -> None:
        if not source.is_quoted:
            parsed = parse_expression(source)
        elif not unquote or (parsed := parse_expression(source.unquoted().unescaped())).tree is None:
            parsed = Parsed(source, string_literal(source.text))
        if parsed.tree is None and ("{{" in source.text or not looks_like_expression(source.text)):
            # Unquoted words are stored as text.
            parsed = Parsed(source, None)
            self._template(node, source)
        self._keep(node, parsed, "value")

    def _template(self, node: Node, source: Source) -> None:
        # A test's texts are literals.
        if ("{" in source.text or "}}" in source.text) and self.entry.cut.owner is not Owner.TEST:
            template = parse_template(source)
            if template.tags or template.faults or template.braced:
                self._templates.append(template)
            for parsed in template.expressions():
                self._collect(node, parsed, "template")
            for tag in template.tags:
                if tag.table:
                    self._record(node, Kind.LOOKUP_TABLE, Role.READ, tag.table, "template")

    def _keep(self, node: Node, parsed: Parsed, via: Via) -> None:
        if not node.expressions:
            self.entry.tagged.setdefault(Tag.EXPRESSION, []).append(node)
        node.expressions += (parsed,)
        self._collect(node, parsed, via)

    def _collect(self, node: Node, parsed: Parsed, via: Via) -> None:
        source = parsed.source
        if parsed.error is not None:
            self.entry.unread.append(source)
        for path in parsed.free_paths():
            self._record(node, Kind.VARIABLE, Role.READ, source.slice(path.start, path.end), via)
        if "{" in source.text:
            for expr in parsed.walk():
                is_text = not parsed.is_condition and (expr.kind == "string" or expr is parsed.tree)
                if expr.kind in ("string", "placeholder") and (is_text or "{{" in expr.text):
                    self._template(node, source.slice(expr.start, expr.end))
        if _INTENT in source.text:
            for expr in parsed.walk():
                for intent in _compared_intents(expr):
                    self._record(node, Kind.INTENT, Role.READ, parsed.text_source(intent), via)


def _captures(rule: str, text: str) -> list[peg.Capture] | None:
    return peg.captures("phrases", rule, text, _CAPTURES)


# Several ways lead to one step, and agents call the same tools and end with the same words.
_common_captures = lru_cache(maxsize=512)(_captures)


def _kind_of_member(node: Node, path: str) -> Kind | None:
    """What a placeholder such as `{{secure.pin}}` names behind its root, where that is no variable."""
    if path.startswith(SECRET_PREFIX) and node.enclosing(Tag.SECURE_INPUT):
        return Kind.SECRET
    if path.startswith(_VAULT_PREFIX):
        return Kind.VAULT_KEY
    holder = node.enclosing(Tag.TOOL, Tag.TOOL_REACTION) if path.startswith(_ARGUMENT_PREFIXES) else None
    return Kind.PARAMETER if holder and holder.tag is Tag.TOOL else None


def _has_known_verb(source: Source, captures: list[peg.Capture], value: Value) -> bool:
    """False of a constraint that starts with another word than its row lists, since that is a sentence."""
    verbs = (source.text[start:end] for rule, start, end in captures if rule == "constraint_verb")
    return all(verb.upper() in value.choices for verb in verbs)


@lru_cache(maxsize=16)
def kind_named_next(rule: str, before: str) -> Kind | None:
    """The kind of name that the words of a half-typed phrase ask for, as `HANDOFF ` asks for an agent.

    The grammar is asked, by trying the phrase with a name and whatever may have to follow one.
    """
    for ending in ("", ":after", ")"):
        try:
            captures = peg.captures("phrases", rule, f"{before}name{ending}", _NAMES)
        except peg.LimitError:
            return None
        for capture in captures or ():
            # A name that opens the phrase is not asked for by any word.
            if capture.start <= len(before) < capture.end and before[: capture.start].strip("\"'"):
                return _NAMES[capture.rule][0]
    return None


def _compared_intents(test: Expr) -> list[Expr]:
    """The strings that this expression compares `intent.category` with."""
    if test.kind != "binary" or test.text not in ("==", "!=", "IN", "NOT IN"):
        return []
    subject, other = test.operands
    if not subject.is_a("path", _INTENT):
        subject, other = other, subject
    if not subject.is_a("path", _INTENT):
        return []
    compared = other.operands if other.kind == "list" else (other,)
    return [expr for expr in compared if expr.kind == "string" and expr.text]
