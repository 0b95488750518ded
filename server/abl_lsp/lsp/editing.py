"""Requests that help to write: completion, signature help, code actions and rename."""

from __future__ import annotations

import re

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from abl_lsp.crashes import Crash
from abl_lsp.features import code_actions, rename
from abl_lsp.features.completion import Completions, complete
from abl_lsp.features.signature_help import signature_help
from abl_lsp.features.suggestions import Suggestion
from abl_lsp.lsp.requests import Request, document_request
from abl_lsp.schema.values import Kind

FIX_ALL = "source.fixAll.abl"
_Item = types.CompletionItemKind
_ITEM_KINDS = {
    "key": _Item.Property,
    "value": _Item.EnumMember,
    "function": _Item.Function,
    "snippet": _Item.Snippet,
    Kind.VARIABLE: _Item.Variable,
    Kind.AGENT: _Item.Class,
    Kind.STEP: _Item.Method,
    Kind.TOOL: _Item.Function,
    Kind.PARAMETER: _Item.Field,
    Kind.INTENT: _Item.EnumMember,
}
_PLACEHOLDER = re.compile(r"\$\{\d:([^}]*)\}|\$\{\d\|([^,|]*)[^}]*\}|\$\d")


@document_request(types.TEXT_DOCUMENT_COMPLETION)
def _completion(request: Request, params: types.CompletionParams) -> types.CompletionList:
    trigger = (params.context and params.context.trigger_character) or ""
    found = complete(*request.at(params.position), trigger)
    if found.needs_project:
        request.need_project()
    range_ = request.client.range(request.member.document, found.span)
    items = [_completion_item(request, found, range_, index, item) for index, item in enumerate(found.items)]
    return types.CompletionList(found.is_partial, items)


def _completion_item(
    request: Request, found: Completions, range_: types.Range, index: int, item: Suggestion
) -> types.CompletionItem:
    client, text = request.client, item.snippet or item.label
    is_snippet = bool(item.snippet) and client.can("textDocument.completion.completionItem.snippetSupport")
    if item.snippet and not is_snippet:
        # Only a snippet is indented by the editor.
        line = request.member.document.text.lines[found.span.line][: found.span.column]
        margin = line[: len(line) - len(line.lstrip())]
        text = _PLACEHOLDER.sub(r"\1\2", text).replace("\n", request.member.document.text.newline + margin)
    leads_on = item.leads_on and client.get("initializationOptions.triggerSuggest")
    documentation = (
        client.markup(item.documentation, "completion.completionItem.documentationFormat")
        if item.documentation
        else None
    )
    return types.CompletionItem(
        label=item.label,
        kind=_ITEM_KINDS.get(item.kind, _Item.Reference),
        detail=item.detail or None,
        documentation=documentation,
        sort_text=f"{index:03}",
        text_edit=types.TextEdit(range_, found.lead + text),
        insert_text_format=types.InsertTextFormat.Snippet if is_snippet else None,
        insert_text_mode=types.InsertTextMode.AsIs if "\n" in text and not is_snippet else None,
        command=types.Command("Suggest", "editor.action.triggerSuggest") if leads_on else None,
    )


@document_request(types.TEXT_DOCUMENT_SIGNATURE_HELP)
def _signature_help(request: Request, params: types.SignatureHelpParams) -> types.SignatureHelp | None:
    found = signature_help(*request.at(params.position))
    if found is None:
        return None
    function, parameters = found.function, []
    start = len(function.name) + 1
    # By offset where possible: as a label, `a` would also match within the function's name.
    by_offset = function.signature.isascii() and request.client.can(
        "textDocument.signatureHelp.signatureInformation.parameterInformation.labelOffsetSupport"
    )
    for name in function.parameters:
        parameters.append(types.ParameterInformation((start, start + len(name)) if by_offset else name))
        start += len(name) + 2
    documentation = request.client.markup(function.help, "signatureHelp.signatureInformation.documentationFormat")
    return types.SignatureHelp(
        [types.SignatureInformation(function.signature, documentation, parameters)], 0, found.active_parameter
    )


@document_request(types.TEXT_DOCUMENT_CODE_ACTION)
def _code_actions(request: Request, params: types.CodeActionParams) -> list[types.CodeAction]:
    # Whether a fix is safe can depend on another file.
    request.need_project()
    client, member, only = request.client, request.member, params.context.only

    def is_wanted(kind: str) -> bool:
        return not only or any((kind + ".").startswith(prefix + ".") for prefix in only)

    span, crashes = client.span(member.document, params.range), list[Crash]()
    fixes = (
        list(code_actions.quick_fixes(member, span, crashes)) if is_wanted(types.CodeActionKind.QuickFix.value) else []
    )
    actions = [
        types.CodeAction(
            fix.title,
            types.CodeActionKind.QuickFix,
            [client.diagnostic(finding)],
            is_preferred=fix.preferred or None,
            edit=client.workspace_edit(fix.edits),
        )
        for finding, fix in fixes
    ]
    # Editors ask at every move of the cursor, so it is worked out only on request or beside a safe fix.
    if (
        is_wanted(FIX_ALL)
        and (only or any(fix.safe for _, fix in fixes))
        and (edits := code_actions.fix_all(member, crashes))
    ):
        actions.append(types.CodeAction("Apply all safe ABL fixes", FIX_ALL, edit=client.workspace_edit(edits)))
    request.session.publisher.report_crashes(crashes)
    return actions


@document_request(types.TEXT_DOCUMENT_PREPARE_RENAME)
def _prepare_rename(request: Request, params: types.PrepareRenameParams) -> types.PrepareRenamePlaceholder:
    request.need_project()
    try:
        place, name = rename.prepare_rename(*request.at(params.position))
    except rename.RefusedError as error:
        raise JsonRpcException(str(error), types.LSPErrorCodes.RequestFailed) from None
    return types.PrepareRenamePlaceholder(request.client.range_of(place), name)


@document_request(types.TEXT_DOCUMENT_RENAME)
def _rename(request: Request, params: types.RenameParams) -> types.WorkspaceEdit:
    request.need_project()
    request.session.refresh(request.member.project)
    try:
        return request.client.workspace_edit(rename.rename(*request.at(params.position), params.new_name))
    except rename.RefusedError as error:
        raise JsonRpcException(str(error), types.LSPErrorCodes.RequestFailed) from None
