"""What a route test must have, whatever its agents are."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import cast

from abl_lsp.document.document import Document
from abl_lsp.document.unit import Unit
from abl_lsp.index.view import View, per_view
from abl_lsp.rules.common_codes import INVALID_VALUE, MISSING_KEY
from abl_lsp.rules.findings import WARNING, Code, Finding, Related
from abl_lsp.rules.scopes import agent_rule, project_rule
from abl_lsp.rules.wording import change_to, quote
from abl_lsp.semantics.certainty import is_left_empty, lacks_section
from abl_lsp.semantics.options import boolean
from abl_lsp.semantics.route_tests import RouteTest, Setting, is_test, route_test, tests_in
from abl_lsp.syntax.layout import Owner

DUPLICATE_TEST = Code(
    "duplicate-test",
    WARNING,
    "Two route tests of one file have the same name.",
    "Both run, but a report cannot tell them apart.",
    """
      HANDOFF:
        - TO: Billing
          WHEN: input contains "bill"
      # file: tests/desk.abltest
      TEST: a bill goes to Billing
      ROUTE: Desk -> Billing
      GIVEN: input = "my bill"
      ALLOWED: true

    - TEST: a bill goes to Billing
    + TEST: a greeting stays at the desk
      ROUTE: Desk -> Billing
      GIVEN: input = "hello"
      ALLOWED: false
    """,
)

_LITERALS = ("string", "number", "constant", "list", "object")


@agent_rule(Owner.TEST)
def tests_are_whole(unit: Unit) -> Iterator[Finding]:
    if not is_test(unit):
        return
    test = route_test(unit)
    if test.header is None:
        if not unit.unread():
            yield MISSING_KEY.at(test.place, "These lines belong to no test. Start one with `TEST: its name`.")
    elif test.header.is_multiline:
        yield INVALID_VALUE.at(test.place, "A test's name is one line. Write its keys at the margin, below it.")
    elif not test.name and test.header.has_colon:
        yield INVALID_VALUE.at(test.place, "TEST has no name.")
    elif lacks_section(unit, "ROUTE"):
        yield MISSING_KEY.at(test.place, "This test has no `ROUTE: Caller -> Target`.")
    if test.allowed and boolean(test.allowed) is False and test.follows_the_route:
        message = "A route that is not allowed is not taken, so EXPECT, ANSWERS, RUN, REFUSED and AFTER cannot apply."
        yield INVALID_VALUE.at(test.allowed.value_place, message)
    for section in (*unit.sections("EXPECT"), *unit.sections("AFTER")):
        for node in (section.head, *section.head.items):
            if not node.value.strip() and is_left_empty(node):
                yield INVALID_VALUE.at(node.key_place, f"{section.head.name} has no condition here.")
    yield from filter(None, map(_value_finding, test.settings))


def _value_finding(setting: Setting) -> Finding | None:
    value = setting.value
    if value is None:
        return INVALID_VALUE.at(setting.place, f"{quote(setting.name)} has no value. For none, write `null`.")
    wrong = next((expr for expr in value.walk() if expr.kind not in _LITERALS), None)
    if value.tree and wrong is None:
        return None
    place, text = (value.place(wrong), value.text(wrong)) if wrong else (value.source.place, value.source.text)
    is_words = wrong.kind == "path" if wrong else value.is_prose and text[:1] not in "\"'[{"
    message = f"{quote(text)} is not a literal: a text in quotes, a number, true, false, null, a list or an object."
    return INVALID_VALUE.at(
        place, message, change_to(place, json.dumps(text, ensure_ascii=False) if is_words else None)
    )


@per_view
def _first_of_each_name(_: View, document: Document) -> dict[str, RouteTest]:
    return {test.name: test for test in reversed(tests_in(document.units))}


@project_rule(Owner.TEST, needs_whole_project=False)
def tests_have_names_of_their_own(unit: Unit, view: View) -> Iterator[Finding]:
    test = route_test(unit)
    if test.name and (first := _first_of_each_name(view, cast("Document", unit.file))[test.name]).unit is not unit:
        message = f"This file already has a test named {quote(test.name)}."
        yield DUPLICATE_TEST.at(test.place, message, related=[Related(first.place, "The first.")])
