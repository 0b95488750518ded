"""Where an escalation goes: the destinations under ESCALATE's `routing`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial

from abl_lsp.document.unit import Unit
from abl_lsp.rules import edits
from abl_lsp.rules.example_frames import framed
from abl_lsp.rules.findings import ERROR, WARNING, Code, Finding, Fix
from abl_lsp.rules.scopes import agent_rule, entry_rule
from abl_lsp.rules.wording import change_to, did_you_mean, quote
from abl_lsp.schema.tags import Tag
from abl_lsp.schema.values import Kind, Role
from abl_lsp.semantics.certainty import is_half_typed, is_whole, lacks, may_name
from abl_lsp.semantics.options import choice
from abl_lsp.spelling import nearest
from abl_lsp.syntax.expressions import Expr
from abl_lsp.syntax.tree import Node

_TRIGGER = """
    ESCALATE:
      triggers:
        - WHEN: input == "person"
          REASON: "Asked for a person"
      routing:
"""
_listed = partial(framed, _TRIGGER + "        ...\n        - connection: help_desk")
in_destination = partial(framed, _TRIGGER + "        connection: help_desk\n        ...")

INVALID_ROUTING = Code(
    "invalid-escalation-routing",
    ERROR,
    "The platform rejects this escalation routing.",
    """A list has at most one default entry, and it comes last. `call_transfer_type` is `sip`, `pstn` or `custom`.
    `sip_transfer_id` goes with `sip` alone. `custom` needs one to eight different `custom_tools`, and no
    `connection`.""",
    _listed("""
      - connection: night_desk
    +   when: system.locale == "de"
    """),
)
WHEN_IS_PROSE = Code(
    "ESCALATE_ROUTING_WHEN_PROMPT_ONLY",
    ERROR,
    "A destination's condition is plain language.",
    "No model takes part in choosing the destination, so its `when` must be an expression.",
    _listed("""
      - connection: night_desk
    -   when: the caller speaks German
    +   when: system.locale == "de"
    """),
)
NEEDS_CONNECTION = Code(
    "ESCALATE_ROUTING_DIGITAL_ENTRY_NEEDS_CONNECTION",
    WARNING,
    "A destination for a text channel has no `connection`.",
    "The connection names the contact centre that takes the chat.",
    _listed("""
      - when: system.channel == "slack"
        queue: staff
    +   connection: staff_desk
    """),
)
NEEDS_VOICE = Code(
    "ESCALATE_ROUTING_VOICE_ENTRY_NEEDS_VOICE",
    WARNING,
    "A destination for calls has no `voice` block.",
    "Without one the platform does not know how to transfer the call.",
    _listed("""
      - when: system.channel == "voice"
        connection: phone_desk
    +   voice:
    +     call_transfer_type: sip
    """),
)
UNKNOWN_POLICY = Code(
    "unknown-transfer-policy",
    WARNING,
    "A destination names a policy that TRANSFER_FLOW_POLICIES lacks.",
    "Policies are looked up by their exact name, in the same agent.",
    framed(
        """
        TRANSFER_FLOW_POLICIES:
          patient:
            on_queued: {type: message, text: "One moment."}
        ESCALATE:
          routing:
            connection: help_desk
            ...
        """,
        "- flow_policy_ref: patint\n+ flow_policy_ref: patient",
    ),
)

# Part of the name of every telephony channel.
_TELEPHONY = ("voice", "audio", "korevg", "jambonz", "phone", "sip", "ivr")


@entry_rule(Tag.ESCALATION_ROUTING)
def default_comes_last(routing: Node) -> Iterator[Finding]:
    # An entry that is still being typed is not yet known to be a default.
    entries = [entry for entry in routing.items if entry.children and is_whole(entry)]
    for entry in entries[:-1]:
        when = entry.child("when")
        if when is None or choice(when):
            message = "This entry is a default, so the entries below it are never used. Only the last may be one."
            yield INVALID_ROUTING.at(when.value_place if when else entry.key_place, message)


@entry_rule(Tag.DESTINATION)
def guard_suits_the_destination(entry: Node) -> Iterator[Finding]:
    when = entry.child("when")
    if when is None or not when.expressions:
        return
    parsed = when.expressions[0]
    words = parsed.source.text.split()
    if parsed.is_prose and len(words) > 1 and not is_half_typed(when):
        # The platform takes any text with one of these words for an expression.
        if {"in", "IN", "AND", "OR", "NOT", "IS"}.isdisjoint(words):
            yield WHEN_IS_PROSE.at(when.value_place, "A destination's condition must be an expression, not words.")
    elif parsed.tree is not None:
        media = {_is_about_voice(test) for test in _conjuncts(parsed.tree)} - {None}
        if media == {True} and lacks(entry, "voice"):
            message = "This entry takes calls and has no 'voice' block to say how they are transferred."
            yield NEEDS_VOICE.at(when.value_place, message, partial(_add_voice, entry))
        elif media == {False} and lacks(entry, "connection"):
            yield NEEDS_CONNECTION.at(when.value_place, "This entry takes a text channel and has no 'connection'.")


def _add_voice(entry: Node) -> Iterator[Fix]:
    if entry.expanded:
        return
    for kind in ("sip", "pstn"):
        yield Fix(f"Transfer by {kind}", [edits.append_child(entry, f"voice:\n\tcall_transfer_type: {kind}")])


def _conjuncts(condition: Expr) -> Iterator[Expr]:
    pending = [condition]
    while pending:
        expr = pending.pop()
        if expr.kind == "binary" and expr.text == "AND":
            pending += expr.operands
        else:
            yield expr


def _is_about_voice(test: Expr) -> bool | None:
    """Whether the test admits only calls or only text; None if it settles neither."""
    if test.kind != "binary" or test.text != "==":
        return True if test.kind == "path" and test.text.removeprefix("system.") == "isVoice" else None
    subject, value = test.operands
    name = subject.text.removeprefix("system.") if subject.kind == "path" else ""
    if name == "isVoice" and value.kind == "constant":
        return value.text.lower() == "true"
    if name in ("channel", "channelType") and value.kind == "string":
        return any(part in value.text.lower() for part in _TELEPHONY)
    return None


@entry_rule(Tag.CALL_TRANSFER)
def transfer_is_consistent(voice: Node) -> Iterator[Finding]:
    kind = voice.child("call_transfer_type")
    word = choice(kind)
    if kind is None or word not in ("pstn", "custom"):
        return
    for address in voice.all("sip_transfer_id"):
        message = f"{quote(address.key)} goes only with the transfer type sip, not {word}."
        yield INVALID_ROUTING.at(address.key_place, message)
    if word == "custom":
        yield from _custom_transfer_findings(voice, kind)


def _custom_transfer_findings(voice: Node, kind: Node) -> Iterator[Finding]:
    if connection := voice.parent and voice.parent.child("connection"):
        message = "A custom transfer is made by its tools, and excludes a 'connection'."
        yield INVALID_ROUTING.at(connection.key_place, message, severity=WARNING)
    listed = voice.child("custom_tools")
    if lacks(voice, "custom_tools") or (listed and listed.source.text == "[]"):
        yield INVALID_ROUTING.at(kind.value_place, "A custom transfer needs one to eight 'custom_tools'.")
    if listed:
        yield from _custom_tool_findings(listed)


def _custom_tool_findings(listed: Node) -> Iterator[Finding]:
    seen: set[str] = set()
    for count, tool in enumerate(listed.items, 1):
        name = tool.value
        if count == 9:
            yield INVALID_ROUTING.at(tool.value_place, "A custom transfer takes at most eight tools.")
        elif name in seen:
            yield INVALID_ROUTING.at(tool.value_place, f"{quote(name)} is listed twice.")
        elif name and not is_half_typed(tool) and not re.fullmatch(r"[A-Za-z0-9][\w.-]{0,127}", name, re.ASCII):
            yield INVALID_ROUTING.at(tool.value_place, f"{quote(name)} is not the name of a tool.")
        seen.add(name)


@agent_rule()
def policies_exist(unit: Unit) -> Iterator[Finding]:
    declared = unit.declared(Kind.POLICY)
    for use in unit.occurrences(Kind.POLICY):
        if use.role is Role.READ and use.name not in declared and not may_name(unit, use.name):
            guess = nearest(use.name, declared)
            message = f"{quote(use.name)} is not in TRANSFER_FLOW_POLICIES.{did_you_mean(guess)}"
            yield UNKNOWN_POLICY.at(use.place, message, change_to(use.place, guess))
