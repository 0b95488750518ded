"""Digressions: side requests that interrupt a flow."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial

from abl_lsp.document.unit import Unit
from abl_lsp.rules import edits
from abl_lsp.rules.common_codes import MISREAD_VALUE
from abl_lsp.rules.findings import ERROR, WARNING, Code, Finding, Fix, Related
from abl_lsp.rules.moves import as_item, removal, to_end_of
from abl_lsp.rules.scopes import agent_rule, entry_rule
from abl_lsp.rules.wording import change_to, quote
from abl_lsp.schema.flow import DIGRESSION_ACTIONS
from abl_lsp.schema.tags import Tag
from abl_lsp.semantics.actions import listed_actions, setting_of
from abl_lsp.semantics.certainty import is_half_typed, is_whole
from abl_lsp.semantics.options import boolean
from abl_lsp.syntax.tree import Node


def _example(lines: str) -> str:
    """A flow around the lines of one digression."""
    return f"""
      FLOW:
        ask:
          REASONING: false
          RESPOND: "Which day suits you?"
          DIGRESSIONS:{lines}"""


_DELEGATE_ENTRY = """\
  DELEGATE:
        - TO: Billing
          WHEN: "The user asks about a bill"
          PURPOSE: "Explain the bill"
    """

E260 = Code(
    "E260",
    ERROR,
    "An action in a digression's DO list has no dash.",
    "DO is a list, and each action is one item of it.",
    _example("""
            - INTENT: opening_hours
              DO:
    -           RESPOND: "Nine to five."
    +           - RESPOND: "Nine to five."
    """),
)
E261 = Code(
    "E261",
    ERROR,
    "A digression holds an action that it cannot run.",
    "Its DO list takes RESPOND, SET, CLEAR, CALL, HANDOFF, DELEGATE, GOTO and RESUME.",
    _example("""
            - INTENT: start_over
              DO:
    -           - THEN: ask
    +           - GOTO: ask
    """),
)
E268 = Code(
    "E268",
    ERROR,
    "A digression has an unknown key.",
    "It takes INTENT, KEYWORDS, CONDITION and its actions. There is no PRIORITY.",
    _example("""
            - INTENT: opening_hours
    -         PRIORITY: 1
              DO:
                - RESPOND: "Nine to five."
                - RESUME
    """),
)
W260 = Code(
    "W260",
    WARNING,
    "A digression's INTENT is a phrase, not a name.",
    "INTENT is one snake_case name. The words that people say go in KEYWORDS.",
    _example("""
    -       - INTENT: opening hours
    +       - INTENT: opening_hours
              DO:
                - RESPOND: "Nine to five."
    """),
)
W261 = Code(
    "W261",
    WARNING,
    "A digression delegates outside a DO list.",
    "DELEGATE as a key of the digression is the old form. Make it an item of DO.",
    _example(
        """
            - INTENT: bill_question
    -         DELEGATE: Billing
    -         RETURN: true
    +         DO:
    +           - DELEGATE: Billing
    +             RETURN: true
    """
        + _DELEGATE_ENTRY
    ),
)
MIXED_FORMS = Code(
    "mixed-digression-forms",
    WARNING,
    "A digression has actions both in its DO list and beside it.",
    "Actions as keys of the digression are the old form, which may not be mixed with DO.",
    _example("""
            - INTENT: opening_hours
              DO:
                - RESPOND: "Nine to five."
    -         RESUME: true
    +           - RESUME
    """),
)
DUPLICATE_INTENT = Code(
    "DUPLICATE_DIGRESSION_INTENT",
    ERROR,
    "Two digressions of a flow have one INTENT.",
    """The names must differ across the global digressions and those of every step, whatever their case. A digression
    that several steps share goes in `global_digressions`.""",
    _example("""
            - INTENT: opening_hours
              RESPOND: "Nine to five."
    -       - INTENT: Opening_Hours
    +       - INTENT: holiday_hours
              RESPOND: "Ten to two."
    """),
)
TERMINAL_NOT_LAST = Code(
    "DIGRESSION_TERMINAL_NOT_LAST",
    ERROR,
    "An action follows the one that ends a digression.",
    "RESUME, GOTO and HANDOFF leave the digression, so they come last. The platform's parser calls this E264.",
    _example("""
            - INTENT: opening_hours
              DO:
    -           - RESUME
                - RESPOND: "Nine to five."
    +           - RESUME
    """),
)
DELEGATE_MUST_RETURN = Code(
    "DIGRESSION_DELEGATE_MUST_RETURN",
    ERROR,
    "A digression delegates without `RETURN: true`.",
    "To leave for good, use HANDOFF. The platform's parser calls this E265.",
    _example(
        """
            - INTENT: bill_question
              DO:
                - DELEGATE: Billing
    +             RETURN: true
    """
        + _DELEGATE_ENTRY
    ),
)
HANDOFF_MUST_BE_TERMINAL = Code(
    "DIGRESSION_HANDOFF_MUST_BE_TERMINAL",
    ERROR,
    "A digression hands off with `RETURN: true`.",
    "A handoff ends the digression. To come back to it, use DELEGATE.",
    _example("""
            - INTENT: bill_question
              DO:
                - HANDOFF: Billing
    -             RETURN: true
      HANDOFF:
        - TO: Billing
          WHEN: "The user asks about a bill"
    """),
)

_ENDINGS = ("GOTO", "HANDOFF", "RESUME")


@entry_rule(Tag.DASHLESS_ACTION)
def actions_are_items(node: Node) -> Iterator[Finding]:
    if is_half_typed(node):
        return
    if node.name in DIGRESSION_ACTIONS:
        message = f"{node.name} needs a dash: each action of a DO list is an item."
        yield E260.at(node.key_place, message, partial(_add_dash, node))
    elif node.parent and not node.parent.child(*DIGRESSION_ACTIONS):
        yield E260.at(node.key_place, f"{node.name} must be indented to stand in the item of its action.")


def _add_dash(node: Node) -> Iterator[Fix]:
    if node.parent and all(other.is_item or other.name in DIGRESSION_ACTIONS for other in node.parent.children):
        item = edits.indent(as_item(node), edits.indentation(node), node.chunk.file)
        yield Fix("Add a dash", [edits.replace(node.place._replace(column=0), item)], safe=True, preferred=True)


@entry_rule(Tag.DIGRESSION)
def the_intent_is_a_name(digression: Node) -> Iterator[Finding]:
    intent = digression.child("INTENT")
    if intent and any(character in intent.value.lstrip("\"'") for character in " ,\"'"):
        name = "_".join(re.findall(r"\w+", intent.value.replace("'", "").lower()))
        message = f"{quote(intent.value)} is not a name. Write it in snake_case, and put phrases in KEYWORDS."
        yield W260.at(intent.value_place, message, change_to(intent.source.place, name))


@entry_rule(Tag.DIGRESSION)
def the_intent_has_no_comment(digression: Node) -> Iterator[Finding]:
    intent = digression.child("INTENT")
    if intent and intent.value and not intent.inline and intent.row in edits.comments_in(intent):
        yield MISREAD_VALUE.at(intent.value_place, "A comment on this line is misread. Put it on a line of its own.")


@entry_rule(Tag.DIGRESSION)
def actions_are_in_one_form(digression: Node) -> Iterator[Finding]:
    if delegate := digression.child("DELEGATE"):
        yield W261.at(delegate.key_place, "DELEGATE as a key of a digression is the old form. Make it an item of DO.")
    elif digression.child("DO") and (beside := digression.child(*DIGRESSION_ACTIONS)):
        yield MIXED_FORMS.at(beside.key_place, f"{beside.name} may not stand beside DO. Make it an item of that list.")


@entry_rule(Tag.DIGRESSION_DO)
def the_ending_comes_last(holder: Node) -> Iterator[Finding]:
    actions = [action for action in listed_actions(holder) if action.name in DIGRESSION_ACTIONS]
    for action in actions:
        if _ends_the_digression(action) and action.parent is not actions[-1].parent:
            message = f"{action.name} ends the digression, so it must be the last action."
            yield TERMINAL_NOT_LAST.at(action.key_place, message, partial(_move_last, action, actions[-1], holder))
            return


def _ends_the_digression(action: Node) -> bool:
    return boolean(action) is not False if action.name == "RESUME" else action.name in _ENDINGS


def _move_last(action: Node, last: Node, holder: Node) -> Iterator[Fix]:
    item = action.parent
    if item and not item.inline and last.name not in _ENDINGS:
        moved = to_end_of(holder, item)
        yield Fix(f"Move {action.name} to the end", moved, preferred=True)


@entry_rule(Tag.DIGRESSION_DO)
def only_delegates_return(holder: Node) -> Iterator[Finding]:
    for action in listed_actions(holder):
        flag = setting_of(action, "RETURN")
        if action.name == "HANDOFF" and flag and boolean(flag):
            message = "A digression's HANDOFF cannot return. Remove RETURN, or use DELEGATE."
            yield HANDOFF_MUST_BE_TERMINAL.at(flag.key_place, message, partial(removal, flag))
        elif action.name == "DELEGATE" and action.value and _lacks_return(action, flag):
            message = "A digression's DELEGATE needs `RETURN: true`. To leave for good, use HANDOFF."
            yield DELEGATE_MUST_RETURN.at(action.key_place, message, partial(_make_it_return, action, flag))


def _lacks_return(action: Node, flag: Node | None) -> bool:
    if flag is not None:
        return boolean(flag) is False
    item = action.parent
    has_dashless_return = item and item.parent and item.parent.child("RETURN")
    return item is not None and is_whole(item) and is_whole(action) and not has_dashless_return


def _make_it_return(action: Node, flag: Node | None) -> Iterator[Fix]:
    if not action.inline:
        edit = edits.set_value(flag, "true") if flag else edits.insert_after(action, "RETURN: true")
        yield Fix("Write 'RETURN: true'", [edit], preferred=True)


@agent_rule()
def intents_are_unique(unit: Unit) -> Iterator[Finding]:
    seen: dict[str, Node] = {}
    for digression in unit.nodes(Tag.DIGRESSION):
        intent = digression.child("INTENT")
        if intent and intent.value and (first := seen.setdefault(intent.value.lower(), intent)) is not intent:
            message = (
                f"This flow already has a digression for {quote(first.value)}. Rename one, or keep a single global one."
            )
            yield DUPLICATE_INTENT.at(intent.value_place, message, related=[Related(first.value_place, "The first.")])
