"""Whether WHEN and ENABLED_WHEN let a route through. That a false one blocks it is all that the platform promises."""

from __future__ import annotations

from typing import NamedTuple

from abl_lsp.runtime.operators import all_of
from abl_lsp.runtime.state import Agent, Verdict
from abl_lsp.runtime.values import Data, Truth, because, unknown_in
from abl_lsp.syntax.expressions import Expr, Parsed
from abl_lsp.syntax.tree import Node

_CONFLICT = because("the reference turns a route off when `!= false` reads a missing value, and a sample has it on")


class Gate(NamedTuple):
    # The WHEN or ENABLED_WHEN line.
    node: Node
    verdict: Verdict


def gates(caller: Agent, route: Node) -> list[Gate]:
    return [
        Gate(node, _enabled(caller, node) if node.name == "ENABLED_WHEN" else caller.check(node))
        for node in route.all("WHEN", "ENABLED_WHEN")
    ]


def _enabled(caller: Agent, node: Node) -> Verdict:
    """A value that is missing or empty turns the route off, even under OR, unless the condition tests for that."""
    verdict = caller.check(node)
    reads = {path.text: caller.read(path.text) for parsed in node.expressions for path in parsed.free_paths()}
    tests = _tests(node.expressions[0]) if node.expressions else {}
    presence = (_is_there(held.data, tests.get(path, set())) for path, held in reads.items())
    return Verdict(all_of([verdict.holds, *presence]), reads)


def _is_there(data: Data, tests: set[str]) -> Truth:
    if tests & {"IS NOT SET", "== null", "!= true"}:
        return True
    if data is None or data == "":
        return _CONFLICT if "!= false" in tests else False
    return unknown_in([data]) or True


def _tests(condition: Parsed) -> dict[str, set[str]]:
    """By path: how it is tested against a constant, as in `!= true`."""
    found: dict[str, set[str]] = {}
    for expr in condition.walk():
        constants = [operand.text for operand in expr.operands if operand.kind == "constant"]
        if expr.kind == "test" or (expr.kind == "binary" and constants):
            for path in _paths(expr):
                found.setdefault(path, set()).add(" ".join([expr.text, *constants]))
    return found


def _paths(test: Expr) -> list[str]:
    return [operand.text for operand in test.operands if operand.kind == "path"]
