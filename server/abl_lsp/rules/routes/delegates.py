"""DELEGATE entries, as far as the caller's own file decides them."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from abl_lsp.document.unit import Unit
from abl_lsp.rules import edits
from abl_lsp.rules.common_codes import IGNORED_KEY, MISREAD_VALUE
from abl_lsp.rules.findings import ERROR, WARNING, Code, Finding, Fix
from abl_lsp.rules.routes.failures import bare_failure_text, respond_with
from abl_lsp.rules.scopes import agent_rule, entry_rule
from abl_lsp.rules.wording import quote
from abl_lsp.schema.tags import Tag
from abl_lsp.semantics.memory import memory
from abl_lsp.semantics.payload import is_schema
from abl_lsp.semantics.routes import lone_route
from abl_lsp.syntax.tree import Node

INVALID_FAILURE_ACTION = Code(
    "INVALID_DELEGATE_FAILURE_ACTION",
    ERROR,
    "A delegate's ON_FAILURE is not one of its three actions.",
    "It takes CONTINUE, ESCALATE, or RESPOND with or without a text. A delegation cannot be retried.",
    """
      DELEGATE:
        - TO: Billing
    -     ON_FAILURE: RETRY 2
    +     ON_FAILURE: ESCALATE
    """,
)
INVALID_TIMEOUT_SYNTAX = Code(
    "INVALID_TIMEOUT_SYNTAX",
    ERROR,
    "A delegate's TIMEOUT is not a duration.",
    "Write a number followed by `ms`, `s` or `m`. A number alone counts milliseconds.",
    """
      DELEGATE:
        - TO: Billing
    -     TIMEOUT: 20 seconds
    +     TIMEOUT: 20s
    """,
)
CEL_IN_INPUT_MAPPING = Code(
    "CEL_IN_INPUT_MAPPING",
    WARNING,
    "A value of INPUT is an expression.",
    "INPUT looks each value up as a name or a dotted path, and works nothing out. SET a variable first and send that.",
    """
    + ON_START:
    +   SET: gross = session.net + session.tax
      DELEGATE:
        - TO: Billing
          INPUT:
    -       amount: session.net + session.tax
    +       amount: gross
    """,
)
USE_RESULT_NOT_A_NAME = Code(
    "use-result-not-a-name",
    WARNING,
    "USE_RESULT holds a sentence.",
    """It names the variable that takes the result. Older samples put instructions there; they compile, and the result
    is stored nowhere. Advice for the model belongs in INSTRUCTIONS.""",
    """
      DELEGATE:
        - TO: Billing
    -     USE_RESULT: "Read the total out to the caller"
    +     USE_RESULT: invoice
    """,
)
REMOTE_DELEGATE = Code(
    "remote-delegate",
    WARNING,
    "A delegation goes to a remote agent.",
    """The reference allows it, but the guides say that it compiles and then fails to find the agent. A remote HANDOFF
    with `RETURN: true` does the same work.""",
    """
    - DELEGATE:
    + HANDOFF:
        - TO: Courier
          ENDPOINT: "https://courier.example/a2a"
    +     RETURN: true
    """,
)

_COMPUTED = ("binary", "call", "method", "prefix", "test", "choice")


@entry_rule(Tag.DELEGATE)
def failure_text_has_its_verb(node: Node) -> Iterator[Finding]:
    if text := bare_failure_text(node):
        message = "ON_FAILURE takes CONTINUE, ESCALATE or RESPOND. Write RESPOND in front of a text."
        yield INVALID_FAILURE_ACTION.at(text.place, message, partial(respond_with, text))


@entry_rule(Tag.DELEGATE_INPUT)
def input_is_a_path(field: Node) -> Iterator[Finding]:
    if any(parsed.tree is not None and parsed.tree.kind in _COMPUTED for parsed in field.expressions):
        message = f"INPUT takes a name or a dotted path, so {quote(field.key)} gets no value. SET a variable first."
        yield CEL_IN_INPUT_MAPPING.at(field.source.place, message)


@entry_rule(Tag.USE_RESULT)
def result_has_a_name(holder: Node) -> Iterator[Finding]:
    if len(holder.value.split(maxsplit=1)) > 1:
        yield USE_RESULT_NOT_A_NAME.at(
            holder.key_place,
            f"{holder.key} takes the name of a variable. With a sentence, the result is stored nowhere.",
            lambda: [Fix("Remove it, and use 'delegate_result'", edits.remove(holder))],
        )


@entry_rule(Tag.DELEGATE)
def target_is_local(node: Node) -> Iterator[Finding]:
    marker = node.child("LOCATION", "REMOTE", "ENDPOINT")
    if marker is not None and lone_route(node).is_remote:
        message = "A remote delegation compiles and then fails to find its agent. Use HANDOFF with 'RETURN: true'."
        yield REMOTE_DELEGATE.at(marker.key_place, message)


@entry_rule(Tag.DELEGATE_CONTEXT)
def context_is_for_handoffs(context: Node) -> Iterator[Finding]:
    # Grants in it have a finding and a fix of their own.
    if any(child.spec is not None and child.tag is not Tag.GRANTS for child in context.children):
        message = (
            f"{quote(context.key)} is dropped from a DELEGATE entry. Send values with INPUT, and text with PURPOSE."
        )
        yield IGNORED_KEY.at(context.key_place, message)


@agent_rule()
def returns_is_no_schema_by_accident(unit: Unit) -> Iterator[Finding]:
    for route in unit.nodes(Tag.DELEGATE):
        returns = route.child("RETURNS")
        for field in returns.children if returns is not None and is_schema(returns) else ():
            if field.value[:1].isupper() and field.value in memory(unit):
                message = (
                    f"{quote(field.value)} is read as a type, so nothing is copied. Name the variable in lower case."
                )
                yield MISREAD_VALUE.at(field.value_place, message)
