"""HOOKS: their branches and replies, and the two hooks of a voice call."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from abl_lsp.document.unit import Unit, derived
from abl_lsp.rules.common_codes import IGNORED_KEY
from abl_lsp.rules.findings import ERROR, WARNING, Code, Finding
from abl_lsp.rules.moves import move_below, removal
from abl_lsp.rules.scopes import agent_rule, entry_rule
from abl_lsp.schema.tags import Tag
from abl_lsp.schema.values import Kind
from abl_lsp.semantics.certainty import is_whole, lacks, may_name
from abl_lsp.syntax.tree import Node

NO_INPUT_RESPOND = Code(
    "NO_INPUT_HOOK_RESPOND_UNSUPPORTED",
    ERROR,
    "The hook for a silent caller tries to reply.",
    "It can call a tool, set variables and hand off. Last words go in `exhausted_message` of the no-input settings.",
    """
      HOOKS:
        on_no_input_exhausted:
          SET: went_silent = true
    -     RESPOND: "Goodbye."
    """,
)
CALLER_HOLD_RESPOND = Code(
    "CALLER_HOLD_HOOK_RESPOND_UNSUPPORTED",
    ERROR,
    "The hook for a long hold tries to reply.",
    "It can call a tool, set variables and hand off, but not send a reply or rich content.",
    """
      HOOKS:
        on_caller_hold_limit:
          SET: held_too_long = true
    -     RESPOND: "Goodbye."
    """,
)
NO_INPUT_TARGET = Code(
    "NO_INPUT_TARGET_NO_HOOK",
    ERROR,
    "`on_exhausted: hook` has no hook to run.",
    "The word stands for the agent's `on_no_input_exhausted` hook or, failing that, for a step named `hook`.",
    """
      CONVERSATION:
        listening:
          on_no_input:
            on_exhausted: hook
    + HOOKS:
    +   on_no_input_exhausted:
    +     SET: went_silent = true
    """,
)
INVALID_REPLY_GUARD = Code(
    "HOOK_WHEN_BRANCH_INVALID_CEL",
    WARNING,
    "The WHEN over a hook's reply is not an expression.",
    "The condition is dropped and the reply is sent every time. No model reads it, so plain language will not do.",
    """
      HOOKS:
        before_turn:
    -     WHEN: the account is locked
    +     WHEN: session.locked == true
            RESPOND: "This account is locked."
    """,
)
INVALID_LANGUAGE_GUARD = Code(
    "HOOK_LANGUAGE_WHEN_INVALID_CEL",
    WARNING,
    "The WHEN over a hook's language action is not an expression.",
    "The whole branch is dropped. No model reads the condition, so plain language will not do.",
    """
      HOOKS:
        before_turn:
    -     WHEN: the caller speaks French
    +     WHEN: session.languageDetection.language == "fr"
            SET_INTERACTION_LANGUAGE: fr
    """,
)
MULTIPLE_ACTIONS = Code(
    "HOOK_WHEN_BODY_MULTIPLE_ACTIONS",
    ERROR,
    "A hook's WHEN holds more than one action.",
    "It takes one reply or one language action. For both, write two branches with the same condition.",
    """
      HOOKS:
        before_turn:
          WHEN: session.languageDetection.language == "fr"
            SET_INTERACTION_LANGUAGE: fr
    +     WHEN: session.languageDetection.language == "fr"
            RESPOND: "Bonjour."
    """,
)
VOICE_NOT_UNDER_RESPOND = Code(
    "HOOK_VOICE_NOT_UNDER_RESPOND",
    WARNING,
    "A hook's VOICE does not belong to a reply.",
    "It is ignored unless it is indented below its RESPOND. Only after `RESPOND: |` does it stand level with it.",
    """
      HOOKS:
        after_turn:
          RESPOND: "Anything else?"
    -     VOICE:
    -       BARGE_IN: allow
    +       VOICE:
    +         BARGE_IN: allow
    """,
)

_NO_INPUT_HOOK = "on_no_input_exhausted"


@agent_rule()
def the_no_input_hook_exists(unit: Unit) -> Iterator[Finding]:
    for node in unit.nodes(Tag.NO_INPUT_EXIT):
        verb = node.part("verb")
        if verb and verb.text == "hook" and not node.enclosing(Tag.INLINE_PROFILE) and _has_nothing_to_run(unit):
            message = "This agent has no 'on_no_input_exhausted' hook to run. Add it to HOOKS."
            yield NO_INPUT_TARGET.at(node.value_place, message)


@derived
def _has_nothing_to_run(unit: Unit) -> bool:
    """It is certain that the agent has neither the hook for a silent caller nor a step named `hook`."""
    if "hook" in unit.declared(Kind.STEP) or may_name(unit, _NO_INPUT_HOOK):
        return False
    holders = {hook.parent for section in unit.sections("HOOKS") for hook in section.children if hook.parent}
    return all(lacks(holder, _NO_INPUT_HOOK) for holder in holders)


@entry_rule(Tag.HOOK_BRANCH)
def a_branch_is_a_condition_and_one_action(branch: Node) -> Iterator[Finding]:
    replies = [node for node in branch.all("RESPOND") if node.spec and not node.spec.flag]
    switches = [node for node in branch.children if node.tag is Tag.LANGUAGE_ACTION]
    if switches and len(replies + switches) > 1:
        extra = sorted(replies + switches, key=lambda node: node.row)[1]
        yield MULTIPLE_ACTIONS.at(extra.key_place, f"A WHEN holds one action. Give {extra.name} a WHEN of its own.")
    if any(parsed.tree is None for parsed in branch.expressions):
        if switches:
            yield INVALID_LANGUAGE_GUARD.at(
                branch.value_place, "This is not a valid expression, so the branch is dropped."
            )
        elif replies:
            message = "This is not a valid expression, so the reply is sent every time."
            yield INVALID_REPLY_GUARD.at(branch.value_place, message)


@entry_rule(Tag.HOOK_VOICE)
def voice_belongs_to_a_reply(voice: Node) -> Iterator[Finding]:
    holder = voice.parent
    if holder is None or not is_whole(holder):
        return
    reply = holder.child("RESPOND")
    if reply is None:
        yield VOICE_NOT_UNDER_RESPOND.at(voice.key_place, "VOICE is ignored: there is no RESPOND for it to belong to.")
    elif not reply.block:
        fixes = None if reply.child("VOICE") else partial(move_below, voice, reply)
        yield VOICE_NOT_UNDER_RESPOND.at(
            voice.key_place, "VOICE is ignored beside RESPOND. Indent it one level.", fixes
        )


@entry_rule(Tag.HOOK)
def last_words_are_not_spoken(hook: Node) -> Iterator[Finding]:
    if hook.name != "after_agent":
        return
    for node in hook.walk():
        if node.name == "VOICE" and node.parent and node.parent.name == "RESPOND":
            message = "VOICE has no effect here: the reply of 'after_agent' goes only to the transcript."
            yield IGNORED_KEY.at(node.key_place, message, partial(removal, node))
