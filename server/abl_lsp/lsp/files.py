"""Files that are made or moved: the quick-fix that creates an agent, and the edits that go with a move."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from functools import partial
from typing import TYPE_CHECKING

from lsprotocol import types

from abl_lsp.index.extent import is_within
from abl_lsp.lsp.client import Client
from abl_lsp.lsp.protocol import Later
from abl_lsp.lsp.requests import Request, session_request
from abl_lsp.lsp.session import Session
from abl_lsp.lsp.uris import to_path, to_uri
from abl_lsp.rules.findings import Finding
from abl_lsp.text import Edit

if TYPE_CHECKING:
    from abl_lsp.features.new_agent import NewAgent

_MOST_NAMED = 3
# The files and folders whose moves the editor is to ask about.
MOVED = [
    {"pattern": {"glob": glob, "matches": kind, "options": {"ignoreCase": True}}}
    for glob, kind in (("**/*.{abl,agent.yaml}", "file"), ("**/*", "folder"))
]


def agent_creations(request: Request, findings: Iterable[Finding]) -> Iterator[types.CodeAction]:
    """One for each missing agent among the findings, if the editor can create files."""
    from abl_lsp.features.new_agent import missing_agent_at, new_agent

    session, client, member = request
    if not _can_create_files(client) or not member.project.root:
        return
    missing: dict[str | None, Finding] = {}
    for finding in findings:
        missing.setdefault(missing_agent_at(member, finding), finding)
    for name, finding in missing.items():
        companions = session.companions(member.project) if name else []
        if name and (agent := new_agent(member, name, companions, partial(_is_taken, session))):
            if agent.manifest_entry:
                session.sent_edits.note_with_file([agent.manifest_entry], companions, agent.path)
            title = f"Create agent '{name}' in {member.project.extent.shown(agent.path)}"
            edit = _creation(client, agent)
            yield types.CodeAction(title, types.CodeActionKind.QuickFix, [client.diagnostic(finding)], edit=edit)


def _can_create_files(client: Client) -> bool:
    operations = client.listed("capabilities.workspace.workspaceEdit.resourceOperations")
    return client.can("workspace.workspaceEdit.documentChanges") and types.ResourceOperationKind.Create in operations


def _creation(client: Client, agent: NewAgent) -> types.WorkspaceEdit:
    """Without `overwrite` or `ignoreIfExists`, the editor refuses all of it if the file has appeared meanwhile."""
    uri, start = to_uri(agent.path), types.Position(0, 0)
    content = types.TextEdit(types.Range(start, start), agent.content)
    filling = types.TextDocumentEdit(types.OptionalVersionedTextDocumentIdentifier(uri, None), [content])
    listing = client.workspace_edit([agent.manifest_entry] if agent.manifest_entry else []).document_changes
    return types.WorkspaceEdit(document_changes=[types.CreateFile(uri), filling, *(listing or ())])


def _is_taken(session: Session, path: str) -> bool:
    """By a file, a link or a buffer. What cannot be looked at may be."""
    try:
        return path in session.client.buffers or session.workspace.files.status(path) is not None
    except OSError:
        return True


@session_request(types.WORKSPACE_WILL_RENAME_FILES)
def _will_move(session: Session, params: types.RenameFilesParams) -> types.WorkspaceEdit | Later | None:
    pairs = ((to_path(file.old_uri), to_path(file.new_uri)) for file in params.files)
    moves = {old: new for old, new in pairs if os.path.isabs(old) and os.path.isabs(new)}

    async def once_indexed() -> types.WorkspaceEdit | None:
        await session.scheduler.wait_until(lambda: session.scheduler.is_indexed(None))
        return _edits_for(session, moves)

    return _edits_for(session, moves) if session.scheduler.is_indexed(None) else Later(once_indexed)


def _edits_for(session: Session, moves: dict[str, str]) -> types.WorkspaceEdit | None:
    from abl_lsp.features.moving import Move

    move, edits, unfollowed = Move(moves, partial(_is_taken, session)), list[Edit](), dict[str, str]()
    # An import may lead into another project, so all are asked.
    for project in list(session.workspace.projects.values()):
        is_touched = any(is_within(old, project.root) or is_within(project.root, old) for old in moves)
        if is_touched:
            session.refresh(project)
        companions = session.companions(project) if is_touched else []
        found = list(move.consequences(project, companions))
        edits += (own := [each for each in found if isinstance(each, Edit)])
        unfollowed |= {project.extent.shown(each.path): each.reason for each in found if not isinstance(each, Edit)}
        if moved := next((new for path in project.by_path if (new := move.destination(path)) != path), None):
            session.sent_edits.note_with_file(own, companions, moved)
    for name, reason in list(unfollowed.items())[:_MOST_NAMED]:
        session.publisher.warn(f"Paths in {name} were not updated. {reason}")
    if len(unfollowed) > _MOST_NAMED:
        session.publisher.warn(f"Paths in {len(unfollowed) - _MOST_NAMED} more files were not updated.")
    # A file that is linked into two projects is a member of both.
    distinct = {(session.workspace.files.identity(edit.file.path), edit.span): edit for edit in edits}
    return session.client.workspace_edit(distinct.values()) if edits else None
