"""The places where a value leaves its agent other than by a route, told from the keys above them."""

from __future__ import annotations

from enum import StrEnum, auto
from typing import NamedTuple

from abl_lsp.schema.tags import Tag
from abl_lsp.semantics.calls import called_tool
from abl_lsp.syntax.tree import Node


class ExitKind(StrEnum):
    AGENT = auto()
    REMOTE = auto()
    TOOL = auto()
    REPLY = auto()
    HUMAN = auto()
    STORAGE = auto()
    LOG = auto()


class Ban(StrEnum):
    """Where the vendor's privacy checklist allows no sensitive value."""

    SUMMARY = auto()
    REPLY = auto()
    LOG = auto()
    METADATA = auto()
    USER_INFO = auto()
    UNASKED = auto()
    PROJECT_STORE = auto()
    PLAIN_HTTP = auto()


class Outlet(NamedTuple):
    kind: ExitKind
    # An agent's or a tool's name, a scope of memory, or one of the fixed receivers below.
    to: str
    # The key or the means.
    by: str
    ban: Ban | None = None
    doubt: str = ""
    # The platform masks a sensitive value there, whatever its display mode.
    masks: bool = False
    # No line sends the value there, so it is worth listing only if nothing else takes it to the same receiver.
    is_implied: bool = False


CUSTOMER, DESK, TRACE, TELEPHONE = "customer", "human desk", "trace", "telephone network"

# Variables of these names fill the contact card of an escalation.
CONTACT_NAMES = ("first_name", "last_name", "name", "email", "phone", "customer_id")
CONTACT_CARD = Outlet(
    ExitKind.HUMAN, DESK, "the contact card", doubt="it is sent unasked only where the caller's details lack that name"
)

_REPLY_KEYS = (
    "RESPOND PRESENT PROMPT prompt retry_prompt RICH_CONTENT rich_content CAROUSEL ACTIONS RENDERABLES PLAIN_TEXT SSML "
    "ON_NO_INPUT TEMPLATES MESSAGES reask_exhausted_message"
)
_MAY_BE_TOKENS = "terms that are tokens are left out, unless `restore_pii` and a rule of the project agree"
# None stands for text that only a model gets.
_BY_KEY: dict[str, Outlet | None] = {
    **{key: Outlet(ExitKind.REPLY, CUSTOMER, key, Ban.REPLY) for key in _REPLY_KEYS.split()},
    **dict.fromkeys(("MODEL_CONTEXT", "INSTRUCTIONS", "VOICE_INSTRUCTIONS")),
    "LOG": Outlet(ExitKind.LOG, TRACE, "LOG", Ban.LOG),
    "consent_action": Outlet(ExitKind.REPLY, CUSTOMER, "consent_action", masks=True),
    "user_info": Outlet(ExitKind.HUMAN, DESK, "user_info", Ban.USER_INFO),
    "context_for_human": Outlet(ExitKind.HUMAN, "escalation task", "context_for_human"),
    **{key: Outlet(ExitKind.HUMAN, TELEPHONE, key) for key in ("sip_headers", "sip_transfer_id")},
    "terms": Outlet(ExitKind.HUMAN, TELEPHONE, "ASR terms", doubt=_MAY_BE_TOKENS),
}
_METADATA = Outlet(ExitKind.HUMAN, DESK, "metadata", Ban.METADATA)
_GUARDRAIL_MESSAGE = Outlet(
    ExitKind.REPLY, CUSTOMER, "message", Ban.REPLY, "by the guardrail's action it may be logged"
)


def outlet_at(node: Node) -> Outlet | None:
    """Where the value of a node goes. None if it stays, or only a model gets it."""
    if verb := node.part("verb", "handoff_verb"):
        return _of_action(node, verb.text.upper())
    inner = node
    while (holder := inner.parent) is not None:
        if inner.name in _BY_KEY:
            return _BY_KEY[inner.name]
        if inner.name in ("CALL", "WITH") or inner.tag is Tag.SECURE_CALL:
            return _to_tool(inner, "CALL")
        if outlet := _below(holder, inner):
            return outlet
        inner = holder
    # A message in the place of an action, as in `ON_FAIL: "..."`.
    is_message = node.part("text") is not None and not node.enclosing(Tag.SECURE_INPUT)
    return Outlet(ExitKind.REPLY, CUSTOMER, node.name, Ban.REPLY) if is_message else _BY_KEY.get(inner.name)


def _of_action(node: Node, verb: str) -> Outlet | None:
    if verb == "ESCALATE":
        return Outlet(ExitKind.HUMAN, DESK, "REASON")
    return Outlet(ExitKind.REPLY, CUSTOMER, node.name or verb, Ban.REPLY) if verb == "RESPOND" else None


def _below(holder: Node, key: Node) -> Outlet | None:
    if holder.tag in (Tag.ESCALATION_ROUTING, Tag.DESTINATION, Tag.TRIGGER):
        if key.tag is Tag.GENESYS_HEADERS:
            return Outlet(ExitKind.HUMAN, TELEPHONE, key.name)
        return _METADATA if key.name == "metadata" else Outlet(ExitKind.HUMAN, DESK, key.name)
    if holder.tag is Tag.TOOL and key.tag is not Tag.TOOL_REACTION and key.name != "description":
        return _to_tool(holder, key.name)
    return _GUARDRAIL_MESSAGE if holder.tag is Tag.GUARDRAIL and key.name == "message" else None


def _to_tool(node: Node, by: str) -> Outlet:
    named = node.part("tool")
    tool = named.text if named else node.key if node.tag is Tag.TOOL else called_tool(node)
    return Outlet(ExitKind.TOOL, tool, by)
