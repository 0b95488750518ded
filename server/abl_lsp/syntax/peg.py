"""Loading the PEG files, and the limits within which they are run."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Container, Mapping
from functools import cache
from importlib import import_module
from typing import Any, NamedTuple, cast

from parsimonious.exceptions import ParseError
from parsimonious.expressions import Expression, Literal, Lookahead, OneOf, Quantifier, Regex, Sequence
from parsimonious.grammar import RuleVisitor, rule_grammar
from parsimonious.nodes import Node as PegNode

MAX_NESTING = 64
TOO_DEEP = f"nests more than {MAX_NESTING} levels deep"
# The platform's own limit on a condition. It also bounds the packrat table, which costs memory per character.
MAX_VALUE_LENGTH = 65_536

# parsimonious spends some twenty frames on each level of brackets.
sys.setrecursionlimit(max(sys.getrecursionlimit(), 60 * MAX_NESTING))

# Each rule of a PEG file stands on one line.
_RULE = re.compile(r"^(?P<name>\w+) *=.*", re.MULTILINE)
_BRACKET_OR_STRING = re.compile(r"""\\.|"[^"\\]*(?:\\.[^"\\]*)*"|(?<!\w)'[^']*'|[\[\]{}()]""")


class LimitError(Exception):
    """Its message completes the sentence "This value ..."."""


class _Token(Regex):
    """Stays out of the packrat table, which costs more than matching a regular expression again."""

    __slots__ = ()

    def match_core(self, text: str, pos: int, cache: object, error: ParseError) -> Any:
        if found := self.re.match(text, pos):
            return PegNode(self, text, pos, found.end())
        # As parsimonious does: the furthest failure of a named rule, or else the first failure.
        if pos >= error.pos and (self.name or error.expr is None):
            error.expr, error.pos = self, pos
        return None


# The unnamed parts of a rule stay out of the table too: one is tried again only if its rule is.
_PART_CLASSES: dict[type, type] = {
    kind: type(kind.__name__, (kind,), {"__slots__": (), "match_core": vars(kind)["_uncached_match"]})
    for kind in (Literal, Lookahead, OneOf, Quantifier, Sequence)
}


def _lighten(expression: Expression) -> None:
    if type(expression) is Regex:
        expression.__class__ = _Token
    elif not expression.name and type(expression) in _PART_CLASSES:
        expression.__class__ = _PART_CLASSES[type(expression)]
    for part in getattr(expression, "members", ()):
        _lighten(part)


class _Grammar(dict[str, Expression]):
    """Reads a rule when it is first asked for, with those that it names. Most runs need few of a file's rules."""

    def __init__(self, text: str) -> None:
        self._sources = {found["name"]: found[0] for found in _RULE.finditer(text)}

    def __missing__(self, name: str) -> Expression:
        rule = cast("Expression", RuleVisitor().visit(rule_grammar["rule"].parse(self._sources[name])))
        _lighten(rule)
        # Ahead of the rules that it names, which may name it in turn.
        self[name] = rule
        return rule.resolve_refs(self)


@cache
def grammar(name: str) -> Mapping[str, Expression]:
    """The rules of a PEG file, by name."""
    # Not importlib.resources, which would add a tenth to the start-up of `check`.
    package = import_module("abl_lsp.grammar")
    # The package may lie in a zip file.
    loader: Any = package.__loader__
    return _Grammar(loader.get_data(os.path.join(package.__path__[0], f"{name}.peg")).decode())


def brackets(text: str) -> tuple[int, int]:
    """How many brackets are left open outside strings, and the deepest that they nest."""
    depth = deepest = 0
    for mark in _BRACKET_OR_STRING.findall(text):
        if mark in "[{(":
            depth += 1
            deepest = max(deepest, depth)
        elif mark in "]})":
            depth -= 1
    return depth, deepest


def parse(name: str, rule: str, text: str) -> PegNode:
    """Raises ParseError, or LimitError for text that is too long or too deep to be tried."""
    if len(text) > MAX_VALUE_LENGTH:
        raise LimitError(f"is longer than {MAX_VALUE_LENGTH:,} characters")
    if len(text) > MAX_NESTING and brackets(text)[1] > MAX_NESTING:
        raise LimitError(TOO_DEEP)
    try:
        return grammar(name)[rule].parse(text)
    except RecursionError:
        raise LimitError(TOO_DEEP) from None


@cache
def token(name: str, rule: str) -> re.Pattern[str]:
    """A rule that is one regular expression."""
    expression = grammar(name)[rule]
    assert isinstance(expression, Regex)
    return expression.re


def is_token(name: str, rule: str, text: str) -> bool:
    """Whether such a rule matches the whole text."""
    return token(name, rule).fullmatch(text) is not None


def find(tree: PegNode, rules: Container[str]) -> list[PegNode]:
    """The outermost matches of these rules, in the order of the text."""
    found, pending = [], [tree]
    while pending:
        node = pending.pop()
        if node.expr.name in rules:
            found.append(node)
        elif node.children:
            pending += node.children[::-1]
    return found


class Capture(NamedTuple):
    rule: str
    start: int
    end: int


def captures(name: str, rule: str, text: str, rules: Container[str]) -> list[Capture] | None:
    """Each captured rule with its offsets, or None if the text does not match."""
    try:
        return [Capture(node.expr.name, node.start, node.end) for node in find(parse(name, rule, text), rules)]
    except ParseError:
        return None
