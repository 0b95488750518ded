"""What the built-in functions take and give."""

from __future__ import annotations

from abl_lsp.schema.builtins import Function
from abl_lsp.semantics.types import NUMBER, OBJECT, STRING, UNKNOWN, Type, enum_of, list_of, type_named

# The functions use each parameter's name in one sense.
_BY_PARAMETER = {
    **dict.fromkeys("a b n decimals start end length count group amount".split(), NUMBER),
    **dict.fromkeys("text delimiter pattern currency locale format zone field".split(), STRING),
    "list": list_of(UNKNOWN),
    "object": OBJECT,
    "kind": enum_of("name person_name email address phone digits text auto exact".split()),
}
# A number is padded as its digits.
_TAKE_ANY_TEXT = ("PAD_START", "PAD_END")
_MATCH_RESULTS = enum_of(("match", "retry", "mismatch", "missing"))


def parameter_at(function: Function, position: int) -> tuple[str, Type]:
    """The name and type of the parameter that takes an argument. Unknown where anything will do."""
    name = function.parameters[position].rstrip("?") if position < len(function.parameters) else ""
    if function.name in _TAKE_ANY_TEXT and name == "text":
        return name, UNKNOWN
    return name, _BY_PARAMETER.get(name, UNKNOWN)


def result_of(function: Function) -> Type:
    return _MATCH_RESULTS if function.name == "MATCH_RESULT" else type_named(function.returns)
