"""Forms, surveys and named templates."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from abl_lsp.document.unit import Unit
from abl_lsp.rules import edits
from abl_lsp.rules.example_frames import framed
from abl_lsp.rules.findings import ERROR, WARNING, Code, Finding, Fix
from abl_lsp.rules.scopes import agent_rule, entry_rule
from abl_lsp.rules.wording import change_to, did_you_mean, quote, series
from abl_lsp.schema.tags import Tag
from abl_lsp.schema.values import Kind, Role
from abl_lsp.semantics.certainty import Presence, lacks, may_name, section_presence
from abl_lsp.spelling import nearest
from abl_lsp.syntax.tree import Node

_form = partial(framed, 'ACTIONS:\n  - INPUT: "Card number" -> card\n  ...')
_SUBMIT_KEYS = '\n  SUBMIT_LABEL: "Send"\n  SUBMIT_ID: send'
_survey = partial(framed, "RICH_CONTENT:\n  FEEDBACK:\n    FEEDBACK_TEMPLATE: after_visit\n    ...")

EMPTY_ROW = Code(
    "W408",
    WARNING,
    "A ROW of a form holds nothing.",
    "A row takes BUTTON, SELECT, INPUT, SUBMIT and TEXT items, indented below it.",
    _form('  - ROW:\n+     - BUTTON: "Help" -> help'),
)
NESTED_ROW = Code(
    "W409",
    WARNING,
    "A ROW stands inside another ROW.",
    "Rows do not nest. Put the inner one after the outer one.",
    _form('  - ROW:\n      - TEXT: "Or"\n-     - ROW:\n-         - TEXT: "call us"\n+ - ROW:\n+     - TEXT: "call us"'),
)
INVALID_WIDTH = Code(
    "W410",
    WARNING,
    "A control's WIDTH is not a whole number from 1 to 12.",
    "A row is twelve columns wide.",
    _form("-   WIDTH: 50\n+   WIDTH: 6"),
)
SECOND_SUBMIT = Code(
    "W411",
    WARNING,
    "A form has more than one SUBMIT marker.",
    "The marker says where the one submit button goes.",
    _form("  - SUBMIT:\n- - SUBMIT:" + _SUBMIT_KEYS),
)
UNDEFINED_SUBMIT = Code(
    "W412",
    WARNING,
    "A form has a SUBMIT marker and no submit button to put there.",
    "SUBMIT_LABEL and SUBMIT_ID, level with the items, make the button.",
    _form('  - SUBMIT:\n+ SUBMIT_LABEL: "Send"\n+ SUBMIT_ID: send'),
)
EMPTY_TEXT = Code(
    "W413",
    WARNING,
    "A TEXT item of a form is empty.",
    "It shows nothing, not even a gap.",
    _form('- - TEXT: ""\n+ - TEXT: "It is on the back of your card."'),
)
SUBMIT_WITH_VALUE = Code(
    "W414",
    WARNING,
    "A SUBMIT marker has a value.",
    "The value is ignored. The button's text is the form's SUBMIT_LABEL.",
    _form('- - SUBMIT: "Send"\n+ - SUBMIT:' + _SUBMIT_KEYS),
)
INVALID_VOICE_SURVEY = Code(
    "W494",
    WARNING,
    "A survey's setting for calls cannot be used.",
    """`voice_retries` runs from 0 to 3, and `voice_timeout` from 3 to 30 seconds. `voice_prompts` takes fixed text for
    `keypad_instruction`, `retry_invalid`, `timeout` and `error`.""",
    _survey("- voice_timeout: 5000\n+ voice_timeout: 5"),
)
INLINE_FEEDBACK = Code(
    "DEPRECATED_INLINE_FEEDBACK",
    WARNING,
    "A survey is defined in the agent.",
    "Keep the survey in the project, and name it with FEEDBACK_TEMPLATE.",
    """
      RICH_CONTENT:
        FEEDBACK:
    -     type: thumbs
    +     FEEDBACK_TEMPLATE: after_visit
          prompt: "Did that help?"
    """,
)
INVALID_SURVEY_CONDITION = Code(
    "INVALID_SURVEY_CONDITION",
    ERROR,
    "A survey's wording depends on the rating.",
    "The wording is chosen before there is a rating. Surveys that are kept in the project are not checked.",
    _survey('  prompt_rules:\n-   - when: "rating < 3"\n+   - when: "max == 5"\n      prompt: "How was it?"'),
)
SURVEY_OWNS_SETTING = Code(
    "survey-owns-setting",
    ERROR,
    "A FEEDBACK block sets something that its template decides.",
    "Beside FEEDBACK_TEMPLATE only the wording and the timing may be changed, not the scale.",
    _survey("- max: 10"),
)
UNKNOWN_TEMPLATE = Code(
    "unknown-template",
    WARNING,
    "`TEMPLATE(name)` names no entry of TEMPLATES.",
    "Templates are looked up by their exact name, in the same agent.",
    """
      TEMPLATES:
        welcome:
          DEFAULT: "Hello."
      ON_START:
    -   RESPOND: TEMPLATE(welcom)
    +   RESPOND: TEMPLATE(welcome)
    """,
)


def _removal(node: Node, *, safe: bool = True) -> Iterator[Fix]:
    """The item goes too, if the node is all that it holds."""
    holder = node.parent
    whole = holder if holder and holder.is_item and len(holder.children) == 1 else node
    yield Fix(f"Remove this {node.key}", edits.remove(whole), safe, True)


@entry_rule(Tag.FORM_ROW)
def row_is_filled(row: Node) -> Iterator[Finding]:
    # Without its colon, the items below it fall to the dash.
    if not row.children and not (row.parent and row.parent.is_item and row.parent.items):
        message = "This ROW is empty. Indent its controls below it."
        yield EMPTY_ROW.at(row.key_place, message, partial(_removal, row, safe=False))


@entry_rule(Tag.FORM_TEXT)
def text_is_filled(text: Node) -> Iterator[Finding]:
    if not text.value.strip() and text.parent and text.parent.children[0] is text:
        yield EMPTY_TEXT.at(text.key_place, "This TEXT is empty.", partial(_removal, text))


@entry_rule(Tag.CONTROLS)
def submit_is_defined_once(form: Node) -> Iterator[Finding]:
    markers = [node for node in form.walk() if node.tag is Tag.FORM_SUBMIT]
    for marker in markers[1:]:
        message = "This form already has a SUBMIT marker."
        yield SECOND_SUBMIT.at(marker.key_place, message, partial(_removal, marker, safe=False))
    for marker in markers[:1]:
        if marker.source.text:
            message = "SUBMIT takes no value. The button's text is SUBMIT_LABEL."
            yield SUBMIT_WITH_VALUE.at(marker.source.place, message, partial(_value_to_label, form, marker))
        elif missing := [name for name in ("SUBMIT_LABEL", "SUBMIT_ID") if lacks(form, name)]:
            message = f"There is no button to put here: the form has no {series(missing)}."
            yield UNDEFINED_SUBMIT.at(marker.key_place, message, partial(_define_submit, form, missing))


def _define_submit(form: Node, missing: list[str]) -> Iterator[Fix]:
    values = {"SUBMIT_LABEL": '"Submit"', "SUBMIT_ID": "submit"}
    if not form.expanded:
        lines = "\n".join(f"{name}: {values[name]}" for name in missing)
        yield Fix(f"Add {series(missing, 'and')}", [edits.append_child(form, lines)], preferred=True)


def _value_to_label(form: Node, marker: Node) -> Iterator[Fix]:
    if form.child("SUBMIT_LABEL"):
        yield Fix("Remove the value", [edits.clear_value(marker)], preferred=True)
    elif not form.expanded and not marker.is_multiline:
        lines = f"SUBMIT_LABEL: {marker.source.text}" + ("" if form.child("SUBMIT_ID") else "\nSUBMIT_ID: submit")
        yield Fix("Move it to SUBMIT_LABEL", [edits.clear_value(marker), edits.append_child(form, lines)], False, True)


@entry_rule(Tag.FEEDBACK)
def survey_comes_from_the_project(feedback: Node) -> Iterator[Finding]:
    if feedback.child("FEEDBACK_TEMPLATE"):
        for node in feedback.all("type", "max", "scoring", "range", "comment_threshold"):
            message = f"The template decides {quote(node.key)}. Change it there."
            yield SURVEY_OWNS_SETTING.at(node.key_place, message, partial(_removal, node, safe=False))
    elif feedback.children and lacks(feedback, "FEEDBACK_TEMPLATE"):
        message = "A survey defined here is deprecated. Keep it in the project and name it with FEEDBACK_TEMPLATE."
        yield INLINE_FEEDBACK.at(feedback.key_place, message)


@entry_rule(Tag.SURVEY_VOICE_PROMPT)
def voice_prompt_is_fixed(prompt: Node) -> Iterator[Finding]:
    if "{{" in prompt.value:
        yield INVALID_VOICE_SURVEY.at(prompt.value_place, f"{quote(prompt.key)} takes fixed text, with no placeholder.")


@entry_rule(Tag.SURVEY_RULE)
def wording_ignores_the_rating(rule: Node) -> Iterator[Finding]:
    for parsed in (parsed for when in rule.all("when") for parsed in when.expressions):
        for expr in parsed.free_paths():
            if expr.text == "rating":
                message = "There is no 'rating' yet when the wording is chosen. Use max, language, channel or session."
                yield INVALID_SURVEY_CONDITION.at(parsed.place(expr), message)


@agent_rule()
def templates_exist(unit: Unit) -> Iterator[Finding]:
    declared = unit.declared(Kind.TEMPLATE)
    unknown = [use for use in unit.occurrences(Kind.TEMPLATE) if use.role is Role.READ and use.name not in declared]
    if unknown and section_presence(unit, "TEMPLATES") is Presence.UNKNOWN:
        return
    for use in unknown:
        if not may_name(unit, use.name):
            guess = nearest(use.name, declared)
            message = f"{quote(use.name)} is not in this agent's TEMPLATES.{did_you_mean(guess)}"
            yield UNKNOWN_TEMPLATE.at(use.place, message, change_to(use.place, guess))
