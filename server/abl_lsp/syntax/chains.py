"""The limits on chains of operators, which keep the tree of an expression shallow.

In WebAssembly a deep tree overflows the stack for good, if only by being freed. Every runtime refuses the same texts.
"""

from __future__ import annotations

import re

from parsimonious.nodes import Node as PegNode

from abl_lsp.syntax import peg

MAX_CHAIN = 400

_OPERATORS = frozenset({"infix", "joint", "prefix", "suffix"})
# The `?` of a choice, and what ends one. Strings, comments and optional access are matched to be passed over.
_CHOICE_TOKEN = re.compile(r""""[^"\\]*(?:\\.[^"\\]*)*"|(?<!\w)'[^']*'|//.*|\?\.|\.\?|[?,\[\]{}()]""")


def parse_within_limits(rule: str, text: str) -> PegNode:
    """As `peg.parse`, for a rule of the grammar of expressions."""
    # Choices nest in the grammar, so they are counted beforehand.
    if text.count("?") > peg.MAX_NESTING and _deepest_choice(text) > peg.MAX_NESTING:
        raise peg.LimitError(peg.TOO_DEEP)
    tree = peg.parse("expressions", rule, text)
    if len(text) > MAX_CHAIN and _longest_chain(tree) > MAX_CHAIN:
        raise peg.LimitError(f"has more than {MAX_CHAIN} operators in one chain")
    return tree


def _deepest_choice(text: str) -> int:
    # The depth at which each open bracket began.
    outer, depth, deepest = [0], 0, 0
    for token in _CHOICE_TOKEN.findall(text):
        if token == "?":
            depth += 1
            deepest = max(deepest, depth)
        elif token in "[{(":
            outer.append(depth)
        elif token == ",":
            depth = outer[-1]
        elif token in "]})" and len(outer) > 1:
            depth = outer.pop()
    return deepest


def _longest_chain(tree: PegNode) -> int:
    """A chain in brackets counts together with those around it. The items of a list do not add up."""
    longest, pending = 0, [(tree, 0)]
    while pending:
        node, length = pending.pop()
        inner, parts = [], list(node.children)
        while parts:
            part = parts.pop()
            if part.expr_name in ("expression", "operand"):
                inner.append(part)
            else:
                length += part.expr_name in _OPERATORS
                parts += part.children
        longest = max(longest, length)
        pending += ((part, length) for part in inner)
    return longest
