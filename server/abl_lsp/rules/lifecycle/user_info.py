"""`user_info`: what an escalation shows to the person who takes over."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from abl_lsp.document.entry import split_prefix
from abl_lsp.document.unit import Unit
from abl_lsp.rules.example_frames import framed
from abl_lsp.rules.findings import ERROR, WARNING, Code, Finding, Related
from abl_lsp.rules.lifecycle.escalation_routing import in_destination
from abl_lsp.rules.moves import key_removal
from abl_lsp.rules.scopes import agent_rule, entry_rule
from abl_lsp.rules.wording import quote
from abl_lsp.schema.tags import Tag
from abl_lsp.semantics.certainty import lacks
from abl_lsp.semantics.options import is_on
from abl_lsp.semantics.sensitivity import mark_of
from abl_lsp.syntax.collections import is_map
from abl_lsp.syntax.tree import Node

USER_INFO_NOT_MAP = Code(
    "ESCALATE_ROUTING_USER_INFO_NOT_MAP",
    ERROR,
    "`user_info` is not a map.",
    "It pairs each label with the value that the person sees.",
    in_destination('- user_info: [channel]\n+ user_info: {channel: "{{session.channel}}"}'),
)
USER_INFO_NON_SCALAR = Code(
    "ESCALATE_ROUTING_USER_INFO_NON_SCALAR",
    ERROR,
    "A member of `user_info` is a list or a map.",
    "Each label takes one text, number or boolean. Structured data goes in `metadata`.",
    in_destination('  user_info:\n-   topics: [fees, loans]\n+   topics: "fees, loans"'),
)
COPY_WITHOUT_USER_INFO = Code(
    "ESCALATE_ROUTING_USER_INFO_COPY_WITHOUT_USER_INFO",
    WARNING,
    "`user_info_in_custom_data` is on, with no `user_info` to copy.",
    "The switch copies the `user_info` of the same destination.",
    in_destination('  user_info_in_custom_data: true\n+ user_info:\n+   topic: "fees"'),
)
SENSITIVE_USER_INFO = Code(
    "ESCALATE_ROUTING_USER_INFO_SENSITIVE_REFERENCE",
    WARNING,
    "`user_info` shows a sensitive value.",
    "`user_info` goes to the contact centre and onto the person's screen.",
    framed(
        """
        GATHER:
          door_code:
            prompt: "What is the door code?"
            sensitive: true
        ESCALATE:
          routing:
            connection: help_desk
            user_info:
              topic: "doors"
              ...
        COMPLETE:
          - WHEN: door_code IS SET
        """,
        '- code: "{{door_code}}"',
    ),
)


@entry_rule(Tag.ESCALATION_ROUTING, Tag.DESTINATION)
def copy_has_a_source(destination: Node) -> Iterator[Finding]:
    switch = destination.child("user_info_in_custom_data")
    if switch and is_on(destination, switch.name) and lacks(destination, "user_info"):
        yield COPY_WITHOUT_USER_INFO.at(
            switch.key_place,
            "There is no 'user_info' here to copy.",
            partial(key_removal, switch),
        )


@entry_rule(Tag.USER_INFO)
def user_info_is_flat(info: Node) -> Iterator[Finding]:
    if info.items or not (info.source.text in ("", "null") or is_map(info.source)):
        yield USER_INFO_NOT_MAP.at(info.key_place, f"{quote(info.key)} takes `label: value` pairs.")
        return
    for member in info.children:
        if member.key and (member.expanded or (member.children and not member.source.text)):
            message = f"{quote(member.key)} must be one value, not a list or a map."
            yield USER_INFO_NON_SCALAR.at(member.key_place, message)


@agent_rule()
def user_info_is_not_sensitive(unit: Unit) -> Iterator[Finding]:
    members = [member for info in unit.nodes(Tag.USER_INFO) for member in info.children if member.key]
    for member in members:
        placeholders = (parsed for template in member.templates for parsed in template.expressions())
        reads = ((parsed, expr) for parsed in placeholders for expr in parsed.walk())
        for parsed, expr in reads:
            if expr.kind == "path" and (declared := mark_of(unit, split_prefix(expr.text)[1])):
                yield SENSITIVE_USER_INFO.at(
                    parsed.place(expr),
                    f"{quote(expr.text)} is sensitive, and 'user_info' shows it to the contact centre.",
                    partial(key_removal, member),
                    related=[Related(declared.place, "Sensitive from here on.")],
                )
