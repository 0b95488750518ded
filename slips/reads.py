"""Where a file holds expressions and templates."""

from __future__ import annotations

import re
from collections.abc import Iterator
from enum import Enum, auto
from functools import cache
from typing import NamedTuple

from abl_lsp.syntax.expressions import Expr, parse_expression
from abl_lsp.syntax.templates import Template, parse_template
from slips.outline import ITEM, Key, Stretch
from slips.sample import Part, assignment_in, is_chosen

_CONDITIONS = ("WHEN", "IF", "CONDITION", "CHECK", "EXIT_WHEN", "COMPLETE_WHEN", "ENABLED_WHEN")
_CONSTRAINT = re.compile(r"^(?:REQUIRE|LIMIT|RESTRICT|WARN) (.+?)(?: BEFORE .*)?$")


class Site(Enum):
    TEMPLATE = auto()
    BLOCK = auto()
    CONDITION = auto()
    SET = auto()
    WITH = auto()
    INPUT = auto()
    STORE = auto()
    TRANSFORM = auto()


class Formula(NamedTuple):
    key: Key
    site: Site
    written: Stretch
    tree: Expr
    # The list of the innermost `#each` that it stands in.
    loop: str = ""

    @property
    def is_condition(self) -> bool:
        return self.site is Site.CONDITION or self.key.name == "FILTER"

    def of(self, expr: Expr) -> Stretch:
        return self.written.part(expr.start, expr.end)

    def text_of(self, expr: Expr) -> Stretch:
        """The inside of a string, or the name of a function."""
        return self.written.part(*(expr.text_offsets or (expr.start, expr.end)))

    def paths(self) -> list[Stretch]:
        bound = {expr.bound_name for expr in self.tree.walk()}
        paths = (expr for expr in self.tree.walk() if expr.kind == "path")
        return [self.of(expr) for expr in paths if expr.text.partition(".")[0] not in bound]


def conjuncts(tree: Expr) -> list[Expr]:
    return [part for side in tree.operands for part in conjuncts(side)] if tree.is_a("binary", "AND") else [tree]


@cache
def templates(part: Part) -> list[tuple[Key, Template]]:
    return [(key, parse_template(key.value.as_source())) for key in part.keys if "{{" in key.value.text]


@cache
def formulas(part: Part) -> list[Formula]:
    found = []
    for key in part.keys:
        for site, written in _expressions_in(key):
            tree = parse_expression(written.as_source()).tree
            is_prose = tree is not None and site is Site.CONDITION and tree.kind == "string"
            if tree is not None and not is_prose:
                found.append(Formula(key, site, written, tree))
    for key, template in templates(part):
        found += _in_template(key, template)
    return found


def _expressions_in(key: Key) -> Iterator[tuple[Site, Stretch]]:
    if assignment := assignment_in(key):
        yield Site.SET, assignment.value
    elif key.under("WITH"):
        yield Site.WITH, key.value
    elif key.under("INPUT"):
        yield Site.INPUT, key.value
    elif "TRANSFORM" in key.trail and (key.name in ("SOURCE", "FILTER") or key.under("MAP")):
        yield Site.TRANSFORM, key.value
    elif key.name == "STORE":
        yield from ((Site.STORE, value) for value in key.value.find(r"^(.+?) *->"))
    elif key.name in _CONDITIONS and not is_chosen(key):
        yield Site.CONDITION, key.value
    elif key.trail[0] == "CONSTRAINTS" and key.under(ITEM) and not key.name:
        yield from ((Site.CONDITION, condition) for condition in key.value.find(_CONSTRAINT))


def _in_template(key: Key, template: Template) -> Iterator[Formula]:
    loops = [""]
    for tag in template.tags:
        site = Site.TEMPLATE if tag.kind == "value" else Site.BLOCK
        for parsed in tag.expressions():
            if parsed.tree:
                yield Formula(key, site, key.value.at(parsed.source), parsed.tree, loops[-1])
        if tag.block_name == "each" and tag.kind == "opener":
            loops.append(tag.expression.source.text if tag.expression else "?")
        elif tag.block_name == "each" and len(loops) > 1:
            loops.pop()
