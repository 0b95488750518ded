"""Expressions, read by grammar/expressions.peg into small trees with offsets."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

from parsimonious.exceptions import ParseError
from parsimonious.nodes import Node as PegNode

from abl_lsp.syntax import peg
from abl_lsp.syntax.source import Place, Source

ExprKind = Literal[
    "path", "string", "number", "constant", "placeholder", "prose", "list", "object", "call", "method", "argument",
    "member", "index", "prefix", "test", "binary", "choice",
]  # fmt: skip

_CONSTANTS = frozenset({"true", "false", "null", "undefined", "True", "False", "TRUE", "FALSE", "NULL"})
_SYNONYMS = {"&&": "AND", "||": "OR", "!": "NOT", "NOT_IN": "NOT IN"}
# Higher binds tighter; the comparisons are all the rest.
_PRECEDENCE = {"IMPLIES": 1, "OR": 2, "AND": 3, "+": 5, "-": 5, "*": 6, "/": 6, "%": 6}
_COMPARISON = 4
_OPERATOR_SIGN = re.compile(r"[=!<>]=|[<>]|=|&&|\|\||\bIS (?:NOT )?SET\b|\w\(")
_OPERATOR_WORD = re.compile(r"""\b(?:AND|OR|IMPLIES|(?i:contains|matches|startswith|endswith)(?= ["']))\b""")
_LANDMARKS = frozenset({"comment", "wrong_sign", "clause_word", "open_quote", "bracket", "string"})


class Expr(NamedTuple):
    """`text` is a path, a string's content, a function's name, an argument's label or an operator in upper case.

    A method's first operand is its receiver. An object's operands are its values.
    """

    kind: ExprKind
    text: str
    start: int
    end: int
    operands: tuple[Expr, ...] = ()

    def walk(self) -> Iterator[Expr]:
        pending = [self]
        while pending:
            expr = pending.pop()
            yield expr
            pending.extend(reversed(expr.operands))


class Parsed(NamedTuple):
    """A condition or value. With no tree it is broken if `error` is set, and otherwise plain language."""

    source: Source
    tree: Expr | None
    is_condition: bool = False
    # The offset at which reading stopped.
    error: int | None = None
    # `source` stood inside quotes.
    quoted: bool = False

    def walk(self) -> Iterator[Expr]:
        return self.tree.walk() if self.tree else iter(())

    def place(self, expr: Expr) -> Place:
        return self.source.place_of(expr.start, expr.end)

    def text(self, expr: Expr) -> str:
        return self.source.text[expr.start : expr.end]

    @property
    def is_prose(self) -> bool:
        """Plain language from start to end."""
        return self.tree is None and self.error is None

    @property
    def has_prose(self) -> bool:
        """Plain language, whole or as one side of AND or OR."""
        is_sentence = self.is_prose or (self.tree is not None and self.tree.kind == "prose")
        return is_sentence or any(
            operand.kind in ("prose", "string")
            for expr in self.walk()
            if expr.kind == "binary" and expr.text in ("AND", "OR")
            for operand in expr.operands
        )


def looks_like_expression(text: str) -> bool:
    return _OPERATOR_SIGN.search(text) is not None


class Landmark(NamedTuple):
    rule: str
    text: str
    start: int
    end: int


def landmarks(text: str) -> list[Landmark]:
    """The comments, strings, brackets and foreign operators of any text, whether or not it is an expression."""
    tree = peg.grammar("expressions")["landmarks"].parse(text)
    return [Landmark(node.expr_name, node.text, node.start, node.end) for node in peg.find(tree, _LANDMARKS)]


def parse_expression(source: Source, rule: str = "whole") -> Parsed:
    result = (_read if len(source.text) > 80 else _read_common)(source.text, rule)
    return Parsed(source, None, error=result) if isinstance(result, int) else Parsed(source, result)


def _read(text: str, rule: str) -> Expr | int:
    """The tree, or the offset at which reading stopped."""
    # Most expressions are a lone path, and that one rule costs a twentieth of the whole descent.
    if text not in _CONSTANTS and not text.startswith(("NOT", "not")) and peg.is_token("expressions", "path", text):
        return Expr("path", text, 0, len(text))
    try:
        tree = peg.parse("expressions", rule, text)
    except ParseError as error:
        return min(max(error.pos, 0), len(text))
    if rule == "whole":
        return _expression(tree.children[1])
    return _chain(peg.find(tree, {"operand", "prose", "infix", "joint"}))


# An edit parses its whole entry again, and most of that entry's expressions are as they were.
_read_common = lru_cache(maxsize=256)(_read)


def parse_condition(written: Source, *, allow_prose: bool) -> Parsed:
    """Tell an expression from plain language as the platform does: by its operators, with or without quotes."""
    quoted = written.is_quoted
    source = written.unquoted().unescaped().stripped() if quoted else written
    has_operator = looks_like_expression(source.text)
    parsed = parse_expression(source)
    if parsed.tree is None:
        mixed = parse_expression(source, "mixed") if allow_prose and has_operator and not quoted else parsed
        is_quoted_prose = quoted and allow_prose and "===" not in source.text and "!==" not in source.text
        is_sentence = is_quoted_prose or not (has_operator or (not quoted and _is_unfinished(source.text)))
        parsed = mixed if mixed.tree else Parsed(source, None) if is_sentence else parsed
    elif quoted and allow_prose and not has_operator and _reads_as_words(parsed.tree):
        parsed = Parsed(source, None)
    return parsed._replace(is_condition=True, quoted=quoted)


def _is_unfinished(text: str) -> bool:
    """Words alone are a sentence, unless an operator among them lacks its operand or leaves something open."""
    if (
        text.endswith((" AND", " OR"))
        or " IN [" in text
        or " in [" in text
        or (text.endswith(".") and len(text.split()) == 1)
    ):
        return True
    if _OPERATOR_WORD.search(text) is None:
        return False
    return peg.brackets(text)[0] != 0 or any(mark.rule == "open_quote" for mark in landmarks(text))


def _reads_as_words(tree: Expr) -> bool:
    """A quoted `billing or refunds` parses, and is a sentence all the same."""
    return all(
        expr.kind in ("binary", "prefix", "number") or (expr.kind == "path" and "." not in expr.text)
        for expr in tree.walk()
    ) and not (tree.kind == "prefix" and tree.operands[0].start == tree.start + 1)


def _operator(text: str) -> str:
    word = " ".join(text.upper().split())
    return _SYNONYMS.get(word, word)


def _expression(node: PegNode) -> Expr:
    first, rest, choice = node.children
    tree = _chain([first, *(part for pair in rest.children for part in pair.children)])
    if not choice.children:
        return tree
    _, _, then, _, _, otherwise = choice.children[0].children
    return Expr("choice", "?", node.start, _end_of(otherwise), (tree, _expression(then), _expression(otherwise)))


def _end_of(node: PegNode) -> int:
    """Where a match ends, with its closing bracket and without the blanks and comments after it."""
    while node.children:
        node = next(child for child in reversed(node.children) if child.end > child.start and child.expr_name != "gap")
    return node.start + len(node.text.rstrip())


def _chain(parts: list[PegNode]) -> Expr:
    """Operands and operators in turn, grouped by precedence without recursion."""
    # Each with the matches that it starts and ends in, since a group's own span leaves out its brackets.
    operands = [(_operand(parts[0]), parts[0], parts[0])]
    operators: list[str] = []

    def group_down_to(precedence: int) -> None:
        while operators and _PRECEDENCE.get(operators[-1], _COMPARISON) >= precedence:
            (right, _, last), (left, first, _) = operands.pop(), operands.pop()
            operands.append((Expr("binary", operators.pop(), first.start, _end_of(last), (left, right)), first, last))

    for sign, operand in zip(parts[1::2], parts[2::2], strict=True):
        operator = _operator(sign.text.partition("//")[0])
        group_down_to(_PRECEDENCE.get(operator, _COMPARISON))
        operators.append(operator)
        operands.append((_operand(operand), operand, operand))
    group_down_to(0)
    return operands[0][0]


def _operand(node: PegNode) -> Expr:
    if node.expr_name == "prose":
        return Expr("prose", node.text.rstrip(), node.start, node.start + len(node.text.rstrip()))
    prefixes, atom, _, suffixes = node.children
    tree = _atom(atom.children[0])
    for suffix in suffixes.children:
        part = suffix.children[0]
        end = _end_of(part)
        if part.expr_name == "test":
            tree = Expr("test", _operator(part.children[0].text), atom.start, end, (tree,))
        elif part.expr_name == "member":
            tree = Expr("member", part.children[0].text.lstrip("?."), atom.start, end, (tree,))
        elif part.expr_name == "index":
            tree = Expr("index", "", atom.start, end, (tree, _expression(part.children[3])))
        else:
            name = part.children[0].children[0].text.lstrip("?.")
            tree = Expr("method", name, atom.start, end, (tree, *_arguments(part.children[1])))
    for prefix in reversed(prefixes.children):
        tree = Expr("prefix", _operator(prefix.text), prefix.start, _end_of(node), (tree,))
    return tree


def _atom(node: PegNode) -> Expr:
    rule, start, end = node.expr_name, node.start, node.end
    if rule == "path":
        return Expr("constant" if node.text in _CONSTANTS else "path", node.text, start, end)
    if rule == "string":
        literal = node.text.lstrip("rRbB")
        quotes = 3 if len(literal) >= 6 and literal.startswith(literal[0] * 3) else 1
        return Expr("string", literal[quotes:-quotes], start, end)
    if rule == "group":
        return _expression(node.children[2])
    if rule in ("list", "object"):
        values = tuple(map(_expression, peg.find(node, {"expression"})))
        return Expr("list" if rule == "list" else "object", "", start, end, values)
    if rule == "call":
        receiver, _, name = node.children[0].text.rpartition(".")
        arguments = _arguments(node.children[1])
        if receiver in ("", "abl"):
            return Expr("call", node.children[0].text, start, end, arguments)
        return Expr("method", name, start, end, (Expr("path", receiver, start, start + len(receiver)), *arguments))
    return Expr("number" if rule == "number" else "placeholder", node.text, start, end)


def _arguments(node: PegNode) -> tuple[Expr, ...]:
    arguments = []
    for argument in peg.find(node, {"argument"}):
        label, value = argument.children[0].text, _expression(argument.children[1])
        name = label.rstrip().rstrip(":=").rstrip()
        arguments.append(Expr("argument", name, argument.start, _end_of(argument), (value,)) if label else value)
    return tuple(arguments)


def parse_arguments(source: Source) -> Parsed:
    """The `(a, b: c)` of a tool call, as a list."""
    try:
        tree = peg.parse("expressions", "arguments", source.text)
    except ParseError as error:
        return Parsed(source, None, error=max(error.pos, 0))
    return Parsed(source, Expr("list", "", 0, len(source.text), _arguments(tree)))
