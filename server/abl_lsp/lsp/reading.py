"""Requests that help to read: hover, navigation, outline, colours and hints."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from lsprotocol import types

from abl_lsp.document.unit import Unit
from abl_lsp.features import outline, tokens
from abl_lsp.features.cursor import occurrence_at
from abl_lsp.lsp.client import Client
from abl_lsp.lsp.protocol import Later
from abl_lsp.lsp.requests import Request, document_request, session_request
from abl_lsp.lsp.session import Session
from abl_lsp.schema.values import Kind, Role

_Symbol = types.SymbolKind
_SYMBOL_KINDS = {
    "section": _Symbol.Namespace,
    "route": _Symbol.Interface,
    "field": _Symbol.Field,
    Kind.AGENT: _Symbol.Class,
    Kind.PROFILE: _Symbol.Module,
    Kind.VARIABLE: _Symbol.Variable,
    Kind.STEP: _Symbol.Method,
    Kind.TOOL: _Symbol.Function,
    Kind.INTENT: _Symbol.Constant,
}


def _symbol_kind(kind: str) -> types.SymbolKind:
    return _SYMBOL_KINDS.get(kind, _Symbol.Property)


@document_request(types.TEXT_DOCUMENT_HOVER)
def _hover(request: Request, params: types.HoverParams) -> types.Hover | None:
    from abl_lsp.features.hover import hover

    member, line, column = request.at(params.position)
    if occurrence_at(member.document, line, column):
        request.need_project()
    found = hover(member, line, column)
    client = request.client
    return found and types.Hover(
        client.markup(found.markdown, "hover.contentFormat"), client.range(member.document, found.span)
    )


@document_request(types.TEXT_DOCUMENT_DEFINITION)
def _definition(request: Request, params: types.DefinitionParams) -> list[types.Location]:
    from abl_lsp.features import navigation

    request.need_project()
    return [request.client.location(place) for place in navigation.definition(*request.at(params.position))]


@document_request(types.TEXT_DOCUMENT_REFERENCES)
def _references(request: Request, params: types.ReferenceParams) -> list[types.Location]:
    from abl_lsp.features import navigation

    request.need_project()
    hits = navigation.references(*request.at(params.position), with_declarations=params.context.include_declaration)
    return [request.client.location(hit.place) for hit in hits]


@document_request(types.TEXT_DOCUMENT_DOCUMENT_HIGHLIGHT)
def _highlights(request: Request, params: types.DocumentHighlightParams) -> list[types.DocumentHighlight]:
    from abl_lsp.features import navigation

    kinds = {Role.READ: types.DocumentHighlightKind.Read, Role.WRITE: types.DocumentHighlightKind.Write}
    return [
        types.DocumentHighlight(
            request.client.range_of(hit.place), kinds.get(hit.use.role, types.DocumentHighlightKind.Text)
        )
        for hit in navigation.highlights(*request.at(params.position))
    ]


@document_request(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL)
def _outline(
    request: Request, _: types.DocumentSymbolParams
) -> list[types.DocumentSymbol] | list[types.SymbolInformation]:
    client, document = request.client, request.member.document

    def nested(item: outline.Item) -> types.DocumentSymbol:
        ranges = client.range(document, item.span), client.range(document, item.name_span)
        children = list(map(nested, item.children))
        return types.DocumentSymbol(item.name, _symbol_kind(item.kind), *ranges, item.detail or None, children=children)

    def flat(items: list[outline.Item], container: str | None) -> Iterator[types.SymbolInformation]:
        for item in items:
            location = types.Location(client.uri(document.path), client.range(document, item.span))
            yield types.SymbolInformation(location, item.name, _symbol_kind(item.kind), container_name=container)
            yield from flat(item.children, item.name)

    items = outline.outline(document)
    if client.can("textDocument.documentSymbol.hierarchicalDocumentSymbolSupport"):
        return list(map(nested, items))
    return list(flat(items, None))


@document_request(types.TEXT_DOCUMENT_FOLDING_RANGE)
def _folding(request: Request, _: types.FoldingRangeParams) -> list[types.FoldingRange]:
    return [types.FoldingRange(start, end) for start, end in outline.folding_ranges(request.member.document)]


@document_request(types.TEXT_DOCUMENT_INLAY_HINT)
def _inlay_hints(request: Request, params: types.InlayHintParams) -> list[types.InlayHint]:
    client, document = request.client, request.member.document
    return [
        types.InlayHint(client.position(document, line, column), label, types.InlayHintKind.Type, padding_left=True)
        for line, column, label in outline.inlay_hints(document, client.span(document, params.range))
    ]


@document_request(types.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL, types.TEXT_DOCUMENT_SEMANTIC_TOKENS_RANGE)
def _tokens(
    request: Request, params: types.SemanticTokensParams | types.SemanticTokensRangeParams
) -> types.SemanticTokens:
    document, encoding = request.member.document, request.client.encoding
    lines = (
        (params.range.start.line, params.range.end.line) if isinstance(params, types.SemanticTokensRangeParams) else ()
    )
    data: list[int] = []
    last_line = last_start = 0
    for line, column, end_column, kind, modifier in tokens.semantic_tokens(document, *lines):
        start, end = (
            document.text.to_units(line, column, encoding)[1],
            document.text.to_units(line, end_column, encoding)[1],
        )
        bits = 1 << tokens.MODIFIERS.index(modifier) if modifier else 0
        offset = start - last_start if line == last_line else start
        data += (line - last_line, offset, end - start, tokens.TYPES.index(kind), bits)
        last_line, last_start = line, start
    return types.SemanticTokens(data)


def _hierarchy_item(client: Client, agent: Unit) -> types.CallHierarchyItem:
    assert agent.header is not None
    whole, name = client.range(agent.file, outline.unit_span(agent)), client.range_of(agent.header.value_place)
    return types.CallHierarchyItem(
        agent.name, _Symbol.Class, client.uri(agent.file.path), whole, name, detail=agent.header.key.lower()
    )


@document_request(types.TEXT_DOCUMENT_PREPARE_CALL_HIERARCHY)
def _prepare_hierarchy(
    request: Request, params: types.CallHierarchyPrepareParams
) -> list[types.CallHierarchyItem] | None:
    from abl_lsp.features import navigation

    request.need_project()
    agent = navigation.agent_at(*request.at(params.position))
    return [_hierarchy_item(request.client, agent)] if agent and agent.name else None


def _agents_of(request: Request, item: types.CallHierarchyItem) -> list[Unit]:
    request.need_project()
    return [unit for unit in request.member.document.units if unit.name == item.name][:1]


@document_request(types.CALL_HIERARCHY_INCOMING_CALLS)
def _incoming(
    request: Request, params: types.CallHierarchyIncomingCallsParams
) -> list[types.CallHierarchyIncomingCall]:
    from abl_lsp.features import navigation

    client = request.client
    return [
        types.CallHierarchyIncomingCall(_hierarchy_item(client, call.agent), list(map(client.range_of, call.places)))
        for agent in _agents_of(request, params.item)
        for call in navigation.incoming_calls(request.member, agent)
    ]


@document_request(types.CALL_HIERARCHY_OUTGOING_CALLS)
def _outgoing(
    request: Request, params: types.CallHierarchyOutgoingCallsParams
) -> list[types.CallHierarchyOutgoingCall]:
    from abl_lsp.features import navigation

    client = request.client
    return [
        types.CallHierarchyOutgoingCall(_hierarchy_item(client, call.agent), list(map(client.range_of, call.places)))
        for agent in _agents_of(request, params.item)
        for call in navigation.outgoing_calls(request.member, agent)
    ]


@session_request(types.WORKSPACE_SYMBOL)
def _workspace_symbols(session: Session, params: types.WorkspaceSymbolParams) -> Later:
    async def answer() -> list[types.SymbolInformation]:
        await session.scheduler.wait_until(lambda: session.scheduler.is_indexed(None))
        return [
            types.SymbolInformation(
                session.client.location(place), name, _symbol_kind(kind), container_name=container or None
            )
            for name, kind, container, place in outline.search_symbols(
                session.workspace.projects.values(), params.query
            )
        ]

    return Later(answer)


@session_request("abl/explain")
def _explain(_: Session, params: dict[str, Any]) -> str | None:
    from abl_lsp.features import explain

    code = explain.find_code(str(params.get("code")))
    return explain.explanation(code) if code else None
