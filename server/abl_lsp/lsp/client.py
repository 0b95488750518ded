"""What the editor can do, and the conversions that depend on it, the encoding of positions above all."""

from __future__ import annotations

import os
from collections.abc import Iterable
from importlib import import_module
from typing import Any

from lsprotocol import types

from abl_lsp.features.markdown import as_plain_text
from abl_lsp.lsp.uris import to_uri
from abl_lsp.rules.findings import Finding
from abl_lsp.syntax.source import Place
from abl_lsp.text import Edit, File, Span

# Installed with the package, so that a diagnostic's link works offline.
_MANUAL = to_uri(os.path.join(next(iter(import_module("abl_lsp.docs").__path__)), "rules.md"))
_MOST_RELATED = 20
_SEVERITIES = {
    "error": types.DiagnosticSeverity.Error,
    "warning": types.DiagnosticSeverity.Warning,
    "info": types.DiagnosticSeverity.Information,
    "hint": types.DiagnosticSeverity.Hint,
}


class Client:
    def __init__(self, initialize: dict[str, Any]) -> None:
        self._initialize = initialize
        offered = self.listed("capabilities.general.positionEncodings")
        self.encoding: str = next((name for name in offered if name in ("utf-8", "utf-16", "utf-32")), "utf-16")
        rules_url = self.get("initializationOptions.rulesUrl")
        self.rules_url = rules_url if isinstance(rules_url, str) else ""
        # For each open buffer, by path: the editor's own spelling of its URI, and its version.
        self.buffers: dict[str, tuple[str, int]] = {}

    def get(self, path: str) -> Any:
        value: Any = self._initialize
        for key in path.split("."):
            value = value.get(key) if isinstance(value, dict) else None
        return value

    def listed(self, path: str) -> list[Any]:
        value = self.get(path)
        return value if isinstance(value, list) else []

    def can(self, path: str) -> bool:
        return bool(self.get(f"capabilities.{path}"))

    def uri(self, path: str) -> str:
        return self.buffers[path][0] if path in self.buffers else to_uri(path)

    def point(self, file: File, position: types.Position) -> tuple[int, int]:
        return file.text.from_units(position.line, position.character, self.encoding)

    def span(self, file: File, range_: types.Range) -> Span:
        return Span(*self.point(file, range_.start), *self.point(file, range_.end))

    def position(self, file: File, line: int, column: int) -> types.Position:
        return types.Position(*file.text.to_units(line, column, self.encoding))

    def range(self, file: File, span: Span) -> types.Range:
        return types.Range(self.position(file, *span.start), self.position(file, *span.end))

    def range_of(self, place: Place) -> types.Range:
        return self.range(place.file, place.span)

    def location(self, place: Place) -> types.Location:
        return types.Location(self.uri(place.file.path), self.range_of(place))

    def markup(self, markdown: str, formats: str) -> types.MarkupContent | str:
        """In the format that the editor puts first in its list `formats`. With no list it knows only bare text."""
        for kind in self.listed(f"capabilities.textDocument.{formats}"):
            if kind == "markdown":
                return types.MarkupContent(types.MarkupKind.Markdown, markdown)
            if kind == "plaintext":
                return types.MarkupContent(types.MarkupKind.PlainText, as_plain_text(markdown))
        # In a hover, and only there, a bare string is read as Markdown.
        return markdown if formats == "hover.contentFormat" else as_plain_text(markdown)

    def diagnostic(self, finding: Finding) -> types.Diagnostic:
        name = finding.code.name
        diagnostic = types.Diagnostic(
            self.range_of(finding.place), finding.message, _SEVERITIES[finding.severity], code=name, source="abl"
        )
        if self.can("textDocument.publishDiagnostics.codeDescriptionSupport"):
            link = self.rules_url + name if self.rules_url else f"{_MANUAL}#{name.lower()}"
            diagnostic.code_description = types.CodeDescription(link)
        if finding.related and self.can("textDocument.publishDiagnostics.relatedInformation"):
            diagnostic.related_information = [
                types.DiagnosticRelatedInformation(self.location(place), message)
                for place, message in finding.related[:_MOST_RELATED]
            ]
        return diagnostic

    def workspace_edit(self, edits: Iterable[Edit]) -> types.WorkspaceEdit:
        by_path: dict[str, list[types.TextEdit]] = {}
        for edit in edits:
            span, text = edit.change
            by_path.setdefault(edit.file.path, []).append(types.TextEdit(self.range(edit.file, span), text))
        if not self.can("workspace.workspaceEdit.documentChanges"):
            return types.WorkspaceEdit(changes={self.uri(path): listed for path, listed in by_path.items()})
        changes = [types.TextDocumentEdit(self._versioned(path), listed) for path, listed in by_path.items()]
        return types.WorkspaceEdit(document_changes=changes)

    def _versioned(self, path: str) -> types.OptionalVersionedTextDocumentIdentifier:
        uri, version = self.buffers.get(path) or (to_uri(path), None)
        return types.OptionalVersionedTextDocumentIdentifier(uri, version)
