"""Route tests in the editor: our own two requests, and the code action that writes missing tests."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams

from abl_lsp.lsp.client import Client
from abl_lsp.lsp.protocol import Later
from abl_lsp.lsp.requests import Request, document_request, session_request
from abl_lsp.lsp.session import Session
from abl_lsp.schema.route_tests import is_test_name
from abl_lsp.semantics.routes import routes

if TYPE_CHECKING:
    from abl_lsp.features.route_test_text import Addition

_TO_MEND = (types.DiagnosticSeverity.Error, types.DiagnosticSeverity.Warning)


@session_request("abl/tests")
def _tests(session: Session, _: object) -> Later:
    async def answer() -> list[dict[str, Any]]:
        await session.scheduler.wait_until(lambda: session.scheduler.is_indexed(None))
        members = (member for project in session.workspace.projects.values() for member in project.members.values())
        files = {member.document.path: member for member in members if is_test_name(member.document.path)}
        if not files:
            return []
        from abl_lsp.runtime.route_tests import names_in

        return [
            {"name": name, "location": session.client.location(place)}
            for path in sorted(files)
            for name, place in names_in(files[path])
        ]

    return Later(answer)


@document_request("abl/runTests")
def _run_tests(request: Request, params: dict[str, Any]) -> list[dict[str, Any]]:
    """`lines` count from 0. A test runs if it holds one of them."""
    from abl_lsp.runtime.route_tests import run_file

    lines, client = params.get("lines"), request.client
    if lines is not None and not (isinstance(lines, list) and all(isinstance(line, int) for line in lines)):
        raise JsonRpcInvalidParams("`lines` is a list of line numbers.")
    if not is_test_name(request.member.document.path):
        return []
    request.need_project()
    return [
        {
            "name": result.name,
            "location": client.location(result.place),
            "status": result.status.value,
            "message": result.message,
            "failures": [{"location": client.location(each.place), "message": each.message} for each in result.remarks],
        }
        for result in run_file(request.member, lines)
    ]


def code_actions(request: Request, params: types.CodeActionParams) -> Iterator[types.CodeAction]:
    """In a file of tests, and on a route that has grants, unless something there needs mending first."""
    member, line = request.member, params.range.start.line
    if any(found.severity in _TO_MEND for found in params.context.diagnostics):
        return
    granting = (route.node for route in routes(member.document.unit_at(line)) if route.grant_lists)
    if not is_test_name(member.document.path) and not any(node.line <= line <= node.end_line for node in granting):
        return
    from abl_lsp.features.missing_tests import offers

    is_asked_for = params.context.trigger_kind is not types.CodeActionTriggerKind.Automatic
    for title, addition in offers(member, line, is_asked_for=is_asked_for):
        if edit := workspace_edit(request.client, addition):
            yield types.CodeAction(title, types.CodeActionKind.QuickFix, edit=edit)


def workspace_edit(client: Client, addition: Addition) -> types.WorkspaceEdit | None:
    """None if it needs a new file, and the editor cannot make one."""
    edit = client.workspace_edit([addition.edit])
    if not addition.is_new:
        return edit
    operations = client.listed("capabilities.workspace.workspaceEdit.resourceOperations")
    if edit.document_changes is None or "create" not in operations:
        return None
    # A file that the project skips may be there. It keeps its text, below the new tests.
    creation = types.CreateFile(
        client.uri(addition.edit.file.path), options=types.CreateFileOptions(ignore_if_exists=True)
    )
    return types.WorkspaceEdit(document_changes=[creation, *edit.document_changes])
