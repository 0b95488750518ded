"""What the built-in functions take and give, and what the platform's own variables hold."""

from __future__ import annotations

from abl_lsp.schema.builtins import Function
from abl_lsp.semantics.types import BOOLEAN, NUMBER, OBJECT, STRING, UNKNOWN, Type, enum_of, list_of, type_named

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

# Only those whose type the vendor's use of them leaves in no doubt.
VARIABLE_TYPES = {
    **dict.fromkeys("intent.confidence session.turn_count interaction.sentiment_score".split(), NUMBER),
    **dict.fromkeys(
        "intent.unclear intent.has_specific_request session.is_new caller.is_authenticated system.isVoice".split(),
        BOOLEAN,
    ),
}


def parameter_at(function: Function, position: int) -> tuple[str, Type]:
    """The name and type of the parameter that takes an argument. Unknown where anything will do."""
    name = function.parameters[position].rstrip("?") if position < len(function.parameters) else ""
    if function.name in _TAKE_ANY_TEXT and name == "text":
        return name, UNKNOWN
    return name, _BY_PARAMETER.get(name, UNKNOWN)


def result_of(function: Function) -> Type:
    return _MATCH_RESULTS if function.name == "MATCH_RESULT" else type_named(function.returns)
