"""Loading the PEG files, and the limits within which they are run."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Container, Mapping, Sequence
from functools import cache
from importlib import import_module
from typing import Any, NamedTuple

from parsimonious.exceptions import ParseError
from parsimonious.expressions import Expression, Regex
from parsimonious.grammar import RuleVisitor, rule_grammar
from parsimonious.nodes import Node as PegNode

MAX_NESTING = 64
TOO_DEEP = f"nests more than {MAX_NESTING} levels deep"
# The platform's own limit on a condition. It also bounds the packrat table, which costs memory per character.
MAX_VALUE_LENGTH = 65_536

# parsimonious spends some twenty frames on each level of brackets.
sys.setrecursionlimit(max(sys.getrecursionlimit(), 60 * MAX_NESTING))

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


class _Rules(RuleVisitor):
    def visit_regex(self, node: PegNode, regex: Sequence[Any]) -> Regex:
        token = super().visit_regex(node, regex)
        token.__class__ = _Token
        return token


@cache
def grammar(name: str) -> Mapping[str, Expression]:
    """The rules of a PEG file, by name."""
    # Not importlib.resources, which would add a tenth to the start-up of `check`.
    package = import_module("abl_lsp.grammar")
    # The package may lie in a zip file.
    loader: Any = package.__loader__
    text = loader.get_data(os.path.join(package.__path__[0], f"{name}.peg")).decode()
    rules, _ = _Rules().visit(rule_grammar.parse(text))
    return rules


def brackets(text: str) -> tuple[int, int]:
    """How many brackets are left open outside strings, and the deepest that they nest."""
    depth = deepest = 0
    for token in _BRACKET_OR_STRING.findall(text):
        if token in "[{(":
            depth += 1
            deepest = max(deepest, depth)
        elif token in "]})":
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


def is_token(name: str, rule: str, text: str) -> bool:
    """Whether a rule that is one regular expression matches the whole text."""
    token = grammar(name)[rule]
    return isinstance(token, Regex) and token.re.fullmatch(text) is not None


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
        return [Capture(node.expr_name, node.start, node.end) for node in find(parse(name, rule, text), rules)]
    except ParseError:
        return None
