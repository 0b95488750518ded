"""The edits that keep `file:` imports, a roster's REFs and the manifest right when files or folders move."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from abl_lsp.index.extent import folders_above
from abl_lsp.index.project import Member, Project
from abl_lsp.semantics.file_references import file_references
from abl_lsp.semantics.tools import imported_path
from abl_lsp.text import Edit
from abl_lsp.workspace.companions import Companion
from abl_lsp.workspace.manifest import full_path, is_listed_path
from abl_lsp.workspace.manifest_edits import replaced_value
from abl_lsp.workspace.names import MANIFESTS
from abl_lsp.workspace.scalars import MalformedError, scalars


class Unfollowed(NamedTuple):
    """A file that may name a moved one, and cannot be edited."""

    path: str
    reason: str


class Move:
    """Files and folders that are about to move. The edits are for the files where they are now."""

    def __init__(self, new_by_old: Mapping[str, str], exists: Callable[[str], bool]) -> None:
        self._new_by_old, self._exists = new_by_old, exists

    def destination(self, path: str) -> str:
        """The path itself if it does not move."""
        moved = next((old for old in (path, *folders_above(path)) if old in self._new_by_old), None)
        return path if moved is None else self._new_by_old[moved] + path[len(moved) :]

    def consequences(self, project: Project, companions: Sequence[Companion]) -> Iterator[Edit | Unfollowed]:
        for member in project.members.values():
            yield from self._in_source(member)
        for companion in companions:
            if os.path.basename(companion.file.path) in MANIFESTS:
                yield from self._in_manifest(companion)

    def _in_source(self, member: Member) -> Iterator[Edit | Unfollowed]:
        document = member.document
        if document.refusal or document.is_yaml:
            if self._is_mentioned_in(str(document.text)):
                reason = document.refusal.message if document.refusal else "Paths in YAML agents are not followed."
                yield Unfollowed(document.path, reason)
            return
        for written in (written for unit in document.units for written in file_references(unit)):
            new = self._rewritten(document.path, written.text)
            if new is not None and member.undecodable_line is not None:
                yield Unfollowed(document.path, "It is not UTF-8.")
            elif new is not None and any(sign in new for sign in ('"', "'", "[", "{{", "\n", "\r", " #")):
                yield Unfollowed(document.path, "The new path has a character that ABL cannot hold there.")
            elif new is not None:
                yield Edit(document, written.place.span, new)

    def _in_manifest(self, companion: Companion) -> Iterator[Edit | Unfollowed]:
        file, problem, listed = companion.file, companion.problem, []
        try:
            listed = [] if problem else list(filter(is_listed_path, scalars(file)))
        except MalformedError as error:
            problem = str(error)
        if problem and self._is_mentioned_in(str(file.text)):
            yield Unfollowed(file.path, problem)
        for scalar in listed:
            new = self._rewritten(file.path, scalar.text.replace("\\", "/"))
            # One that would lead out of the project stays, and is then reported as missing.
            if new is not None and full_path(self.destination(file.path), new):
                yield replaced_value(file, scalar, new)

    def _rewritten(self, holder: str, written: str) -> str | None:
        """What a file must say after the move. None if it is right as it is, or is broken already."""
        target, new_holder = imported_path(holder, written), self.destination(holder)
        new_target = self.destination(target)
        if imported_path(new_holder, written) == new_target or not self._exists(target):
            return None
        if os.path.isabs(written) or os.path.splitdrive(new_target)[0] != os.path.splitdrive(new_holder)[0]:
            return new_target.replace(os.sep, "/")
        new = os.path.relpath(new_target, os.path.dirname(new_holder)).replace(os.sep, "/")
        return f"./{new}" if written.startswith("./") and not new.startswith("../") else new

    def _is_mentioned_in(self, content: str) -> bool:
        """As a file's name, or as a folder in a path."""
        names = map(os.path.basename, self._new_by_old)
        return any((name if "." in name else f"{name}/") in content for name in names)
