"""The address that the built-in tool `call_transfer` sends a call to."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial

from abl_lsp.rules import edits
from abl_lsp.rules.example_frames import framed
from abl_lsp.rules.findings import ERROR, WARNING, Code, Finding, Fix
from abl_lsp.rules.scopes import entry_rule
from abl_lsp.rules.wording import quote
from abl_lsp.schema.tags import Tag
from abl_lsp.semantics.certainty import is_half_typed, lacks
from abl_lsp.syntax.templates import Block, Part, TemplateTag
from abl_lsp.syntax.tree import Node

_FRAME = """
    TOOLS:
      call_transfer(sipTransferId: string) -> object
        params:
          sipTransferId:
"""
_fixed = partial(framed, _FRAME + "            ...")
_approved = partial(
    framed,
    _FRAME
    + """\
            default_source: config
            template: "sip:{{route.vdn}}@{{route.ip}}:{{route.port}}"
            approved_authorities:
              ...
    """,
)
INVALID_DESTINATION = Code(
    "INVALID_SIP_TRANSFER_DESTINATION",
    ERROR,
    "The address of a call transfer is not a fixed SIP URI.",
    """The `default` is a `sip:` or `sips:` URI with a literal user and host, from the source `config` or `system`.
    After the `?`, a `User-to-User` or `X-` header may take `{{sip.<header>}}` as its whole value. An address that
    varies is a `template` over `{{route.*}}`, with `approved_authorities`.""",
    _fixed('  default_source: config\n- default: "4100"\n+ default: "sip:4100@pbx.example.com"'),
)
UNTRUSTED_DESTINATION = Code(
    "UNTRUSTED_SIP_TRANSFER_DESTINATION",
    WARNING,
    "The model may replace the address of a call transfer.",
    "A `default` is only a fallback unless its source is `config` or `system`.",
    _fixed('  default: "sip:4100@pbx.example.com"\n+ default_source: config'),
)
INVALID_AUTHORITY = Code(
    "INVALID_APPROVED_SIP_AUTHORITY",
    ERROR,
    "An approved SIP address is incomplete, or has extra parts.",
    "Write `sip:user@host:port`, with a literal host, an explicit port, and no parameters or headers.",
    _approved('- - "sip:4100@pbx.example.com"\n+ - "sip:4100@pbx.example.com:5060"'),
)
UNSAFE_AUTHORITY = Code(
    "UNSAFE_SIP_AUTHORITY_PATTERN",
    ERROR,
    "An approved SIP address has too wide a pattern.",
    "Its user part may hold only digits, and ranges such as `[0-9]` that stand for one digit each.",
    _approved('- - "sip:41.*@pbx.example.com:5060"\n+ - "sip:41[0-9][0-9]@pbx.example.com:5060"'),
)

_ROUTE_FACTS = ("route.vdn", "route.ip", "route.port")
_UNTRUSTED_SOURCES = ("expr", "computed", "lookup", "runtime", "auth")


@entry_rule(Tag.PARAMETER)
def destination_is_trusted(parameter: Node) -> Iterator[Finding]:
    tool = parameter.enclosing(Tag.TOOL) if parameter.key == "sipTransferId" else None
    if tool is None or (name.text if (name := tool.part("tool")) else tool.key) != "call_transfer":
        return
    address, source = parameter.child("template") or parameter.child("default"), parameter.child("source")
    if address is None or not address.source.text or is_half_typed(address):
        return
    if problem := _address_problem(address):
        yield INVALID_DESTINATION.at(address.value_place, problem)
    elif source and source.value in _UNTRUSTED_SOURCES:
        message = f"A transfer's address cannot come from {quote(source.value)}. Use config or system."
        yield INVALID_DESTINATION.at(source.value_place, message, partial(_trust, parameter))
    elif address.name == "template":
        if lacks(parameter, "approved_authorities"):
            message = "A template needs 'approved_authorities', the addresses that it may come to."
            yield INVALID_DESTINATION.at(address.key_place, message)
    elif lacks(parameter, "source", "default_source") or parameter.get("source") == "model":
        message = "The model may replace this address. Add `default_source: config`."
        yield UNTRUSTED_DESTINATION.at(address.key_place, message, partial(_trust, parameter))


def _trust(parameter: Node) -> Iterator[Fix]:
    source = parameter.child("source")
    if source or not parameter.expanded:
        edit = edits.set_value(source, "config") if source else edits.append_child(parameter, "default_source: config")
        yield Fix("Take it from config", [edit], preferred=True)


def _placeholder(part: Part) -> str:
    """What a tag with nothing but a value in it holds; empty for any other part."""
    if isinstance(part, TemplateTag) and part.kind == "value" and part.expression and not part.filters:
        return part.expression.source.text
    return ""


def _with_route_filled_in(address: Node) -> str:
    """The address with a digit for each fact of the route. A block is cut down to its opening tag."""
    parts = [part.head if isinstance(part, Block) else part for each in address.templates for part in each.parts]
    text = "".join("1" if _placeholder(part) in _ROUTE_FACTS else part.source.text for part in parts)
    return address.source.with_text(text).unquoted().text if parts else address.value


def _address_problem(address: Node) -> str | None:
    is_template = address.name == "template"
    target, _, headers = address.value.partition("?")
    if is_template:
        target = _with_route_filled_in(address).partition("?")[0]
    if "{{" in target:
        allowed = "only {{route.vdn}}, {{route.ip}} and {{route.port}}" if is_template else "no placeholder"
        return f"Ahead of its '?' this address takes {allowed}."
    if not re.fullmatch(r"(?i:sips?):\S+", target):
        return f"{quote(address.value)} is not a SIP URI such as sip:user@host."
    placeholders = {tag.source.text: _placeholder(tag) for template in address.templates for tag in template.tags}
    problems = (_header_problem(header, placeholders) for header in headers.split("&") if "{{" in header)
    return next(filter(None, problems), None)


def _header_problem(header: str, placeholders: dict[str, str]) -> str | None:
    """`placeholders` has what each tag of the address holds, by the tag's text."""
    name, _, value = header.partition("=")
    value, *parameters = value.split(";")
    root, _, copied = placeholders.get(value, "").partition(".")
    if "{{" in name or root != "sip" or not re.fullmatch(r"[\w.-]+", copied):
        return f"In {quote(header)}, the only placeholder allowed is {{{{sip.<header>}}}}, as the whole value."
    for used in (name, copied):
        if used.lower() != "user-to-user" and not used.lower().startswith("x-"):
            return f"{quote(used)} cannot be copied or set. Only User-to-User and X- headers can."
    if parameters and name.lower() != "user-to-user":
        return f"{quote(name)} takes no parameters after its placeholder. Only User-to-User does."
    return _parameter_problem(parameters, placeholders)


def _parameter_problem(parameters: list[str], placeholders: dict[str, str]) -> str | None:
    if len(parameters) > 8:
        return "User-to-User takes at most 8 parameters."
    taken = {"encoding"}
    for parameter in parameters:
        name, equals, value = parameter.partition("=")
        is_short = placeholders.get(value) == "session.id" or re.fullmatch(r"[\w.-]{0,64}", value, re.ASCII)
        if not (equals and is_short and re.fullmatch(r"[A-Za-z0-9][\w.-]*", name, re.ASCII)):
            return f"{quote(parameter)} is not `name=value` with a short literal value or {{{{session.id}}}}."
        if name.lower() in taken:
            return f"The parameter {quote(name)} is repeated or reserved."
        taken.add(name.lower())
    return None


@entry_rule(Tag.SIP_AUTHORITY)
def authority_is_exact(authority: Node) -> Iterator[Finding]:
    if not authority.value or is_half_typed(authority):
        return
    parts = re.fullmatch(r"(?i:sips?):([^@\s]+)@(?:[A-Za-z0-9.-]+|\[[0-9A-Fa-f:]+\]):\d{1,5}", authority.value)
    if parts is None or "{{" in parts[1]:
        message = f"{quote(authority.value)} is not of the form sip:user@host:port, with nothing after the port."
        yield INVALID_AUTHORITY.at(authority.value_place, message)
    elif not re.fullmatch(r"(?:\d|\[[\d-]+\])+", parts[1]):
        message = f"{quote(parts[1])} may hold only digits and one-digit ranges such as [0-9]."
        yield UNSAFE_AUTHORITY.at(authority.value_place.part(parts.start(1), len(parts[1])), message)
