"""The SIP headers that a completion or a transfer to Genesys sends."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial
from itertools import islice

from abl_lsp.rules import edits
from abl_lsp.rules.common_codes import IGNORED_KEY, MISREAD_VALUE
from abl_lsp.rules.example_frames import framed
from abl_lsp.rules.findings import ERROR, WARNING, Code, Finding, Fix
from abl_lsp.rules.scopes import entry_rule
from abl_lsp.rules.wording import quote
from abl_lsp.schema.tags import Tag
from abl_lsp.semantics.certainty import is_half_typed
from abl_lsp.semantics.options import boolean
from abl_lsp.syntax.collections import is_map
from abl_lsp.syntax.tree import Node

_on_completion = partial(
    framed,
    """
    COMPLETE:
      - WHEN: input == "bye"
        VOICE:
          sip_headers:
            ...
    """,
)
_to_genesys = partial(
    framed,
    """
    ESCALATE:
      routing:
        connection: genesys
        genesys_sip_headers:
          queue_name: "Loans"
          ...
    """,
)
INVALID_NAME = Code(
    "COMPLETE_SIP_HEADERS_INVALID_NAME",
    ERROR,
    "A completion's SIP header has an invalid name.",
    "A name has at most 64 characters: letters, digits and a few signs such as `-`, `_` and `.`, but no spaces.",
    _on_completion('- "X Outcome": "done"\n+ X-Outcome: "done"'),
)
INVALID_VALUE = Code(
    "COMPLETE_SIP_HEADERS_INVALID_VALUE",
    ERROR,
    "A completion's SIP header holds a control character.",
    "A header is one line. A line break in its value would start another header.",
    _on_completion('- X-Outcome: "done\\nearly"\n+ X-Outcome: "done early"'),
)
WRONG_TYPE = Code(
    "COMPLETE_SIP_HEADERS_WRONG_TYPE",
    ERROR,
    "A completion's SIP headers are not a map of texts.",
    "`sip_headers` pairs each name with one text.",
    _on_completion('- X-Topics: [fees, loans]\n+ X-Topics: "fees,loans"'),
)
MISPLACED = Code(
    "VOICE_SIP_HEADERS_ILLEGAL_PLACEMENT",
    WARNING,
    "SIP headers stand in a VOICE block that does not end the call.",
    "They are sent as the call ends, so only the VOICE of a COMPLETE entry has them.",
    """
    - ON_START:
    -   RESPOND: "Hello."
    + COMPLETE:
    +   - WHEN: input == "bye"
          VOICE:
            sip_headers:
              X-Outcome: "done"
    """,
)
KEY_COLLISION = Code(
    "GENESYS_SIP_HEADER_KEY_COLLISION",
    ERROR,
    "Two Genesys headers have one name.",
    """The queue, the reason and the metadata each need their own header; case makes no difference. A trigger's names
    are laid over those of `routing`, and those over the defaults `X-Transfer-Reason` and `X-Transfer-Metadata`.""",
    _to_genesys("- queue_header_key: x-transfer-reason\n+ queue_header_key: X-Queue"),
)
INVALID_GENESYS_HEADER = Code(
    "invalid-genesys-header",
    ERROR,
    "A Genesys header's name or value cannot be sent.",
    """A name is a SIP token of at most 64 characters. The queue and the reason are one line of at most 1,024 bytes.
    `metadata` is a text or a map.""",
    _to_genesys('- queue_header_key: "X Queue"\n+ queue_header_key: X-Queue'),
)

_DEFAULT_NAMES = {"reason_header_key": "x-transfer-reason", "metadata_header_key": "x-transfer-metadata"}
_NAME_KEYS = ("queue_header_key", *_DEFAULT_NAMES)
_NAME_RULE = "Use at most 64 letters, digits and signs such as '-', with no spaces."


def _is_header_name(name: str) -> bool:
    return re.fullmatch(r"[A-Za-z0-9.!%*_+`'~-]{1,64}", name) is not None


def _has_control_character(node: Node) -> bool:
    if node.block:
        return node.block.startswith("|") and "\n" in node.source.text
    is_escaped = node.source.text.startswith('"') and re.search(r"\\[rn0]", node.value.replace("\\\\", ""))
    return bool(is_escaped) or any(letter < " " and letter not in "\t\n" for letter in node.value)


@entry_rule(Tag.SIP_HEADERS)
def completion_headers_can_be_sent(headers: Node) -> Iterator[Finding]:
    # A lone word on the line below is a header that is still being typed.
    is_text = headers.source.text and headers.source.row == headers.row and not is_map(headers.source)
    if headers.items or is_text:
        yield WRONG_TYPE.at(headers.key_place, f"{quote(headers.key)} takes `Name: value` pairs.")
        return
    for header in headers.children:
        if header.key and not is_half_typed(header) and (finding := _header_finding(header)):
            yield finding


def _header_finding(header: Node) -> Finding | None:
    name, source = quote(header.key), header.source
    if not _is_header_name(header.key):
        return INVALID_NAME.at(header.key_place, f"{name} is not a valid header name. {_NAME_RULE}")
    if header.key.lower() == "x-artemisreason":
        return IGNORED_KEY.at(header.key_place, f"{name} is the platform's own header, and cannot be replaced.")
    if header.children or (not header.block and (is_map(source) or source.text.startswith("["))):
        return WRONG_TYPE.at(header.key_place, f"{name} takes one text, not a list or a map.")
    if _has_control_character(header):
        return INVALID_VALUE.at(header.value_place, f"{name} must be one line, with no control characters.")
    if source.text.startswith("{{") and not header.block and '"' not in source.text:
        return MISREAD_VALUE.at(
            source.place,
            "A header's value that starts with a placeholder needs quotes.",
            lambda: [Fix("Quote it", [edits.set_value(header, f'"{source.text}"')], True, True)],
        )
    return None


@entry_rule(Tag.GENESYS_HEADERS)
def genesys_headers_can_be_sent(block: Node) -> Iterator[Finding]:
    names = [(node.value, node.value_place) for node in block.all(*_NAME_KEYS) if not is_half_typed(node)]
    names += [(node.key, node.key_place) for more in block.all("additional_headers") for node in more.children]
    for name, place in names:
        if name and not _is_header_name(name):
            yield INVALID_GENESYS_HEADER.at(place, f"{quote(name)} is not a valid header name. {_NAME_RULE}")
    for node in block.all("queue_name", "reason"):
        if _has_control_character(node) or len(node.value.encode(errors="replace")) > 1024:
            message = f"{quote(node.key)} must be one line of at most 1,024 bytes."
            yield INVALID_GENESYS_HEADER.at(node.key_place, message)
    for node in block.all("metadata"):
        if node.items or (not node.source.is_quoted and boolean(node) is not None) or node.source.text.isdigit():
            yield INVALID_GENESYS_HEADER.at(node.key_place, f"{quote(node.key)} takes a quoted text or a map.")


@entry_rule(Tag.ESCALATE)
def genesys_names_differ(escalate: Node) -> Iterator[Finding]:
    holders = [node for routing in escalate.all("routing") for node in (routing, *routing.items)]
    # The different sets of names that a trigger's own can be laid over.
    bases: dict[tuple[tuple[str, str], ...], None] = {}
    for block in (block for holder in holders for block in holder.all("genesys_sip_headers")):
        bases[tuple(_merged(_DEFAULT_NAMES, block).items())] = None
        yield from islice(_collisions(_DEFAULT_NAMES, block), 1)
    below = [dict(base) for base in islice(bases, 16)] or [_DEFAULT_NAMES]
    for trigger in (trigger for triggers in escalate.all("triggers") for trigger in triggers.items):
        for block in trigger.all("GENESYS_SIP_HEADERS"):
            yield from islice((finding for base in below for finding in _collisions(base, block)), 1)


def _merged(base: dict[str, str], block: Node) -> dict[str, str]:
    return base | {node.name: node.value.lower() for node in block.all(*_NAME_KEYS) if node.value}


def _collisions(base: dict[str, str], block: Node) -> Iterator[Finding]:
    names = _merged(base, block)
    for node in reversed(block.all(*_NAME_KEYS)):
        for other, name in names.items():
            if other != node.name and name == node.value.lower():
                message = f"{quote(node.value)} is also the header of the {other.partition('_')[0]}. Use another name."
                yield KEY_COLLISION.at(node.value_place, message)
