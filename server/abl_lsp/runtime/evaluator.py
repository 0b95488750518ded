"""Evaluates expressions, in bounded steps and size. Nothing of the user's is run: their trees are walked."""

from __future__ import annotations

import math
from collections.abc import Callable

from abl_lsp.runtime import functions, operators
from abl_lsp.runtime.budget import Budget, require_depth
from abl_lsp.runtime.operators import all_of, any_of, member, negated, truth, undocumented
from abl_lsp.runtime.templates import ITEM, Locals, render
from abl_lsp.runtime.values import Data, Held, Truth, because, unknown_in
from abl_lsp.semantics.coercions import WORDS
from abl_lsp.syntax.expressions import Expr, Parsed

MODEL_DECIDES = because("it is plain language, which a model judges")
UNREADABLE = because("it cannot be read")
_TEXT_METHODS = ("contains", "startsWith", "endsWith", "matches")


class Evaluator:
    """For one value or condition. Its methods raise LimitError."""

    def __init__(self, read: Callable[[str], Held], budget: Budget) -> None:
        self._read = read
        self._budget = budget
        self._depth = 0
        # The variables that the result depends on, by their paths as written.
        self.reads: dict[str, Held] = {}

    def condition(self, parsed: Parsed, names: Locals) -> Truth:
        if parsed.tree is None or parsed.stays_text:
            return UNREADABLE if parsed.error is not None else MODEL_DECIDES
        return self._test(parsed, parsed.tree, names)

    def value(self, parsed: Parsed, names: Locals) -> Data:
        """Unquoted words are text, and so is a formula with a placeholder in it."""
        tree = parsed.tree
        if tree is None:
            is_words = parsed.error is None and "\n" not in parsed.source.text
            return self.text(parsed, names) if is_words else UNREADABLE
        if tree.kind not in ("list", "object") and any(expr.kind == "placeholder" for expr in tree.walk()):
            return self.text(parsed, names)
        return self.of(parsed, tree, names)

    def text(self, parsed: Parsed, names: Locals, block: str = "") -> Data:
        """The source as a template. `block` is the `|` or `>` that it stands under."""
        return self._budget.pay_for(render(parsed.source, block, names, self._in_tag, self._budget))

    def _in_tag(self, parsed: Parsed, names: Locals) -> Data:
        return self.of(parsed, parsed.tree, names) if parsed.tree else UNREADABLE

    def _test(self, parsed: Parsed, expr: Expr, names: Locals) -> Truth:
        return MODEL_DECIDES if expr.kind == "string" and parsed.is_condition else truth(self.of(parsed, expr, names))

    def of(self, parsed: Parsed, expr: Expr, names: Locals) -> Data:
        self._depth += 1
        require_depth(self._depth)
        found = self._budget.pay_for(self._evaluate(parsed, expr, names))
        self._depth -= 1
        return found

    def _evaluate(self, parsed: Parsed, expr: Expr, names: Locals) -> Data:
        def operands() -> list[Data]:
            return [self.of(parsed, operand, names) for operand in expr.operands]

        match expr.kind:
            case "path":
                return self._path(expr.text, names)
            case "string" if "{{" in expr.text and not parsed.is_condition:
                return self.text(Parsed(parsed.source.slice(expr.start, expr.end), None), names)
            case "string":
                return expr.value
            case "number":
                return _number(expr.text)
            case "constant":
                return WORDS[expr.text] if expr.text in WORDS else undocumented(f"`{expr.text}` in this spelling")
            case "list":
                return operands()
            case "object":
                keys = (key.value if key.kind == "string" else key.text for key in expr.keys)
                return dict(zip(keys, operands(), strict=True))
            case "member":
                return member(operands()[0], expr.text)
            case "index":
                return member(*operands())
            case "call":
                return functions.call(expr.text, operands())
            case "method" if expr.bound_name:
                return self._macro(parsed, expr, names)
            case "method":
                return _method(expr.text, operands())
            case "prefix" if expr.text == "NOT":
                return negated(truth(operands()[0]))
            case "prefix":
                return operators.binary("-", 0.0, operands()[0])
            case "test":
                return _postfix(expr.text, operands()[0])
            case "choice":
                condition, then, otherwise = expr.operands
                holds = truth(self.of(parsed, condition, names))
                return unknown_in([holds]) or self.of(parsed, then if holds else otherwise, names)
            case "binary" if expr.text in ("AND", "OR"):
                tests = (self._test(parsed, operand, names) for operand in _chained(expr))
                return all_of(tests) if expr.text == "AND" else any_of(tests)
            case "binary" if expr.text == "IMPLIES":
                premise, conclusion = map(truth, operands())
                return any_of([negated(premise), conclusion])
            case "binary":
                return operators.binary(expr.text, *operands())
            case "prose":
                return MODEL_DECIDES
        return undocumented(f"`{parsed.text(expr)}` in this place")

    def _path(self, path: str, names: Locals) -> Data:
        root, *rest = path.split(".")
        item = names.get(ITEM)
        if root in names:
            found = names[root]
        elif isinstance(item, dict) and root in item:
            found = item[root]
        else:
            self.reads[path] = self._read(path)
            return self.reads[path].data
        for name in rest:
            found = member(found, name)
        return found

    def _macro(self, parsed: Parsed, macro: Expr, names: Locals) -> Data:
        receiver, _, body, *more = macro.operands
        items = self.of(parsed, receiver, names)
        if not isinstance(items, list) or more:
            return unknown_in([items]) or undocumented(f"`{macro.text}` on {operators.as_kind(items)}")
        results = [self.of(parsed, body, {**names, macro.bound_name: item}) for item in items]
        if macro.text == "map":
            return results
        tests = list(map(truth, results))
        if macro.text in ("exists", "all"):
            return any_of(tests) if macro.text == "exists" else all_of(tests)
        kept = [item for item, holds in zip(items, tests, strict=True) if holds is True]
        return unknown_in(tests) or (kept if macro.text == "filter" else len(kept) == 1)


def _chained(joint: Expr) -> list[Expr]:
    """The operands of `a AND b AND c`, so that a long condition costs no depth."""
    operands, left = [], joint
    while left.is_a("binary", joint.text):
        left, right = left.operands
        operands.append(right)
    return [left, *reversed(operands)]


def _number(written: str) -> Data:
    digits = written.removesuffix("u")
    try:
        return operators.finite(float.fromhex(digits) if "0x" in digits else float(digits))
    except OverflowError:
        return operators.finite(math.inf)


def _postfix(name: str, subject: Data) -> Data:
    if name == "IS_NUMBER":
        return functions.call(name, [subject])
    return operators.is_set(subject) if name == "IS SET" else negated(operators.is_set(subject))


def _method(name: str, operands: list[Data]) -> Data:
    if name in _TEXT_METHODS and len(operands) == 2:
        return operators.binary(name.upper(), *operands)
    return functions.call(name, operands) if name == "size" else because(f"no page describes a method {name}")
