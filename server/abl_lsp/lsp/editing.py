"""Requests that help to write: indentation, completion, signature help, code actions and rename."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from abl_lsp.crashes import Crash
from abl_lsp.features.snippets import as_text, with_an_end
from abl_lsp.lsp import route_tests
from abl_lsp.lsp.client import Client
from abl_lsp.lsp.files import agent_creations
from abl_lsp.lsp.requests import Request, document_request, session_request
from abl_lsp.lsp.session import Session
from abl_lsp.lsp.uris import to_path
from abl_lsp.schema.values import Kind
from abl_lsp.semantics.levels import margin_of, reindent
from abl_lsp.text import Edit, Span
from abl_lsp.workspace.companions import is_companion

if TYPE_CHECKING:
    from abl_lsp.features.completion import Completions
    from abl_lsp.features.suggestions import Suggestion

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
# Those of the protocol's first version, which an editor knows without saying so.
_FIRST_ITEM_KINDS = range(_Item.Text, _Item.Reference + 1)
_Mode = types.InsertTextMode
_DEFAULT_MODE = "capabilities.textDocument.completion.insertTextMode"
_WordEdit = Callable[[str], types.TextEdit | types.InsertReplaceEdit]
_WIDEST_TAB = 8


@document_request(types.TEXT_DOCUMENT_ON_TYPE_FORMATTING)
def _indent_as_typed(request: Request, params: types.DocumentOnTypeFormattingParams) -> list[types.TextEdit]:
    from abl_lsp.features.on_type import indent_as_typed

    member, line, column = request.at(params.position)
    step = " " * min(max(params.options.tab_size, 2), _WIDEST_TAB) if params.options.insert_spaces else "\t"
    return _text_edits(request.client, indent_as_typed(member.document, line, column, params.ch, step))


def _text_edits(client: Client, edits: Iterable[Edit]) -> list[types.TextEdit]:
    return [types.TextEdit(client.range(edit.file, edit.span), edit.change[1]) for edit in edits]


@document_request(types.TEXT_DOCUMENT_COMPLETION)
def _completion(request: Request, params: types.CompletionParams) -> types.CompletionList:
    from abl_lsp.features.completion import complete

    trigger = (params.context and params.context.trigger_character) or ""
    member, line, column = request.at(params.position)
    found = complete(member, line, column, trigger)
    if found.needs_project:
        request.need_project()
    edit_to = _word_edit(request, found.span, column)
    items = [_completion_item(request, found, edit_to, index, item) for index, item in enumerate(found.items)]
    return types.CompletionList(found.is_partial, items)


def _word_edit(request: Request, word: Span, column: int) -> _WordEdit:
    """Makes an item's edit. The editor chooses whether the rest of the word goes, if it can."""
    client, document = request.client, request.member.document
    whole, typed = client.range(document, word), client.range(document, word._replace(end_column=column))
    if typed != whole and client.can("textDocument.completion.completionItem.insertReplaceSupport"):
        return lambda text: types.InsertReplaceEdit(text, typed, whole)
    # A word that only starts at the cursor is not the one being completed.
    return partial(types.TextEdit, typed if column == word.column else whole)


def _completion_item(
    request: Request, found: Completions, edit_to: _WordEdit, index: int, item: Suggestion
) -> types.CompletionItem:
    client, document, line = request.client, request.member.document, found.span.line
    text, mode = item.snippet or item.label, None
    # With a snippet, Enter would accept a word that is typed in full.
    is_snippet = text != item.label and client.can("textDocument.completion.completionItem.snippetSupport")
    if item.snippet:
        text = with_an_end(text) if is_snippet else as_text(text)
    if "\n" in text:
        mode = _insert_mode(client, _Mode.AdjustIndentation if is_snippet else _Mode.AsIs)
        if not is_snippet:
            editor_indents = (mode or client.get(_DEFAULT_MODE)) == _Mode.AdjustIndentation
            margin = margin_of(document.text.lines[line][: found.span.column]) if item.margin is None else item.margin
            text = text.replace("\n", document.text.newline + ("" if editor_indents else margin))
    edits = item.edits if item.margin is None else [*item.edits, reindent(document, line, item.margin)]
    completion = types.CompletionItem(
        label=item.label,
        kind=_item_kind(client, item),
        detail=item.detail or None,
        filter_text=item.label.removeprefix("- ") if item.label.startswith("- ") else None,
        sort_text=f"{index:03}",
        text_edit=edit_to(found.lead + text),
        additional_text_edits=_text_edits(client, edits) or None,
        insert_text_format=types.InsertTextFormat.Snippet if is_snippet else None,
        insert_text_mode=mode,
    )
    if item.documentation:
        completion.documentation = client.markup(item.documentation, "completion.completionItem.documentationFormat")
    if item.leads_on and client.get("initializationOptions.triggerSuggest"):
        completion.command = types.Command("Suggest", "editor.action.triggerSuggest")
    return completion


def _item_kind(client: Client, item: Suggestion) -> types.CompletionItemKind | None:
    """The closest kind that the editor knows."""
    known = client.listed("capabilities.textDocument.completion.completionItemKind.valueSet") or _FIRST_ITEM_KINDS
    choices = _ITEM_KINDS.get(item.kind, _Item.Reference), _Item.Value
    return next((kind for kind in choices if kind in known), None)


def _insert_mode(client: Client, wanted: types.InsertTextMode) -> types.InsertTextMode | None:
    """The wanted mode, if the editor lets an item ask for it."""
    known = client.listed("capabilities.textDocument.completion.completionItem.insertTextModeSupport.valueSet")
    return wanted if wanted in known else None


@document_request(types.TEXT_DOCUMENT_SIGNATURE_HELP)
def _signature_help(request: Request, params: types.SignatureHelpParams) -> types.SignatureHelp | None:
    from abl_lsp.features.signature_help import signature_help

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


@session_request(types.TEXT_DOCUMENT_CODE_ACTION)
def _code_actions_anywhere(session: Session, params: types.CodeActionParams) -> object:
    path = to_path(params.text_document.uri)
    if is_companion(path):
        return list(session.publisher.side_files.quick_fixes(path, params))
    return _code_actions.answer(session, params)


@document_request()
def _code_actions(request: Request, params: types.CodeActionParams) -> list[types.CodeAction]:
    from abl_lsp.features import code_actions

    client, member, only = request.client, request.member, params.context.only
    # Any other editor takes only commands, and the server has none.
    if not client.can("textDocument.codeAction.codeActionLiteralSupport"):
        return []
    # Whether a fix is safe can depend on another file.
    request.need_project()
    knows_preferred = client.can("textDocument.codeAction.isPreferredSupport")

    def is_wanted(kind: str) -> bool:
        return not only or any((kind + ".").startswith(prefix + ".") for prefix in only)

    span, crashes = client.span(member.document, params.range), list[Crash]()
    fixes, companions = [], partial(request.session.companions, member.project)
    if is_wanted(types.CodeActionKind.QuickFix.value):
        fixes = list(code_actions.quick_fixes(member, span, crashes, companions))
    for renaming in (fix for _, fix in fixes if fix.renames):
        request.session.sent_edits.note(renaming.edits, companions())
    actions = [
        types.CodeAction(
            fix.title,
            types.CodeActionKind.QuickFix,
            [client.diagnostic(finding)],
            is_preferred=True if fix.preferred and knows_preferred else None,
            edit=client.workspace_edit(fix.edits),
        )
        for finding, fix in fixes
    ]
    behind_preferred = sum(fix.preferred for _, fix in fixes)
    actions[behind_preferred:behind_preferred] = agent_creations(request, (finding for finding, _ in fixes))
    if is_wanted(types.CodeActionKind.QuickFix.value):
        actions += route_tests.code_actions(request, params)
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
    from abl_lsp.features import rename

    request.need_project()
    try:
        place, name = rename.prepare_rename(*request.at(params.position))
    except rename.RefusedError as error:
        raise JsonRpcException(str(error), types.LSPErrorCodes.RequestFailed) from None
    return types.PrepareRenamePlaceholder(request.client.range_of(place), name)


@document_request(types.TEXT_DOCUMENT_RENAME)
def _rename(request: Request, params: types.RenameParams) -> types.WorkspaceEdit:
    from abl_lsp.features import rename

    request.need_project()
    request.session.refresh(request.member.project)
    companions = request.session.companions(request.member.project)
    cursor = request.at(params.position)
    try:
        edits = rename.rename(*cursor, params.new_name, companions)
    except rename.RefusedError as error:
        raise JsonRpcException(str(error), types.LSPErrorCodes.RequestFailed) from None
    request.session.sent_edits.note(edits, companions)
    catalogs = request.session.workspace.side_files(request.member.project).catalogs
    if edits and (reminder := rename.catalog_reminder(*cursor, [catalog.file.path for catalog in catalogs])):
        request.session.publisher.warn(reminder)
    return request.client.workspace_edit(edits)
