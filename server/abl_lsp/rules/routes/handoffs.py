"""What a HANDOFF entry passes on, and what happens when it fails or comes back."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from abl_lsp.document.unit import Unit
from abl_lsp.rules import edits
from abl_lsp.rules.common_codes import IGNORED_KEY
from abl_lsp.rules.findings import ERROR, WARNING, Code, Finding, Fix, Related
from abl_lsp.rules.moves import key_removal
from abl_lsp.rules.routes.failures import bare_failure_text, respond_with
from abl_lsp.rules.scopes import agent_rule, entry_rule
from abl_lsp.rules.wording import change_to, did_you_mean, quote, series
from abl_lsp.schema.actions import RETURN_ACTIONS
from abl_lsp.schema.tags import Tag
from abl_lsp.schema.values import Kind, Role
from abl_lsp.semantics.certainty import finished, may_name
from abl_lsp.semantics.options import boolean
from abl_lsp.semantics.routes import lone_route
from abl_lsp.spelling import nearest
from abl_lsp.syntax.tree import Node

INVALID_FAILURE_ACTION = Code(
    "INVALID_HANDOFF_FAILURE_ACTION",
    ERROR,
    "A handoff's ON_FAILURE is not one of its three actions.",
    """It takes CONTINUE, ESCALATE or `RESPOND "text"`. A text without RESPOND is a warning: one guide says that it does
    not compile, and another shows it as valid.""",
    """
      HANDOFF:
        - TO: Billing
    -     ON_FAILURE: RETRY
    +     ON_FAILURE: CONTINUE
    """,
)
UNSUPPORTED_ACTION = Code(
    "UNSUPPORTED_HANDOFF_ON_RETURN_ACTION",
    WARNING,
    "ON_RETURN has an unknown `action`.",
    "`continue` waits for the next message and `resume_intent` routes the earlier one again. Any other word continues.",
    """
      HANDOFF:
        - TO: Billing
          RETURN: true
          ON_RETURN:
    -       action: resume
    +       action: resume_intent
    """,
)
WITHOUT_RETURN = Code(
    "HANDOFF_ON_RETURN_WITHOUT_RETURN",
    WARNING,
    "ON_RETURN stands on a handoff that never returns.",
    "The conversation comes back only with a bare, lower-case `RETURN: true`. Without it the block never runs.",
    """
      HANDOFF:
        - TO: Billing
    +     RETURN: true
          ON_RETURN:
            action: continue
    """,
)
W324 = Code(
    "W324",
    WARNING,
    "HAND_BACK has an unknown value.",
    """A target that only reasons gives the conversation back after any reply (`after_reply`), or once a reply settles
    the request (`when_finished`). Any other word acts as `after_reply`.""",
    """
      HANDOFF:
        - TO: Billing
          RETURN: true
    -     HAND_BACK: when_done
    +     HAND_BACK: when_finished
    """,
)
W325 = Code(
    "W325",
    WARNING,
    "HAND_BACK stands on a handoff that never returns.",
    "The conversation comes back only with a bare, lower-case `RETURN: true`.",
    """
      HANDOFF:
        - TO: Billing
    +     RETURN: true
          HAND_BACK: when_finished
    """,
)
REPLIES_AND_RESUMES = Code(
    "HANDOFF_ON_RETURN_ACTION_AND_HANDLER",
    ERROR,
    "A return handler has both RESPOND and RESUME_INTENT.",
    "A handler either replies, or routes the earlier message again so that the next agent replies.",
    """
      RETURN_HANDLERS:
        after_billing:
          RESPOND: "Anything else?"
    -     RESUME_INTENT: true
    """,
)
UNKNOWN_HANDLER = Code(
    "unknown-return-handler",
    WARNING,
    "ON_RETURN names a handler that RETURN_HANDLERS does not have.",
    "Handlers belong to the agent that hands off. On its own line, ON_RETURN also takes `continue` or `resume_intent`.",
    """
      RETURN_HANDLERS:
        after_billing:
          RESPOND: "Anything else?"
      HANDOFF:
        - TO: Billing
          RETURN: true
          ON_RETURN:
    -       handler: after_biling
    +       handler: after_billing
    """,
)


@entry_rule(Tag.HANDOFF)
def failure_text_has_its_verb(node: Node) -> Iterator[Finding]:
    if text := bare_failure_text(node):
        message = "A text without RESPOND may not compile. Write RESPOND in front of it."
        yield INVALID_FAILURE_ACTION.at(text.place, message, partial(respond_with, text), severity=WARNING)


@entry_rule(Tag.HANDOFF)
def waiting_is_for_remote_agents(node: Node) -> Iterator[Finding]:
    timeout = finished(node, "TIMEOUT")
    if timeout is not None and lone_route(node).is_local:
        message = f"{quote(timeout.key)} has no effect on a local handoff. It limits the wait for a remote agent."
        yield IGNORED_KEY.at(timeout.key_place, message, partial(key_removal, timeout))


@entry_rule(Tag.HANDOFF)
def return_settings_have_a_return(node: Node) -> Iterator[Finding]:
    flag = node.child("RETURN")
    for name, code, loss in (("ON_RETURN", WITHOUT_RETURN, "never runs"), ("HAND_BACK", W325, "has no effect")):
        setting = finished(node, name)
        if setting is not None and lone_route(node).returns is False:
            key = flag.key if flag else "RETURN"
            message = f"{setting.key} {loss}: the conversation comes back only with '{key}: true'."
            yield code.at(setting.key_place, message, partial(_make_it_return, setting, flag))


def _make_it_return(reaction: Node, flag: Node | None) -> Iterator[Fix]:
    if flag is not None:
        yield Fix(f"Change to '{flag.key}: true'", [edits.set_value(flag, "true")], preferred=True)
    elif not reaction.inline and reaction.parent is not None:
        above = reaction.parent.child("TO") or reaction
        yield Fix("Add 'RETURN: true'", [edits.insert_after(above, "RETURN: true")], preferred=True)
    yield from key_removal(reaction)


@entry_rule(Tag.RETURN_HANDLER)
def handler_does_one_thing(handler: Node) -> Iterator[Finding]:
    reply, resume = handler.child("RESPOND"), handler.child("RESUME_INTENT")
    if reply is not None and resume is not None and boolean(resume):
        yield REPLIES_AND_RESUMES.at(
            resume.key_place,
            f"{quote(handler.key)} cannot both reply and route the message again. Keep RESPOND or RESUME_INTENT.",
            lambda: [*key_removal(resume), *key_removal(reply)],
            related=[Related(reply.key_place, "Replies here.")],
        )


@agent_rule()
def handlers_exist(unit: Unit) -> Iterator[Finding]:
    declared = unit.declared(Kind.HANDLER)
    for use in unit.occurrences(Kind.HANDLER):
        actions = RETURN_ACTIONS.choices if use.node.name == "ON_RETURN" else ()
        is_known = use.role is Role.DECLARE or use.name in declared or use.name.lower() in actions
        if not is_known and not may_name(unit, use.name, "RETURN_HANDLERS"):
            guess = nearest(use.name, [*actions, *declared])
            choices = f" Use {series([*actions, *declared], most=8)}." if actions or declared else ""
            message = f"{quote(use.name)} is not in RETURN_HANDLERS.{did_you_mean(guess) or choices}"
            yield UNKNOWN_HANDLER.at(use.place, message, change_to(use.place, guess))
