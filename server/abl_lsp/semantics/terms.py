"""Terms: how an expression's type follows from the types of names, which `inference` looks up.

A term is a plain value with no position. So it can be worked out from one entry, and be part of a fact.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from enum import StrEnum, auto
from typing import NamedTuple, TypeAlias

from abl_lsp.document.entry import GRANTED, split_prefix
from abl_lsp.schema.builtins import find_function
from abl_lsp.semantics.builtin_types import result_of
from abl_lsp.semantics.types import BOOLEAN, NULL, NUMBER, STRING, UNKNOWN, Shape, Type
from abl_lsp.syntax.expressions import Expr

# Below this depth a value's type is unknown, so that a chain of any length costs no stack.
MOST_DEPTH = 24
# The key of `Locals` for the item whose fields can be read by their bare names, as inside `#each`.
ITEM = ""


class Op(StrEnum):
    KNOWN = auto()
    # Each of these has a name. Its operand, if it has one, stands in where nothing has that name.
    VARIABLE = auto()
    TOP_FIELD = auto()
    ENTITY = auto()
    # What declarations alone say of a variable.
    DECLARED = auto()
    # What the agent itself assigns to a variable.
    ASSIGNED = auto()
    # What a route sends, by the text of its expression.
    SENT = auto()
    RESULT = auto()
    # A tool's parameters, as a record.
    PARAMETERS = auto()
    # Its operand, as the agent of this name sees it.
    IN_AGENT = auto()
    # The same, for a name that may be an alias on the roster.
    IN_TARGET = auto()
    MEMBER = auto()
    # A field of the first operand if it has one of this name, and otherwise the second operand.
    FIELD_OR = auto()
    ELEMENT = auto()
    LIST = auto()
    # Its operands are FIELDs. It is open if its own type is.
    RECORD = auto()
    FIELD = auto()
    UNION = auto()
    # `+`, which adds numbers and joins strings.
    SUM = auto()
    # Its operand, through the function of this name in `TEXT_CHANGES`.
    CHANGED_TEXT = auto()

    # Enum's own hash runs in Python.
    __hash__ = str.__hash__


class Term(NamedTuple):
    op: Op
    name: str = ""
    operands: tuple[Term, ...] = ()
    type: Type = UNKNOWN


# The names that hide the agent's variables in some place.
Locals: TypeAlias = Mapping[str, Term]

ANYTHING = Term(Op.KNOWN)
# Text that nothing declares as such.
SOME_TEXT = STRING._replace(is_open=True)
TEXT_CHANGES: dict[str, Callable[[str], str]] = {"LOWER": str.lower, "UPPER": str.upper, "TRIM": str.strip}
_ONE_OF_THE_ARGUMENTS = {"COALESCE": 0, "FIRST_NON_EMPTY": 0, "IF": 1}
_TESTING_METHODS = frozenset("contains startsWith endsWith matches exists exists_one all".split())


def known(held: Type) -> Term:
    return Term(Op.KNOWN, type=held)


def member_of(holder: Term, name: str) -> Term:
    return Term(Op.MEMBER, name, (holder,))


def element_of(holder: Term) -> Term:
    return Term(Op.ELEMENT, operands=(holder,))


def list_term(item: Term) -> Term:
    return Term(Op.LIST, operands=(item,))


def union_term(terms: Iterable[Term]) -> Term:
    return Term(Op.UNION, operands=tuple(dict.fromkeys(terms)))


def record_term(fields: Iterable[tuple[str, Term]], *, is_open: bool) -> Term:
    operands = tuple(Term(Op.FIELD, name, (term,)) for name, term in fields)
    return Term(Op.RECORD, "", operands, Type(Shape.RECORD, is_open=is_open))


def in_agent(agent: str, term: Term) -> Term:
    return Term(Op.IN_AGENT, agent, (term,))


def variable_name(path: str) -> str:
    """A path with no prefix but `granted_memory.`, which alone names another variable."""
    prefix, name = split_prefix(path)
    return GRANTED + name if prefix.startswith(GRANTED) else name


def path_term(path: str, names: Locals) -> Term:
    root, *rest = path.split(".")
    if len(rest) > MOST_DEPTH:
        return ANYTHING
    if root not in names and ITEM not in names:
        return Term(Op.VARIABLE, variable_name(path))
    term = names.get(root)
    if term is None:
        return Term(Op.FIELD_OR, path, (names[ITEM], Term(Op.VARIABLE, variable_name(path))))
    for name in rest:
        term = member_of(term, name)
    return term


def text_type(text: str) -> Type:
    """The type of a string literal. A lone placeholder may keep the type of its value."""
    if "{{" in text:
        return UNKNOWN if text.startswith("{{") and text.endswith("}}") else SOME_TEXT
    return Type(Shape.ENUM, (text,), is_open=True)


def literal_type(expr: Expr) -> Type | None:
    """The type of a string, a number or a constant. None for any other expression."""
    if expr.kind == "string":
        return text_type(expr.value)
    if expr.kind == "constant":
        return BOOLEAN if expr.text.lower() in ("true", "false") else NULL
    return NUMBER if expr.kind == "number" else None


def term_of(expr: Expr | None, names: Locals, depth: int = 0) -> Term:
    if expr is None or depth > MOST_DEPTH:
        return ANYTHING
    if expr.kind == "path":
        return path_term(expr.text, names)
    if (literal := literal_type(expr)) is not None:
        return known(literal)
    if expr.kind == "call":
        return _call_term(expr, names, depth + 1)
    if expr.kind == "method":
        return _method_term(expr, names, depth + 1)
    if expr.kind == "binary" and expr.text in ("-", "/") and expr.operands[0].end + 1 == expr.operands[1].start:
        # `en-US` and `1/2/2030` are as likely to be text.
        return ANYTHING
    if expr.kind in ("binary", "prefix", "test") and expr.text != "+":
        return known(NUMBER if expr.text in ("-", "*", "/", "%") else BOOLEAN)
    operands = [term_of(operand, names, depth + 1) for operand in expr.operands]
    match expr.kind:
        case "binary":
            return Term(Op.SUM, operands=tuple(operands))
        case "choice":
            return union_term(operands[1:])
        case "list":
            return list_term(union_term(operands))
        case "object":
            return record_term(zip((key.text for key in expr.keys), operands, strict=True), is_open=True)
        case "member":
            return member_of(operands[0], expr.text)
        case "index":
            key = expr.operands[1]
            return member_of(operands[0], key.value) if key.kind == "string" else element_of(operands[0])
    return ANYTHING


def _call_term(call: Expr, names: Locals, depth: int) -> Term:
    function = find_function(call.text)
    if function is None:
        return ANYTHING
    if function.name in _ONE_OF_THE_ARGUMENTS:
        chosen = call.operands[_ONE_OF_THE_ARGUMENTS[function.name] :]
        return union_term(term_of(argument, names, depth) for argument in chosen)
    if function.name == "ARRAY_FIND" and call.operands:
        return union_term((element_of(term_of(call.operands[0], names, depth)), known(NULL)))
    if function.name in TEXT_CHANGES and call.operands:
        return Term(Op.CHANGED_TEXT, function.name, (term_of(call.operands[0], names, depth),))
    return known(result_of(function))


def _method_term(method: Expr, names: Locals, depth: int) -> Term:
    if method.text in _TESTING_METHODS:
        return known(BOOLEAN)
    if method.text == "filter" and method.bound_name:
        return list_term(element_of(term_of(method.operands[0], names, depth)))
    if method.text == "map" and method.bound_name:
        return list_term(term_of(method.operands[-1], inside_macro(method, names, depth), depth))
    return known(NUMBER) if method.text == "size" else ANYTHING


def inside_macro(macro: Expr, names: Locals, depth: int = 0) -> Locals:
    """The names that the body of `xs.exists(x, ...)` can read."""
    return {**names, macro.bound_name: element_of(term_of(macro.operands[0], names, depth))}


def walk(tree: Expr | None, outer: Locals) -> Iterator[tuple[Expr, Locals]]:
    """Each part of an expression, with the local names that it can read."""
    pending = [(tree, outer)] if tree else []
    while pending:
        expr, names = pending.pop()
        yield expr, names
        if expr.bound_name:
            inside = inside_macro(expr, names)
            pending += [(expr.operands[0], names), *((operand, inside) for operand in expr.operands[1:])]
        elif expr.operands:
            pending += [(operand, names) for operand in expr.operands]
