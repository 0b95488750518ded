"""The settings that say how a tool is run: over HTTP, by MCP, and so on."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial

from abl_lsp.rules import edits
from abl_lsp.rules.common_codes import IGNORED_KEY, INVALID_VALUE, MISSING_KEY
from abl_lsp.rules.findings import ERROR, WARNING, Code, Finding, Fix
from abl_lsp.rules.scopes import entry_rule
from abl_lsp.rules.tools.tool_definitions import is_in_library, on_a_tool
from abl_lsp.rules.wording import change_to, quote, series
from abl_lsp.schema.tags import Tag
from abl_lsp.semantics.certainty import (
    is_half_typed,
    lacks,
)
from abl_lsp.semantics.options import choice, chosen
from abl_lsp.syntax.tree import Node

_HTTP = '  type: http\n  endpoint: "https://loans.example.com/renew"\n  method: POST\n  confirm: always\n'
INVALID_OUTPUT_SCHEMA = Code(
    "TOOL_OUTPUT_SCHEMA_INVALID",
    ERROR,
    "An MCP tool's `output_schema` is not JSON.",
    "It is one JSON object, with every key in double quotes.",
    on_a_tool('  type: mcp\n  server: loans\n- output_schema: {type: "object"}\n+ output_schema: {"type": "object"}'),
)
INVALID_IDEMPOTENCY_HEADER = Code(
    "HTTP_TOOL_INVALID_IDEMPOTENCY_HEADER",
    WARNING,
    "`idempotency_header` does not name a header that can be used.",
    "It is a header name of at most 128 characters, and not one that carries credentials or steers the transport.",
    on_a_tool(_HTTP + "- idempotency_header: Authorization\n+ idempotency_header: Idempotency-Key"),
)
PLAINTEXT_SECRET = Code(
    "PLAINTEXT_HTTP_HEADER_SECRET",
    WARNING,
    "A credential is written into a header.",
    "Everybody who can read the file can use it. Keep it in the project's configuration, and replace the exposed one.",
    on_a_tool(
        _HTTP + '  headers:\n-   Authorization: "Bearer 4f9a1c7e2b"\n+   Authorization: "Bearer {{config.TOKEN}}"'
    ),
)

_NEEDS = {
    "http": ("endpoint", "method"),
    "async_webhook": ("endpoint", "method"),
    "mcp": ("server",),
    "sandbox": ("runtime",),
    "lambda": ("function",),
    "workflow": ("workflow_id",),
    "searchai": ("index_id",),
    "table": ("table",),
}
_CREDENTIAL_HEADERS = ("authorization", "proxy-authorization", "x-api-key", "api-key", "x-auth-token")
_RESERVED_HEADERS = (
    *_CREDENTIAL_HEADERS,
    *"cookie set-cookie host content-type content-length transfer-encoding connection soapaction".split(),
)


@entry_rule(Tag.TOOL)
def binding_is_whole(tool: Node) -> Iterator[Finding]:
    kind = tool.child("type")
    # In an agent, the project's tool of that name may supply the rest; a WSDL supplies its own address.
    stands_alone = is_in_library(tool) and not tool.child("wsdl_operation", "request_variants")
    needed = _NEEDS.get(choice(kind) or "", ())
    if kind and stands_alone and (missing := [quote(name) for name in needed if lacks(tool, name)]):
        yield MISSING_KEY.at(kind.value_place, f"A tool of type {kind.value} needs {series(missing, 'and')}.")
    for auth in tool.all("auth"):
        if choice(auth) == "saml":
            yield IGNORED_KEY.at(auth.value_place, "`auth: saml` is dropped. Use an 'auth_profile'.")
    for node in tool.all("soap_headers", "business_rules"):
        if problem := _json_problem(node):
            yield INVALID_VALUE.at(node.key_place, f"{quote(node.key)} cannot be used: it is not JSON. {problem}.")


@entry_rule(Tag.OUTPUT_SCHEMA)
def output_schema_is_json(schema: Node) -> Iterator[Finding]:
    if schema.parent and chosen(schema.parent, "type") == "mcp" and (problem := _json_problem(schema)):
        yield INVALID_OUTPUT_SCHEMA.at(schema.key_place, f"{quote(schema.key)} is not JSON. {problem}.")


def _json_problem(node: Node) -> str | None:
    import json

    text = node.source.text
    if not text or "{{" in text:
        return None
    try:
        if node.source.is_quoted:
            text = node.value.replace('\\"', '"') if text[0] == '"' else node.value
        json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        return error.msg.removesuffix(" at").removesuffix(" starting")
    except (RecursionError, ValueError):
        # Too deep or too long for Python, which says nothing of the platform.
        return None
    return None


@entry_rule(Tag.IDEMPOTENCY_HEADER)
def idempotency_header_is_usable(node: Node) -> Iterator[Finding]:
    name = node.value
    if "{{" in name or is_half_typed(node) or not node.source.text:
        return
    if name.lower() in _RESERVED_HEADERS or name.lower().startswith("x-amz-"):
        problem = "is reserved for another purpose"
    elif not re.fullmatch(r"[\w!#$%&'*+.^`|~-]{1,128}", name, re.ASCII):
        problem = "is not a header name of at most 128 characters"
    else:
        return
    yield INVALID_IDEMPOTENCY_HEADER.at(
        node.value_place, f"{quote(name)} {problem}.", change_to(node.source.place, "Idempotency-Key")
    )


@entry_rule(Tag.HTTP_HEADERS)
def headers_hold_no_credentials(headers: Node) -> Iterator[Finding]:
    for header in headers.children:
        if header.key.lower() not in _CREDENTIAL_HEADERS or "{" in header.value:
            continue
        found = re.fullmatch(
            r"((?i:Bearer|Basic|Token) +)\S+|(?:eyJ|[sp]k[-_]|gh[pousr]_|xox|AKIA)\S+|\S{20,}", header.value
        )
        if found:
            # The key is underlined, so that no report repeats the secret.
            message = f"{quote(header.key)} holds what looks like a credential. Use a {{{{config.NAME}}}} placeholder."
            yield PLAINTEXT_SECRET.at(header.key_place, message, partial(_from_config, header, found[1] or ""))


def _from_config(header: Node, scheme: str) -> Iterator[Fix]:
    name = header.key.upper().removeprefix("X-").replace("-", "_")
    yield Fix(f"Read it from config.{name}", [edits.set_value(header, f'"{scheme}{{{{config.{name}}}}}"')])
