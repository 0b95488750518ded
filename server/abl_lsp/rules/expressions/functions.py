"""Calls and patterns inside expressions."""

from __future__ import annotations

from collections.abc import Iterator

from abl_lsp.rules import edits
from abl_lsp.rules.common_codes import INVALID_VALUE
from abl_lsp.rules.findings import WARNING, Code, Finding, Fix
from abl_lsp.rules.scopes import entry_rule
from abl_lsp.rules.wording import change_to, did_you_mean, quote
from abl_lsp.schema.builtins import (
    CEL_FUNCTIONS,
    CEL_METHODS,
    FUNCTIONS,
    GUARDRAIL_FUNCTIONS,
    find_function,
)
from abl_lsp.schema.tags import Tag
from abl_lsp.spelling import meant_by, nearest, slip
from abl_lsp.syntax.expressions import Expr, Parsed
from abl_lsp.syntax.patterns import MAX_PATTERN_LENGTH, read_pattern
from abl_lsp.syntax.source import Place
from abl_lsp.syntax.tree import Node

UNRESOLVED_CALL = Code(
    "CEL_CONDITION_UNRESOLVED_CALL",
    WARNING,
    "A condition calls a function that does not exist.",
    """The condition is then always false. `contains`, `startsWith` and `endsWith` are operators and methods, not
    functions, and the built-in functions are written in capitals.""",
    """
      COMPLETE:
    -   - WHEN: CONTAINS(input, "bye")
    +   - WHEN: input.contains("bye")
    """,
)
PATTERN_REJECTED = Code(
    "CEL_MATCH_PATTERN_REJECTED",
    WARNING,
    "A condition's pattern is one that the platform cannot run.",
    """It is broken, is over 500 characters long, or has a lookahead, a lookbehind or a back-reference. It then matches
    nothing, so a guardrail that rests on it never fires.""",
    """
      COMPLETE:
    -   - WHEN: input MATCHES "bye(?!-)"
    +   - WHEN: input MATCHES "bye$"
    """,
)
FUNCTION_WITH_PATTERN = Code(
    "MATCHES_FUNCTION_REGEX_LITERAL",
    WARNING,
    "The function MATCHES is given a regular expression.",
    "`MATCHES(a, b)` tells whether two values are alike. It is the operator, `a MATCHES b`, that tests a pattern.",
    """
      COMPLETE:
    -   - WHEN: MATCHES(input, "^bye")
    +   - WHEN: input MATCHES "^bye"
    """,
)
OPERATOR_WITH_TEXT = Code(
    "MATCHES_INFIX_LITERAL_AMBIGUOUS",
    WARNING,
    "The operator MATCHES is given plain text.",
    """It finds the text anywhere in the value. Say which is meant: `contains` for that, `==` for the whole value, or
    the function `MATCHES(a, b)` for likeness.""",
    """
      COMPLETE:
    -   - WHEN: input MATCHES "bye"
    +   - WHEN: input contains "bye"
    """,
)

_METHODS_BY_OPERATOR = {"contains": "contains", "startswith": "startsWith", "endswith": "endsWith"}
# CEL's methods are an open set, so only those that other languages suggest are reported.
_FOREIGN_METHODS = {
    "has": 'Write `has(x.field)` or `"field" in x`.',
    "includes": 'Write `x.contains("text")`.',
    **dict.fromkeys(("toLowerCase", "lower"), "Write `LOWER(x)`."),
    **dict.fromkeys(("toUpperCase", "upper"), "Write `UPPER(x)`."),
    **dict.fromkeys(("length", "isEmpty"), "Use `LENGTH(x)`."),
    "startswith": "Write `startsWith`.",
    "endswith": "Write `endsWith`.",
}
_PATTERN_FUNCTIONS = ("abl.matches_pattern", "abl.not_matches_pattern")
_PATTERN_SIGNS = ("\\d", "\\w", "\\s", "\\b", ".*", ".+")


@entry_rule(Tag.EXPRESSION)
def calls_resolve(node: Node) -> Iterator[Finding]:
    # A profile's `validation` has functions of its own, and a key that is ignored has its own finding.
    if node.name == "validation" or (node.spec and node.spec.flag):
        return
    for parsed in node.expressions:
        for expr in parsed.walk():
            if expr.kind == "call":
                yield from _call_findings(node, parsed, expr)
            elif expr.kind == "method" and parsed.is_condition and expr.text in _FOREIGN_METHODS:
                message = f"There is no method {quote(expr.text)}. {_FOREIGN_METHODS[expr.text]}"
                yield UNRESOLVED_CALL.at(parsed.text_source(expr).place, message)
            elif expr.kind == "method":
                yield from _misspelt_method(parsed, expr)
            elif expr.kind == "binary" and expr.text.endswith("MATCHES") and parsed.is_condition:
                yield from _operator_findings(parsed, expr)


@entry_rule(Tag.TEMPLATED)
def calls_in_templates_resolve(node: Node) -> Iterator[Finding]:
    if "(" not in node.source.text:
        return
    for parsed in (parsed for template in node.templates for parsed in template.expressions()):
        for expr in parsed.walk():
            if expr.kind == "call":
                yield from _call_findings(node, parsed, expr)


def _misspelt_method(parsed: Parsed, call: Expr) -> Iterator[Finding]:
    if call.text not in CEL_METHODS and (guess := meant_by(call.text, CEL_METHODS)):
        place = parsed.text_source(call).place
        message = f"There is no method {quote(call.text)}.{did_you_mean(guess)}"
        yield (UNRESOLVED_CALL if parsed.is_condition else INVALID_VALUE).at(place, message, change_to(place, guess))


def _call_findings(node: Node, parsed: Parsed, call: Expr) -> Iterator[Finding]:
    name, arguments = call.text, call.operands
    place = parsed.text_source(call).place
    function = find_function(name)
    if function is None:
        if name not in CEL_FUNCTIONS and not (name in GUARDRAIL_FUNCTIONS and node.enclosing(Tag.GUARDRAIL)):
            yield from _unknown_function(parsed, call, place)
        return
    if not function.takes(len(arguments)):
        given = "1 argument" if len(arguments) == 1 else f"{len(arguments)} arguments"
        message = f"{name} does not take {given}: {function.signature}."
        yield (UNRESOLVED_CALL if parsed.is_condition else INVALID_VALUE).at(place, message)
    elif name in _PATTERN_FUNCTIONS and parsed.is_condition:
        yield from _rejected_pattern(parsed, arguments[1], PATTERN_REJECTED)
    elif function.name in ("REGEX_REPLACE", "REGEX_EXTRACT"):
        yield from _rejected_pattern(parsed, arguments[1], INVALID_VALUE)
    elif name == "MATCHES" and arguments[1].kind == "string" and _looks_like_pattern(arguments[1].text):
        subject, pattern = _as_operand(parsed, arguments[0]), parsed.text(arguments[1])
        infix = f"{subject} MATCHES {pattern}"
        message = 'MATCHES() compares for likeness and knows no patterns. Write `x MATCHES "pattern"`.'
        fixes = change_to(parsed.place(call), infix if parsed.tree == call else f"({infix})")
        yield FUNCTION_WITH_PATTERN.at(parsed.place(arguments[1]), message, None if parsed.quoted else fixes)


def _unknown_function(parsed: Parsed, call: Expr, place: Place) -> Iterator[Finding]:
    name = call.text
    method = _METHODS_BY_OPERATOR.get(name.replace("_", "").lower())
    if method and len(call.operands) == 2 and parsed.is_condition:
        rewritten = f"{_as_operand(parsed, call.operands[0])}.{method}({parsed.text(call.operands[1])})"
        message = f"{quote(name)} is not a function. Write `x.{method}(y)`."
        yield UNRESOLVED_CALL.at(place, message, None if parsed.quoted else change_to(parsed.place(call), rewritten))
        return
    namespaced = (
        known if "." in known else f"abl.{known.lower()}" for known in FUNCTIONS if known not in ("has", "size")
    )
    guess = "LENGTH" if name.lower() == "len" else nearest(name, namespaced if "." in name else FUNCTIONS)
    guess = guess or (f"abl.{name}" if f"abl.{name}" in FUNCTIONS else None)
    message = f"{quote(name)} is not a built-in function.{did_you_mean(guess)}"
    if parsed.is_condition:
        yield UNRESOLVED_CALL.at(place, message, change_to(place, guess))
    # A value such as `item(s)` may be meant as text, and the vendor does not say that the case matters there.
    elif guess and (name.isupper() or (name.upper() != guess and slip(name, guess))):
        yield INVALID_VALUE.at(place, message, change_to(place, guess))


def _as_operand(parsed: Parsed, expr: Expr) -> str:
    return f"({parsed.text(expr)})" if expr.kind in ("binary", "choice", "prefix", "test") else parsed.text(expr)


def _looks_like_pattern(text: str) -> bool:
    has_class = "-" in text.partition("[")[2].rpartition("]")[0]
    has_count = text.partition("{")[2].partition("}")[0].replace(",", "").isdecimal()
    is_anchored = len(text) > 1 and (text[0] == "^" or (text[-1] == "$" and not text[-2].isdigit()))
    return is_anchored or has_class or has_count or any(sign in text for sign in _PATTERN_SIGNS)


def _operator_findings(parsed: Parsed, test: Expr) -> Iterator[Finding]:
    subject, literal = test.operands
    if literal.kind != "string" or not set(literal.text).isdisjoint("^$.*+?()[]{}|\\"):
        yield from _rejected_pattern(parsed, literal, PATTERN_REJECTED)
    elif literal.text and test.text == "MATCHES":

        def fixes() -> Iterator[Fix]:
            if parsed.quoted:
                return
            left, right = _as_operand(parsed, subject), parsed.text(literal)
            for text in (f"{left} contains {right}", f"{left} == {right}"):
                yield Fix(f"Change to {quote(text)}", [edits.replace(parsed.place(test), text)])

        message = (
            f"MATCHES finds {quote(literal.text)} anywhere in the value. Write `contains`, `==` or `MATCHES(a, b)`."
        )
        yield OPERATOR_WITH_TEXT.at(parsed.place(literal), message, fixes)


def _rejected_pattern(parsed: Parsed, literal: Expr, code: Code) -> Iterator[Finding]:
    # Inside a quoted condition it is not known how often a backslash is unescaped.
    if literal.kind != "string" or "{{" in literal.text or (parsed.quoted and "\\" in literal.text):
        return
    text = literal.value
    if len(text) > MAX_PATTERN_LENGTH:
        message = f"This pattern has {len(text):,} characters; the platform runs at most {MAX_PATTERN_LENGTH}."
        yield code.at(parsed.place(literal), message)
    elif flaw := read_pattern(text).flaw:
        yield code.at(parsed.place(literal), f"This pattern {flaw.problem}, so it matches nothing.")
