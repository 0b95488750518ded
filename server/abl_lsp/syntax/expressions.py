"""Expressions, read by grammar/expressions.peg into small trees with offsets."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

from parsimonious.exceptions import ParseError
from parsimonious.nodes import Node as PegNode

from abl_lsp.syntax import peg
from abl_lsp.syntax.chains import parse_within_limits
from abl_lsp.syntax.source import Place, Source

ExprKind = Literal[
    "path", "string", "number", "constant", "placeholder", "prose", "list", "object", "call", "method", "argument",
    "member", "index", "prefix", "test", "binary", "choice", "key",
]  # fmt: skip

_CONSTANTS = frozenset({"true", "false", "null", "undefined", "True", "False", "TRUE", "FALSE", "NULL"})
_SYNONYMS = {"&&": "AND", "||": "OR", "!": "NOT", "NOT_IN": "NOT IN"}
# Higher binds tighter; the comparisons are all the rest.
_PRECEDENCE = {"IMPLIES": 1, "OR": 2, "AND": 3, "+": 5, "-": 5, "*": 6, "/": 6, "%": 6}
_COMPARISON = 4
_OPERATOR_SIGN = re.compile(r"[=!<>]=|[<>]|=|&&|\|\||\bIS (?:NOT )?SET\b|\w\(")
_OPERATOR_WORD = re.compile(r"""\b(?:AND|OR|IMPLIES|(?i:contains|matches|startswith|endswith)(?= ["']))\b""")
_LANDMARKS = frozenset({"comment", "wrong_sign", "clause_word", "open_quote", "bracket", "string"})
# `xs.exists(x, x > 1)`: the first argument names an element.
_MACROS = frozenset({"exists", "exists_one", "all", "map", "filter"})
_ESCAPE = re.compile(r"\\(?:u[0-9a-fA-F]{4}|.)")
_ESCAPED = {"\\": "\\", '"': '"', "'": "'", "n": "\n", "r": "\r", "t": "\t"}


class Expr(NamedTuple):
    """`text` is a path, a string's content as written, a function's name, an argument's label or an operator.

    An operator is in upper case, and `&&` is `AND`. A method's first operand is its receiver.
    """

    kind: ExprKind
    text: str
    start: int
    end: int
    operands: tuple[Expr, ...] = ()
    # Where `text` is written, if that is only a part of the expression.
    text_offsets: tuple[int, int] | None = None
    # What a string stands for, with its escapes resolved.
    value: str = ""
    # An object's keys, one for each operand: a "string", a "number", or a "key" if it is a bare word.
    keys: tuple[Expr, ...] = ()
    # It is reached by `?.`, `.?` or `[?`.
    is_optional: bool = False

    def is_a(self, kind: ExprKind, text: str) -> bool:
        return self.kind == kind and self.text == text

    @property
    def bound_name(self) -> str:
        """The name that a macro such as `exists` gives to each element; otherwise empty."""
        is_macro = self.kind == "method" and self.text in _MACROS and len(self.operands) > 2
        return self.operands[1].text if is_macro and self.operands[1].kind == "path" else ""

    def walk(self) -> Iterator[Expr]:
        pending = [self]
        while pending:
            expr = pending.pop()
            yield expr
            pending += expr.operands[::-1]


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

    def free_paths(self) -> Iterator[Expr]:
        """The paths that read a variable, in order. Inside its macro, an element's name is none."""
        pending: list[tuple[Expr, frozenset[str]]] = [(self.tree, frozenset())] if self.tree else []
        while pending:
            expr, bound = pending.pop()
            if expr.kind == "path":
                if expr.text.partition(".")[0] not in bound:
                    yield expr
            elif not expr.operands:
                continue
            elif name := expr.bound_name:
                receiver, _, *body = expr.operands
                inside = bound | {name}
                pending += [(operand, inside) for operand in reversed(body)]
                pending.append((receiver, bound))
            else:
                pending += [(operand, bound) for operand in reversed(expr.operands)]

    def text_source(self, expr: Expr) -> Source:
        """`expr.text` where it is written: the inside of a string, the name of a call or member, an operator."""
        return self.source.slice(*(expr.text_offsets or (expr.start, expr.end)))

    def place(self, expr: Expr) -> Place:
        return self.source.place_of(expr.start, expr.end)

    def text(self, expr: Expr) -> str:
        return self.source.text[expr.start : expr.end]

    @property
    def is_prose(self) -> bool:
        """Plain language from start to end."""
        return self.tree is None and self.error is None

    @property
    def stays_text(self) -> bool:
        """It is in quotes and has only names, AND, OR and NOT, none of which makes the platform take the quotes off."""
        if not self.quoted or self.tree is None or any(sign in self.source.text for sign in ("&&", "||", "!")):
            return False
        return all(
            expr.kind == "path" or (expr.kind in ("binary", "prefix") and expr.text in ("AND", "OR", "NOT"))
            for expr in self.walk()
        )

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
        tree = parse_within_limits(rule, text)
    except ParseError as error:
        return min(max(error.pos, 0), len(text))
    if rule == "whole":
        return _expression(tree.children[1])
    return _chain(peg.find(tree, {"operand", "prose", "infix", "joint"}))


# An edit parses its whole entry again, and most of that entry's expressions are as they were.
_read_common = lru_cache(maxsize=256)(_read)


def parse_condition(written: Source, *, allow_prose: bool) -> Parsed:
    """Tell an expression from plain language as the platform does: by its operators, with or without quotes."""
    written = _without_comment_lines(written)
    quoted = written.is_quoted
    source = written.unquoted().unescaped().stripped() if quoted else written
    has_operator = looks_like_expression(source.text)
    parsed = parse_expression(source)
    if parsed.tree is None:
        mixed = parse_expression(source, "mixed") if allow_prose and has_operator and not quoted else parsed
        is_quoted_prose = quoted and allow_prose and "===" not in source.text and "!==" not in source.text
        is_sentence = is_quoted_prose or not (has_operator or (not quoted and _is_unfinished(source.text)))
        if mixed.tree:
            parsed = mixed
        elif is_sentence:
            parsed = Parsed(source, None)
    elif quoted and allow_prose and not has_operator and _reads_as_words(parsed.tree):
        parsed = Parsed(source, None)
    return parsed._replace(is_condition=True, quoted=quoted)


def _without_comment_lines(written: Source) -> Source:
    """With blanks for each line that starts with `#`. The platform skips those, even in a `|` block."""
    if "#" not in written.text or written.is_quoted:
        return written
    lines = (" " * len(line) if line.lstrip().startswith("#") else line for line in written.text.split("\n"))
    return written.with_text("\n".join(lines)).stripped()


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
    others = [part for pair in rest.children for part in pair.children]
    tree = _chain([first, *others]) if others else _operand(first)
    if not choice.children:
        return tree
    _, _, then, _, _, otherwise = choice.children[0].children
    operands = tree, _expression(then), _expression(otherwise)
    return Expr("choice", "?", node.start, _end_of(otherwise), operands, (choice.start, choice.start + 1))


def _end_of(node: PegNode) -> int:
    """Where a match ends, with its closing bracket and without the blanks and comments after it."""
    while node.children:
        for child in reversed(node.children):
            if child.end > child.start and child.expr.name != "gap":
                break
        node = child
    return node.start + len(node.text.rstrip())


def _offsets(node: PegNode) -> tuple[int, int]:
    return node.start, _end_of(node)


def _chain(parts: list[PegNode]) -> Expr:
    """Operands and operators in turn, grouped by precedence without recursion."""
    # Each with the matches that it starts and ends in, since a group's own span leaves out its brackets.
    operands = [(_operand(parts[0]), parts[0], parts[0])]
    operators: list[tuple[str, PegNode]] = []

    def group_down_to(precedence: int) -> None:
        while operators and _PRECEDENCE.get(operators[-1][0], _COMPARISON) >= precedence:
            (right, _, last), (left, first, _) = operands.pop(), operands.pop()
            name, written = operators.pop()
            binary = Expr("binary", name, first.start, _end_of(last), (left, right), _offsets(written))
            operands.append((binary, first, last))

    for sign, operand in zip(parts[1::2], parts[2::2], strict=True):
        operator = _operator(sign.text.partition("//")[0])
        group_down_to(_PRECEDENCE.get(operator, _COMPARISON))
        operators.append((operator, sign))
        operands.append((_operand(operand), operand, operand))
    group_down_to(0)
    return operands[0][0]


def _operand(node: PegNode) -> Expr:
    if node.expr.name == "prose":
        return Expr("prose", node.text.rstrip(), node.start, node.start + len(node.text.rstrip()))
    (form,) = node.children
    if not form.children:
        return _plain_operand(form.text.rstrip(), form.start)
    prefixes, atom, _, suffixes = form.children
    tree = _atom(atom.children[0])
    for suffix in suffixes.children:
        _, choice = suffix.children
        tree = _suffixed(tree, atom.start, choice.children[0])
    for prefix in reversed(prefixes.children):
        tree = Expr("prefix", _operator(prefix.text), prefix.start, _end_of(node), (tree,), _offsets(prefix))
    return tree


def _plain_operand(text: str, start: int) -> Expr:
    if text[0] in "\"'":
        return string_literal(text, start)
    return Expr("number" if text[0].isdigit() else _kind_of_path(text), text, start, start + len(text))


def _kind_of_path(text: str) -> ExprKind:
    return "constant" if text in _CONSTANTS else "path"


def _suffixed(subject: Expr, start: int, suffix: PegNode) -> Expr:
    end = _end_of(suffix)
    if suffix.expr_name == "test":
        return Expr("test", _operator(suffix.children[0].text), start, end, (subject,), _offsets(suffix))
    if suffix.expr_name == "index":
        _, mark, _, position, *_ = suffix.children
        return Expr("index", "", start, end, (subject, _expression(position)), is_optional=mark.text == "?")
    is_method = suffix.expr_name == "method"
    access = (suffix.children[0] if is_method else suffix).children[0]
    name = access.text.lstrip("?.")
    operands = (subject, *_arguments(suffix.children[1])) if is_method else (subject,)
    offsets = access.end - len(name), access.end
    return Expr(
        "method" if is_method else "member", name, start, end, operands, offsets, is_optional="?" in access.text
    )


def string_literal(written: str, start: int = 0) -> Expr:
    """The tree of one whole string with its quotes, which stands at this offset."""
    literal = written.lstrip("rRbB")
    quotes = 3 if len(literal) >= 6 and literal.startswith(literal[0] * 3) else 1
    text, end = literal[quotes:-quotes], start + len(written)
    value = text if written[0] in "rR" or "\\" not in text else _ESCAPE.sub(_unescape, text)
    return Expr("string", text, start, end, (), (end - quotes - len(text), end - quotes), value)


def _unescape(escape: re.Match[str]) -> str:
    """An unknown escape keeps its backslash, as the `\\d` of a pattern must."""
    code = escape[0][1:]
    return chr(int(code[1:], 16)) if len(code) > 1 else _ESCAPED.get(code, escape[0])


def _object(node: PegNode) -> Expr:
    keys, values = [], []
    for pair in peg.find(node, {"property"}):
        key = pair.children[0].children[0]
        keys.append(Expr("key", key.text, key.start, key.end) if key.expr_name == "path" else _atom(key))
        values.append(_expression(pair.children[-1]))
    return Expr("object", "", node.start, node.end, tuple(values), keys=tuple(keys))


def _atom(node: PegNode) -> Expr:
    rule, start, end = node.expr.name, node.start, node.end
    if rule == "path":
        return Expr(_kind_of_path(node.text), node.text, start, end)
    if rule == "string":
        return string_literal(node.text, start)
    if rule == "group":
        return _expression(node.children[2])
    if rule == "list":
        return Expr("list", "", start, end, tuple(map(_expression, peg.find(node, {"expression"}))))
    if rule == "object":
        return _object(node)
    if rule == "call":
        path = node.children[0]
        receiver, _, name = path.text.rpartition(".")
        arguments = _arguments(node.children[1])
        if receiver in ("", "abl"):
            return Expr("call", path.text, start, end, arguments, (start, path.end))
        subject = Expr("path", receiver, start, start + len(receiver))
        return Expr("method", name, start, end, (subject, *arguments), (path.end - len(name), path.end))
    return Expr("number" if rule == "number" else "placeholder", node.text, start, end)


def _arguments(node: PegNode) -> tuple[Expr, ...]:
    arguments = []
    for argument in peg.find(node, {"argument"}):
        label, value = argument.children[0], _expression(argument.children[1])
        if label.children:
            name = label.text.rstrip().rstrip(":=").rstrip()
            offsets = argument.start, argument.start + len(name)
            value = Expr("argument", name, argument.start, _end_of(argument), (value,), offsets)
        arguments.append(value)
    return tuple(arguments)


def parse_arguments(source: Source) -> Parsed:
    """The `(a, b: c)` of a tool call, as a list."""
    try:
        tree = parse_within_limits("arguments", source.text)
    except ParseError as error:
        return Parsed(source, None, error=max(error.pos, 0))
    return Parsed(source, Expr("list", "", 0, len(source.text), _arguments(tree)))
