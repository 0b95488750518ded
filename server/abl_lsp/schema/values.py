"""The forms that a value can take, and the kinds of name that it can hold."""

from __future__ import annotations

from enum import StrEnum
from typing import NamedTuple


class Kind(StrEnum):
    VARIABLE = "variable"
    AGENT = "agent"
    STEP = "step"
    TOOL = "tool"
    INTENT = "intent"
    PROFILE = "profile"
    TEMPLATE = "template"
    ENTITY = "entity"
    HANDLER = "return handler"
    POLICY = "transfer policy"
    ALIAS = "agent alias"
    # Known only within its SECURE_INPUT block.
    SECRET = "secure field"
    # The id of a button, a select, an input or a form's submission.
    CONTROL = "control"
    LOOKUP_TABLE = "lookup table"
    VAULT_KEY = "vault key"
    # These two belong to the tool that is called, or to the agent that a route leads to.
    PARAMETER = "parameter"
    TARGET_VARIABLE = "variable of the target"

    # Enum's own hash runs in Python, and kinds key the tables that every keystroke reads.
    __hash__ = str.__hash__


class Role(StrEnum):
    DECLARE = "declare"
    READ = "read"
    WRITE = "write"


class Form(StrEnum):
    PLAIN = "plain"
    TEMPLATE = "template"
    EXPRESSION = "expression"
    CONDITION = "condition"
    NAME = "name"
    CHOICE = "choice"
    NUMBER = "number"
    BOOLEAN = "boolean"
    PHRASE = "phrase"
    SIGNATURE = "signature"


class Value(NamedTuple):
    form: Form
    # The finding for a value that does not fit the form. None leaves the check to a rule, or to nobody.
    code: str | None = None
    # Completion offers these. A CHOICE or BOOLEAN also accepts those in `also`.
    choices: tuple[str, ...] = ()
    also: tuple[str, ...] = ()
    any_case: bool = True
    kind: Kind | None = None
    role: Role = Role.READ
    minimum: float | None = None
    maximum: float | None = None
    integer: bool = False
    # A CONDITION that may be plain language; an EXPRESSION that is still one inside quotes.
    prose: bool = False
    unquote: bool = False
    # The rule in grammar/phrases.peg.
    rule: str = ""
    # The rule in grammar/templates.peg that finds a tool's parameters in a TEMPLATE.
    placeholders: str = ""
    # A sentence added to the finding: what the platform does with a wrong value.
    otherwise: str = ""
    # The finding for a NUMBER that is out of range, where that is not `code`.
    range_code: str = ""
    # Nothing is converted: in quotes, a NUMBER or BOOLEAN is text.
    literal: bool = False
    # A CHOICE that may also be written `lookup(table)`.
    may_name_a_table: bool = False


def choice(
    words: str, code: str | None = "invalid-value", *, also: str = "", any_case: bool = True, otherwise: str = ""
) -> Value:
    return Value(Form.CHOICE, code, tuple(words.split()), tuple(also.split()), any_case, otherwise=otherwise)


def suggest(words: str) -> Value:
    """An open set: these are offered, and anything is accepted."""
    return choice(words, None)


def number(
    minimum: float | None = None,
    maximum: float | None = None,
    code: str = "invalid-value",
    *,
    integer: bool = False,
    otherwise: str = "",
) -> Value:
    return Value(Form.NUMBER, code, minimum=minimum, maximum=maximum, integer=integer, otherwise=otherwise)


def boolean(code: str = "invalid-value", *, also: str = "", any_case: bool = True, otherwise: str = "") -> Value:
    return Value(Form.BOOLEAN, code, ("true", "false"), tuple(also.split()), any_case, otherwise=otherwise)


def condition(code: str | None = "INVALID_CEL_SYNTAX", *, prose: bool = False) -> Value:
    return Value(Form.CONDITION, code, prose=prose)


def refers(kind: Kind, code: str | None = "invalid-value") -> Value:
    """A name declared elsewhere. `code` is for leaving it empty."""
    return Value(Form.NAME, code, kind=kind)


def declares(kind: Kind, code: str | None = "invalid-value") -> Value:
    return Value(Form.NAME, code, kind=kind, role=Role.DECLARE)


def phrase(
    rule: str, verbs: str = "", code: str | None = "invalid-value", *, kind: Kind | None = None, otherwise: str = ""
) -> Value:
    """The value starts with one of `verbs` or a name of `kind`, where those are given."""
    return Value(Form.PHRASE, code, tuple(verbs.split()), kind=kind, rule=rule, otherwise=otherwise)


PLAIN = Value(Form.PLAIN)
TEMPLATE = Value(Form.TEMPLATE)
EXPRESSION = Value(Form.EXPRESSION)
QUOTED_EXPRESSION = Value(Form.EXPRESSION, unquote=True)
CONDITION = condition()
CONDITION_OR_PROSE = condition(prose=True)
NUMBER = number()
COUNT = number(0, integer=True)
FRACTION = number(0, 1)
BOOLEAN = boolean()
# Where the vendor says that only a bare, lower-case `true` is true.
STRICT_BOOLEAN = boolean("boolean-read-as-false", any_case=False)
READS = refers(Kind.VARIABLE)
WRITES = Value(Form.NAME, "invalid-value", kind=Kind.VARIABLE, role=Role.WRITE)
SIGNATURE = Value(Form.SIGNATURE)
